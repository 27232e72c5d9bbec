// Random programs must leave the lines and files that the sequential evaluator says, also when they fail, on both paths
// and on any ranks and workers.
//
// The build writes the programs as one .fa file and links this file with its control program. To try others:
//
//   cmake build -DMDLFRAG_ORACLE_FIRST_SEED=5000 -DMDLFRAG_ORACLE_COUNT=300
//   cmake --build build --target oracle_test && build/tests/oracle_test --gtest_brief=1
//
// One run is chosen with --gtest_filter='*/seed7_trap0_fast_3x2*', and repeated under new delays with --gtest_repeat.
// `build/tests/oracle_generate 7 1 p.fa` writes one program, which `mdl-fragc p.fa kernels.cpp` builds.
// `build/tests/oracle_test seed=7` runs it as any compiled program, also under mpirun.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstring>
#include <map>

#include "compiler/tests/oracle/generator/generator.hpp"
#include "compiler/tests/oracle/reference.hpp"
#include "compiler/tests/oracle/runs.hpp"
#include "harness/files.hpp"
#include "harness/two_mains.hpp"

namespace frag::oracle {
namespace {

constexpr int kFirstSeed = MDLFRAG_ORACLE_FIRST_SEED;
constexpr int kCount = MDLFRAG_ORACLE_COUNT;

/// By name. A draft would show here too.
std::map<std::string, Numbers> files_in(const harness::ScratchFolder& folder) {
  constexpr std::size_t kHeaderBytes = 128;
  std::map<std::string, Numbers> files;
  for (const std::string& name : folder.names()) {
    const std::string bytes = harness::read_file(folder / name);
    Numbers& numbers = files["/" + name];
    numbers.resize((std::max(bytes.size(), kHeaderBytes) - kHeaderBytes) / sizeof(Int));
    if (!numbers.empty()) std::memcpy(numbers.data(), bytes.data() + kHeaderBytes, numbers.size() * sizeof(Int));
  }
  return files;
}

struct Result : Observation {
  std::map<std::string, Numbers> files;
};

Result run(int seed, const Configuration& configuration, int trap = 0) {
  const harness::ScratchFolder folder;
  const Choices choices = {{"seed", Int{seed}}, {"trap", Int{trap}}, {"folder", folder.path().string() + "/"}};
  return {run_in_process(choices, configuration), files_in(folder)};
}

const Legacy& expected_legacy(int seed, int trap) {
  static std::map<std::pair<int, int>, Legacy> legacies;
  const auto [entry, is_new] = legacies.try_emplace({seed, trap});
  if (is_new) entry->second = reference_legacy(generate_programs(seed, 1), {{"trap", Int{trap}}, {"folder", "/"}});
  return entry->second;
}

using Case = std::tuple<int, int, Configuration>;

/// Each trap goes off in a quarter of the configurations.
std::vector<Case> cases() {
  std::vector<Case> all;
  for (int seed = kFirstSeed; seed < kFirstSeed + kCount; ++seed) {
    int turn = seed;
    for (const Configuration& configuration : kConfigurations) {
      all.emplace_back(seed, 0, configuration);
      all.emplace_back(seed, 1 + turn++ % kMostTraps, configuration);
    }
  }
  return all;
}

class RandomProgram : public testing::TestWithParam<Case> {};

TEST_P(RandomProgram, LeavesWhatTheEvaluatorSays) {
  const auto& [seed, trap, configuration] = GetParam();
  const Result result = run(seed, configuration, trap);
  const Legacy& expected = expected_legacy(seed, trap);
  ASSERT_EQ(result.error.empty(), expected.error.empty()) << result.error << expected.error;
  EXPECT_EQ(result.error.find("is stuck") != std::string::npos, expected.error.starts_with("nothing writes"))
      << result.error << expected.error;
  EXPECT_EQ(result.output, expected.output) << result.error;
  EXPECT_EQ(result.files, expected.files) << result.error;
}

INSTANTIATE_TEST_SUITE_P(Oracle, RandomProgram, testing::ValuesIn(cases()), [](const auto& run) {
  return fmt::format("seed{}_trap{}_{}", std::get<0>(run.param), std::get<1>(run.param),
                     testing::PrintToString(std::get<2>(run.param)));
});

TEST(Oracle, ExercisesFailuresBetweenLinesAndFiles) {
  int lose_some_lines = 0;
  int lose_some_files = 0;
  for (int seed = kFirstSeed; seed < kFirstSeed + kCount; ++seed) {
    const Legacy& whole = expected_legacy(seed, 0);
    for (int trap = 1; trap <= kMostTraps; ++trap) {
      const Legacy& part = expected_legacy(seed, trap);
      lose_some_lines += !part.output.empty() && part.output != whole.output ? 1 : 0;
      lose_some_files += !part.files.empty() && part.files != whole.files ? 1 : 0;
    }
  }
  EXPECT_GT(lose_some_lines, kCount / 4);
  EXPECT_GT(lose_some_files, kCount / 20);
}

TEST(Oracle, ExercisesBothPaths) {
  int wholly_fast = 0;
  for (int seed = kFirstSeed; seed < kFirstSeed + kCount; ++seed) {
    wholly_fast += run(seed, {}).total(&rt::RankStats::values_stored) == 0 ? 1 : 0;
    EXPECT_GT(run(seed, {.general_path = true}).total(&rt::RankStats::values_stored), 0) << "seed " << seed;
  }
  EXPECT_GT(wholly_fast, kCount / 2);
}

TEST(Oracle, ExercisesMovingColumns) {
  std::uint64_t moved = 0;
  for (int seed = kFirstSeed; seed < kFirstSeed + kCount; ++seed)
    moved += run(seed, {2, 1, false, true, 1}).total(&rt::RankStats::columns_moved);
  EXPECT_GT(moved, 0);
}

}  // namespace
}  // namespace frag::oracle

#include "compiler/tests/oracle/legacies.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstring>

#include "harness/files.hpp"

namespace frag::oracle {
namespace {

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

Choices choices_for(int seed, int trap, const harness::ScratchFolder& folder) {
  return {{"seed", Int{seed}}, {"trap", Int{trap}}, {"folder", folder.path().string() + "/"}};
}

void compare_verdicts(const Result& result, const Legacy& legacy) {
  EXPECT_EQ(result.error.empty(), legacy.error.empty()) << result.error << legacy.error;
  EXPECT_EQ(result.error.find("is stuck") != std::string::npos, legacy.error.starts_with("nothing writes"))
      << result.error << legacy.error;
}

void compare(const Result& result, const Legacy& legacy) {
  compare_verdicts(result, legacy);
  EXPECT_EQ(result.output, legacy.output) << result.error;
  EXPECT_EQ(result.files, legacy.files) << result.error;
}

}  // namespace

Result RandomPrograms::run(int seed, const Configuration& configuration, int trap, const rt::Settings& settings) {
  const harness::ScratchFolder folder;
  return {run_in_process(choices_for(seed, trap, folder), configuration, settings), files_in(folder)};
}

const Legacy& RandomPrograms::expected(int seed, int trap) const {
  static std::map<std::tuple<Family, int, int>, Legacy> legacies;
  const auto [entry, is_new] = legacies.try_emplace({family, seed, trap});
  if (is_new)
    entry->second = reference_legacy(generate_programs(seed, 1, family), {{"trap", Int{trap}}, {"folder", "/"}});
  return entry->second;
}

Result RandomPrograms::check(int seed, const Configuration& configuration, int trap,
                             const rt::Settings& settings) const {
  Result result = run(seed, configuration, trap, settings);
  compare(result, expected(seed, trap));
  return result;
}

Result RandomPrograms::check_resumed(int seed, std::span<const Configuration> configurations, int trap,
                                     const rt::Settings& settings) const {
  SCOPED_TRACE(fmt::format("seed {}, trap {}", seed, trap));
  const harness::ScratchFolder folder;
  Result result{run_step_by_step(choices_for(seed, trap, folder), configurations, seed + trap, settings),
                files_in(folder)};
  const Legacy& legacy = expected(seed, trap);
  // At a checkpoint, the files of finished iterations overtake a statement that may yet fail.
  if (legacy.error.empty() || result.files.empty()) {
    compare(result, legacy);
  } else {
    compare_verdicts(result, legacy);
    EXPECT_TRUE(result.output.starts_with(legacy.output)) << result.output << "instead of\n" << legacy.output;
  }
  return result;
}

std::vector<Case> Case::all(int first_seed, int seeds, std::span<const Configuration> configurations) {
  std::vector<Case> cases;
  for (int seed = first_seed; seed < first_seed + seeds; ++seed) {
    for (int turn = seed; const Configuration& configuration : configurations) {
      cases.push_back({seed, 0, configuration});
      cases.push_back({seed, 1 + turn++ % kMostTraps, configuration});
    }
  }
  return cases;
}

std::string Case::name() const {
  return fmt::format("seed{}_trap{}_{}", seed, trap, testing::PrintToString(configuration));
}

}  // namespace frag::oracle

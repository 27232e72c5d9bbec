// Mutants of every program in the source tree get a located error, or a control program that C++ accepts.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "compiler/tests/fuzz/exercise.hpp"
#include "compiler/tests/fuzz/mutator.hpp"
#include "harness/run.hpp"

namespace frag::fuzz {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> programs_in(std::initializer_list<const char*> folders, const char* extension = ".fa") {
  std::vector<fs::path> paths;
  for (const char* folder : folders) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(fs::path(SOURCE_ROOT) / folder)) {
      if (entry.path().extension() == extension) paths.push_back(entry.path());
    }
  }
  std::ranges::sort(paths);
  return paths;
}

/// A failure shows the source, since the next change to the tree makes other mutants.
void expect_valid_cpp(const std::string& control_program, const std::string& source) {
  const harness::ScratchFolder folder;
  const harness::Run run = harness::run({CXX_COMPILER, "-std=c++20", "-fsyntax-only", "-w", "-I",
                                         SOURCE_ROOT "/runtime/include", folder.write("control.cpp", control_program)});
  EXPECT_EQ(run.status, 0) << run.errors << source;
}

TEST(Mutants, GetALocatedErrorOrValidCpp) {
  const char* wanted = std::getenv("MDLFRAG_MUTANTS");
  const int count = wanted != nullptr ? std::atoi(wanted) : 1000;
  constexpr int kMutantsPerCompilation = 25;
  constexpr std::size_t kLongestSource = 8000;  // Larger programs cost more, and show no more.

  std::vector<std::pair<fs::path, std::string>> originals;
  for (const fs::path& path : programs_in({"lang", "compiler", "fragments", "examples"})) {
    const std::string text = harness::read_file(path);
    // Only a mutant of a valid program has much chance to get through every stage.
    if (text.size() <= kLongestSource) originals.insert(originals.end(), exercise(text, path) ? 4 : 1, {path, text});
  }

  std::set<std::size_t> accepted;
  int compiled = 0;
  for (int number = 0; number < count; ++number) {
    const auto& [path, original] = originals[number % originals.size()];
    const std::string source = mutate(original, GTEST_FLAG_GET(random_seed) * count + number);
    std::optional<std::string> control_program;
    EXPECT_NO_THROW(control_program = exercise(source, path)) << source;
    if (!control_program || !accepted.insert(std::hash<std::string>{}(*control_program)).second) continue;
    if (compiled * kMutantsPerCompilation > number) continue;
    expect_valid_cpp(*control_program, source);
    ++compiled;
  }
  EXPECT_GT(accepted.size(), count / 10);
}

TEST(Mutants, OfSpecificationsGetALocatedErrorOrValidCpp) {
  std::vector<std::pair<fs::path, std::string>> originals;
  for (const fs::path& path : programs_in({"lang", "compiler", "examples"}, ".mdl")) {
    const std::string text = harness::read_file(path);
    originals.insert(originals.end(), exercise_specification(text, path) ? 4 : 1, {path, text});
  }
  ASSERT_FALSE(originals.empty());

  constexpr int kCount = 1000;
  constexpr int kProgramsPerCompilation = 8;
  std::set<std::string> programs;
  for (int number = 0; number < kCount; ++number) {
    const auto& [path, original] = originals[number % originals.size()];
    const std::string source = mutate(original, GTEST_FLAG_GET(random_seed) * kCount + number);
    std::optional<std::string> control_program;
    EXPECT_NO_THROW(control_program = exercise_specification(source, path)) << source;
    if (control_program && programs.insert(*control_program).second && programs.size() % kProgramsPerCompilation == 0)
      expect_valid_cpp(*control_program, source);
  }
  EXPECT_GT(programs.size(), kCount / 40);
}

TEST(FoundInputs, GetALocatedErrorOrValidCpp) {
  const std::vector<fs::path> paths = programs_in({"compiler/tests/fuzz/found"});
  ASSERT_FALSE(paths.empty());
  for (const fs::path& path : paths) {
    SCOPED_TRACE(path.string());
    const std::optional<std::string> control_program = exercise(harness::read_file(path), path);
    EXPECT_EQ(control_program.has_value(), !path.filename().string().starts_with("fail_"));
    if (control_program) expect_valid_cpp(*control_program, "");
  }
}

}  // namespace
}  // namespace frag::fuzz

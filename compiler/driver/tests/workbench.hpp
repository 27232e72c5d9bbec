// A folder in which a test does what a user would do at a shell.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "harness/run.hpp"

namespace frag::driver {

namespace fs = std::filesystem;

using harness::read_file;
using harness::write_file;

class Workbench : public testing::Test {
 protected:
  void SetUp() override {
    fs::create_directory(root_ / "work");
    fs::create_directory(root_ / "tmp");
    fs::current_path(root_ / "work");
    setenv("TMPDIR", (root_ / "tmp").c_str(), 1);
    setenv("PATH", (std::string(DRIVER_FOLDER ":") + std::getenv("PATH")).c_str(), 1);
    setenv("CXX", CXX_COMPILER, 1);
  }

  /// However a run of mdl-fragc ends, it must leave no temporary file behind.
  void TearDown() override {
    unsetenv("TMPDIR");
    for (const auto& entry : fs::recursive_directory_iterator(root_.path())) {
      EXPECT_FALSE(entry.path().filename().string().starts_with("mdl-fragc-")) << entry;
    }
    fs::current_path(root_.path().parent_path());
  }

  static harness::Run run(const std::string& command) { return harness::run({"sh", "-c", command}); }

  /// What a command begins with to run on so many ranks.
  static std::string on_ranks(int ranks) {
    std::string start;
    for (const std::string& word : harness::on_ranks(ranks)) start += '\'' + word + "' ";
    return start;
  }

  /// The standard output of a command that must succeed in silence.
  static std::string output_of(const std::string& command) {
    const harness::Run result = run(command);
    EXPECT_EQ(result.status, 0) << command;
    EXPECT_EQ(result.errors, "") << command;
    return result.output;
  }

  /// The messages of a command that must fail.
  static std::string errors_of(const std::string& command, int status = 1) {
    const harness::Run result = run(command);
    EXPECT_EQ(result.status, status) << command;
    EXPECT_EQ(result.output, "") << command;
    return result.errors;
  }

 private:
  harness::ScratchFolder root_;
};

}  // namespace frag::driver

// A folder in which a test does what a user would do at a shell.
#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

namespace frag::driver {

namespace fs = std::filesystem;

struct Result {
  int status;
  std::string out;
  std::string err;
};

class Workbench : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = fs::temp_directory_path() / "driver-test-XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    root_ = pattern;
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
    for (const auto& entry : fs::recursive_directory_iterator(root_)) {
      EXPECT_FALSE(entry.path().filename().string().starts_with("mdl-fragc-")) << entry;
    }
    fs::current_path(root_.parent_path());
    fs::remove_all(root_);
  }

  static void write(const fs::path& path, const std::string& text) {
    fs::create_directories(fs::absolute(path).parent_path());
    std::ofstream(path, std::ios::binary) << text;
  }

  static std::string read(const fs::path& path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  static Result run(const std::string& command) {
    const int status = std::system(("(" + command + "\n) >../out 2>../err").c_str());
    return {WEXITSTATUS(status), read("../out"), read("../err")};
  }

  /// The standard output of a command that must succeed in silence.
  static std::string output_of(const std::string& command) {
    const Result result = run(command);
    EXPECT_EQ(result.status, 0) << command;
    EXPECT_EQ(result.err, "") << command;
    return result.out;
  }

  /// The messages of a command that must fail.
  static std::string errors_of(const std::string& command, int status = 1) {
    const Result result = run(command);
    EXPECT_EQ(result.status, status) << command;
    EXPECT_EQ(result.out, "") << command;
    return result.err;
  }

 private:
  fs::path root_;
};

}  // namespace frag::driver

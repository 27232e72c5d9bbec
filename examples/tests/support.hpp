// What the tests of every example need. PROGRAM_FOLDER is a path from the build.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>
#include <string>
#include <vector>

#include "harness/run.hpp"

namespace harness {

/// A program in PROGRAM_FOLDER.
struct Example {
  [[nodiscard]] std::string path() const { return std::string(PROGRAM_FOLDER "/") + name; }

  Run run(const Words& arguments, int ranks = 1, int threads = 1) const {
    return harness::run(on_ranks(ranks) + Words{path(), "--threads", std::to_string(threads)} + arguments);
  }

  const char* name;
};

/// The numbers of a .npy file of version 1.0, which must hold doubles in C order with the given shape.
inline std::vector<double> read_npy(const std::string& path, const std::string& shape) {
  const std::string bytes = read_file(path);
  const std::size_t start =
      10 + static_cast<unsigned char>(bytes.at(8)) + 256 * static_cast<unsigned char>(bytes.at(9));
  EXPECT_THAT(bytes.substr(0, start),
              testing::AllOf(testing::StartsWith("\x93NUMPY\1"), testing::HasSubstr("'descr': '<f8'"),
                             testing::HasSubstr("'fortran_order': False"), testing::HasSubstr("'shape': " + shape)));
  std::vector<double> numbers((bytes.size() - start) / sizeof(double));
  std::memcpy(numbers.data(), &bytes.at(start), numbers.size() * sizeof(double));
  return numbers;
}

inline void expect_no_races(Example example, const Words& arguments, const Run& expected) {
  const Run checked = example.run(arguments + Words{"--check-races"});
  EXPECT_EQ(std::pair(checked.status, checked.output), std::pair(0, expected.output)) << checked.errors;
}

/// Expects the same printed lines and the same saved file on 1, 2, 3 and 5 ranks with 1, 2 and 4 threads.
inline void expect_same_bytes_everywhere(Example example, const Words& arguments) {
  const ScratchFolder folder;
  const Run expected = example.run(arguments + Words{"save=" + folder / "expected.npy"});
  ASSERT_EQ(expected.status, 0) << expected.errors;
  expect_no_races(example, arguments, expected);
  for (const int ranks : {1, 2, 3, 5}) {
    for (const int threads : {1, 2, 4}) {
      const std::string layout = testing::PrintToString(std::pair(ranks, threads));
      const std::string saved = folder / (layout + ".npy");
      const Run actual = example.run(arguments + Words{"save=" + saved}, ranks, threads);
      ASSERT_EQ(actual.status, 0) << layout << actual.errors;
      EXPECT_EQ(actual.output, expected.output) << layout;
      EXPECT_TRUE(read_file(saved) == read_file(folder / "expected.npy")) << layout;
    }
  }
}

/// Likewise for a program that saves nothing, in fewer layouts.
inline void expect_same_lines_everywhere(Example example, const Words& arguments) {
  const Run expected = example.run(arguments);
  ASSERT_EQ(expected.status, 0) << expected.errors;
  expect_no_races(example, arguments, expected);
  for (const Layout layout : {Layout{1, 2}, {1, 4}, {2, 1}, {3, 2}, {5, 1}}) {
    const Run actual = example.run(arguments, layout.ranks, layout.threads);
    EXPECT_EQ(actual.output, expected.output) << layout << actual.errors;
  }
}

inline void expect_failure(const Run& failed, int status, const std::string& message) {
  EXPECT_EQ(failed.status, status) << message;
  EXPECT_THAT(failed.errors, testing::HasSubstr(message));
}

}  // namespace harness

// A generated program that shows how the compiler copes with size.
#pragma once

#include <string>

#include "harness/run.hpp"

namespace harness {

struct SourceProgram {
  std::string fa;
  std::string cpp;     ///< Empty if all its C++ is inline.
  std::string output;  ///< What a run prints,
  Words arguments;     ///< given these.
};

/// Just over 10,000 lines: 100 subs, each a pipeline of loops with three calls of later subs. Always the same text.
SourceProgram large_program();

}  // namespace harness

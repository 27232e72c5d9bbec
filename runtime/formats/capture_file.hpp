// A fragment's arguments, as `--capture` saves them. docs/debugging.md has the format.
#pragma once

#include <string>
#include <vector>

#include "runtime/values/known_parameters.hpp"

namespace frag::rt {

struct Capture {
  struct Output {
    int slot;
    int member;           ///< Of a set, from 0; otherwise -1.
    std::string element;  ///< "x[3][1]".
  };

  std::string program;
  std::string signature;  ///< See `FunctionInfo`.
  std::string place;
  std::string fragment;  ///< "`relax` (t = 2, j = 1)".
  std::vector<Value> slots;
  std::vector<Output> outputs;
  std::vector<KnownParameter> parameters;
};

std::string capture_bytes(const Capture& capture);

/// Throws UsageError, which names `path`.
Capture parse_capture(const std::string& path, const std::string& bytes);

}  // namespace frag::rt

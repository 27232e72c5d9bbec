#pragma once

#include <stdexcept>

namespace frag::tools {

/// A mistake on the command line, which ends mdl-frag with status 2.
struct UsageError : std::runtime_error {
  using runtime_error::runtime_error;
};

}  // namespace frag::tools

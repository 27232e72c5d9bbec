// What comes of calling a plain function with the arguments of its import. LuNA makes the call whatever their types.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>

#include "compiler/driver/signatures.hpp"
#include "lang/program/program.hpp"

namespace frag::driver {

/// How a C++ function differs from its import. If that is not fatal, the call works as it does in LuNA.
struct Objection {
  std::string reason;  ///< Empty if there is none.
  bool fatal = true;
};

/// Of a parameter. It may be slow, and is asked only where the answer matters.
using IsUnused = std::function<bool(const CppType&)>;

/// The first fatal objection, or else the first.
Objection object_to_call(std::span<const lang::Passing> imported, const Signature& defined, const IsUnused& is_unused);

std::string count_difference(std::size_t imported, std::size_t defined, std::string_view language = "C++");

}  // namespace frag::driver

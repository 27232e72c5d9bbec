// The functions that the C++ and C files near a program register, as far as their text shows.
//
// mdl-fragc compiles those files to learn the imports that a program has left out, which takes too long for a
// keystroke. This reads `FRAG_REGISTER(f)` and the parameters of `void f(...)`, and gives up on a function rather than
// guess.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compiler/server/workspace.hpp"

namespace frag::server {

struct CppFunction {
  lang::Span name;  ///< In its definition if that was found, and otherwise in the registration.
  lang::Span head;  ///< From `void` to `)`, or the registration.
  lang::Span registration;
  bool is_pure = true;
  std::optional<std::vector<lang::Passing>> parameters;  ///< Unless an alias or a macro hides one, or files disagree.
};

using CppFunctions = std::map<std::string, CppFunction, std::less<>>;

/// For the program in file 0 of `sources`, to which it adds the C++ files.
CppFunctions find_cpp_functions(const Workspace& workspace, lang::Sources& sources);

}  // namespace frag::server

// From a graph that has been through the passes to C++.
#pragma once

#include <map>

#include "compiler/graph/graph.hpp"

namespace frag::compiler {

/// The control program. It calls a registered function `f` as `extern "C" void frag_call_f(frag::rt::Value*)`, a plain
/// import by its own symbol, and inline function number `k` of `Graph::functions` as `extern "C" void frag_inline_k()`.
/// `cpu_features` are names for `__builtin_cpu_supports`, which the program checks when it starts.
/// See `DebugFrame` for `for_debugger`.
std::string emit_cpp(const Graph& graph, const lang::Sources& sources, const std::vector<std::string>& cpu_features,
                     bool for_debugger = false);

/// The headers for the user's C++ that the graph's MeDLey specifications give, by their file names.
std::map<std::string, std::string> emit_headers(const Graph& graph);

/// How a plain function takes a parameter.
struct PlainForm {
  const char* defined;   ///< Its type in an inline function,
  const char* declared;  ///< and in the control program,
  const char* argument;  ///< which passes this, with `{}` for the slot.
};
PlainForm plain_form(lang::Passing passing);

}  // namespace frag::compiler

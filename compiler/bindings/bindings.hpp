// The faces that a library shows to hosts in each language. All call the one entry of <frag/library.h>.
#pragma once

#include <string>
#include <string_view>

#include "compiler/graph/graph.hpp"

namespace frag::compiler {

/// In the first line of each of these files, so that mdl-fragc can tell them from the user's own.
inline constexpr std::string_view kBindingMark = "A library of fragmented subs, written by mdl-fragc.";

std::string cpp_header(const Graph& graph);
std::string c_header(const Graph& graph);
std::string fortran_module(const Graph& graph);
std::string python_stubs(const Graph& graph);

// C++ to add to the control program.

/// Those that `c_header` declares.
std::string c_functions(const Graph& graph);
/// It makes the library a module. `support` is the text of support.py.
std::string python_module(const Graph& graph, std::string_view support);

/// Whether `import NAME` can be written.
bool is_python_name(std::string_view name);

}  // namespace frag::compiler

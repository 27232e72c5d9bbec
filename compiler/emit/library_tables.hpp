// What a library adds to its control program, in the layout of <frag/detail/exports.hpp>.
#pragma once

#include <string>
#include <string_view>

#include "compiler/graph/graph.hpp"

namespace frag::compiler {

/// The end of the control program, outside any namespace: the exports of `frag::rt::kProgram`, and the entry.
std::string library_tables(const Graph& graph);

/// The name of the library's `frag_entry`. Each library has its own, so a host can link several.
std::string library_entry(const Graph& graph);

/// `solve(int, double[0], #out real)`, where 0 is the position of the parameter that counts the blocks.
std::string signature_of(const lang::Export& exported);

/// The one of these that is for the type of a parameter which is no array.
std::string by_type(const lang::Export::Parameter& parameter, std::string_view integer, std::string_view real,
                    std::string_view string);

// Of an array.
std::string element_in_cpp(const lang::Export::Parameter& parameter);
int element_bytes(const lang::Export::Parameter& parameter);

}  // namespace frag::compiler

// The files of a library: what `-o` names, and those beside it for hosts in each language.
#pragma once

#include <map>
#include <string>

#include "compiler/driver/options.hpp"
#include "compiler/graph/graph.hpp"

namespace frag::driver {

/// Takes the library's name and kind from the output's. Throws UsageError.
void name_library(Options& options);

/// Throws if one of the files beside the library cannot be written, or is the user's own.
void check_host_files(const Options& options);

/// Their texts, by path.
std::map<std::string, std::string> host_files(const compiler::Graph& graph, const Options& options);

}  // namespace frag::driver

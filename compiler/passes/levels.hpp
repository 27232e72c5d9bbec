// How far down the blocks towards a reader a route can take a value.
#pragma once

#include "compiler/graph/patterns.hpp"

namespace frag::compiler {

/// A reader as one block sees it: the node of that block that leads to it, and what it asks for.
struct Level {
  NodeId node;
  Patterns patterns;
};

/// Whether every iteration asks for the same.
bool repeats(const Graph& graph, const Pattern& pattern, const Node& loop);

std::string why_read_from_data(const Graph& graph, VariableId counter);

/// Empty if a route can find the iterations that ask for an element.
std::string why_unsolved(const Graph& graph, const Pattern& pattern, const Node& loop);

/// The level in whose block the values of a stored read are to be kept.
std::size_t level_to_keep_at(const Graph& graph, const std::vector<Level>& levels);

/// The index that follows a space loop's counter most likely has the counter's range, and its writers' workers.
void find_columns(const Graph& graph, const Node& loop, const Level& inside, Keeping& keeping);

}  // namespace frag::compiler

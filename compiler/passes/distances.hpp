// Guesses, from their indices, how far apart in a loop a write and a read of the same element are.
#pragma once

#include <tuple>

#include "compiler/graph/graph.hpp"

namespace frag::compiler {

/// Of some name, as a block above the access sees them.
struct Elements {
  Pattern pattern;
  bool open_ended = false;    ///< Any further indices may follow.
  NodeId chain = kNone;       ///< The outermost chain on the way whose counter is in an index,
  std::size_t from_step = 0;  ///< and how many indices there are from that one on.

  friend bool operator<(const Elements& a, const Elements& b) {
    return std::tie(a.pattern, a.open_ended, a.chain, a.from_step) <
           std::tie(b.pattern, b.open_ended, b.chain, b.from_step);
  }
};

/// In which iteration a value is read, relative to the one that writes it. `around` is a periodic neighbour.
enum class Distance : std::uint8_t { never, same, later, earlier, around, unknown };

/// The `any`s of the patterns are numbered.
Distance distance(const Graph& graph, const Elements& write, const Elements& read, VariableId counter);

/// What a chain inside the loop has to do with the write and the read.
enum class Stepping : std::uint8_t {
  none,
  in_step,     ///< Both are in its steps, so the loop's iterations can go through those side by side.
  step_first,  ///< And the step's index comes before the loop's, as that of time does.
  later_step,  ///< And the read is in a later step.
};

Stepping stepping(const Graph& graph, const Elements& write, const Elements& read, VariableId counter);

}  // namespace frag::compiler

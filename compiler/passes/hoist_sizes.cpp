#include "compiler/passes/hoister.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/passes/sizes.hpp"

namespace frag::compiler {

// Whether a loop has iterations may depend on a size that only the round before has taken out of its way.
void hoist_sizes(Graph& graph) {
  std::map<NodeId, Demands> sizes;
  for (const auto& [loop, elements] : find_sizes(graph)) {
    for (const Element& element : elements) sizes[loop].emplace(element, kNone);
  }
  hoist(graph, std::move(sizes));
  constexpr int kMostRounds = 4;
  for (int round = 0; round < kMostRounds && hoist(graph, find_demands(graph));) ++round;
}

}  // namespace frag::compiler

#include <stdexcept>

#include "compiler/graph/verify.hpp"
#include "compiler/passes/passes.hpp"

namespace frag::compiler {
namespace {

struct Pass {
  std::string_view name;
  void (*run)(Graph&);
};

constexpr Pass kPasses[] = {
    {"find-recursion", find_recursion},  // First: the others summarise each sub before its callers.
    {"find-verdicts", find_verdicts},
    {"find-roles", find_roles},
    {"loop-tail-calls", loop_tail_calls},  // After the verdicts: a recursion refuses no NaN.
    {"hoist-sizes", hoist_sizes},          // It renumbers the nodes and the blocks.
    {"join-lists", join_lists},
    {"find-carried", find_carried},
    {"find-effects", find_effects},
    {"align-loops", align_loops},
    {"find-grids", find_grids},
    {"place", place},
    {"place-beside-loops", place_beside_loops},
    {"find-ensembles", find_ensembles},  // It renumbers the nodes.
    {"choose-arcs", choose_arcs},
    {"place-hints", place_hints},  // After the arcs: a pushed value is freed by its last reader.
    {"plan-inspections", plan_inspections},
    {"shorten-routes", shorten_routes},
    {"classify-loops", classify_loops},
    {"find-cuts", find_cuts},
    {"classify-inputs", classify_inputs},  // After the arcs, whose patterns use lists too.
};

}  // namespace

std::vector<std::string_view> pass_names() {
  std::vector<std::string_view> names;
  for (const Pass& pass : kPasses) names.push_back(pass.name);
  return names;
}

void run_passes(Graph& graph, const std::function<void(std::string_view pass)>& after, bool verifies) {
  const auto verify = [&](std::string_view stage) {
    if (const std::string fault = verifies ? find_fault(graph) : ""; !fault.empty())
      throw std::logic_error(fmt::format("the compiler has broken its graph form in `{}`: {}", stage, fault));
  };
  verify("lower");
  for (const Pass& pass : kPasses) {
    pass.run(graph);
    if (after) after(pass.name);
    verify(pass.name);
  }
}

}  // namespace frag::compiler

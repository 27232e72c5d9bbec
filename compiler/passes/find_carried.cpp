// Judges each loop by the cycles that its statements form, however loops, gates and calls group them.
#include <algorithm>
#include <map>
#include <set>

#include "compiler/graph/patterns.hpp"
#include "compiler/passes/flow_graph.hpp"
#include "compiler/passes/passes.hpp"

namespace frag::compiler {
namespace {

class CarriedFinder {
 public:
  explicit CarriedFinder(Graph& graph) : graph_(graph), subs_(graph.subs.size()) {}

  void run() {
    for (const SubId sub : graph_.callees_first) {
      flow_ = {};
      subs_[sub] = flow_.summarise(analyse_block(graph_.subs[sub].body));
    }
  }

 private:
  [[nodiscard]] std::vector<Dependence> dependences(const std::vector<Footprint>& nodes, BlockId block,
                                                    VariableId counter) const {
    std::map<NameId, std::pair<std::vector<Touch>, std::vector<Touch>>> by_name;
    for (int node = 0; node < static_cast<int>(nodes.size()); ++node) {
      for (const auto& [name, touches] : nodes[node].names) {
        for (const auto& [write, vertex] : touches.writes) by_name[name].first.push_back({node, vertex, &write});
        for (const auto& [read, vertex] : touches.reads) by_name[name].second.push_back({node, vertex, &read});
      }
    }
    std::vector<Dependence> result;
    for (const auto& [name, touches] : by_name) {
      const auto& [writes, reads] = touches;
      constexpr std::size_t kMaxPairs = 10000;
      if (writes.size() * reads.size() > kMaxPairs) continue;
      // A reduction's tree is no reason to keep its terms together.
      const bool within_iteration = graph_.names[name].block == block || graph_.names[name].spelling.empty();
      for (const Touch& write : writes) {
        for (const Touch& read : reads) {
          const Distance found = distance(graph_, *write.elements, *read.elements, counter);
          if (found != Distance::never)
            result.push_back({write, read, name, within_iteration ? Distance::same : found});
        }
      }
    }
    return result;
  }

  /// A dependence between iterations orders them only if it lies on a cycle of statements: a border that one
  /// statement cuts and the next iteration's other statement reads does not. Returns what the loop offers to spread.
  Space judge_loop(Node& loop, std::vector<Dependence> cyclic, int first_vertex, Space inside) const {
    const auto inner = [&](const Dependence& d) {
      return stepping(graph_, *d.write.elements, *d.read.elements, graph_.counter_of(loop));
    };
    // A cycle that must wait for the next step of a time loop inside makes that loop a chain, and not this one.
    std::vector<Dependence> within_step = cyclic;
    std::erase_if(within_step, [&](const Dependence& d) { return inner(d) == Stepping::later_step; });
    const auto stays = [](const Dependence& d) { return d.distance == Distance::same; };
    const bool is_chain_within_step =
        !std::ranges::all_of(flow_.on_cycles(std::move(within_step), first_vertex), stays);

    std::erase_if(cyclic, stays);
    std::ranges::stable_sort(cyclic, {}, &Dependence::distance);
    const auto has = [&](Distance wanted) { return std::ranges::count(cyclic, wanted, &Dependence::distance) > 0; };
    const bool has_direction = has(Distance::later) != has(Distance::earlier);
    loop.descending = loop.kind == NodeKind::for_loop && has_direction && has(Distance::earlier);

    // Without one direction, the iterations may be neighbours that exchange values. They are taken for a chain only
    // if there is a better loop to spread.
    const bool has_better = inside >= (has(Distance::unknown) ? Space::neighbours : Space::independent);
    const auto orders = std::ranges::find_if(cyclic, [&](const Dependence& d) {
      if (has_direction) return is_chain_within_step || inner(d) < Stepping::step_first;
      return has_better && inner(d) < (d.distance == Distance::unknown ? Stepping::step_first : Stepping::in_step);
    });
    if (orders != cyclic.end()) loop.carried_name = orders->name;
    if (!is_space_loop(loop)) return Space::none;
    return cyclic.empty() ? Space::independent : Space::neighbours;
  }

  static bool is_space_loop(const Node& node) {
    return node.kind == NodeKind::for_loop && node.carried_name == kNone && node.role != LoopRole::ranks;
  }

  /// Sibling loops that feed each other are time loops, if each has something better to spread.
  void judge_siblings(const Block& block, std::vector<Dependence> all, int first_vertex) {
    const auto may_be_over_time = [&](const Dependence& d) {
      const NodeId reader = block.nodes[d.read.node];
      return d.write.node != d.read.node && is_space_loop(graph_.nodes[reader]) && nests_space_.contains(reader);
    };
    std::erase_if(all,
                  [](const Dependence& d) { return d.distance == Distance::later || d.distance == Distance::earlier; });
    if (std::ranges::none_of(all, may_be_over_time)) return;
    for (const Dependence& d : flow_.on_cycles(std::move(all), first_vertex)) {
      if (may_be_over_time(d)) graph_.nodes[block.nodes[d.read.node]].carried_name = d.name;
    }
  }

  /// The footprint's `space` includes the block's own loop.
  Footprint analyse_block(BlockId id) {
    const Block& block = graph_.blocks[id];
    const int first_vertex = flow_.next_vertex();
    std::vector<Footprint> nodes;
    Footprint whole;
    for (const NodeId node : block.nodes)
      whole.space = std::max(whole.space, nodes.emplace_back(analyse_node(node)).space);

    Node* loop = block.owner != kNone && graph_.nodes[block.owner].is_loop() ? &graph_.nodes[block.owner] : nullptr;
    const std::vector<Dependence> all = dependences(nodes, id, loop != nullptr ? graph_.counter_of(*loop) : kNone);
    if (loop != nullptr) {
      if (whole.space != Space::none) nests_space_.insert(block.owner);
      whole.space =
          std::max(whole.space, judge_loop(*loop, flow_.on_cycles(all, first_vertex), first_vertex, whole.space));
    }
    judge_siblings(block, all, first_vertex);

    const auto ends_here = [&](NameId name) {
      return graph_.names[name].block == id && graph_.names[name].parameter == kNone;
    };
    for (const Dependence& d : all) {
      if (ends_here(d.name)) flow_.add_edge(d.write.vertex, d.read.vertex);
    }
    for (const Footprint& footprint : nodes) {
      for (const auto& [name, touches] : footprint.names) {
        if (!ends_here(name)) flow_.include_lifted(whole.names[name], touches, std::identity());
      }
    }
    return whole;
  }

  Footprint analyse_call(const Node& call) {
    const SubFlow& sub = subs_[call.sub];
    Footprint footprint{.space = sub.footprint.space};
    if (call.recursive) {
      for (const Access& argument : call.outputs) {
        const Name& parameter = graph_.names[argument.parameter];
        const Elements all{argument.indices, /*open_ended=*/true};
        if (parameter.read) flow_.include(footprint.names[argument.name], &Touches::reads, all, flow_.add_vertex());
        if (parameter.written) flow_.include(footprint.names[argument.name], &Touches::writes, all, flow_.add_vertex());
      }
      flow_.join(footprint.vertices(&Touches::reads), footprint.vertices(&Touches::writes));
      return footprint;
    }
    const int first_vertex = flow_.add_copy(sub);
    for (const Access& argument : call.outputs) {
      const auto inner = sub.footprint.names.find(argument.parameter);
      if (inner == sub.footprint.names.end()) continue;
      const auto lifted = [&](Elements elements) {
        elements.pattern = lift_through_call(graph_, elements.pattern, call, argument);
        return elements;
      };
      flow_.include_lifted(footprint.names[argument.name], inner->second, lifted, first_vertex);
    }
    return footprint;
  }

  Elements lift_from(NodeId id, Elements elements) {
    const Node& owner = graph_.nodes[id];
    if (owner.is_loop() && !is_space_loop(owner)) {
      const auto step = std::ranges::find_if(elements.pattern, [&](ExprId index) {
        return graph_.expressions.uses_variable(index, graph_.counter_of(owner));
      });
      if (step != elements.pattern.end()) {
        elements.chain = id;
        elements.from_step = elements.pattern.end() - step;
      }
    }
    elements.pattern = lift(graph_, std::move(elements.pattern), owner, Anys::numbered);
    return elements;
  }

  /// All inside a gate waits for the gate's inputs, and a gate's or loop's outputs wait for all inside.
  Footprint analyse_node(NodeId id) {
    const Node& node = graph_.nodes[id];
    if (node.kind == NodeKind::call) return analyse_call(node);
    Footprint footprint;
    if (!node.is_fragment()) {
      const Footprint body = analyse_block(node.body);
      footprint.space = body.space;
      for (const auto& [name, touches] : body.names)
        flow_.include_lifted(footprint.names[name], touches,
                             [&](const Elements& inner) { return lift_from(id, inner); });
    }
    std::vector<int> inputs;
    std::vector<int> outputs;
    for (std::size_t k = 0; k < node.inputs.size(); ++k) inputs.push_back(flow_.add_vertex());
    for (std::size_t k = 0; k < node.outputs.size(); ++k) outputs.push_back(flow_.add_vertex());
    flow_.join(inputs, outputs);
    if (!node.is_fragment()) {
      flow_.join(inputs, footprint.vertices(&Touches::writes));
      flow_.join(footprint.vertices(&Touches::reads), outputs);
    }
    const auto add = [&](const std::vector<Access>& accesses, Ports Touches::*side, const std::vector<int>& vertices) {
      for (std::size_t k = 0; k < accesses.size(); ++k)
        flow_.include(footprint.names[accesses[k].name], side, {pattern_of(graph_, accesses[k], Anys::numbered)},
                      vertices[k]);
    };
    add(node.inputs, &Touches::reads, inputs);
    add(node.outputs, &Touches::writes, outputs);
    return footprint;
  }

  Graph& graph_;
  IdVector<SubId, SubFlow> subs_;
  FlowGraph flow_;                // Of the sub at hand.
  std::set<NodeId> nests_space_;  // The loops that have a loop to spread inside.
};

}  // namespace

void find_carried(Graph& graph) { CarriedFinder(graph).run(); }

}  // namespace frag::compiler

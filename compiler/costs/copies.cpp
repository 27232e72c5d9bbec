// Finds a take-over whose input always has another holder that cannot go first. It looks at one sub at a time.
#include <map>

#include "compiler/costs/costs.hpp"
#include "compiler/costs/flows.hpp"
#include "compiler/graph/patterns.hpp"
#include "compiler/views/node_text.hpp"

namespace frag::compiler {
namespace {

/// What some counters are, in terms of those of another statement.
using Counters = std::map<VariableId, ExprId>;

struct Use {
  NodeId node;
  const Access* access;
};

class Copies {
 public:
  Copies(Graph& graph, lang::Diagnostics& diagnostics)
      : graph_(graph),
        e_(graph.expressions),
        diagnostics_(diagnostics),
        hinted_(find_hinted(graph)),
        reads_(graph.names.size()),
        writes_(graph.names.size()) {}

  void run() {
    std::vector<Use> takers;
    for (const NodeId id : graph_.nodes.ids()) {
      if (!graph_.nodes[id].is_fragment()) continue;
      for (const Access& input : graph_.nodes[id].inputs) {
        reads_[input.name].push_back({id, &input});
        if (input.in_place && graph_.nodes[id].kind == NodeKind::code &&
            graph_.functions[graph_.nodes[id].function].declaration.is_users_code())
          takers.push_back({id, &input});
      }
      for (const Access& output : graph_.nodes[id].outputs) writes_[output.name].push_back({id, &output});
    }
    for (const Use& taker : takers) {
      if (!taker.access->slice)
        (void)(is_stored(taker) || is_repeated(taker) || has_neighbours(taker) || has_rival(taker));
    }
  }

 private:
  bool warn(const Use& taker, std::string_view cause, std::string_view remedy, const Access* other = nullptr) {
    lang::Diagnostic& warning =
        diagnostics_.warning(lang::Diag::take_over_copies, taker.access->span, "`{}` must copy `{}`, since {}; {}",
                             graph_.nodes[taker.node].label, access_text(graph_, *taker.access), cause, remedy);
    if (other != nullptr && other != taker.access) warning.note(other->span, "it is read here");
    return true;
  }

  bool is_stored(const Use& taker) {
    const Access& input = *taker.access;
    const auto keeps_it = [&](const Use& read) {
      const Pattern& indices = read.access->indices;
      const bool is_of_its_step = !indices.empty() && !input.indices.empty() && indices[0] == input.indices[0];
      return !read.access->why_stored.empty() &&
             (read.access == &input || read.access->kept_in == kNone || is_of_its_step);
    };
    const auto read = std::ranges::find_if(reads_[input.name], keeps_it);
    return !hinted_[input.name] && read != reads_[input.name].end() &&
           warn(taker, "the store keeps it for a read on the general path",
                "give the part that is read there a name of its own", read->access);
  }

  /// The loops around the node, from the innermost on, as far as the scope of the name or the first `if`.
  [[nodiscard]] std::vector<const Node*> loops_around(NodeId node, NameId name) const {
    std::vector<const Node*> loops;
    while (graph_.nodes[node].block != graph_.names[name].block) {
      const Node& owner = graph_.nodes[node = graph_.owner_of(node)];
      if (owner.kind == NodeKind::gate && owner.condition != kNone) break;
      if (owner.is_loop()) loops.push_back(&owner);
    }
    return loops;
  }

  /// An index that is read from data may change with any counter.
  bool is_repeated(const Use& taker) {
    std::set<VariableId> used;
    for (const ExprId index : taker.access->indices) used.merge(e_.variables_in(index));
    if (std::ranges::any_of(used, [&](VariableId id) { return graph_.variables[id].type == Type::dynamic; }))
      return false;
    return std::ranges::any_of(loops_around(taker.node, taker.access->name), [&](const Node* loop) {
      return !used.contains(graph_.counter_of(*loop)) && loop->bounds.first != loop->bounds.last &&
             warn(taker,
                  fmt::format("every iteration over `{}` takes it over",
                              graph_.variables[graph_.counter_of(*loop)].spelling),
                  "pass it as a `value`, and write the result anew");
    });
  }

  /// How far a neighbour's index is from the counter, away from the ends of the range.
  [[nodiscard]] std::optional<std::int64_t> distance(ExprId index, ExprId counter, ExprId period = kNone) const {
    const auto [base, amount] = e_.split_offset(index);
    if (base == kNone || base == counter) return base == kNone ? std::nullopt : std::optional(amount);
    const Expr& expr = e_[base];
    std::optional<std::int64_t> inner;
    if (expr.is(Op::remainder)) {
      inner = distance(expr.operands[0], counter, expr.operands[1]);
      if (const auto size = e_.as_constant(expr.operands[1]); inner && size && 2 * *inner > *size) *inner -= *size;
    } else if (expr.is(Op::min) || expr.is(Op::max) ||
               (expr.is(Op::add) && std::ranges::count(expr.operands, period) > 0)) {
      inner = distance(expr.operands[0], counter);
      if (!inner) inner = distance(expr.operands[1], counter);
    }
    return inner ? std::optional(*inner + amount) : inner;
  }

  /// Each of two neighbours then waits for the other to let go.
  bool has_neighbours(const Use& taker) {
    const Pattern& own = taker.access->indices;
    for (const Node* loop : loops_around(taker.node, taker.access->name)) {
      const ExprId counter = e_.variable(graph_.counter_of(*loop));
      const auto position = std::ranges::find(own, counter) - own.begin();
      std::set<std::int64_t> distances;
      for (const Access& input : graph_.nodes[taker.node].inputs) {
        if (input.name != taker.access->name || input.slice || input.indices.size() != own.size() ||
            position == std::ssize(own))
          continue;
        for (const ExprId member : {input.members.first, input.members.last}) {
          Pattern other =
              substituted(input.indices, input.counter == kNone ? Counters() : Counters{{input.counter, member}});
          const std::optional<std::int64_t> away = distance(std::exchange(other[position], counter), counter);
          if (!away || *away == 0 || other != substituted(own, {})) continue;
          distances.insert(*away);
          if (distances.contains(-*away))
            return warn(taker, "neighbours read each other's whole blocks", "read only slices of them", &input);
        }
      }
    }
    return false;
  }

  /// With each index as a base plus a constant, so that equal ones have equal ids.
  Pattern substituted(Pattern indices, const Counters& counters) {
    for (ExprId& index : indices) {
      const auto [base, amount] = e_.split_offset(
          e_.substitute(index, [&](VariableId id) { return counters.contains(id) ? counters.at(id) : kNone; }));
      index = base == kNone ? e_.integer(amount) : e_.apply(Op::add, {base, e_.integer(amount)});
    }
    return indices;
  }

  /// Null unless the expression is the counter of a loop.
  [[nodiscard]] const Node* loop_of(ExprId id) const {
    const VariableId variable = id == kNone ? kNone : e_[id].variable();
    const BlockId block = variable == kNone ? kNone : graph_.variables[variable].block;
    const NodeId owner = block == kNone ? kNone : graph_.blocks[block].owner;
    const bool counts =
        owner != kNone && graph_.nodes[owner].is_loop() && graph_.counter_of(graph_.nodes[owner]) == variable;
    return counts ? &graph_.nodes[owner] : nullptr;
  }

  /// Its indices, and then the counters of the loops in each of whose iterations the name is a new one.
  Pattern element_of(const Access& access) {
    Pattern indices = access.indices;
    for (NodeId owner = graph_.blocks[graph_.names[access.name].block].owner; owner != kNone;
         owner = graph_.owner_of(owner)) {
      if (graph_.nodes[owner].is_loop()) indices.push_back(e_.variable(graph_.counter_of(graph_.nodes[owner])));
    }
    return indices;
  }

  /// The counters at which the access means these indices, if it does so throughout loops of the same ranges.
  std::optional<Counters> match(const Access& access, const Pattern& indices) {
    const Pattern element = element_of(access);
    if (element.size() != indices.size() || access.counter != kNone || access.when != kNone) return std::nullopt;
    Counters counters;
    for (std::size_t k = 0; k < indices.size(); ++k) {
      const Offset own = e_.split_offset(element[k]);
      const Offset wanted = e_.split_offset(indices[k]);
      const Node* const loop = loop_of(own.base);
      if (loop == nullptr) continue;
      if (loop_of(wanted.base) == nullptr || loop_of(wanted.base)->bounds != loop->bounds) return std::nullopt;
      counters.try_emplace(e_[own.base].variable(),
                           e_.apply(Op::add, {wanted.base, e_.integer(wanted.amount - own.amount)}));
    }
    return substituted(element, counters) == substituted(indices, {}) ? std::optional(counters) : std::nullopt;
  }

  /// Whether the one runs whenever the other does, as far as `if`s go.
  [[nodiscard]] bool accompanies(NodeId node, NodeId other) const {
    while (node != kNone && (graph_.nodes[node].kind != NodeKind::gate || graph_.nodes[node].condition == kNone))
      node = graph_.owner_of(node);
    while (other != kNone && other != node) other = graph_.owner_of(other);
    return other == node;
  }

  /// Whether a fragment waits, by way of a few others at most, for the taker with its counters as they are.
  bool waits_for(NodeId node, const Counters& counters, NodeId taker, int& budget) {
    for (const Access& input : graph_.nodes[node].inputs) {
      if (input.counter != kNone || input.when != kNone) continue;
      const Pattern indices = substituted(element_of(input), counters);
      for (const Use& write : writes_[input.name]) {
        if (--budget < 0) return false;
        if (write.node == taker && substituted(element_of(*write.access), {}) == indices) return true;
        if (write.node == taker || !accompanies(write.node, taker)) continue;
        const std::optional<Counters> at = match(*write.access, indices);
        if (at && waits_for(write.node, *at, taker, budget)) return true;
      }
    }
    return false;
  }

  bool has_rival(const Use& taker) {
    constexpr std::size_t kMostCompared = 64;
    const std::vector<Use>& reads = reads_[taker.access->name];
    return reads.size() <= kMostCompared && std::ranges::any_of(reads, [&](const Use& read) {
             if (read.access == taker.access || read.access->slice || !accompanies(read.node, taker.node)) return false;
             const std::optional<Counters> counters = match(*read.access, element_of(*taker.access));
             if (!counters) return false;
             const std::string& label = graph_.nodes[read.node].label;
             if (read.node == taker.node &&
                 substituted(read.access->indices, {}) == substituted(taker.access->indices, {}))
               return warn(taker, "it is given that twice", "pass it once", read.access);
             if (read.access->in_place && read.node < taker.node)
               return warn(taker, fmt::format("`{}` takes it over too", label), "let one of them read it as a `value`",
                           read.access);
             int budget = kMostCompared;
             return waits_for(read.node, *counters, taker.node, budget) &&
                    warn(taker,
                         fmt::format("{} needs both it and what is made from it",
                                     label == "=" ? "an assignment" : '`' + label + '`'),
                         "compute that where the value is changed, or write the result anew", read.access);
           });
  }

  Graph& graph_;
  Expressions& e_;
  lang::Diagnostics& diagnostics_;
  ByName<bool> hinted_;
  ByName<std::vector<Use>> reads_;   // By fragments,
  ByName<std::vector<Use>> writes_;  // and likewise.
};

}  // namespace

void warn_of_copies(Graph& graph, lang::Diagnostics& diagnostics) { Copies(graph, diagnostics).run(); }

}  // namespace frag::compiler

#include "compiler/time_loops/regularity.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "compiler/time_loops/cycles.hpp"
#include "compiler/time_loops/inlining.hpp"
#include "compiler/time_loops/outside_reads.hpp"

namespace frag::compiler {
namespace {

// `TimeLoop::shape` has a bit for each branch, and a digit for each residue.
constexpr std::size_t kBitsOfAShape = 60;
constexpr std::size_t kBitsOfADigit = 5;
static_assert(1 << kBitsOfADigit == 2 * rt::kLongestPeriod);

/// The expressions that decide the shape of a node, apart from its indices and its condition.
std::vector<ExprId> steering_of(const Node& node) {
  std::vector all{node.locator,         node.home, node.bounds.first, node.bounds.last, node.spread_over.first,
                  node.spread_over.last};
  for (const Axis& axis : node.grid) all.insert(all.end(), {axis.over.first, axis.over.last});
  for (const auto* accesses : {&node.inputs, &node.outputs}) {
    for (const Access& access : *accesses) {
      all.insert(all.end(), {access.members.first, access.members.last, access.when});
      if (access.cut != kNone) all.insert(all.end(), {access.slice->first, access.slice->last});
    }
  }
  std::erase(all, kNone);
  return all;
}

void add_once(std::vector<ExprId>& ids, ExprId id) {
  if (std::ranges::count(ids, id) == 0) ids.push_back(id);
}

class Regularity {
 public:
  Regularity(Graph& graph, NodeId loop)
      : graph_(graph), e_(graph.expressions), id_(loop), loop_(graph.nodes[loop]), counter_(graph.counter_of(loop_)) {
    for (BlockId block = loop_.block; block != kNone;) {
      outer_blocks_.insert(block);
      const NodeId owner = graph.blocks[block].owner;
      block = owner == kNone ? BlockId(kNone) : graph.nodes[owner].block;
    }
  }

  TimeLoop run() {
    const std::vector<NodeId>& body = graph_.blocks[loop_.body].nodes;
    if (loop_.kind == NodeKind::while_loop && (body.size() != 1 || graph_.nodes[body[0]].kind != NodeKind::test))
      return {"the elements that its test reads are chosen by data", loop_.span};
    walk(loop_.body, {Inlining(graph_)});
    if (result_.is_recorded()) sort_names();
    if (branches_.size() + kBitsOfADigit * digits_.size() > kBitsOfAShape)
      refuse(loop_.span, "too many conditions depend on its counter");
    if (!result_.is_recorded()) return {result_.obstacle, result_.span};

    result_.shape = e_.integer(0);
    for (std::int64_t bit = 1; const ExprId branch : branches_) {
      result_.shape = e_.apply(Op::add, {choose(branch, e_.integer(bit), e_.integer(0)), result_.shape});
      bit *= 2;
    }
    for (const ExprId digit : digits_) {
      const ExprId higher = e_.apply(Op::multiply, {result_.shape, e_.integer(1 << kBitsOfADigit)});
      result_.shape = e_.apply(Op::add, {higher, digit});
    }
    result_.has_cycles = !digits_.empty();
    for (const ExprId occasion : occasions_)
      result_.shape = choose(occasion, e_.integer(rt::kIrregular), result_.shape);
    for (Node* const node : varying_) node->varies = true;
    return result_;
  }

 private:
  /// Of a node in the loop.
  struct Place {
    Inlining inlining;
    ExprId path = kNone;  ///< What must hold for it to run, as far as can be told outside the iteration.
    bool is_regular = true;
  };

  /// An access to a name that is declared outside the loop.
  struct Use {
    Element element;
    Span span;
    bool writes;
    bool is_regular;
  };

  ExprId choose(ExprId condition, ExprId yes, ExprId no) { return e_.apply(Op::conditional, {condition, yes, no}); }
  ExprId both(ExprId a, ExprId b) { return a == kNone ? b : e_.apply(Op::logical_and, {a, b}); }

  [[nodiscard]] bool is_outer(VariableId variable) const {
    return outer_blocks_.contains(graph_.variables[variable].block);
  }
  [[nodiscard]] bool is_outer(NameId name) const { return outer_blocks_.contains(graph_.names[name].block); }
  [[nodiscard]] bool has_time(ExprId id) const { return e_.uses_variable(id, counter_); }
  [[nodiscard]] bool has_data(ExprId id) const {
    return e_.contains(id, [&](const Expr& expr) { return changing_.contains(expr.variable()); });
  }
  [[nodiscard]] bool varies(ExprId id) const { return has_time(id) || has_data(id); }
  [[nodiscard]] std::optional<Cycle> cycle_of(ExprId id) const {
    return loop_.kind == NodeKind::while_loop ? std::nullopt : cycles_.of(id);
  }
  /// Whether it `varies` between iterations of one shape, once it has been noted as steering.
  [[nodiscard]] bool drifts(ExprId id) const {
    if (!varies(id) || cycle_of(id)) return false;
    return e_[id].operands.empty() || std::ranges::any_of(e_[id].operands, [&](ExprId part) { return drifts(part); });
  }
  /// Whether the block around the loop can evaluate it, given the counter.
  [[nodiscard]] bool is_known_outside(ExprId id) const {
    return std::ranges::all_of(e_.variables_in(id),
                               [&](VariableId used) { return used == counter_ || is_outer(used); });
  }

  void refuse(Span span, const std::string& why) {
    if (result_.is_recorded()) result_ = {why, span};
  }

  /// The iterations in which the node runs cannot be recorded.
  void set_apart(Place& place, Span span, const std::string& why) {
    if (!std::exchange(place.is_regular, false)) return;
    if (place.path == kNone) return refuse(span, why);
    result_.has_occasions = true;
    add_once(occasions_, place.path);
  }

  void note_cycles(ExprId id, const Place& place) {
    if (!has_time(id)) return;
    const std::optional<Cycle> cycle = cycle_of(id);
    if (!cycle) return (void)std::ranges::for_each(e_[id].operands, [&](ExprId part) { note_cycles(part, place); });
    const ExprId longest = e_.integer(rt::kLongestPeriod);
    const ExprId digit = e_.apply(Op::add, {cycle->residue, longest});
    add_once(digits_, place.path == kNone ? digit : choose(place.path, digit, e_.integer(0)));
    if (const std::optional<std::int64_t> modulus = e_.as_constant(cycle->modulus); !modulus || *modulus < 0)
      add_once(occasions_, both(place.path, e_.apply(Op::less, {longest, e_.apply(Op::abs, {cycle->modulus})})));
    if (cycle->least_dividend != kNone)
      add_once(occasions_, both(place.path, e_.apply(Op::less, {cycle->least_dividend, e_.integer(0)})));
  }

  void note_steering(ExprId id, const Place& place) {
    note_cycles(id, place);
    for (const VariableId variable : e_.variables_in(id)) {
      if (is_outer(variable)) result_.steering.insert(variable);
    }
    note_use(id);
  }

  void note_use(ExprId id) {
    if (test_ == nullptr) return;
    const auto is_used = [&](const Access& input) {
      return input.variable != kNone && e_.uses_variable(id, input.variable);
    };
    if (std::ranges::any_of(test_->inputs, is_used)) varying_.insert(test_);
  }

  void add_conjuncts(ExprId id, std::vector<ExprId>& conjuncts) const {
    if (!e_[id].is(Op::logical_and)) return conjuncts.push_back(id);
    for (const ExprId operand : e_[id].operands) add_conjuncts(operand, conjuncts);
  }

  [[nodiscard]] std::vector<ExprId> conjuncts_of(const Node& gate, const Place& place) const {
    std::vector<ExprId> conjuncts;
    if (gate.condition != kNone) add_conjuncts(place.inlining(gate.condition), conjuncts);
    return conjuncts;
  }

  void pass_condition(const Node& gate, Place& place) {
    const std::vector<ExprId> conjuncts = conjuncts_of(gate, place);
    bool follows_time = false;
    for (const ExprId conjunct : conjuncts) {
      if (!is_known_outside(conjunct)) continue;
      place.path = both(place.path, conjunct);
      follows_time |= has_time(conjunct);
    }
    for (const ExprId conjunct : conjuncts) {
      if (drifts(conjunct) && !is_known_outside(conjunct))
        set_apart(place, gate.span, "this condition may change in any iteration");
    }
    if (!place.is_regular) return;
    for (const ExprId conjunct : conjuncts)
      has_time(conjunct) && is_known_outside(conjunct) ? note_use(conjunct) : note_steering(conjunct, place);
    if (follows_time) add_once(branches_, place.path);
  }

  /// No iteration runs ahead of a part of the test that needs no data.
  void pass_test(Node& test, const Place& place) {
    for (const ExprId conjunct : conjuncts_of(test, place)) {
      if (is_known_outside(conjunct)) occasions_.push_back(e_.apply(Op::logical_not, {conjunct}));
    }
    test_ = &test;
  }

  /// Empty if there is none.
  [[nodiscard]] std::string flaw_of(const Node& node, const Inlining& inlining) const {
    if (node.is_fragment() && node.has_effects)
      return fmt::format("this {} in every iteration", node.prints ? "prints" : "calls an impure function");
    if (node.kind == NodeKind::while_loop) return "the count of this `while` may change in any iteration";
    if (node.recursive) return "this call is recursive";
    if (graph_.is_instance(node) || graph_.shared_step(node) != nullptr ||
        (node.function != kNone && graph_.functions[node.function].declaration.is_port))
      return "this uses a task, a shared variable or a library's host";
    if (node.map != kNone || !node.hints.empty() || (node.movable && !node.is_fragment()))
      return "this is placed or freed anew in every iteration";
    if (node.kind == NodeKind::gate && !node.outputs.empty()) return "this statement has a signal";
    for (const Access& input : node.inputs) {
      if (!input.why_stored.empty()) return "this reads on the general path";
      if (input.counter != kNone && (!node.is_fragment() || node.kind == NodeKind::assign))
        return "this gathers lists in every iteration";
      if (input.cut != kNone && (drifts(inlining(input.slice->first)) || drifts(inlining(input.slice->last))))
        return "this slice moves with the iterations; a function could take the whole block instead";
    }
    for (const ExprId id : steering_of(node)) {
      if (drifts(inlining(id)))
        return "the bounds, place or inputs of this statement change from one iteration to the next";
    }
    return {};
  }

  [[nodiscard]] bool is_step(ExprId index) const { return e_.split_offset(index).base == e_.variable(counter_); }

  /// At most one index may follow the counter.
  [[nodiscard]] bool is_regular(const Element& element) const {
    const auto count = std::ranges::count_if(element.indices, [&](ExprId index) { return drifts(index); });
    return count == 0 || (count == 1 && is_outer(element.name) &&
                          std::ranges::any_of(element.indices, [&](ExprId index) { return is_step(index); }));
  }

  void walk(BlockId block, const Place& place) {
    for (const NodeId id : graph_.blocks[block].nodes) {
      if (++visits_ > kMostInlinedNodes) refuse(loop_.span, "it has too many statements");
      if (result_.is_recorded()) visit(graph_.nodes[id], place);
    }
  }

  void visit_accesses(const Node& node, Place& place) {
    std::vector<Use> uses;
    for (const Access& input : node.inputs) uses.push_back({place.inlining(input), input.span, false});
    for (const Access& output : node.outputs) {
      if (node.kind != NodeKind::call || node.recursive)
        uses.push_back({place.inlining(output), output.span, node.kind != NodeKind::call});
    }
    for (const Use& use : uses) {
      if (!is_regular(use.element))
        set_apart(place, use.span, "this index changes with the iterations, and is not the counter plus a constant");
      if (use.writes && is_outer(use.element.name) && !time_position(use))
        set_apart(place, use.span, "no index of this write is the counter plus a constant");
    }
    for (Use& use : uses) {
      use.is_regular = place.is_regular;
      for (const ExprId index : use.element.indices) {
        if (place.is_regular) note_steering(index, place);
      }
      if (node.recursive && is_outer(use.element.name)) read_anywhere_.insert(use.element.name);
      if (is_outer(use.element.name)) uses_[use.element.name].push_back(std::move(use));
    }
  }

  void bind_inputs(const Node& gate, const Inlining& inlining) {
    for (const Access& input : gate.inputs) {
      if (input.variable == kNone) continue;
      const Element element = inlining(input);
      changing_.erase(input.variable);
      if (!is_outer(element.name) || std::ranges::any_of(element.indices, [&](ExprId index) { return varies(index); }))
        changing_.insert(input.variable);
    }
  }

  void visit_operands(Node& node, const Inlining& inlining) {
    std::vector<ExprId> operands = node.operands;
    if (node.kind == NodeKind::require) operands.push_back(node.condition);
    for (const Access& input : node.inputs) {
      if (input.slice) operands.insert(operands.end(), {input.slice->first, input.slice->last});
    }
    std::erase(operands, kNone);
    for (const ExprId operand : operands) {
      note_use(inlining(operand));
      if (varies(inlining(operand))) varying_.insert(&node);
    }
  }

  void visit(Node& node, Place place) {
    const bool is_own_test = node.kind == NodeKind::test && node.block == loop_.body;
    const auto is_large = [&](ExprId id) {
      return id != kNone && e_.size(place.inlining(id)) > kLargestInlinedExpression;
    };
    if (std::ranges::any_of(node.operands, is_large)) return refuse(node.span, "these arguments are too long");

    // A gate waits for its inputs whatever its condition is, but only what is inside it depends on them.
    if (!node.is_fragment()) bind_inputs(node, place.inlining);
    if (node.kind == NodeKind::gate && place.is_regular) pass_condition(node, place);
    if (const std::string flaw = place.is_regular ? flaw_of(node, place.inlining) : ""; !flaw.empty())
      set_apart(place, node.span, flaw);
    visit_accesses(node, place);
    if (place.is_regular) {
      for (const ExprId id : steering_of(node)) note_steering(place.inlining(id), place);
      visit_operands(node, place.inlining);
    }
    if (node.is_loop() && node.kind != NodeKind::while_loop)
      cycles_.note_start(graph_.counter_of(node), place.inlining(node.bounds.first));
    if (is_own_test) pass_test(node, place);
    if (node.kind == NodeKind::call) place.inlining = place.inlining.inside(node);
    if (!node.is_fragment() && !node.recursive) walk(node.body, place);
  }

  [[nodiscard]] std::optional<std::size_t> time_position(const Use& use) const {
    const Pattern& indices = use.element.indices;
    const auto step = std::ranges::find_if(indices, [&](ExprId index) { return is_step(index); });
    return step == indices.end() ? std::nullopt : std::optional<std::size_t>(step - indices.begin());
  }

  [[nodiscard]] std::int64_t offset_at(const Use& use, std::size_t position) const {
    return e_.split_offset(use.element.indices[position]).amount;
  }

  /// Empty if no regular statement writes the name.
  std::optional<TimeIndex> find_time_index(const std::vector<Use>& uses) {
    std::optional<TimeIndex> index;
    for (const Use& use : uses) {
      if (!use.writes || !use.is_regular) continue;
      const std::optional<std::size_t> position = time_position(use);
      if (!position || (index && index->position != *position)) {
        refuse(use.span, "this write has the counter in another index than the others");
        return std::nullopt;
      }
      if (!index) index = {.position = *position, .common = use.element.indices};
      index->first_offset = std::min(index->first_offset, offset_at(use, *position));
      index->last_offset = std::max(index->last_offset, offset_at(use, *position));
    }
    return index;
  }

  /// Returns for how many iterations the loop itself may read a value.
  int follow_reads(const std::vector<Use>& uses, TimeIndex& index) {
    std::int64_t steps = 0;
    bool reads_anywhere = false;
    for (const Use& use : uses) {
      const Pattern& indices = use.element.indices;
      for (std::size_t k = 0; k < index.common.size(); ++k) {
        if (k >= indices.size() || indices[k] != index.common[k]) index.common[k] = kNone;
      }
      if (use.writes) continue;
      if (time_position(use) != index.position) {
        if (use.is_regular && time_position(use))
          refuse(use.span, "this read has the counter in another index than the writes");
        reads_anywhere = true;
        continue;
      }
      const std::int64_t distance = index.last_offset - offset_at(use, index.position);
      if (use.is_regular && distance > rt::kMostStepsBack) refuse(use.span, "this reads too many iterations back");
      if (use.is_regular)
        result_.depth = static_cast<int>(std::clamp<std::int64_t>(distance, result_.depth, rt::kMostStepsBack));
      steps = std::max(steps, distance);
    }
    return reads_anywhere || steps > rt::kMostStepsBack ? rt::kEveryStep : static_cast<int>(steps);
  }

  void sort_names() {
    std::map<NameId, TimeIndex> indices;
    std::set<NameId> written;
    for (const auto& [name, uses] : uses_) {
      if (const std::optional<TimeIndex> index = find_time_index(uses)) {
        indices[name] = *index;
        written.insert(name);
        continue;
      }
      for (const Use& use : uses) {
        if (use.is_regular && time_position(use))
          refuse(use.span, "this reads a new value from outside the loop in every iteration");
      }
    }
    for (auto& [name, index] : indices) {
      const int inside = follow_reads(uses_[name], index);
      if (!result_.is_recorded()) return;
      const int outside = steps_read_outside(graph_, id_, name, index, written);
      const bool is_read_anywhere =
          inside == rt::kEveryStep || outside == rt::kEveryStep || read_anywhere_.contains(name);
      result_.written[name] = is_read_anywhere ? rt::kEveryStep : std::max(inside, outside);
    }
  }

  Graph& graph_;
  Expressions& e_;
  const NodeId id_;
  const Node& loop_;
  const VariableId counter_;
  std::set<BlockId> outer_blocks_;
  std::set<VariableId> changing_;  ///< Gates bind them to another value in each iteration.
  std::vector<ExprId> branches_;   ///< Conditions on the counter, under which all is regular.
  std::vector<ExprId> occasions_;  ///< Conditions under which something is not.
  std::vector<ExprId> digits_;     ///< Of the shape, for the residues of cycles.
  Cycles cycles_{e_, counter_, [this](ExprId id) { return is_known_outside(id); }};
  std::map<NameId, std::vector<Use>> uses_;
  std::set<NameId> read_anywhere_;
  std::set<Node*> varying_;
  Node* test_ = nullptr;
  int visits_ = 0;
  TimeLoop result_;
};

}  // namespace

TimeLoop analyse_time_loop(Graph& graph, NodeId loop) { return Regularity(graph, loop).run(); }

}  // namespace frag::compiler

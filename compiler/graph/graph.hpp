// The graph form: a bipartite graph of names and nodes, folded by loops and subs.
//
// Each sub is a tree of blocks, and a block is a set of nodes. An access is an arc between a node and a name.
// Expressions read no data fragments: an input binds its value to a variable, and what steers a node (its indices,
// bounds, locator, and a sub's arguments) is bound by a gate around it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <frag/detail/decisions.hpp>

#include "compiler/graph/expression.hpp"
#include "lang/program/program.hpp"

namespace frag::compiler {

using lang::LoopRole;
using lang::Span;
using rt::Share;
using rt::Spread;
using rt::WriteCheck;

/// A counter, a value parameter of a sub, or the value of an input.
struct Variable {
  std::string spelling;
  Type type = Type::integer;
  BlockId block = kNone;  ///< Whose regions hold it; kNone for the counter of a set.
  int slot = kNone;
  bool is_hidden = false;  ///< Messages and traces leave it out, as they do the handle of a shared variable.
};

/// Two writes of a name that may be of one element, and what the run does about that.
struct Rivalry {
  WriteCheck check = WriteCheck::none;
  Span write;
  std::optional<Span> other;  ///< Empty if the proof was given up.

  /// Keeps whichever needs more. True if that is the new one.
  bool take_in(const Rivalry& more) {
    const bool needs_more = more.check > check;
    if (needs_more) *this = more;
    return needs_more;
  }
};

struct Name {
  std::string spelling;  ///< Empty for a name that the compiler made.
  Span span;
  BlockId block = kNone;  ///< Each region of this block has fresh data fragments of the name,
  int parameter = kNone;  ///< unless it is the sub's name parameter at this position among them.

  // Set by `find-roles`, looking through the subs that the name is passed to.
  bool read = false;
  bool written = false;
  bool read_in_parts = false;  ///< With an index or a slice.

  Rivalry rivalry;           ///< Set by `check_graph`, unless the name is a parameter.
  bool is_by_level = false;  ///< See `rt::NameInfo`.
};

struct Bounds {
  ExprId first = kNone;
  ExprId last = kNone;

  friend bool operator==(const Bounds&, const Bounds&) = default;
};

struct Access {
  NameId name = kNone;
  std::vector<ExprId> indices;
  Span span;
  int slot = kNone;             ///< Counted within the node. An input taken over shares it with its output.
  VariableId variable = kNone;  ///< Of an input that expressions use.
  VariableId counter = kNone;   ///< Of a set, which has a member for each of its values in `members`.
  Bounds members;
  ExprId when = kNone;  ///< Of an optional input.
  std::optional<Bounds> slice;
  bool in_place = false;
  NameId parameter = kNone;  ///< Of a name that a call passes: the sub's parameter that receives it.

  // Set by `choose-arcs`.
  std::string why_stored;   ///< Empty for a pushed arc.
  BlockId kept_in = kNone;  ///< Of a stored arc, if a route leaves it there. See `NameUse::stored_in_scope`.
  int keeping = kNone;      ///< With that: into `Graph::keepings`.
  CutId cut = kNone;        ///< If a route can cut the slice on the way.

  // Set by `classify-inputs`.
  bool is_indirect = false;  ///< The index is itself an element of an array, as in `x[next[i]]`.
  bool is_list = false;      ///< Expressions use the value as a list.
};

/// The user's word that nobody needs an element once a node is over, or once it has had `readers` readers.
struct Hint {
  Access target;
  ExprId readers = kNone;
};

/// One dimension of a nest of independent loops that is dealt as a whole. See `rt::Axis`.
struct Axis {
  Bounds over;
  int depth = 0;
  bool has_neighbours = false;
};

/// Whether a loop over time can be recorded, and what the runtime needs for that. See `rt::TimeLoopInfo`.
struct TimeLoop {
  std::string obstacle;  ///< Empty if there is none.
  Span span;             ///< Of that.
  int depth = 1;
  bool has_occasions = false;     ///< Some of its statements cannot be recorded, but need not run.
  bool has_cycles = false;        ///< Its indices or bounds come round with the counter, as in `t % n`.
  ExprId shape = kNone;           ///< In the terms of the loop's own block, and its counter.
  std::set<VariableId> steering;  ///< Those outside the loop on which its graph depends.
  std::map<NameId, int> written;  ///< Likewise outside, each with its `rt::WrittenName::steps`.

  [[nodiscard]] bool is_recorded() const { return obstacle.empty(); }
};

/// How a checkpoint cuts a loop. See `rt::CutInfo`.
struct CutFacts {
  bool is_cut = false;
  bool nests = false;
  bool is_ensemble = false;
  std::map<int, std::int64_t> growing;  ///< By parameter: `rt::GrowingEnd::least`.
  bool is_around_growing = false;       ///< It has a loop inside of which that is not empty.
};

/// The positions in their blocks of the nodes from `main` down to one.
using Statements = std::vector<int>;

/// See `rt::Growth`.
struct GrowingEnd {
  std::vector<Statements> loops;
  std::vector<std::pair<Statements, std::int64_t>> followers;
};

struct Obstacle {
  std::string why;
  std::optional<Span> span;
};

enum class NodeKind : std::uint8_t {
  // Computation fragments. Each runs once, when all its inputs exist, and then has every output's slot set.
  code,     ///< Calls `function` with one slot a parameter; the slots of `>>` follow, and become 1.
  assign,   ///< Slot 0 is the output. It is also the input, or is set from `operands[0]`.
  fold,     ///< Slot 0 is like that of `assign`; then for each member of the set in slot 1, slot 0 = member op slot 0.
  print,    ///< Of `operands`.
  require,  ///< Fails with `operands` as the message unless `condition` holds.
  // Control. Each opens regions of `body`.
  gate,        ///< Once, when its inputs exist, if `condition` holds or is kNone. Its outputs become 1 at its end.
  test,        ///< The gate that ends the nearest `while` around it when its condition is false.
  call,        ///< Once, with `operands` for the sub's value parameters and `outputs` for its name parameters.
  for_loop,    ///< For each counter value in `bounds`.
  while_loop,  ///< From `bounds.first` until a test fails; then that counter value is written to `outputs[0]`.
};

struct Node {
  NodeKind kind = NodeKind::code;
  Span span;
  std::string label;  ///< For messages.
  BlockId block = kNone;
  int first_slot = 0;
  int slot_count = 0;
  std::vector<Access> inputs;
  std::vector<Access> outputs;
  std::vector<Hint> hints;
  std::vector<ExprId> operands;  ///< For `code`, one a parameter, kNone where an access fills the slot.
  ExprId condition = kNone;
  ExprId locator = kNone;          ///< The user's; `place` adds a constant to what must stay on one rank.
  ExprId priority = kNone;         ///< Of a gate, for all that is inside it.
  VariableId map_counter = kNone;  ///< Of a gate that places the loops inside: it runs over `bounds`,
  ExprId map = kNone;              ///< and this is the worker of each value.
  ExprId runs_ahead = kNone;       ///< Of a `while`: a condition on parameters.
  Bounds bounds;
  LoopRole role = LoopRole::plain;
  BlockId body = kNone;
  FunctionId function = kNone;  ///< Of `code`, and of a `fold` with `Combiner::function`.
  lang::Combiner combiner = lang::Combiner::sum;
  SubId sub = kNone;
  bool is_row = false;        ///< Of a `print`: see `lang::Print`.
  bool refuses_nan = false;   ///< Set by `find-verdicts`: the run ends if one of its comparisons meets a NaN.
  bool links_levels = false;  ///< Made by `loop-tail-calls`.

  // Set by `find-recursion`, `find-carried`, `align-loops`, `find-grids` and `place`.
  bool recursive = false;       ///< A call that can reach its own sub.
  NameId carried_name = kNone;  ///< Of a loop whose iterations wait for each other: a name through which they do.
  bool descending = false;
  bool prints = false;
  bool movable = false;  ///< See `rt::NodeInfo::kMovable`.
  Share share = Share::team;
  Spread spread = Spread::none;
  std::optional<Bounds> aligned;  ///< The range of the independent loops that this one resembles, if any.
  int range = kNone;              ///< Of a `for`. Equal numbers suggest that the loops are dealt over equal ranges.
  std::vector<Axis> grid;         ///< Of the outermost loop of a nest, in the order of the arrays' indices.
  bool is_axis = false;           ///< Of some loop's `grid`.
  Bounds spread_over;             ///< The range whose blocks go to the workers.
  ExprId home = kNone;  ///< Of a node beside a spread loop: the iteration of `spread_over` whose worker it joins.
  /// Of a loop with `kAddsIo`, otherwise kNone: a condition outside it that holds if any iteration has an effect.
  ExprId may_have_effects = kNone;

  // Set by `find-effects` and `classify-loops`. The flags of `rt::NodeInfo` explain them.
  bool has_effects = false;
  bool is_watched = false;
  bool is_over_space = false;  ///< Of a loop with effects: it goes across an array that a loop over time advances.
  bool is_paced = false;
  bool has_narrow_window = false;  ///< `kNests`.
  std::optional<TimeLoop> time_loop;
  bool varies = false;  ///< In a recorded loop. Of a fragment: some argument may differ between iterations.

  // Set by `find-cuts`.
  CutFacts cut;
  bool is_around_cut = false;  ///< See `rt::NodeInfo::kAroundCut`.

  [[nodiscard]] bool is_fragment() const { return body == kNone; }
  [[nodiscard]] bool adds_io() const { return may_have_effects != kNone; }
  [[nodiscard]] bool owns_body() const { return !is_fragment() && kind != NodeKind::call; }
  [[nodiscard]] bool is_loop() const { return kind == NodeKind::for_loop || kind == NodeKind::while_loop; }
};

/// Pointers to all expressions of a node, which may be const, and of its accesses. Some hold kNone.
template <std::convertible_to<Node> AnyNode>
auto expressions_of(AnyNode& node) {
  std::vector all{&node.condition, &node.locator,          &node.priority,  &node.map,
                  &node.home,      &node.may_have_effects, &node.runs_ahead};
  for (auto* range : {&node.bounds, &node.spread_over}) all.insert(all.end(), {&range->first, &range->last});
  for (auto& axis : node.grid) all.insert(all.end(), {&axis.over.first, &axis.over.last});
  const auto add = [&](auto& access) {
    for (auto& index : access.indices) all.push_back(&index);
    all.insert(all.end(), {&access.members.first, &access.members.last, &access.when});
    if (access.slice) all.insert(all.end(), {&access.slice->first, &access.slice->last});
  };
  std::ranges::for_each(node.inputs, add);
  std::ranges::for_each(node.outputs, add);
  for (auto& hint : node.hints) {
    add(hint.target);
    all.push_back(&hint.readers);
  }
  for (auto& operand : node.operands) all.push_back(&operand);
  return all;
}

struct Block {
  SubId sub = kNone;
  NodeId owner = kNone;               ///< The node that opens it; kNone for the body of a sub.
  std::vector<VariableId> variables;  ///< Its leading slots: a loop's counter, or a sub's value parameters.
  std::vector<NameId> names;          ///< Declared here, or the sub's name parameters.
  std::vector<NodeId> nodes;          ///< In text order.
  int slot_count = 0;
  bool keeps_values = false;  ///< It is some `Access::kept_in`.
  int table_count = 0;        ///< Its last slots, for inspections.
};

struct Sub {
  std::string spelling;
  Span span;
  BlockId body = kNone;
  std::vector<NameId> name_parameters;
};

struct Function {
  lang::Function declaration;
  bool is_plain = false;     ///< LuNA's `extern "C"` or inline function, which takes `DF`s; otherwise it is registered.
  bool is_pure = true;       ///< It may run anywhere; otherwise on rank 0, unless a locator says otherwise.
  bool reads_files = false;  ///< Although it is pure, a resumed run must not call it again.

  [[nodiscard]] bool takes(lang::Passing passing) const {
    return std::ranges::count(declaration.parameters, passing, &lang::Function::Parameter::passing) > 0;
  }
  [[nodiscard]] bool is_instance() const {
    return declaration.routine && declaration.routine->kind == lang::medley::Routine::Kind::instance;
  }
};

struct Parameter {
  lang::Parameter declaration;
  ExprId default_value = kNone;
  std::optional<Bounds> range;
};

struct Requirement {
  Span span;
  ExprId condition = kNone;
  std::vector<ExprId> items;
};

/// What a reader asks of an element, seen from some block above it: these indices, with `any` and `read` for what
/// that block does not know.
using Pattern = std::vector<ExprId>;

/// A table of the counter values that ask for each element. A route makes it when it first needs it, by evaluating the
/// `keys` for every value of the counter and of their `any`s.
struct Inspection {
  VariableId counter = kNone;  ///< Without one, the table only says whether an element is asked for.
  Bounds bounds;
  Pattern keys;        ///< With kNone for the indices that it ignores.
  int most_tried = 0;  ///< If the solver leaves no more counter values, they are taken without the table.
  std::set<VariableId> constants;
  BlockId block = kNone;  ///< Whose regions keep it,
  int slot = 0;           ///< and where.
  bool is_shared = false;
};

/// Leads the values of one name from a block towards their pushed readers. Made by `choose-arcs`; `plan-inspections`
/// sets `inspections`, and `shorten-routes` sets `is_final` and `given`.
struct Route {
  struct Step {
    enum class Kind : std::uint8_t {
      feed,     ///< To input `access` of `node`.
      enter,    ///< Into a gate, or through name argument `access` into a call.
      offer,    ///< Into the iterations of a loop that may want the element.
      at_exit,  ///< On in this block, if the `while` at `node` ends at the counter value that the pattern asks for.
      cut,      ///< On in this block, with the slice `cut`.
      keep,     ///< For the stored readers under this block whose `keeping` is `access`.
    };

    Kind kind = Kind::feed;
    NodeId node = kNone;
    int access = kNone;
    RouteId route = kNone;
    CutId cut = kNone;
    std::vector<Pattern> patterns;  ///< For a loop, they still use its counter.
    std::vector<NodeId> through;    ///< For `at_exit`: the gates and calls from this block down to the loop.
    std::map<Pattern, Inspection> inspections;  ///< By pattern; for `feed`, by the input's indices.
    bool is_final = false;                      ///< An element that it feeds is no later step's, as in a stencil.
  };

  BlockId block = kNone;
  NameId name = kNone;
  std::vector<Step> steps;
  /// What all values that reach it have in common: their number of indices, and those that are not kNone.
  std::optional<Pattern> given;
};

/// The values of one name that routes leave in the regions of one block. See `rt::KeepingInfo`.
struct Keeping {
  BlockId block;
  bool is_short_lived;
  int position = kNone;
  Bounds columns;
};

/// What becomes of a name's values. Made by `choose-arcs`.
struct NameUse {
  RouteId route = kNone;
  bool stored = false;  ///< Some reader, perhaps in a sub, is on the general path.
  bool stored_in_scope =
      false;                 ///< Some such reader has no `Access::kept_in`, so all values stay until the scope ends.
  std::set<NodeId> held_by;  ///< Loops that keep a value for many iterations.
  std::set<NodeId> undecided_at;  ///< Gates that keep every value until they know which one they need.
};

struct Graph {
  Expressions expressions;
  std::vector<Parameter> parameters;
  std::vector<Requirement> requirements;
  IdVector<FunctionId, Function> functions;
  std::vector<lang::InlineHead> heads;
  std::vector<std::shared_ptr<const lang::medley::Specification>> specifications;
  IdVector<VariableId, Variable> variables;
  IdVector<NameId, Name> names;
  IdVector<NodeId, Node> nodes;
  IdVector<BlockId, Block> blocks;
  IdVector<SubId, Sub> subs;  ///< Only those that `main` can reach.
  SubId main = kNone;
  std::vector<lang::Export> exports;
  std::string library;  ///< The name in C++ of a graph with exports, set by the caller of `lower`.
  std::string caption;  ///< Likewise: what the views must say of a graph that is only an illustration.

  // Made by the passes.
  std::vector<SubId> callees_first;  ///< The subs, each after those that it calls, recursive calls apart.
  IdVector<CutId, Bounds> cuts;
  IdVector<RouteId, Route> routes;
  std::vector<Keeping> keepings;
  ByName<NameUse> uses;
  bool changes_inputs = false;  ///< See `rt::Program`.
  std::optional<Obstacle> why_uncut;
  std::map<int, GrowingEnd> growing_ends;  ///< By parameter.

  /// Makes it the last of the block.
  NodeId add_node(Node node, BlockId block) {
    give_slots(node, block);
    return blocks[block].nodes.emplace_back(nodes.add(std::move(node)));
  }
  /// After those that the block has so far.
  void give_slots(Node& node, BlockId block) {
    node.block = block;
    node.first_slot = std::exchange(blocks[block].slot_count, blocks[block].slot_count + node.slot_count);
    for (const Access& input : node.inputs) {
      if (input.variable == kNone) continue;
      variables[input.variable].block = block;
      variables[input.variable].slot = node.first_slot + input.slot;
    }
  }
  /// For a block whose variables or nodes have changed.
  void number_slots(BlockId id) {
    Block& block = blocks[id];
    block.slot_count = 0;
    for (const VariableId variable : block.variables) variables[variable].slot = block.slot_count++;
    for (const NodeId node : block.nodes) give_slots(nodes[node], id);
  }
  /// The node that opens this one's block; kNone at the top of a sub.
  [[nodiscard]] NodeId owner_of(NodeId node) const { return blocks[nodes[node].block].owner; }
  [[nodiscard]] VariableId counter_of(const Node& loop) const { return blocks[loop.body].variables.at(0); }
  /// Whether `holds` is true of some node of the body, not counting those further down.
  [[nodiscard]] bool any_inside(const Node& node, const std::function<bool(const Node&)>& holds) const {
    return std::ranges::any_of(blocks[node.body].nodes, [&](NodeId inner) { return holds(nodes[inner]); });
  }
  /// Those that nodes call or apply, and the operators of specifications.
  [[nodiscard]] std::set<FunctionId> used_functions() const {
    std::set<FunctionId> used;
    for (const Node& node : nodes) used.insert({node.function, operator_of(node)});
    for (const FunctionId id : functions.ids()) {
      if (functions[id].declaration.is_operator) used.insert(id);
    }
    used.erase(kNone);
    return used;
  }
  [[nodiscard]] bool is_instance(const Node& node) const {
    return node.function != kNone && functions[node.function].is_instance();
  }
  /// Null unless the node acts on a shared variable.
  [[nodiscard]] const lang::SharedStep* shared_step(const Node& node) const {
    if (node.function == kNone) return nullptr;
    const std::optional<lang::SharedStep>& step = functions[node.function].declaration.step;
    return step ? &*step : nullptr;
  }
  /// Whether the node may add to an accumulator.
  [[nodiscard]] bool accumulates(const Node& node) const {
    if (const lang::SharedStep* const step = shared_step(node)) return step->kind == lang::SharedStep::Kind::add;
    return node.function != kNone && functions[node.function].takes(lang::Passing::accumulator);
  }
  /// The user's operator, if the node's step applies one. Otherwise kNone.
  [[nodiscard]] FunctionId operator_of(const Node& node) const {
    const lang::SharedStep* const step = shared_step(node);
    return step != nullptr && step->combiner == lang::Combiner::function ? FunctionId(step->function) : kNone;
  }
};

}  // namespace frag::compiler

#include "compiler/time_loops/growth.hpp"

#include <algorithm>

#include "compiler/time_loops/inlining.hpp"

namespace frag::compiler {
namespace {

constexpr std::int64_t kAlways = INT64_MAX;
constexpr std::int64_t kNever = INT64_MIN;

/// A declared name, in one call of its sub.
using Instance = std::pair<NameId, ExprId>;

/// What a value or a statement depends on.
struct Influences {
  std::map<int, std::int64_t> parameters;  ///< Each with the value from which on it no longer matters.
  std::set<Instance> names;

  void add_parameter(int parameter, std::int64_t least) {
    std::int64_t& known = parameters.try_emplace(parameter, least).first->second;
    known = std::max(known, least);
  }
  [[nodiscard]] std::int64_t least_of(int parameter) const {
    const auto found = parameters.find(parameter);
    return found == parameters.end() ? kNever : found->second;
  }
  void add(const Influences& more) {
    for (const auto& [parameter, least] : more.parameters) add_parameter(parameter, least);
    names.insert(more.names.begin(), more.names.end());
  }
};

/// Looks through calls, and ignores indices.
class Growth {
 public:
  explicit Growth(Graph& graph) : graph_(graph), e_(graph.expressions) {}

  void run() {
    walk(graph_.subs[graph_.main].body, {Inlining(graph_)});
    if (has_given_up_) return;
    for (const auto& [name, causes] : writers_) {
      for (const Instance& cause : causes.names) computed_from_[cause].push_back(name);
    }
    for (const auto& [name, loops] : in_loops_) {
      for (const std::int64_t loop : loops) in_order_[loop]->add(picks_[name]);
    }
    // A line above a loop is not printed again, so the end cannot move if the line has a result of that loop.
    const Reach last_loop =
        reach([&](const Instance& name) { return in_loops_.contains(name) ? *in_loops_[name].rbegin() : kNever; });
    for (const Outsider& line : outsiders_) {
      const std::int64_t loop = greatest(last_loop, line.causes);
      if (line.kind == Outsider::Kind::line && loop >= line.loops_before) in_order_[loop]->add(line.causes);
    }
    for (const auto& [parameter, loops] : ends_) decide(parameter, loops);
  }

 private:
  struct Place {
    Inlining inlining;
    Influences control;          ///< Of the gates and loops around it.
    Influences* loop = nullptr;  ///< Of the outermost cut loop around it.
    bool is_in_loop = false;
    Statements statements;
    std::vector<Instance> signals;  ///< Of the gates around it.
  };

  /// A statement outside the cut loops that a resumed run would not simply run again.
  struct Outsider {
    enum class Kind : std::uint8_t { call, line, improvement };

    Kind kind;
    Statements statements;
    Influences causes;
    std::int64_t loops_before = 0;
  };

  /// For each name, the greatest number that it or any of its causes has been given.
  using Reach = std::map<Instance, std::int64_t>;

  Reach reach(const std::function<std::int64_t(const Instance&)>& given) {
    Reach reached;
    std::vector<Instance> open;
    for (const auto& [name, causes] : writers_) {
      if ((reached[name] = given(name)) != kNever) open.push_back(name);
    }
    while (!open.empty()) {
      const Instance name = open.back();
      open.pop_back();
      for (const Instance& result : computed_from_[name]) {
        if (reached[result] >= reached[name]) continue;
        reached[result] = reached[name];
        open.push_back(result);
      }
    }
    return reached;
  }

  static std::int64_t greatest(const Reach& reached, const Influences& causes, std::int64_t own = kNever) {
    for (const Instance& name : causes.names) {
      if (const auto found = reached.find(name); found != reached.end()) own = std::max(own, found->second);
    }
    return own;
  }

  void decide(int parameter, const std::set<Statements>& loops) {
    const Reach reached = reach([&](const Instance& name) { return writers_[name].least_of(parameter); });
    const auto least_of = [&](const Influences& causes) {
      return greatest(reached, causes, causes.least_of(parameter));
    };
    GrowingEnd end{{loops.begin(), loops.end()}};
    std::int64_t least = kNever;
    for (const Outsider& outsider : outsiders_) {
      const std::int64_t own = least_of(outsider.causes);
      if (outsider.kind == Outsider::Kind::call && own != kNever) end.followers.emplace_back(outsider.statements, own);
      if (outsider.kind == Outsider::Kind::improvement) least = std::max(least, own);
    }
    for (const auto& [loop, causes] : loops_) {
      if (const std::int64_t own = std::max(least, least_of(causes)); own != kAlways) {
        graph_.nodes[loop].cut.growing[parameter] = own;
        graph_.growing_ends.try_emplace(parameter, end);
      }
    }
  }

  /// Of a parameter that stands for a constant.
  [[nodiscard]] ExprId formula_of(const Expr& expr) const {
    const Parameter& parameter = graph_.parameters[expr.id];
    return parameter.declaration.role == lang::Parameter::Role::constant ? parameter.default_value : ExprId(kNone);
  }

  void add_uses(ExprId id, Influences& causes) const {
    if (id == kNone) return;
    const Expr& expr = e_[id];
    if (expr.kind == Expr::Kind::parameter) {
      add_uses(formula_of(expr), causes);
      return causes.add_parameter(expr.id, kAlways);
    }
    if (expr.kind == Expr::Kind::operation && expr.op >= Op::less && expr.op <= Op::not_equal &&
        e_[expr.operands[0]].kind == Expr::Kind::parameter && formula_of(e_[expr.operands[0]]) == kNone) {
      if (const std::optional<std::int64_t> limit = e_.as_constant(expr.operands[1]); limit && *limit < kAlways)
        return causes.add_parameter(e_[expr.operands[0]].id, *limit + 1);
    }
    for (const ExprId operand : expr.operands) add_uses(operand, causes);
  }

  /// Likewise, for the last counter value of an outermost cut loop.
  void add_end(ExprId id, Place& place) {
    const Expr& expr = e_[id];
    last_steps_.insert(e_.split_offset(id).base);
    if (expr.kind == Expr::Kind::parameter && expr.type != Type::string) {
      ends_[expr.id].insert(outermost_statements_);
      if (formula_of(expr) != kNone) add_end(formula_of(expr), place);
    } else if (expr.kind == Expr::Kind::operation && (lang::converts_to_integer(expr.op) || expr.is(Op::to_real) ||
                                                      expr.is(Op::floor) || expr.is(Op::ceil))) {
      add_end(expr.operands[0], place);
    } else if (expr.is(Op::add) || expr.is(Op::subtract) || expr.is(Op::divide)) {
      add_end(expr.operands[0], place);
      expr.is(Op::add) ? add_end(expr.operands[1], place) : add_uses(expr.operands[1], place.control);
    } else {
      add_uses(id, place.control);
    }
  }

  /// Likewise, for its test.
  void add_test(ExprId id, Place& place) {
    const Expr& expr = e_[id];
    if (expr.is(Op::logical_and)) {
      for (const ExprId operand : expr.operands) add_test(operand, place);
    } else if (expr.is(Op::less) || expr.is(Op::less_equal)) {
      add_uses(expr.operands[0], place.control);
      add_end(expr.operands[1], place);
    } else if (expr.is(Op::greater) || expr.is(Op::greater_equal)) {
      add_end(expr.operands[0], place);
      add_uses(expr.operands[1], place.control);
    } else {
      add_uses(id, place.control);
    }
  }

  Instance add_access(const Access& access, const Inlining& inlining, Influences& causes) {
    const Element element = inlining(access);
    const Instance name{element.name, element.indices.front()};
    for (const ExprId index : element.indices) {
      add_uses(index, causes);
      if (!last_steps_.contains(e_.split_offset(index).base)) add_uses(index, picks_[name]);
    }
    const Bounds slice = access.slice.value_or(Bounds{});
    for (const ExprId id : {access.members.first, access.members.last, access.when, slice.first, slice.last})
      add_uses(inlining(id), causes);
    return name;
  }

  /// All shared variables count as one, whose changes reach the statements after them.
  void add_sharing(const Node& node, Place& place) {
    using Kind = lang::SharedStep::Kind;
    const lang::SharedStep* const step = graph_.shared_step(node);
    const auto is = [&](auto... kinds) { return step != nullptr && ((step->kind == kinds) || ...); };
    const auto takes = [&](lang::Passing kind) {
      return node.function != kNone && graph_.functions[node.function].takes(kind);
    };
    const bool improves = is(Kind::improve) || takes(lang::Passing::monotonic);
    const bool does_both =
        takes(lang::Passing::monotonic) || takes(lang::Passing::state) || is(Kind::insert, Kind::erase);
    if (does_both || is(Kind::gather, Kind::read, Kind::find)) place.control.add(shared_changes_);
    if (!does_both && !improves && !graph_.accumulates(node)) return;
    shared_changes_.add(place.control);
    if (place.loop == nullptr && improves)
      outsiders_.push_back({Outsider::Kind::improvement, place.statements, place.control});
  }

  void add_outsider(const Node& node, const Place& place) {
    const Function* const function = node.kind == NodeKind::code ? &graph_.functions[node.function] : nullptr;
    if (node.kind == NodeKind::print) {
      outsiders_.push_back({Outsider::Kind::line, place.statements, place.control, std::ssize(in_order_)});
    } else if (node.recursive || (function != nullptr && (!function->is_pure || function->reads_files))) {
      outsiders_.push_back({Outsider::Kind::call, place.statements, place.control});
    }
  }

  void walk(BlockId block, Place place) {
    const Pattern instance{e_.integer(++instances_)};
    for (const NameId name : graph_.blocks[block].names) {
      if (graph_.names[name].parameter == kNone) place.inlining.bind(name, {name, instance});
    }
    place.statements.push_back(0);
    for (const NodeId id : graph_.blocks[block].nodes) {
      has_given_up_ |= ++visits_ > 4 * kMostInlinedNodes;
      if (!has_given_up_) visit(id, place);
      ++place.statements.back();
    }
  }

  void visit(NodeId id, Place place) {
    const Node& node = graph_.nodes[id];
    const Inlining& inlining = place.inlining;
    if (node.kind == NodeKind::call && !node.recursive) {
      const auto is_large = [&](ExprId operand) { return e_.size(inlining(operand)) > kLargestInlinedExpression; };
      has_given_up_ |= std::ranges::any_of(node.operands, is_large);
      place.inlining = inlining.inside(node);
      return walk(node.body, std::move(place));
    }

    Influences& causes = place.control;
    const bool is_outermost = node.cut.is_cut && !place.is_in_loop;
    place.is_in_loop |= node.is_loop();
    if (is_outermost) outermost_statements_ = place.statements;
    const bool is_its_test = node.kind == NodeKind::test && graph_.owner_of(id) == outermost_ &&
                             place.statements.size() == outermost_statements_.size() + 1 && place.loop != nullptr;
    is_outermost&& node.kind == NodeKind::for_loop ? add_end(inlining(node.bounds.last), place)
                                                   : add_uses(inlining(node.bounds.last), causes);
    is_its_test ? add_test(inlining(node.condition), place) : add_uses(inlining(node.condition), causes);
    add_uses(inlining(node.bounds.first), causes);
    for (const ExprId operand : node.operands) add_uses(inlining(operand), causes);
    for (const Access& input : node.inputs) causes.names.insert(add_access(input, inlining, causes));
    if (node.recursive) add_recursion(node, inlining, causes);
    add_sharing(node, place);
    if (is_outermost) {
      outermost_ = id;
      place.loop = in_order_.emplace_back(&loops_[id]);
    }
    if (node.kind == NodeKind::test) {
      writers_[counts_.back()].add(causes);
      add_uses(inlining(node.condition), writers_[counts_.back()]);
    }
    std::vector<Instance> written;
    for (const Access& output : node.outputs) written.push_back(add_access(output, inlining, causes));
    for (const Instance& name : written) writers_[name].add(causes);
    for (const Instance& signal : place.signals) {
      writers_[signal].add(causes);
      for (const ExprId end : {node.bounds.last, node.condition}) add_uses(inlining(end), writers_[signal]);
    }
    if (node.kind == NodeKind::gate) place.signals.insert(place.signals.end(), written.begin(), written.end());
    if (place.loop == nullptr) {
      add_outsider(node, place);
    } else {
      place.loop->add(causes);
      for (const Instance& name : written) in_loops_[name].insert(std::ssize(in_order_) - 1);
    }

    if (node.kind == NodeKind::while_loop) counts_.push_back(written.front());
    if (node.owns_body()) walk(node.body, std::move(place));
    if (node.kind == NodeKind::while_loop) counts_.pop_back();
  }

  /// It may read all its names, and use any parameter that a recursive sub or what that calls mentions.
  void add_recursion(const Node& call, const Inlining& inlining, Influences& causes) {
    for (const Access& argument : call.outputs) causes.names.insert(add_access(argument, inlining, causes));
    std::set<BlockId> seen;
    for (std::vector open{call.body}; !open.empty();) {
      const BlockId block = open.back();
      open.pop_back();
      if (!seen.insert(block).second) continue;
      for (const NodeId id : graph_.blocks[block].nodes) {
        for (const ExprId* const expression : expressions_of(graph_.nodes[id])) add_uses(*expression, causes);
        if (!graph_.nodes[id].is_fragment()) open.push_back(graph_.nodes[id].body);
      }
    }
  }

  Graph& graph_;
  Expressions& e_;
  std::map<Instance, Influences> writers_;
  std::map<NodeId, Influences> loops_;
  std::map<Instance, std::vector<Instance>> computed_from_;
  std::vector<Influences*> in_order_;                    ///< The cut loops, in the order of the text.
  std::map<Instance, std::set<std::int64_t>> in_loops_;  ///< The names that they write, with their places in that.
  std::map<int, std::set<Statements>> ends_;             ///< The parameters in their ends, each with those loops.
  std::set<ExprId> last_steps_;                          ///< Those ends and their terms, without a constant.
  /// What other indices of a name depend on. With another value, they may pick a step that has not been saved.
  std::map<Instance, Influences> picks_;
  std::vector<Outsider> outsiders_;
  Influences shared_changes_;
  Statements outermost_statements_;
  std::vector<Instance> counts_;  ///< Of the `while`s around the node.
  NodeId outermost_ = kNone;
  int instances_ = 0;
  int visits_ = 0;
  bool has_given_up_ = false;
};

}  // namespace

void find_growing_ends(Graph& graph) { Growth(graph).run(); }

}  // namespace frag::compiler

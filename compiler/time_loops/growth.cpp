#include "compiler/time_loops/growth.hpp"

#include <algorithm>

#include "compiler/time_loops/inlining.hpp"

namespace frag::compiler {
namespace {

constexpr std::int64_t kAlways = INT64_MAX;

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
    for (auto& [loop, causes] : loops_) {
      std::vector<Instance> open(causes.names.begin(), causes.names.end());
      for (std::set<Instance> seen; !open.empty();) {
        const Instance name = open.back();
        open.pop_back();
        if (!seen.insert(name).second) continue;
        causes.add(writers_[name]);
        open.insert(open.end(), writers_[name].names.begin(), writers_[name].names.end());
      }
      for (const int end : ends_) {
        const std::int64_t least = causes.parameters.try_emplace(end, INT64_MIN).first->second;
        if (least != kAlways) graph_.nodes[loop].cut.growing[end] = least;
      }
    }
  }

 private:
  struct Place {
    Inlining inlining;
    Influences control;          ///< Of the gates and loops around it.
    Influences* loop = nullptr;  ///< Of the outermost cut loop around it.
  };

  /// Of an expression that is a parameter plus a constant; otherwise kNone.
  [[nodiscard]] int parameter_in(ExprId id) const {
    const Expr& expr = e_[id];
    if (expr.kind == Expr::Kind::parameter) return expr.type == Type::integer ? expr.id : kNone;
    const ExprId base = e_.split_offset(id).base;
    return base == kNone || base == id ? kNone : parameter_in(base);
  }

  void add_uses(ExprId id, Influences& causes) const {
    if (id == kNone) return;
    const Expr& expr = e_[id];
    if (expr.kind == Expr::Kind::parameter) return causes.add_parameter(expr.id, kAlways);
    if (expr.kind == Expr::Kind::operation && expr.op >= Op::less && expr.op <= Op::not_equal &&
        e_[expr.operands[0]].kind == Expr::Kind::parameter) {
      if (const std::optional<std::int64_t> limit = e_.as_constant(expr.operands[1]); limit && *limit < kAlways)
        return causes.add_parameter(e_[expr.operands[0]].id, *limit + 1);
    }
    for (const ExprId operand : expr.operands) add_uses(operand, causes);
  }

  /// Likewise, for the last counter value of an outermost cut loop.
  void add_end(ExprId id, Influences& causes) {
    parameter_in(id) != kNone ? (void)ends_.insert(parameter_in(id)) : add_uses(id, causes);
  }

  /// Likewise, for its test.
  void add_test(ExprId id, Influences& causes) {
    const Expr& expr = e_[id];
    if (expr.is(Op::logical_and)) {
      for (const ExprId operand : expr.operands) add_test(operand, causes);
    } else if (expr.is(Op::less) || expr.is(Op::less_equal)) {
      add_uses(expr.operands[0], causes);
      add_end(expr.operands[1], causes);
    } else {
      add_uses(id, causes);
    }
  }

  Instance add_access(const Access& access, const Inlining& inlining, Influences& causes) const {
    const Element element = inlining(access);
    for (const ExprId index : element.indices) add_uses(index, causes);
    const Bounds slice = access.slice.value_or(Bounds{});
    for (const ExprId id : {access.members.first, access.members.last, access.when, slice.first, slice.last})
      add_uses(inlining(id), causes);
    return {element.name, element.indices.front()};
  }

  void walk(BlockId block, Place place) {
    const Pattern instance{e_.integer(++instances_)};
    for (const NameId name : graph_.blocks[block].names) {
      if (graph_.names[name].parameter == kNone) place.inlining.bind(name, {name, instance});
    }
    for (const NodeId id : graph_.blocks[block].nodes) {
      has_given_up_ |= ++visits_ > 4 * kMostInlinedNodes;
      if (!has_given_up_) visit(id, place);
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
    const bool is_outermost = node.cut.is_cut && place.loop == nullptr;
    const bool is_its_test = node.kind == NodeKind::test && graph_.owner_of(id) == outermost_;
    is_outermost&& node.kind == NodeKind::for_loop ? add_end(inlining(node.bounds.last), causes)
                                                   : add_uses(inlining(node.bounds.last), causes);
    is_its_test ? add_test(inlining(node.condition), causes) : add_uses(inlining(node.condition), causes);
    add_uses(inlining(node.bounds.first), causes);
    for (const ExprId operand : node.operands) add_uses(inlining(operand), causes);
    for (const Access& input : node.inputs) causes.names.insert(add_access(input, inlining, causes));
    if (node.recursive) add_recursion(node, inlining, causes);
    if (is_outermost) {
      outermost_ = id;
      place.loop = &loops_[id];
    }
    if (node.kind == NodeKind::test) {
      writers_[counts_.back()].add(causes);
      add_uses(inlining(node.condition), writers_[counts_.back()]);
    }
    std::vector<Instance> written;
    for (const Access& output : node.outputs) written.push_back(add_access(output, inlining, causes));
    for (const Instance& name : written) writers_[name].add(causes);
    if (place.loop != nullptr) place.loop->add(causes);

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
  std::set<int> ends_;
  std::vector<Instance> counts_;  ///< Of the `while`s around the node.
  NodeId outermost_ = kNone;
  int instances_ = 0;
  int visits_ = 0;
  bool has_given_up_ = false;
};

}  // namespace

void find_growing_ends(Graph& graph) { Growth(graph).run(); }

}  // namespace frag::compiler

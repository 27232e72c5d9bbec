#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compiler/emit/expression_writer.hpp"
#include "compiler/emit/parts.hpp"
#include "compiler/graph/enum_names.hpp"
#include "compiler/graph/solver.hpp"

namespace frag::compiler {
namespace {

using Step = Route::Step;

class RouteWriter {
 public:
  RouteWriter(const Graph& graph, const Route& route, const IdVector<RouteId, int>& row_of)
      : graph_(graph), route_(route), row_of_(row_of), writer_(graph, route.block) {}

  std::string body() {
    std::string steps;
    for (const Step& step : route_.steps) steps += fmt::format("  {}\n", step_code(step));
    const std::optional<Pattern>& given = route_.given;
    std::string indices = fmt::format("const int count = {};", given ? std::to_string(given->size()) : "p.count");
    for (const std::size_t k : indices_) {
      const bool is_given = given && k < given->size() && (*given)[k] != kNone;
      indices +=
          fmt::format(" const Int index{} = {};", k,
                      is_given ? writer_.lenient((*given)[k]) : fmt::format("count > {0} ? p.index[{0}] : 0", k));
    }
    return fmt::format("\n  {}{}\n{}", writer_.declarations(" "), indices, steps);
  }

 private:
  /// A filter, and the code for a single counter value.
  using Way = std::pair<std::string, std::string>;

  std::string index_local(std::size_t k) { return fmt::format("index{}", *indices_.insert(k).first); }
  static std::string as_range(const std::string& code, bool is_point) {
    return is_point ? "range::point(" + code + ")" : code;
  }
  std::string range(const IntegerSet& set) { return as_range(code(set), set.is_point); }

  /// An Int if the set is a point, and otherwise a Range.
  std::string code(const IntegerSet& set) {
    using enum IntegerSet::Kind;
    if (set.kind == all) return "kAllIntegers";
    if (set.kind == zero) return "0L";
    if (set.kind == index) return index_local(set.number);
    std::vector<std::string> operands;
    for (const IntegerSet& operand : set.operands) operands.push_back(set.is_point ? code(operand) : range(operand));
    if (set.known != kNone) operands.push_back(writer_.lenient(set.known));
    if (set.kind == value) return operands[0];
    if (set.kind == provided)
      return fmt::format("(range::contains({}, {}) ? {} : kNoIntegers)", operands[0], operands[2], operands[1]);
    if (set.is_point) return lenient_operation(set.op, {operands[0], operands[1]});
    return fmt::format("range::{}{}({})", set.kind == backwards ? "before_" : "",
                       set.kind == forwards || set.kind == backwards ? name_of(set.op) : name_of(set.kind),
                       fmt::join(operands, ", "));
  }

  std::string look_up(const Inspection& inspection) {
    std::vector<std::string> indices;
    for (std::size_t k = 0; k < inspection.keys.size(); ++k) {
      if (inspection.keys[k] != kNone) indices.push_back(index_local(k));
    }
    return find_readers_call(graph_, inspection, route_.block, indices);
  }

  /// A statement that adds to `k` the counter values that ask for the element, given those that are `solved`.
  std::string add_counters(const Step& step, const Pattern& pattern, const IntegerSet& solved) {
    const auto entry = step.inspections.find(pattern);
    if (entry == step.inspections.end() || entry->second.counter == kNone)
      return fmt::format("k.add({});", range(solved));
    const Inspection& inspection = entry->second;  // Once there is a table, it is the quicker way.
    return fmt::format("{{ if ({}slots[{}].has_buffer() || !k.add_if_few(range::intersect({}, {{{}, {}}}), {})) {} }}",
                       region_of(graph_, route_.block, inspection.block), inspection.slot, range(solved),
                       writer_.lenient(inspection.bounds.first), writer_.lenient(inspection.bounds.last),
                       inspection.most_tried, look_up(inspection));
  }

  /// Whether the routed value's number of indices is in this relation to that of the sets, and each index lies in its
  /// set.
  std::string condition(const std::vector<IntegerSet>& sets, const char* relation = "==") {
    std::string text = fmt::format("count {} {}", relation, sets.size());
    for (std::size_t k = 0; k < sets.size(); ++k) {
      if (sets[k].is_all()) continue;
      text += fmt::format(fmt::runtime(sets[k].is_point ? " && {1} == {0}" : " && range::contains({0}, {1})"),
                          code(sets[k]), index_local(k));
    }
    return text;
  }

  [[nodiscard]] std::ptrdiff_t number_of(NodeId node) const {
    const std::vector<NodeId>& nodes = graph_.blocks[graph_.nodes[node].block].nodes;
    return std::ranges::lower_bound(nodes, node) - nodes.begin();
  }

  /// The arguments that most steps begin with.
  [[nodiscard]] std::string at(const Step& step) const { return fmt::format("c, r, {}", number_of(step.node)); }

  /// It also asks the pattern's table, if that has no counter.
  std::string filter(const Step& step, const Solver& solver, const Pattern& pattern, bool tight) {
    std::string text = condition(solver.filter(pattern, tight));
    const auto entry = step.inspections.find(pattern);
    if (entry == step.inspections.end() || entry->second.counter != kNone) return text;
    return fmt::format("{} && [&] {{ Ranges k; {} return k.size() > 0; }}()", text, look_up(entry->second));
  }

  std::string any_filter(const Step& step, bool tight) {
    std::set<std::string> filters;
    for (const Pattern& pattern : step.patterns) filters.insert(filter(step, Solver(graph_), pattern, tight));
    return fmt::format("({})", fmt::join(filters, ") || ("));
  }

  std::string feed(const Step& step) {
    const Access& input = graph_.nodes[step.node].inputs[step.access];
    const std::string exact = condition(Solver(graph_).filter(input.indices, false));
    const Node& node = graph_.nodes[step.node];
    const auto call = [&](const std::string& member) {
      if (!node.is_fragment()) return fmt::format("feed_any({}, {}, {}, p)", at(step), step.access, member);
      const std::string place = fmt::format("{}, {}, {}", at(step), step.access, node.first_slot + input.slot);
      return input.counter == kNone ? fmt::format("feed({}, p)", place)
                                    : fmt::format("feed_member({}, {}, p)", place, member);
    };
    if (input.counter == kNone) return fmt::format("if ({}) {}{};", exact, step.is_final ? "return " : "", call("0"));

    const Solver solver(graph_, input.counter, input.members);
    const IntegerSet members = solver.solve(input.indices);
    const std::string member = writer_.local(input.counter);
    const std::string first = writer_.lenient(input.members.first);
    const std::string last = writer_.lenient(input.members.last);
    const std::string feed_one = fmt::format("if ({}) {};", exact, call(fmt::format("{} - {}", member, first)));
    const std::string head = fmt::format("if ({})", condition(solver.filter(input.indices, false)));
    if (members.is_point) {
      return fmt::format("{0} if (const Int {1} = {2}; {1} >= {3} && {1} <= {4}) {5}", head, member, code(members),
                         first, last, feed_one);
    }
    // Comparing a few members costs less than solving for them inexactly.
    const IntegerSet tried = step.inspections.empty() ? members : IntegerSet{};
    return fmt::format(
        "{0} {{\n    Ranges k;\n    {2}\n    for (Range& some : k) {{\n      range::narrow(some, {3}, {4});\n"
        "      for (Int {1} = some.first; {1} <= some.last; {1} += some.step, ++c.offers, ++c.members_tried) {5}\n    "
        "}}\n  }}",
        head, member, add_counters(step, input.indices, tried), first, last, feed_one);
  }

  std::string enter(const Step& step) {
    const Node& node = graph_.nodes[step.node];
    if (node.kind != NodeKind::call) {
      std::string passes = any_filter(step, !node.inputs.empty());
      // A later run may go past the loop's end, so a checkpoint asks for those readers too.
      if (!node.inputs.empty() && node.cut.is_around_growing)
        passes +=
            fmt::format(" || (p.is_probe && head_of<Reader>(r, {}).phase == Phase::active)", number_of(step.node));
      return fmt::format("if ({}) enter({}, {}, 0, p);", passes, at(step), row_of_[step.route]);
    }
    const Pattern& prefix = node.outputs[step.access].indices;
    const std::string matches = condition(Solver(graph_).filter(prefix, false), ">=");
    return fmt::format("if ({}) enter({}, {}, {}, p);", matches, at(step), row_of_[step.route], prefix.size());
  }

  /// Each counter value is offered once, however many ways lead to it.
  [[nodiscard]] std::string offer_points(const Step& step, const std::set<Way>& ways) const {
    std::string text;
    int count = 0;
    for (const auto& [passes, counter] : ways) {
      std::string is_new = fmt::format("f{}", count);
      for (int earlier = 0; earlier < count; ++earlier)
        is_new += fmt::format(" && !(f{0} && k{0} == k{1})", earlier, count);
      text += fmt::format(
          "\n    const bool f{0} = {1}; const Int k{0} = f{0} ? {2} : 0;"
          "\n    if ({3}) offer({4}, {5}, kRoutes[{5}], k{0}, p);",
          count++, passes, counter, is_new, at(step), row_of_[step.route]);
    }
    return fmt::format("{{{}\n  }}", text);
  }

  std::string offer(const Step& step) {
    const Node& loop = graph_.nodes[step.node];
    const Solver solver(graph_, graph_.counter_of(loop), loop.bounds);
    std::set<Way> points;
    std::set<std::string> additions;
    bool are_points = true;
    for (const Pattern& pattern : step.patterns) {
      const IntegerSet counters = solver.solve(pattern);
      const std::string passes = filter(step, solver, pattern, may_keep_waiting(graph_, loop, pattern));
      are_points &= counters.is_point;
      if (counters.is_point) points.emplace(passes, code(counters));
      additions.insert(fmt::format("    if ({}) {}\n", passes, add_counters(step, pattern, counters)));
    }
    constexpr std::size_t kMostPoints = 4;  // The code grows with their square.
    if (are_points && points.size() <= kMostPoints) return offer_points(step, points);
    return fmt::format("{{\n    Ranges k;\n{}    offer({}, {}, k.begin(), k.size(), p);\n  }}",
                       fmt::join(additions, ""), at(step), row_of_[step.route]);
  }

  std::string at_exit(const Step& step) {
    const Solver solver(graph_, graph_.counter_of(graph_.nodes[step.node]));
    std::string nodes;
    for (const NodeId node : step.through) nodes += fmt::format("{}, ", number_of(node));
    return fmt::format(
        "if ({}) {{\n    const int nodes[] = {{{}{}}};\n    offer_at_exit(c, r, nodes, {}, {}, {}, p);\n  }}",
        condition(solver.filter(step.patterns[0], false)), nodes, number_of(step.node), step.through.size(),
        row_of_[step.route], code(solver.solve(step.patterns[0])));
  }

  std::string step_code(const Step& step) {
    switch (step.kind) {
      case Step::Kind::feed:
        return feed(step);
      case Step::Kind::enter:
        return enter(step);
      case Step::Kind::cut: {
        const Bounds& slice = graph_.cuts[step.cut];
        return fmt::format("if ({}) cut(c, r, {}, {}, {}, p);", any_filter(step, true), writer_.lenient(slice.first),
                           writer_.lenient(slice.last), row_of_[step.route]);
      }
      case Step::Kind::keep:
        return fmt::format("if ({}) keep(c, r, {}, p);", any_filter(step, true), step.access);
      case Step::Kind::at_exit:
        return at_exit(step);
      default:
        return offer(step);
    }
  }

  const Graph& graph_;
  const Route& route_;
  const IdVector<RouteId, int>& row_of_;
  ExpressionWriter writer_;
  std::set<std::size_t> indices_;  // Those of the routed value that the steps use.
};

}  // namespace

// A route is written after those that it leads to, so that two are equal if their texts are. One that a recursion
// leads back to needs its row before it has a text, and keeps that to itself.
RouteTable write_routes(const Graph& graph, SourceFile& file) {
  RouteTable table{.row_of = IdVector<RouteId, int>(graph.routes.size(), kNone)};
  if (!graph.routes.empty()) file.functions += "extern const Route kRoutes[];\n";
  const auto give_row = [&](RouteId route) {
    table.row_of[route] = static_cast<int>(table.rows.size());
    table.rows.emplace_back();
  };
  std::map<std::string, int> row_of_function;
  const auto write = [&](RouteId id) {
    const Route& route = graph.routes[id];
    const std::string function = file.function("void", "route", "Context& c, Frame& r, const RoutedValue& p",
                                               RouteWriter(graph, route, table.row_of).body());
    if (table.row_of[id] == kNone) {
      const auto [entry, is_new] = row_of_function.try_emplace(function, table.rows.size());
      table.row_of[id] = entry->second;
      if (!is_new) return;
      give_row(id);
    }
    table.rows[table.row_of[id]] =
        fmt::format("/* {}: {} in {} */ {}", table.row_of[id], graph.names[route.name].spelling,
                    graph.subs[graph.blocks[route.block].sub].spelling, function);
  };

  IdVector<RouteId, bool> is_seen(graph.routes.size());
  std::vector<std::pair<RouteId, std::size_t>> path;  // Routes, each with its next step.
  const auto visit = [&](RouteId route) {
    if (!is_seen[route]) {
      is_seen[route] = true;
      path.emplace_back(route, 0);
    } else if (table.row_of[route] == kNone) {
      give_row(route);
    }
  };
  for (const RouteId first : graph.routes.ids()) {
    for (visit(first); !path.empty();) {
      const auto [route, step] = path.back();
      const std::vector<Step>& steps = graph.routes[route].steps;
      if (step == steps.size()) {
        write(route);
        path.pop_back();
        continue;
      }
      ++path.back().second;
      if (steps[step].route != kNone) visit(steps[step].route);
    }
  }
  return table;
}

}  // namespace frag::compiler

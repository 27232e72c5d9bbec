#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compiler/emit/emit.hpp"
#include "compiler/emit/expression_writer.hpp"
#include "compiler/emit/medley_tables.hpp"
#include "compiler/emit/parts.hpp"
#include "compiler/graph/enum_names.hpp"

namespace frag::compiler {
namespace {

using lang::Passing;

std::string callee(const Graph& graph, FunctionId function) {
  const Function& code = graph.functions[function];
  if (code.declaration.inline_body) return fmt::format("frag_inline_{}", function);
  return code.is_plain ? fmt::format("plain_{}", function) : "frag_call_" + code.declaration.symbol;
}

/// With its arguments in the slots `s`.
std::string call_on_slots(const Graph& graph, FunctionId id) {
  const Function& function = graph.functions[id];
  if (function.declaration.routine) return routine_call(graph, id);
  if (function.declaration.is_port) return function.declaration.symbol + "(c, s)";
  if (!function.is_plain) return callee(graph, id) + "(s)";
  std::vector<std::string> arguments;
  for (const lang::Function::Parameter& parameter : function.declaration.parameters)
    arguments.push_back(fmt::format(fmt::runtime(plain_form(parameter.passing).argument), arguments.size()));
  return fmt::format("{}({})", callee(graph, id), fmt::join(arguments, ", "));
}

bool is_hosted(const Graph& graph, const Node& node) {
  const lang::SharedStep* const step = graph.shared_step(node);
  return step != nullptr && (step->names_rank() || step->has_key());
}

class EvaluateWriter {
 public:
  EvaluateWriter(const Graph& graph, const Node& node) : graph_(graph), node_(node), writer_(graph, node.block) {
    if (node.refuses_nan) writer_.refuse_nan(node);
  }

  std::string body() {
    check_steering();
    cut_slices();
    add_action();
    if (statements_.empty() && result_.empty()) return {};
    return fmt::format(" {}{}return {}; ", writer_.declarations(" "), statements_, result_.empty() ? "true" : result_);
  }

  std::string at_host() { return fmt::format(" {}; ", step_call(*graph_.shared_step(node_))); }

 private:
  void add(const std::string& statement) { statements_ += statement + "; "; }
  void set_slot(std::size_t slot, ExprId id) {
    const Type type = graph_.expressions[id].type;
    const bool is_number = type == Type::integer || type == Type::real;
    add(fmt::format(fmt::runtime(is_number ? "set(s[{}], {})" : "s[{}] = {}"), slot, writer_.checked(id)));
  }

  /// Routes match inputs leniently, so an index that has no value must be caught before its input is used.
  void check_steering() {
    const auto can_fail = [](const Expr& expr) {
      return expr.kind == Expr::Kind::operation &&
             (expr.op == Op::divide || expr.op == Op::remainder || expr.op == Op::shift_left ||
              expr.op == Op::shift_right || lang::converts_to_integer(expr.op) || lang::is_list_operation(expr.op));
    };
    std::set<std::string> checks;
    for (const Access& input : node_.inputs) {
      if (input.counter != kNone) continue;
      std::vector<ExprId> steering = input.indices;
      if (input.cut != kNone) steering.insert(steering.end(), {input.slice->first, input.slice->last});
      for (const ExprId index : steering) {
        if (!graph_.expressions.contains(index, can_fail)) continue;
        const std::string guard = input.when == kNone ? "" : fmt::format("if ({}) ", writer_.checked(input.when));
        const std::string check = fmt::format("{}(void){}", guard, writer_.checked(index));
        if (checks.insert(check).second) add(check);
      }
    }
  }

  void cut_slices() {
    for (const Access& input : node_.inputs) {
      if (!input.slice || input.cut != kNone) continue;
      const auto cut = [&](const std::string& block) {
        return fmt::format("{0} = rt::slice({0}, {1}, {2})", block, writer_.checked(input.slice->first),
                           writer_.checked(input.slice->last));
      };
      if (input.counter == kNone) {
        add(cut(fmt::format("s[{}]", input.slot)));
        continue;
      }
      const std::string counter = writer_.local(input.counter);
      const std::string first = writer_.checked(input.members.first);
      add(fmt::format("for (Int k = 0; k < Int(s[{}].member_count()); ++k) {{ const Int {} = {} + k; {}; }}",
                      input.slot, counter, first, cut(fmt::format("s[{}].members()[k]", input.slot))));
    }
  }

  void call(FunctionId id) {
    const Function& function = graph_.functions[id];
    for (std::size_t k = 0; k < node_.operands.size(); ++k) {
      if (node_.operands[k] != kNone) set_slot(k, node_.operands[k]);
    }
    if (function.declaration.is_users_code()) add("if (c.stops_before_call) return true");
    if (is_hosted(graph_, node_)) {
      for (const Access& input : node_.inputs) {  // What is no argument need not travel.
        if (input.slot >= std::ssize(node_.operands)) add(fmt::format("s[{}].reset()", input.slot));
      }
      return;
    }
    add(function.declaration.step ? step_call(*function.declaration.step) : call_on_slots(graph_, id));
  }

  /// An `rt::Operator`.
  std::string operator_code(lang::Combiner combiner, FunctionId function) {
    if (combiner != lang::Combiner::function) return fmt::format("{{Combiner::{}}}", name_of(combiner));
    const bool in_place = graph_.functions[function].declaration.parameters[0].passing == Passing::in_place;
    const bool is_impure = !graph_.functions[function].is_pure && !graph_.functions[function].is_plain;
    return fmt::format("{{{{}}, [](Value* s) {{ {}; }}, {}, {}}}", call_on_slots(graph_, function), in_place,
                       is_impure);
  }

  std::string step_call(const lang::SharedStep& step) {
    using enum lang::SharedStep::Kind;
    const bool combines = step.kind == gather || step.kind == open_accumulator || step.kind == open_copy;
    return fmt::format("shared::{}(s{})", name_of(step.kind),
                       combines ? ", " + operator_code(step.combiner, FunctionId(step.function)) : "");
  }

  /// Statements that leave the operands as one string in `line`.
  std::string join_operands(const std::string& line) {
    if (node_.operands.empty()) return line + " = rt::join(nullptr, 0)";
    std::vector<std::string> items;
    items.reserve(node_.operands.size());
    for (const ExprId item : node_.operands) items.push_back(writer_.value(item));
    return fmt::format("const Value items[] = {{{}}}; {} = rt::{}(items, {})", fmt::join(items, ", "), line,
                       node_.is_row ? "series_row" : "join", items.size());
  }

  void add_action() {
    switch (node_.kind) {
      case NodeKind::code:
        for (const Access& output : node_.outputs) {
          if (output.slot >= static_cast<int>(node_.operands.size())) add(fmt::format("set(s[{}], 1L)", output.slot));
        }
        call(node_.function);
        break;
      case NodeKind::assign:
      case NodeKind::fold:
      case NodeKind::call:
        for (std::size_t k = 0; k < node_.operands.size(); ++k) {
          const bool may_be_stale = node_.kind == NodeKind::call && node_.varies;
          if (may_be_stale) statements_ += "try { ";
          set_slot(k, node_.operands[k]);
          if (may_be_stale) statements_ += "} catch (...) { if (!c.stops_before_call) throw; } ";
        }
        if (node_.kind == NodeKind::fold)
          add(fmt::format("rt::fold(c, s, {})", operator_code(node_.combiner, node_.function)));
        break;
      case NodeKind::print:
        add(join_operands("s[0]"));
        break;
      case NodeKind::require:
        add(fmt::format("if (!{}) {{ {}; rt::fail(\"%s\", line.text()); }}", writer_.checked(node_.condition),
                        join_operands("const Value line")));
        break;
      case NodeKind::gate:
      case NodeKind::test:
        if (node_.map != kNone) {
          set_slot(0, node_.bounds.first);
          set_slot(1, node_.bounds.last);
        }
        if (node_.condition != kNone) result_ = writer_.checked(node_.condition);
        break;
      case NodeKind::for_loop:
      case NodeKind::while_loop:
        set_slot(0, node_.bounds.first);
        set_slot(1, node_.bounds.last);
        if (node_.spread != Spread::none) {
          set_slot(2, node_.spread_over.first);
          set_slot(3, node_.spread_over.last);
        }
        break;
    }
  }

  const Graph& graph_;
  const Node& node_;
  ExpressionWriter writer_;
  std::string statements_;
  std::string result_;
};

/// A switch over the node's accesses, with a case wherever `case_body` has one.
template <class CaseBody, class HintBody>
std::string for_each_access(const Graph& graph, const Node& node, const CaseBody& case_body,
                            const HintBody& hint_body) {
  ExpressionWriter writer(graph, node.block);
  std::string cases;
  int number = 0;
  const auto add = [&](const std::string& body) {
    if (!body.empty()) cases += fmt::format("    case {}: {{ {} }}\n", number, body);
    ++number;
  };
  for (const Access& input : node.inputs) add(case_body(writer, input));
  for (const Access& output : node.outputs) add(case_body(writer, output));
  for (const Hint& hint : node.hints) add(hint_body(writer, hint));
  if (cases.empty()) return {};
  return fmt::format("\n  {}\n  switch (access) {{\n{}    default: __builtin_unreachable();\n  }}\n",
                     writer.declarations(" "), cases);
}

/// A body that returns one value, or a struct of several. Empty if the first is kNone.
std::string returning(ExpressionWriter writer, const std::vector<ExprId>& ids, bool is_lenient = false) {
  if (ids.front() == kNone) return {};
  std::vector<std::string> values;
  for (const ExprId id : ids) values.push_back(is_lenient ? writer.lenient(id) : writer.checked(id));
  return fmt::format(fmt::runtime(ids.size() == 1 ? " {}return {}; " : " {}return {{{}}}; "), writer.declarations(" "),
                     fmt::join(values, ", "));
}

std::string indices_body(const Graph& graph, const Node& node) {
  const auto assignments = [](const Access& access, const auto& text_of) {
    std::string body;
    for (std::size_t k = 0; k < access.indices.size(); ++k) {
      body += fmt::format("out[{}] = {}; ", k, text_of(access.indices[k]));
    }
    return body.empty() ? body : body + "return;";
  };
  const auto of_access = [&](ExpressionWriter& writer, const Access& access) {
    const bool has_members = access.counter != kNone && !access.indices.empty();
    const std::string member = has_members ? fmt::format("const Int {} = member; ", writer.local(access.counter)) : "";
    return member + assignments(access, [&](ExprId index) { return writer.checked(index); });
  };
  const auto of_hint = [&](ExpressionWriter& writer, const Hint& hint) {
    return assignments(hint.target, [&](ExprId index) { return writer.lenient(index); });
  };
  return for_each_access(graph, node, of_access, of_hint);
}

/// A gate's optional input is one that `hoist-sizes` has taken out of loops, which fail themselves if their bounds do.
std::string presence(ExpressionWriter& writer, const Node& node, const Access& input) {
  return node.is_fragment() ? writer.checked(input.when) : writer.lenient(input.when);
}

std::string extent_body(const Graph& graph, const Node& node) {
  const auto of_access = [&](ExpressionWriter& writer, const Access& access) {
    if (access.when != kNone)
      return fmt::format("return {} ? Range{{0, 0}} : kNoIntegers;", presence(writer, node, access));
    if (access.counter == kNone) return std::string();
    return fmt::format("return {{{}, {}}};", writer.checked(access.members.first), writer.checked(access.members.last));
  };
  const auto of_hint = [](ExpressionWriter& writer, const Hint& hint) {
    return hint.readers == kNone ? "" : fmt::format("return {{1, {}}};", writer.lenient(hint.readers));
  };
  return for_each_access(graph, node, of_access, of_hint);
}

std::string count_inputs_body(const Graph& graph, const Node& node) {
  ExpressionWriter writer(graph, node.block);
  std::string statements;
  for (const Access& input : node.inputs) {
    const int slot = node.first_slot + input.slot;
    if (input.when != kNone) {
      statements += fmt::format("if (!{}) {{ new (r.slots + {}) Value(Value::absent()); --count; }} ",
                                presence(writer, node, input), slot);
    } else if (input.counter != kNone) {
      const std::string first = writer.checked(input.members.first);
      statements += fmt::format("count += make_set(r.slots[{}], {}, {}, {}) - 1; ", slot, first,
                                writer.checked(input.members.last), node.kind != NodeKind::assign);
    }
  }
  if (statements.empty()) return {};
  return fmt::format(" {}Int count = {}; {}return count; ", writer.declarations(" "), node.inputs.size(), statements);
}

std::string map_body(const Graph& graph, const Node& node) {
  if (node.map == kNone) return {};
  ExpressionWriter writer(graph, node.block);
  const std::string counter = fmt::format(" const Int {} = counter;", writer.local(node.map_counter));
  return counter + returning(writer, {node.map});
}

std::string grid_body(const Graph& graph, const Node& node) {
  if (node.grid.empty() || node.spread != Spread::subteams) return {};
  ExpressionWriter writer(graph, node.block);
  std::string statements;
  for (const Axis& axis : node.grid) {
    const std::string first = writer.lenient(axis.over.first);
    statements += fmt::format("*out++ = {{{}, {}, {}, {}}}; ", first, writer.lenient(axis.over.last), axis.depth,
                              axis.has_neighbours);
  }
  return fmt::format(" {}{}return {}; ", writer.declarations(" "), statements, node.grid.size());
}

std::string host_body(const Graph& graph, const Node& node) {
  if (!is_hosted(graph, node)) return {};
  return graph.shared_step(node)->has_key() ? " return shared::rank_of_key(c, s[1].integer()); "
                                            : " return s[1].integer(); ";
}

}  // namespace

PlainForm plain_form(Passing passing) {
  // An `int` fills its whole register or stack slot, so a function may also take it as a size_t.
  if (passing == Passing::integer) return {"int", "Int", "rt::to_int32(s[{}].integer())"};
  if (passing == Passing::real) return {"double", "double", "s[{}].real()"};
  if (passing == Passing::string) return {"const char*", "const char*", "s[{}].text()"};
  // LuNA's DF is one Value, and is passed by address however the function declares it.
  return {passing == Passing::input ? "const InputDF&" : "OutputDF&", "Value&", "s[{}]"};
}

std::string evaluate_body(const Graph& graph, const Node& node) { return EvaluateWriter(graph, node).body(); }

std::vector<Field> node_functions(const Graph& graph, const Node& node, SourceFile& file) {
  const auto define = [&](const char* result, const char* name, const std::string& parameters,
                          const std::string& body) {
    return Field(name, file.function(result, name, parameters, body));
  };
  const std::string region = "const Context& c, const Frame& r";
  const ExpressionWriter writer(graph, node.block);
  const std::vector home{node.home, node.spread_over.first, node.spread_over.last};
  return {define("void", "indices", region + ", int access, Int member, Int* out", indices_body(graph, node)),
          define("Range", "extent", region + ", int access", extent_body(graph, node)),
          define("Int", "count_inputs", "const Context& c, Frame& r", count_inputs_body(graph, node)),
          define("Int", "locator", region, returning(writer, {node.locator})),
          define("Home", "home", region, returning(writer, home, /*is_lenient=*/true)),
          define("double", "priority", region, returning(writer, {node.priority})),
          define("Int", "map", region + ", Int counter", map_body(graph, node)),
          define("int", "grid", region + ", rt::Axis* out", grid_body(graph, node)),
          define("bool", "may_have_effects", region, returning(writer, {node.may_have_effects})),
          define("Int", "host", "const Context& c, const Value* s", host_body(graph, node)),
          define("void", "at_host", "Value* s", is_hosted(graph, node) ? EvaluateWriter(graph, node).at_host() : "")};
}

std::string time_loop_info(const Graph& graph, const Node& loop, SourceFile& file) {
  const TimeLoop& facts = loop.time_loop.value();  // NOLINT(bugprone-unchecked-optional-access)
  std::vector<std::string> steering;
  for (const VariableId id : facts.steering) {
    const Variable& variable = graph.variables[id];
    steering.push_back(fmt::format("{{{}, {}}}", levels_between(graph, loop.block, variable.block), variable.slot));
  }
  std::vector<std::string> written;
  for (const auto& [id, steps] : facts.written) {
    const Name& name = graph.names[id];
    written.push_back(named_row({{"name", name.parameter == kNone ? id.number() : name.parameter},
                                 {"up", levels_between(graph, loop.block, name.block)},
                                 {"is_parameter", name.parameter != kNone},
                                 {"steps", steps}}));
  }
  ExpressionWriter writer(graph, loop.block);
  const std::string counter = fmt::format(" const Int {} = counter;", writer.bound_local(graph.counter_of(loop)));
  const std::string shape = counter + returning(writer, {facts.shape});
  const std::string row =
      named_row({{"depth", facts.depth},
                 {"shape", file.function("Int", "shape", "const Context& c, const Frame& r, Int counter", shape)},
                 {"has_many_shapes", graph.expressions.uses_variable(facts.shape, graph.counter_of(loop))},
                 {"runs_ahead", file.formula(graph, loop.runs_ahead)},
                 {"steering", file.table("OuterVariable", steering)},
                 {"written", file.table("WrittenName", written)}});
  return fmt::format("Table<TimeLoopInfo>{}.items", file.table("TimeLoopInfo", {row}));
}

std::string cut_body(const Graph& graph, const Node& node, const Bounds& slice) {
  return returning({graph, node.block}, {slice.first, slice.last});
}

std::string range_body(const Graph& graph, BlockId block, const Bounds& bounds) {
  return returning({graph, block}, {bounds.first, bounds.last}, /*is_lenient=*/true);
}

std::string function_info(const Graph& graph, FunctionId function) {
  const Function& code = graph.functions[function];
  std::vector<std::string_view> passings;
  bool shares = false;
  for (const lang::Function::Parameter& parameter : code.declaration.parameters) {
    passings.emplace_back(lang::spelling_of(parameter.passing));
    shares |= lang::is_shared(parameter.passing);
  }
  const std::string call =
      code.is_plain ? fmt::format("[](Value* s) {{ {}; }}", call_on_slots(graph, function)) : callee(graph, function);
  const std::string signature = fmt::format("{}({})", code.declaration.symbol, fmt::join(passings, ", "));
  return named_row({{"signature", quoted(signature)},
                    {"call", call},
                    {"is_pure", code.is_pure},
                    {"shares", shares},
                    {"reads_files", code.reads_files}});
}

std::string function_declaration(const Graph& graph, FunctionId function) {
  const Function& code = graph.functions[function];
  if (!code.declaration.is_users_code()) return {};
  if (!code.is_plain) return fmt::format("extern \"C\" void {}(Value*);\n", callee(graph, function));
  std::vector<std::string_view> types;
  for (const lang::Function::Parameter& parameter : code.declaration.parameters)
    types.emplace_back(plain_form(parameter.passing).declared);
  // The label keeps the user's symbol from clashing with a name in this file.
  return fmt::format("extern \"C\" void {}({}){};\n", callee(graph, function), fmt::join(types, ", "),
                     code.declaration.inline_body ? "" : fmt::format(" asm({})", quoted(code.declaration.symbol)));
}

}  // namespace frag::compiler

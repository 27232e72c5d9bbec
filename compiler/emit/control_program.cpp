// The tables of a control program, in the layout of <frag/detail/control.hpp>.
#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compiler/emit/emit.hpp"
#include "compiler/emit/expression_writer.hpp"
#include "compiler/emit/library_tables.hpp"
#include "compiler/emit/medley_tables.hpp"
#include "compiler/emit/parts.hpp"
#include "compiler/graph/enum_names.hpp"
#include "compiler/graph/expression_text.hpp"

namespace frag::compiler {
namespace {

/// The runtime's enumerator of the same name.
std::string enumerator(std::string_view type, auto value) { return fmt::format("{}::{}", type, name_of(value)); }

std::string runtime_kind(const Graph& graph, const Node& node) {
  if (graph.is_instance(node)) return "NodeKind::instance";
  if (node.recursive) return "NodeKind::recursive_call";
  return node.is_fragment() && node.kind != NodeKind::print ? "NodeKind::fragment" : enumerator("NodeKind", node.kind);
}

std::string flags(std::string_view owner, std::initializer_list<std::pair<bool, std::string_view>> candidates) {
  std::string text;
  for (const auto& [is_set, name] : candidates) {
    if (is_set) text += fmt::format("{}{}::{}", text.empty() ? "" : " | ", owner, name);
  }
  return text.empty() ? "0" : text;
}

class ProgramWriter {
 public:
  ProgramWriter(const Graph& graph, const lang::Sources& sources, bool for_debugger)
      : graph_(graph), sources_(sources), for_debugger_(for_debugger), file_(sources) {}

  std::string write(const std::vector<std::string>& cpu_features) {
    const MedleyCode medley = write_medley_tables(graph_, file_);
    const std::string medley_tables = std::exchange(file_.tables, {});
    std::vector<std::string> blocks;
    blocks.reserve(graph_.blocks.size());
    for (const Block& block : graph_.blocks) blocks.push_back(block_row(block));
    const RouteTable routes = write_routes(graph_, file_);
    const std::string program = named_row(
        {{"parameters", named_row({{"parameters", parameter_table()}, {"requirements", requirement_table()}})},
         {"blocks", file_.table("BlockInfo", "kBlocks", blocks)},
         {"nodes", file_.table("NodeInfo", "kNodes", nodes_)},
         {"accesses", file_.table("AccessInfo", "kAccesses", accesses_)},
         {"names", name_table(routes)},
         {"variables", file_.table("const char*", "kVariables", variables_)},
         {"routes", file_.table("Route", "kRoutes", routes.rows)},
         {"cuts", file_.table("Cut", "kCuts", cuts_)},
         {"keepings", keeping_table()},
         {"main", graph_.subs[graph_.main].body},
         {"missing_cpu_feature", cpu_check(cpu_features)},
         {"changes_inputs", graph_.changes_inputs},
         {"add_instances", medley.add_instances},
         {"steps", medley.steps},
         {"sources", source_table()},
         {"terms", file_.table("Term", "kTerms", terms_.terms)},
         {"steering", file_.table("int", "kSteering", terms_.steering)},
         {"fingerprint", fmt::format("{:#x}U", fingerprint_of(graph_))},
         {"why_uncut", graph_.why_uncut ? quoted(obstacle_text(*graph_.why_uncut)) : "nullptr"},
         {"growths", growth_table(graph_, file_)}});
    std::string declarations;
    for (const FunctionId function : graph_.used_functions()) {
      declarations += function_declaration(graph_, function);
      if (graph_.functions[function].declaration.is_users_code())
        declarations +=
            fmt::format("constexpr FunctionInfo kFunction{} = {};\n", function, function_info(graph_, function));
    }
    return fmt::format(
        "// A control program, written by mdl-fragc. Build it with -fwrapv.\n"
        "#include <frag/detail/routes.hpp>\n{}\nnamespace frag::rt {{\n\n{}\nnamespace {{\n\n{}\n{}{}\n{}"
        "constexpr Program kProgram{};\n\n}}  // namespace\n\n{}}}  // namespace frag::rt\n{}",
        medley.preamble, declarations, file_.functions, medley_tables, statements_, file_.tables, program,
        graph_.exports.empty() ? "const Program& control_program() { return kProgram; }\n\n" : "",
        graph_.exports.empty() ? "" : library_tables(graph_));
  }

 private:
  std::string formula(ExprId id) { return file_.formula(graph_, id); }

  [[nodiscard]] std::string obstacle_text(const Obstacle& obstacle) const {
    if (!obstacle.span) return obstacle.why;
    const lang::Position position = sources_.position(*obstacle.span);
    return fmt::format("at {}:{}, {}", position.path, position.line, obstacle.why);
  }

  std::string parameter_table() {
    std::vector<std::string> rows;
    for (const auto& [declared, default_value, range] : graph_.parameters) {
      std::vector<std::string> choices;
      for (const std::string& choice : declared.choices) choices.push_back(quoted(choice));
      const Bounds bounds = range.value_or(Bounds{});
      rows.push_back(
          named_row({{"name", quoted(declared.spelling)},
                     {"type", enumerator("Value::Kind", declared.type)},
                     {"role", enumerator("ParameterInfo::Role", declared.role)},
                     {"location", file_.location(declared.span)},
                     {"help", quoted(declared.help)},
                     {"default_text", quoted(declared.default_text)},
                     {"default_value", formula(default_value)},
                     {"lowest", formula(bounds.first)},
                     {"highest", formula(bounds.last)},
                     {"choices", file_.table("const char*", fmt::format("kChoices{}", rows.size()), choices)}}));
    }
    return file_.table("ParameterInfo", "kParameters", rows);
  }

  std::string requirement_table() {
    std::vector<std::string> rows;
    for (const Requirement& requirement : graph_.requirements) {
      ExpressionWriter writer(graph_, kNone);
      std::string items;
      for (const ExprId item : requirement.items) items += writer.value(item) + ", ";
      const std::string body =
          fmt::format("\n  if ({}) return {{}};\n  const Value items[] = {{{}{{}}}};\n  return rt::join(items, {});\n",
                      writer.checked(requirement.condition), items, requirement.items.size());
      rows.push_back(named_row({{"location", file_.location(requirement.span)},
                                {"complaint", file_.function("Value", "formula", "const Context& c", body)}}));
    }
    return file_.table("RequirementInfo", "kRequirements", rows);
  }

  std::string name_table(const RouteTable& routes) {
    std::vector<std::string> rows;
    for (const NameId name : graph_.names.ids()) {
      const NameUse& use = graph_.uses[name];
      rows.push_back(named_row({{"spelling", quoted(graph_.names[name].spelling)},
                                {"route", use.route == kNone ? -1 : routes.row_of[use.route]},
                                {"stored", use.stored_in_scope},
                                {"check", enumerator("WriteCheck", graph_.names[name].rivalry.check)},
                                {"is_by_level", graph_.names[name].is_by_level}}));
    }
    return file_.table("NameInfo", "kNames", rows);
  }

  std::string keeping_table() {
    std::vector<std::string> rows;
    for (const auto& [block, is_short_lived, position, columns] : graph_.keepings) {
      const std::string body = position == kNone ? "" : range_body(graph_, block, columns);
      rows.push_back(
          named_row({{"is_short_lived", is_short_lived},
                     {"position", position},
                     {"columns", file_.function("Range", "columns", "const Context& c, const Frame& r", body)}}));
    }
    return file_.table("KeepingInfo", "kKeepings", rows);
  }

  std::string source_table() {
    std::set<std::uint32_t> files;
    for (const Node& node : graph_.nodes) files.insert(node.span.file);
    std::vector<std::string> rows;
    for (const std::uint32_t file : files) {
      std::string text = quoted("");
      for (std::string_view rest = sources_.text(file); !rest.empty();) {
        const std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
        text += "\n     " + quoted(line);
        rest.remove_prefix(line.size());
      }
      rows.push_back(named_row({{"path", quoted(sources_.path(file))}, {"text", text}}));
    }
    return file_.table("SourceInfo", "kSources", rows);
  }

  int add_cut(const Node& node, const Access& access) {
    if (access.cut == kNone) return kNone;
    cuts_.push_back(
        file_.function("Range", "cut", "const Context& c, const Frame& r", cut_body(graph_, node, *access.slice)));
    return static_cast<int>(cuts_.size()) - 1;
  }

  std::string cpu_check(const std::vector<std::string>& features) {
    std::string body = "\n";
    for (const std::string& feature : features) {
      body += fmt::format("  if (!__builtin_cpu_supports({0})) return {0};\n", quoted(feature));
    }
    return file_.function("const char*", "missing_cpu_feature", "", body + "  return nullptr;\n");
  }

  std::string access_row(const Node& node, const Access& access, bool counts_readers = false) {
    const Name& name = graph_.names[access.name];
    const lang::Position position = sources_.position(access.span);
    const std::string bits = flags("AccessInfo", {{!access.why_stored.empty(), "kStored"},
                                                  {access.in_place, "kInPlace"},
                                                  {access.counter != kNone, "kSet"},
                                                  {access.when != kNone, "kOptional"},
                                                  {name.parameter != kNone, "kParameter"},
                                                  {access.is_indirect, "kIndirect"},
                                                  {counts_readers, "kCounted"},
                                                  {access.is_list, "kList"}});
    return named_row({{"name", name.parameter == kNone ? access.name.number() : name.parameter},
                      {"up", levels_between(graph_, node.block, name.block)},
                      {"count", access.indices.size()},
                      {"slot", node.first_slot + access.slot},
                      {"cut", add_cut(node, access)},
                      {"flags", bits},
                      {"kept_up", access.kept_in == kNone ? 0 : 1 + levels_between(graph_, node.block, access.kept_in)},
                      {"kept_as", access.kept_in == kNone ? 0 : access.keeping},
                      {"line", position.line},
                      {"column", position.column}});
  }

  std::string function_for_debugger(const Node& node, const lang::Position& position, const std::string& body) {
    constexpr std::string_view kParameters = "const Context& c, const Frame& r, Value* s";
    const DebugFrame frame = debug_frame(graph_, node, position, fmt::format("statement_{}", nodes_.size()),
                                         file_.function("bool", "frag_fragment", kParameters, body));
    file_.functions += frame.declaration;
    statements_ += frame.definition;
    return file_.function("bool", "evaluate", kParameters, frame.evaluate_body);
  }

  /// For messages about a stuck run.
  [[nodiscard]] std::string condition_text(const Node& node) const {
    const bool is_users = !node.is_fragment() && node.condition != kNone && !node.links_levels;
    return !is_users ? "nullptr" : quoted(expression_text(graph_, node.condition));
  }

  std::string evaluate_function(const Node& node) {
    const std::string body = evaluate_body(graph_, node);
    if (body.empty()) return "nullptr";
    if (!node.is_fragment())
      return file_.function("bool", "control", "const Context& c, const Frame& r, Value* s", body);
    const lang::Position position = sources_.position(node.span);
    if (for_debugger_) return function_for_debugger(node, position, body);
    std::string name = fmt::format("evaluate_{}", nodes_.size());
    statements_ += fmt::format("#line {} {}\nbool {}(const Context& c, const Frame& r, Value* s) {{{}}}\n",
                               position.line, quoted(position.path), name, body);
    return name;
  }

  [[nodiscard]] bool has_fixed_arguments(const Node& node) const {
    const auto is_evaluated = [&](const Access& access) {
      return access.variable != kNone || (access.slice && access.cut == kNone);
    };
    const auto is_signal = [&](const Access& output) { return output.slot >= std::ssize(node.operands); };
    return node.kind == NodeKind::code && graph_.functions[node.function].declaration.is_users_code() && !node.varies &&
           std::ranges::none_of(node.inputs, is_evaluated) && std::ranges::none_of(node.outputs, is_signal);
  }

  void add_node(const Node& node) {
    const std::string bits = flags("NodeInfo", {{node.prints, "kPrints"},
                                                {node.has_effects, "kEffects"},
                                                {node.adds_io(), "kAddsIo"},
                                                {node.is_paced, "kPaced"},
                                                {node.links_levels, "kLinksLevels"},
                                                {node.is_watched, "kWatched"},
                                                {node.is_fragment() && node.function == kNone, "kBuiltIn"},
                                                {node.movable, "kMovable"},
                                                {node.descending, "kDescending"},
                                                {node.varies && !node.is_fragment(), "kVaries"},
                                                {has_fixed_arguments(node), "kFixedArguments"},
                                                {for_debugger_ && node.is_fragment(), "kShowsFrame"},
                                                {node.is_around_cut, "kAroundCut"},
                                                {graph_.accumulates(node), "kAccumulates"},
                                                {node.has_narrow_window, "kNests"},
                                                {node.role == LoopRole::instances, "kOpensAll"}});
    std::vector<Field> fields{{"kind", runtime_kind(graph_, node)},
                              {"share", enumerator("Share", node.share)},
                              {"spread", enumerator("Spread", node.spread)},
                              {"flags", bits},
                              {"body", node.body},
                              {"first_slot", node.first_slot},
                              {"slot_count", node.slot_count},
                              {"first_access", accesses_.size()},
                              {"input_count", node.inputs.size()},
                              {"output_count", node.outputs.size()},
                              {"hint_count", node.hints.size()},
                              {"first_steering", terms_.add(node)},
                              {"evaluate", evaluate_function(node)}};
    std::ranges::move(node_functions(graph_, node, file_), std::back_inserter(fields));
    fields.insert(
        fields.end(),
        {{"label", quoted(node.label)}, {"location", file_.location(node.span)}, {"condition", condition_text(node)}});
    if (node.kind == NodeKind::code && graph_.functions[node.function].declaration.is_users_code())
      fields.emplace_back("function", fmt::format("&kFunction{}", node.function));
    if (node.time_loop && node.time_loop->is_recorded())
      fields.emplace_back("time_loop", time_loop_info(graph_, node, file_));
    if (node.cut.is_cut && !graph_.why_uncut) fields.emplace_back("cut", cut_info(node, file_));
    nodes_.push_back(named_row(fields));
    for (const Access& input : node.inputs) accesses_.push_back(access_row(node, input));
    for (const Access& output : node.outputs) accesses_.push_back(access_row(node, output));
    for (const Hint& hint : node.hints) accesses_.push_back(access_row(node, hint.target, hint.readers != kNone));
  }

  std::string block_row(const Block& block) {
    const auto is_declared = [&](NameId name) { return graph_.names[name].parameter == kNone; };
    const auto is_stored = [&](NameId name) {
      return is_declared(name) &&
             (graph_.uses[name].stored_in_scope || graph_.names[name].rivalry.check == WriteCheck::elements);
    };
    const auto declared = std::ranges::count_if(block.names, is_declared);
    std::string row =
        named_row({{"first_node", nodes_.size()},
                   {"node_count", block.nodes.size()},
                   {"slot_count", block.slot_count},
                   {"name_count", std::ssize(block.names) - declared},
                   {"first_variable", variables_.size()},
                   {"variable_count", block.variables.size()},
                   {"declares_names", declared > 0},
                   {"keeps_stored_values", block.keeps_values || std::ranges::any_of(block.names, is_stored)}});
    for (const VariableId id : block.variables)
      variables_.push_back(quoted(graph_.variables[id].is_hidden ? "" : graph_.variables[id].spelling));
    for (const NodeId node : block.nodes) add_node(graph_.nodes[node]);
    return row;
  }

  const Graph& graph_;
  const lang::Sources& sources_;
  const bool for_debugger_;
  SourceFile file_;
  std::string statements_;  // After the other functions, because a #line lasts to the end of the file.
  TermTable terms_{graph_};
  std::vector<std::string> nodes_;
  std::vector<std::string> accesses_;
  std::vector<std::string> variables_;
  std::vector<std::string> cuts_;
};

}  // namespace

std::string emit_cpp(const Graph& graph, const lang::Sources& sources, const std::vector<std::string>& cpu_features,
                     bool for_debugger) {
  return ProgramWriter(graph, sources, for_debugger).write(cpu_features);
}

}  // namespace frag::compiler

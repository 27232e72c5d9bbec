#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compiler/bindings/bindings.hpp"
#include "compiler/bindings/common.hpp"
#include "compiler/emit/library_tables.hpp"

namespace frag::compiler {
namespace {

std::string type_in_cpp(const Exported& parameter) {
  if (parameter.is_array()) {
    return parameter.is_output ? fmt::format("std::vector<::frag::Block<{}>>", element_in_cpp(parameter))
                               : fmt::format("const ::frag::InBlocks<{}>&", element_in_cpp(parameter));
  }
  return by_type(parameter, "std::int64_t", "double", parameter.is_output ? "std::string" : "std::string_view");
}

std::string cpp_function(const Graph& graph, const lang::Export& exported) {
  std::string inputs;
  std::string members;
  std::string result_type = "void";
  std::vector<std::string> arguments;
  std::vector<std::string> results;
  for (const Exported& parameter : exported.parameters) {
    const std::string& name = parameter.spelling;
    const std::string declaration = fmt::format("{} {}", type_in_cpp(parameter), name);
    if (!parameter.is_output) {
      inputs += ",\n    " + declaration;
      arguments.push_back(parameter.is_array() ? name + ".argument()"
                                               : fmt::format("::frag::detail::argument({})", name));
      continue;
    }
    members += fmt::format("  {};\n", declaration);
    result_type = type_in_cpp(parameter);
    const std::string result = fmt::format("frag_arguments[{}]", arguments.size());
    results.push_back(parameter.is_array()
                          ? fmt::format("::frag::detail::take_blocks<{}>({})", element_in_cpp(parameter), result)
                          : by_type(parameter, result + ".integer", result + ".real",
                                    fmt::format("::frag::detail::take_string({})", result)));
    arguments.emplace_back("{}");
  }
  if (arguments.empty()) arguments.emplace_back("{}");

  std::string structure;
  std::string ending = results.size() == 1 ? fmt::format("  return {};\n", results.front()) : "";
  if (results.size() > 1) {
    result_type = exported.spelling + "_result";
    structure = fmt::format("struct {} {{\n{}}};\n\n", result_type, members);
    ending = fmt::format("  return {{{}}};\n", fmt::join(results, ",\n          "));
  }
  return fmt::format(
      "{}{}inline {} {}(\n    ::frag::Session& frag_on{}) {{\n  frag_argument frag_arguments[] = {{\n      {}}};\n"
      "  ::frag::detail::checked({}, \"{}\", frag_on.get(), frag_arguments);\n{}}}\n\n",
      structure, commented(exported, "///"), result_type, exported.spelling, inputs, fmt::join(arguments, ",\n      "),
      library_entry(graph), signature_of(exported), ending);
}

}  // namespace

std::string cpp_header(const Graph& graph) {
  std::string functions;
  for (const lang::Export& exported : graph.exports) functions += cpp_function(graph, exported);
  return fmt::format(
      "// {0}\n#pragma once\n\n#include <frag/library.hpp>\n\nextern \"C\" frag_entry {1};\n\n"
      "namespace {2} {{\n\n{3}}}  // namespace {2}\n",
      kBindingMark, library_entry(graph), graph.library, functions);
}

}  // namespace frag::compiler

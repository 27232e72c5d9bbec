#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compiler/bindings/bindings.hpp"
#include "compiler/bindings/common.hpp"
#include "compiler/emit/library_tables.hpp"

namespace frag::compiler {
namespace {

/// Beyond those of C++, which no export has.
constexpr std::string_view kReservedInC =
    "restrict typeof typeof_unqual complex imaginary I noreturn linux unix int64_t strlen session message";

std::string c_function(const Graph& graph, const lang::Export& exported) {
  const std::vector<std::string> names = HostNames(kReservedInC).add_parameters(exported);
  std::string declarations;
  std::string results;
  std::vector<std::string> arguments;
  for (const Exported& parameter : exported.parameters) {
    const std::string& name = names[arguments.size()];
    const std::string type =
        parameter.is_array() ? fmt::format("frag_{}_array", parameter.element)
                             : by_type(parameter, "int64_t", "double", parameter.is_output ? "char*" : "const char*");
    declarations += fmt::format("    {}{} {},\n", type, parameter.is_output ? "*" : "", name);
    if (parameter.is_output) {
      const std::string result = fmt::format("frag_arguments[{}]", arguments.size());
      results +=
          parameter.is_array()
              ? fmt::format("  {0}->blocks = (frag_{1}_block*){2}.data;\n  {0}->count = {2}.size;\n", name,
                            parameter.element, result)
              : fmt::format("  *{} = {};\n", name,
                            by_type(parameter, result + ".integer", result + ".real", "(char*)" + result + ".data"));
      arguments.emplace_back("{0, 0, NULL, 0}");
    } else if (parameter.is_array()) {
      arguments.push_back(fmt::format("{{0, 0, {0}.blocks, {0}.count}}", name));
    } else {
      arguments.push_back(by_type(parameter, "{" + name + ", 0, NULL, 0}", "{0, " + name + ", NULL, 0}",
                                  fmt::format("{{0, 0, (void*){0}, {0} != NULL ? (int64_t)strlen({0}) : 1}}", name)));
    }
  }
  if (arguments.empty()) arguments.emplace_back("{0, 0, NULL, 0}");
  return fmt::format(
      "{}static inline frag_status {}_{}(\n    frag_session* session,\n{}    char** message) {{\n"
      "  frag_argument frag_arguments[] = {{\n      {}}};\n"
      "  const frag_status frag_ending = {}(\"{}\", session, frag_arguments, message);\n{}  return "
      "frag_ending;\n}}\n\n",
      commented(exported, "//"), graph.library, exported.spelling, declarations, fmt::join(arguments, ",\n      "),
      library_entry(graph), signature_of(exported), results);
}

}  // namespace

std::string c_header(const Graph& graph) {
  std::string functions;
  for (const lang::Export& exported : graph.exports) functions += c_function(graph, exported);
  return fmt::format(
      "// {0}\n#ifndef FRAG_LIBRARY_OF_{1}\n#define FRAG_LIBRARY_OF_{1}\n\n#include <string.h>\n\n"
      "#include <frag/library.h>\n\n#ifdef __cplusplus\nextern \"C\"\n#endif\nfrag_entry {2};\n\n{3}#endif\n",
      kBindingMark, graph.library, library_entry(graph), functions);
}

}  // namespace frag::compiler

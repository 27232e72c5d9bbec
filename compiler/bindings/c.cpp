#include <fmt/format.h>

#include "compiler/bindings/bindings.hpp"
#include "compiler/bindings/common.hpp"
#include "compiler/emit/library_tables.hpp"

namespace frag::compiler {
namespace {

/// Beyond those of C++, which no export has.
constexpr std::string_view kReservedInC =
    "restrict typeof typeof_unqual complex imaginary I noreturn linux unix int64_t session message";

struct CFunction {
  std::string declaration;
  std::string body;
};

std::string type_in_c(const Exported& parameter) {
  if (parameter.is_array()) return fmt::format("frag_{}_array", parameter.element);
  return by_type(parameter, "int64_t", "double", parameter.is_output ? "char*" : "const char*");
}

std::string input_in_c(const Exported& parameter, const std::string& name) {
  if (parameter.is_array()) return fmt::format("{{0, 0, {0}.blocks, {0}.count}}", name);
  return by_type(parameter, "{" + name + ", 0, nullptr, 0}", "{0, " + name + ", nullptr, 0}",
                 fmt::format("{{0, 0, (void*){0}, {0} ? (int64_t)__builtin_strlen({0}) : 1}}", name));
}

/// A result that the host does not want is freed.
std::string result_in_c(const Exported& parameter, const std::string& name, std::size_t position) {
  const std::string result = fmt::format("frag_arguments[{}]", position);
  const std::string value =
      parameter.is_array() ? fmt::format("{{(frag_{0}_block*){1}.data, {1}.size}}", parameter.element, result)
                           : by_type(parameter, result + ".integer", result + ".real", "(char*)" + result + ".data");
  return fmt::format("  if ({0}) *{0} = {1}; else frag_free_blocks({2}.data, {3});\n", name, value, result,
                     parameter.is_array() ? result + ".size" : "0");
}

CFunction c_function(const Graph& graph, const lang::Export& exported) {
  const std::vector<std::string> names = HostNames(kReservedInC).add_parameters(exported);
  std::string declarations;
  std::string arguments;
  std::string results;
  for (std::size_t k = 0; k < names.size(); ++k) {
    const Exported& parameter = exported.parameters[k];
    declarations += fmt::format("    {}{} {},\n", type_in_c(parameter), parameter.is_output ? "*" : "", names[k]);
    arguments += (parameter.is_output ? "{}" : input_in_c(parameter, names[k])) + ", ";
    if (parameter.is_output) results += result_in_c(parameter, names[k], k);
  }
  return {
      fmt::format("frag_status {}_{}(\n    frag_session* session,\n{}    char** message)", graph.library,
                  exported.spelling, declarations),
      fmt::format(
          "  frag_argument frag_arguments[] = {{{}{{}}}};\n"
          "  if (const frag_status frag_ending = {}(\"{}\", session, frag_arguments, message)) return frag_ending;\n"
          "{}  return FRAG_OK;\n",
          arguments, library_entry(graph), signature_of(exported), results)};
}

}  // namespace

std::string c_header(const Graph& graph) {
  std::string functions;
  for (const lang::Export& exported : graph.exports)
    functions += fmt::format("{}{};\n\n", commented(exported, "//"), c_function(graph, exported).declaration);
  return fmt::format(
      "// {0}\n#ifndef FRAG_LIBRARY_OF_{1}\n#define FRAG_LIBRARY_OF_{1}\n\n#include <frag/library.h>\n\n"
      "#ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n{2}#ifdef __cplusplus\n}}\n#endif\n#endif\n",
      kBindingMark, graph.library, functions);
}

std::string c_functions(const Graph& graph) {
  std::string text;
  for (const lang::Export& exported : graph.exports) {
    const CFunction function = c_function(graph, exported);
    text += fmt::format("\nextern \"C\" [[gnu::visibility(\"default\")]] {} {{\n{}}}\n", function.declaration,
                        function.body);
  }
  return text;
}

}  // namespace frag::compiler

#include "compiler/emit/library_tables.hpp"

#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compiler/graph/enum_names.hpp"

namespace frag::compiler {
namespace {

std::string port_row(const lang::Export::Parameter& parameter) {
  const std::string element = parameter.is_array() ? fmt::format("kNumberType<{}>", element_in_cpp(parameter)) : "{}";
  return fmt::format("{{\"{}\", PortInfo::Kind::{}, {}, {}, {}}}", parameter.spelling,
                     parameter.is_array() ? "array" : name_of(parameter.type), parameter.is_output, element,
                     parameter.blocks);
}

}  // namespace

std::string library_entry(const Graph& graph) { return "frag_library_" + graph.library; }

std::string by_type(const lang::Export::Parameter& parameter, std::string_view integer, std::string_view real,
                    std::string_view string) {
  return std::string(std::array{integer, real, string}.at(static_cast<std::size_t>(parameter.type)));
}

std::string signature_of(const lang::Export& exported) {
  std::vector<std::string> types;
  for (const lang::Export::Parameter& parameter : exported.parameters) {
    const std::string type = parameter.is_array() ? fmt::format("{}[{}]", parameter.element, parameter.blocks)
                                                  : by_type(parameter, "int", "real", "string");
    types.push_back((parameter.is_output ? "#out " : "") + type);
  }
  return fmt::format("{}({})", exported.spelling, fmt::join(types, ", "));
}

std::string element_in_cpp(const lang::Export::Parameter& parameter) {
  return parameter.element.find("int") == std::string::npos ? parameter.element
                                                            : fmt::format("std::{}_t", parameter.element);
}

int element_bytes(const lang::Export::Parameter& parameter) {
  const std::size_t bits = parameter.element.find_first_of("123456789");
  if (bits == std::string::npos) return parameter.element == "double" ? 8 : 4;
  return std::stoi(parameter.element.substr(bits)) / 8;
}

std::string library_tables(const Graph& graph) {
  std::vector<std::string> ports;
  std::vector<std::string> exports;
  for (const lang::Export& exported : graph.exports) {
    exports.push_back(fmt::format("{{\"{}\", \"{}\", {{kPorts + {}, {}}}, {}}}", exported.spelling,
                                  signature_of(exported), ports.size(), exported.parameters.size(),
                                  exported.first_value));
    for (const lang::Export::Parameter& parameter : exported.parameters) ports.push_back(port_row(parameter));
  }
  if (ports.empty()) ports.emplace_back("{}");
  return fmt::format(
      "\n#include <frag/detail/exports.hpp>\n#include <frag/detail/number_type.hpp>\n\nnamespace frag::rt {{\n"
      "constexpr PortInfo kPorts[] = {{\n    {}}};\nconstexpr ExportInfo kExports[] = {{\n    {}}};\n"
      "constexpr LibraryInfo kLibrary{{\"{}\", \"{}\", &kProgram, {{kExports, {}}}}};\n}}  // namespace frag::rt\n\n"
      "extern \"C\" [[gnu::visibility(\"default\")]] frag_status {}(\n"
      "    const char* signature, frag_session* session, frag_argument* arguments, char** message) {{\n"
      "  return frag::rt::call_export(frag::rt::kLibrary, signature, session, arguments, message);\n}}\n",
      fmt::join(ports, ",\n    "), fmt::join(exports, ",\n    "), MDLFRAG_VERSION, graph.library, exports.size(),
      library_entry(graph));
}

}  // namespace frag::compiler

#include "compiler/driver/inline_code.hpp"

#include <fmt/format.h>

#include <string_view>
#include <vector>

namespace frag::driver {
namespace {

std::string line_directive(const lang::Position& position) {
  std::string path;
  for (const unsigned char c : position.path) {
    const bool special = c < ' ' || c == '"' || c == '\\' || c == '?';
    path += special ? fmt::format("\\{:03o}", c) : std::string(1, static_cast<char>(c));
  }
  return fmt::format("#line {} \"{}\"\n", position.line, path);
}

/// The length of the `${{` or `${<TAG}` that opens a block; 1 for a block that a macro produced.
std::size_t opener_length(std::string_view block) {
  if (block.starts_with("${{")) return 3;
  return block.starts_with("${<") ? block.find('}') + 1 : 1;
}

/// `text`, starting on the line and at the byte where the opener of the block at `span` has its last character.
std::string placed(std::string_view text, lang::Span span, const lang::Sources& sources) {
  const lang::Position position = sources.position(span);
  const std::string_view block = sources.text(span);
  const std::string indent(block.data() - position.line_text.data() + opener_length(block) - 1, ' ');
  return fmt::format("{}{}{}\n", line_directive(position), indent, text);
}

/// The forms that only registered functions have never get here.
std::string_view cpp_type(lang::Passing passing) {
  switch (passing) {
    case lang::Passing::integer:
      return "int";
    case lang::Passing::real:
      return "double";
    case lang::Passing::string:
      return "const char*";
    case lang::Passing::input:
      return "const InputDF&";
    default:
      return "OutputDF&";
  }
}

std::string definition(std::size_t number, const lang::Function& function, const lang::Sources& sources) {
  std::vector<std::string> parameters;
  for (const auto& [passing, spelling] : function.parameters) {
    parameters.push_back(fmt::format("[[maybe_unused]] {} {}", cpp_type(passing), spelling));
  }
  return fmt::format("{}extern \"C\" void frag_inline_{}({})\n{}", line_directive(sources.position(function.span)),
                     number, fmt::join(parameters, ", "), placed(*function.inline_body, function.inline_span, sources));
}

}  // namespace

std::string inline_code(const compiler::Graph& graph, const lang::Sources& sources) {
  std::string code;
  for (const lang::InlineHead& head : graph.heads) code += placed(' ' + head.text, head.span, sources);
  for (std::size_t number = 0; number < graph.functions.size(); ++number) {
    const lang::Function& function = graph.functions[number].declaration;
    if (function.inline_body) code += definition(number, function, sources);
  }
  return code.empty() ? code : "#include <ucenv.h>\n" + code;
}

}  // namespace frag::driver

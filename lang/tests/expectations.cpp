#include "lang/tests/expectations.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <sstream>

#include "lang/tests/support.hpp"

namespace frag::lang::test {
namespace {

namespace fs = std::filesystem;

bool is_expectation(std::string_view line) {
  const auto holds = [&](std::string_view label) { return line.find(label) != std::string_view::npos; };
  return line.starts_with("//") && (holds(" error: ") || holds(" warning: ") || holds(" note: "));
}

}  // namespace

std::string without_expectations(const std::string& text) {
  std::istringstream lines(text);
  std::string result;
  for (std::string line; std::getline(lines, line);) result += is_expectation(line) ? "" : line + "\n";
  return result;
}

std::string with_expectations(const std::string& source, const Sources& sources, const Diagnostics& diagnostics) {
  const std::string folder = fs::path(sources.path(0)).parent_path().string();
  std::map<int, std::string> comments;
  const auto add = [&](Span span, const std::string& message) {
    const Position at = sources.position(span);
    const std::string_view text = sources.text(span);
    const std::size_t width = std::max<std::size_t>(1, text.substr(0, text.find('\n')).size());
    const std::string place = span.file != 0  ? fmt::format(" {}:{}:{}:", at.path, at.line, at.column)
                              : at.column < 3 ? fmt::format(" column {}:", at.column)
                                              : std::string(at.column - 3, ' ') + "^" + std::string(width - 1, '~');
    comments[span.file == 0 ? at.line : 0] += replaced("//" + place + " " + message + "\n", folder, ".");
  };
  for (const Diagnostic& diagnostic : diagnostics.all()) {
    add(diagnostic.span, fmt::format("{}: {} [{}]", diagnostic.severity == Severity::error ? "error" : "warning",
                                     diagnostic.message, kind_names()[static_cast<std::size_t>(diagnostic.kind)]));
    for (const Diagnostic::Note& note : diagnostic.notes) add(note.span, "note: " + note.message);
  }
  std::istringstream lines(source);
  std::string result;
  int number = 0;
  for (std::string line; std::getline(lines, line);) result += line + "\n" + comments[++number];
  return result + comments[0];
}

void expect_as_annotated(const fs::path& path, const Sources& sources, const Diagnostics& diagnostics) {
  const std::string annotated = with_expectations(without_expectations(harness::read_file(path)), sources, diagnostics);
  if (std::getenv("MDLFRAG_UPDATE_TESTS") != nullptr) harness::write_file(path, annotated);
  EXPECT_EQ(annotated, harness::read_file(path));
  EXPECT_EQ(diagnostics.has_errors(), path.filename().string().starts_with("fail_"));
}

}  // namespace frag::lang::test

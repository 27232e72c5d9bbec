// Runs the programs in files/, whose expected diagnostics are comments under the lines that they point at:
//
//   print(x);
//   //    ^ error: `x` is not declared [unknown-name]
//
// A file is refused if and only if its name starts with `fail_`. With MDLFRAG_UPDATE_TESTS set, the comments are
// rewritten to match; read the difference before committing it.
#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <random>
#include <set>
#include <sstream>

#include "lang/tests/program_text.hpp"
#include "lang/tests/support.hpp"

namespace frag::lang::test {
namespace {

namespace fs = std::filesystem;
using harness::read_file;
using ::testing::HasSubstr;

bool is_expectation(std::string_view line) {
  const auto holds = [&](std::string_view label) { return line.find(label) != std::string_view::npos; };
  return line.starts_with("//") && (holds(" error: ") || holds(" warning: ") || holds(" note: "));
}

std::string without_expectations(const std::string& text) {
  std::istringstream lines(text);
  std::string result;
  for (std::string line; std::getline(lines, line);) result += is_expectation(line) ? "" : line + "\n";
  return result;
}

/// `source` with a comment for each message of `loaded`. Where a caret cannot be drawn, the place is spelled out.
std::string with_expectations(const std::string& source, const Loaded& loaded) {
  const std::string folder = fs::path(loaded.sources.path(0)).parent_path().string();
  std::map<int, std::string> comments;
  const auto add = [&](Span span, const std::string& message) {
    const Position at = loaded.sources.position(span);
    const std::string_view text = loaded.sources.text(span);
    const std::size_t width = std::max<std::size_t>(1, text.substr(0, text.find('\n')).size());
    const std::string place = span.file != 0  ? fmt::format(" {}:{}:{}:", at.path, at.line, at.column)
                              : at.column < 3 ? fmt::format(" column {}:", at.column)
                                              : std::string(at.column - 3, ' ') + "^" + std::string(width - 1, '~');
    comments[span.file == 0 ? at.line : 0] += replaced("//" + place + " " + message + "\n", folder, ".");
  };
  for (const Diagnostic& diagnostic : loaded.diagnostics.all()) {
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

TEST(Files, GiveTheDiagnosticsThatTheyExpect) {
  ASSERT_FALSE(test_files().empty());
  for (const fs::path& path : test_files()) {
    SCOPED_TRACE(path.string());
    const std::string source = without_expectations(read_file(path));
    const Loaded loaded(source, path);
    const std::string annotated = with_expectations(source, loaded);
    if (std::getenv("MDLFRAG_UPDATE_TESTS") != nullptr) harness::write_file(path, annotated);
    EXPECT_EQ(annotated, read_file(path));
    EXPECT_EQ(loaded.program.has_value(), !path.filename().string().starts_with("fail_"));
  }
}

TEST(Files, CoverEveryKindAndSoDoesTheManual) {
  std::set<Diag> seen{Diag::missing_symbol, Diag::signature_mismatch};  // These need C++: the driver's tests have them.
  for (const fs::path& path : test_files()) {
    const Loaded loaded(read_file(path), path);
    for (const Diagnostic& diagnostic : loaded.diagnostics.all()) seen.insert(diagnostic.kind);
  }
  const std::string manual = read_file(source_root() / "docs/diagnostics.md");
  for (std::size_t kind = 0; kind < kind_names().size(); ++kind) {
    EXPECT_TRUE(seen.contains(static_cast<Diag>(kind))) << "no file triggers " << kind_names()[kind];
    EXPECT_THAT(manual, HasSubstr(fmt::format("| `{}` |", kind_names()[kind])));
  }
}

std::string program_text(const Loaded& loaded) {
  std::string text;
  if (!loaded.program) return text;
  for (const Sub& sub : loaded.program->subs) text += text_of(*loaded.program, sub.body);
  for (const Function& function : loaded.program->functions) text += function.inline_body.value_or("");
  for (const Parameter& parameter : loaded.program->parameters) text += parameter.help + parameter.default_text;
  return text;
}

TEST(Files, MeanTheSameWithCrlfBomTabsAndAnOddPath) {
  const auto messy = [](const fs::path& path) {
    std::string text = replaced(without_expectations(read_file(path)), "\n  df", "\n\t\tdf");
    text = replaced(text, "\n\n", "\n/* Сетка, 格子 */\n");
    text.pop_back();
    return "\xEF\xBB\xBF" + replaced(text, "\n", "\r\n");
  };
  const harness::ScratchFolder folder;
  const fs::path root = test_files().front().parent_path();
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root)) {
    if (entry.is_regular_file()) folder.write(entry.path().lexically_relative(root).string(), messy(entry.path()));
  }
  for (const fs::path& path : test_files()) {
    SCOPED_TRACE(path.string());
    const std::string source = without_expectations(read_file(path));
    const Loaded loaded(messy(path), folder.path() / path.filename());
    EXPECT_EQ(with_expectations(source, loaded), read_file(path));
    EXPECT_EQ(program_text(loaded), program_text(Loaded(source, path)));
  }
}

/// Cuts, repeats and overwrites pieces of `text`, and splices in pieces of `other`.
std::string mutated(std::string text, const std::string& other, std::mt19937& random) {
  const auto below = [&](std::size_t limit) { return random() % limit; };
  for (std::size_t edits = 1 + below(3); edits > 0 && !text.empty(); --edits) {
    const std::size_t at = below(text.size());
    const std::size_t length = 1 + below(below(4) == 0 ? 40 : 3);
    switch (below(5)) {
      case 0:
        text.erase(at, length);
        break;
      case 1:
        text.insert(at, text.substr(at, length));
        break;
      case 2:
        text[at] = static_cast<char>(below(4) == 0 ? below(256) : ' ' + below(95));
        break;
      case 3:
        text.replace(at, length, text.substr(below(text.size()), length));
        break;
      default:
        text.insert(at, other.substr(below(other.size()), length));
    }
  }
  return text;
}

TEST(Files, WhenMutatedGiveALocatedErrorOrAWellTypedProgram) {
  std::vector<fs::path> paths;
  for (const fs::path& path : test_files()) {
    // Only a mutant of a valid program has much chance to get through every stage.
    paths.insert(paths.end(), path.filename().string().starts_with("fail_") ? 1 : 8, path);
  }
  std::vector<std::string> sources;
  sources.reserve(paths.size());
  for (const fs::path& path : paths) sources.push_back(without_expectations(read_file(path)));
  std::mt19937 random(GTEST_FLAG_GET(random_seed));  // 0, unless --gtest_random_seed asks for other mutants.
  int accepted = 0;
  for (std::size_t round = 0; round < 5000; ++round) {
    const std::size_t file = round % paths.size();
    const std::string text = mutated(sources[file], sources[random() % sources.size()], random);
    const Loaded loaded(text, paths[file]);
    ASSERT_NE(loaded.program.has_value(), loaded.diagnostics.has_errors()) << text;
    ASSERT_NO_THROW(program_text(loaded)) << text;
    if (loaded.program)
      ++accepted;
    else
      ASSERT_THAT(loaded.diagnostics.render(), ::testing::ContainsRegex(":[0-9]+:[0-9]+: error: ")) << text;
  }
  EXPECT_GT(accepted, 50);
}

TEST(Manual, HasProgramsThatPass) {
  const std::string manual = read_file(source_root() / "docs/language.md");
  constexpr std::string_view kFence = "```fa\n";
  int programs = 0;
  for (std::size_t at = manual.find(kFence); at != std::string::npos; at = manual.find(kFence, at), ++programs) {
    at += kFence.size();
    const Loaded loaded(manual.substr(at, manual.find("```", at) - at), "manual.fa",
                        {{(source_root() / "fragments/modules").string()}, {}});
    EXPECT_EQ(loaded.diagnostics.render(), "");
  }
  EXPECT_GT(programs, 0);
}

TEST(Rendering, ShowsLinesCaretsAndNotesInSourceOrder) {
  const Loaded loaded("sub main() {\n\tprint(\"é\", nothing);\n}\nsub main() {}\n");
  EXPECT_EQ(loaded.diagnostics.render(),
            "test.fa:2:13: error: `nothing` is not declared [unknown-name]\n"
            "    2 | \tprint(\"é\", nothing);\n"
            "      | \t           ^~~~~~~\n"
            "test.fa:4:5: error: there is already a sub or import named `main` [repeated-name]\n"
            "    4 | sub main() {}\n"
            "      |     ^~~~\n"
            "test.fa:1:5: note: declared here\n"
            "    1 | sub main() {\n"
            "      |     ^~~~\n");
}

TEST(Rendering, ShortensLongLinesAndHidesControlCharacters) {
  const std::string text = Loaded(repeated(" ", 5000) + "\x1B" + repeated(" ", 5000)).diagnostics.render();
  EXPECT_THAT(text, HasSubstr("test.fa:1:5001: error: the byte 0x1B"));
  EXPECT_EQ(text.find('\x1B'), std::string::npos);
  EXPECT_LT(text.size(), 600);
}

TEST(Rendering, StopsAfterManyErrors) {
  for (const char* line : {"f();\n", "f(;\n", "$X\n", "~\n"}) {
    const Loaded loaded("sub main() {\n" + repeated(line, 1000) + "}");
    EXPECT_EQ(loaded.diagnostics.all().size(), Diagnostics::kDefaultLimit) << line;
    EXPECT_THAT(loaded.diagnostics.render(), ::testing::EndsWith("note: stopped after 25 errors\n")) << line;
  }
}

}  // namespace
}  // namespace frag::lang::test

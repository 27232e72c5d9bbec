#include "lang/source/diagnostics.hpp"

#include <algorithm>
#include <array>

namespace frag::lang {
namespace {

constexpr auto kKindNames = std::to_array<std::string_view>({
    "bad-character",
    "bad-number",
    "unterminated",
    "bad-directive",
    "unknown-macro",
    "macro-arguments",
    "unreadable-file",
    "limit-exceeded",
    "bad-task",
    "bad-size",
    "bad-slice",
    "bad-content",
    "bad-peer",
    "bad-collective",
    "bad-exchange",
    "not-contiguous",
    "unmatched-receive",
    "length-mismatch",
    "packed-content",
    "unreceived-send",
    "failing-defaults",
    "syntax",
    "iclu-dialect",
    "luna-grouping",
    "chained-comparison",
    "xor-as-power",
    "misspelled-recommendation",
    "misplaced-recommendation",
    "module-cycle",
    "repeated-name",
    "unknown-name",
    "misused-name",
    "bad-main",
    "bad-export",
    "bad-parameter",
    "type-mismatch",
    "integer-division",
    "truncated-real",
    "argument-count",
    "argument-kind",
    "bad-set",
    "bad-reduction",
    "marker-mismatch",
    "in-written",
    "out-unwritten",
    "written-twice",
    "never-written",
    "dependency-cycle",
    "never-read",
    "constant-condition",
    "all-steps-kept",
    "take-over-copies",
    "serial-loop",
    "missing-symbol",
    "signature-mismatch",
});
static_assert(kKindNames.size() == static_cast<std::size_t>(Diag::signature_mismatch) + 1);

/// Characters shown on either side of the caret; generated programs have lines of any length.
constexpr std::size_t kContext = 120;

/// The source line and, under it, a caret. Tabs are repeated so that the two line up at any tab width.
std::string excerpt(const Position& position, std::size_t span_bytes) {
  const auto column = static_cast<std::size_t>(position.column - 1);
  const std::size_t first = column > kContext ? column - kContext : 0;
  std::string line = first > 0 ? "..." : "";
  std::string marks(line.size(), ' ');
  std::string_view rest = position.line_text;
  for (std::size_t index = 0; !rest.empty() && index <= column + kContext; ++index) {
    const std::size_t length = character_length(rest);
    const std::string_view character = rest.substr(0, length);
    rest.remove_prefix(length);
    if (index < first) continue;
    line += is_printable(character) || character == "\t" ? character : "?";
    if (index < column) {
      marks += character == "\t" ? '\t' : ' ';
    } else if (span_bytes > 0) {
      marks += index == column ? '^' : '~';
      span_bytes -= std::min(span_bytes, length);
    }
  }
  if (marks.find('^') == std::string::npos) marks += '^';
  return fmt::format("{:5} | {}{}\n      | {}\n", position.line, line, rest.empty() ? "" : "...", marks);
}

std::string located(const Sources& sources, Span span, std::string_view label, std::string_view message) {
  const Position position = sources.position(span);
  return fmt::format("{}:{}:{}: {}: {}\n{}", position.path, position.line, position.column, label, message,
                     excerpt(position, span.end - span.begin));
}

}  // namespace

std::vector<Note> notes_of(const Diagnostic& diagnostic, const Sources& sources) {
  constexpr int kMostSteps = 8;  // A macro that uses itself has many more.
  std::vector<Note> notes;
  std::optional<Sources::Origin> origin = sources.origin(diagnostic.span);
  for (int step = 0; origin && step < kMostSteps; ++step, origin = sources.origin(origin->site)) {
    const std::string_view macro = sources.text(origin->name);
    notes.push_back(macro.empty() ? Note{origin->site, "in the file that is included here"}
                                  : Note{origin->text, fmt::format("in the macro `{}`", macro)});
  }
  notes.insert(notes.end(), diagnostic.notes.begin(), diagnostic.notes.end());
  return notes;
}

std::span<const std::string_view> kind_names() { return kKindNames; }

Diagnostic& Diagnostics::add(Diagnostic diagnostic) {
  std::size_t& count = diagnostic.severity == Severity::error ? errors_ : warnings_;
  const bool is_wanted = diagnostic.severity == Severity::error || !silenced_.contains(diagnostic.kind);
  const bool is_new = is_wanted && count <= limit_ &&
                      seen_.emplace(diagnostic.span.file, diagnostic.span.begin, diagnostic.message).second;
  if (is_new && ++count <= limit_) return kept_.emplace_back(std::move(diagnostic));
  dropped_ = std::move(diagnostic);
  return dropped_;
}

std::string Diagnostics::render() const {
  std::vector<const Diagnostic*> ordered;
  ordered.reserve(kept_.size());
  for (const Diagnostic& diagnostic : kept_) ordered.push_back(&diagnostic);
  std::ranges::stable_sort(ordered, {}, [](const Diagnostic* d) { return std::pair(d->span.file, d->span.begin); });

  std::string text;
  for (const Diagnostic* diagnostic : ordered) {
    const std::string_view kind = kKindNames[static_cast<std::size_t>(diagnostic->kind)];
    text += located(sources_, diagnostic->span, diagnostic->severity == Severity::error ? "error" : "warning",
                    fmt::format("{} [{}]", diagnostic->message, kind));
    for (const Note& note : notes_of(*diagnostic, sources_)) text += located(sources_, note.span, "note", note.message);
  }
  if (warnings_ > limit_) text += fmt::format("note: only the first {} warnings are shown\n", limit_);
  if (full()) text += fmt::format("note: stopped after {} errors\n", limit_);
  return text;
}

}  // namespace frag::lang

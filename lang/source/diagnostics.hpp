// Errors and warnings that point into source files.
#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "lang/source/source.hpp"

namespace frag::lang {

/// Every kind has a stable name in `kind_names()`, a line in docs/diagnostics.md, and a test.
enum class Diag : std::uint8_t {
  // Text and directives.
  bad_character,
  bad_number,
  unterminated,
  bad_directive,
  unknown_macro,
  macro_arguments,
  unreadable_file,
  limit_exceeded,
  // MeDLey.
  bad_task,
  bad_size,
  bad_slice,
  bad_content,
  bad_peer,
  bad_collective,
  bad_exchange,
  not_contiguous,
  unmatched_receive,
  length_mismatch,
  packed_content,
  unreceived_send,
  failing_defaults,
  // Grammar.
  syntax,
  iclu_dialect,
  luna_grouping,
  chained_comparison,
  xor_as_power,
  misspelled_recommendation,
  misplaced_recommendation,
  // Names and types.
  module_cycle,
  repeated_name,
  unknown_name,
  misused_name,
  bad_main,
  bad_export,
  bad_parameter,
  type_mismatch,
  integer_division,
  truncated_real,
  argument_count,
  argument_kind,
  bad_set,
  bad_reduction,
  marker_mismatch,
  in_written,
  out_unwritten,
  // Index sets.
  written_twice,
  never_written,
  dependency_cycle,
  never_read,
  constant_condition,
  // Costs.
  all_steps_kept,
  take_over_copies,
  serial_loop,
  // The C++ side.
  missing_symbol,
  signature_mismatch,
};

/// The names that messages show in brackets, indexed by `Diag`.
std::span<const std::string_view> kind_names();

/// "1 argument", "2 arguments".
inline std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

enum class Severity : std::uint8_t { error, warning };

struct Diagnostic {
  using Note = lang::Note;

  Severity severity = Severity::error;
  Diag kind = Diag::syntax;
  Span span;
  std::string message;
  std::vector<Note> notes;

  template <typename... Args>
  Diagnostic& note(Span where, fmt::format_string<Args...> format, Args&&... args) {
    notes.push_back({where, fmt::format(format, std::forward<Args>(args)...)});
    return *this;
  }
};

/// All that is shown under a diagnostic: the macros that wrote its text, the `#include`s that read it, and its notes.
std::vector<Note> notes_of(const Diagnostic& diagnostic, const Sources& sources);

/// Collects the diagnostics of one run. It keeps the first `limit` errors and the first `limit` warnings, and drops
/// exact repeats, which a macro or a `let` can cause.
class Diagnostics {
 public:
  static constexpr std::size_t kDefaultLimit = 25;

  explicit Diagnostics(const Sources& sources, std::size_t limit = kDefaultLimit) : sources_(sources), limit_(limit) {}

  /// Drops the later warnings of these kinds.
  void silence(std::set<Diag> kinds) { silenced_ = std::move(kinds); }

  template <typename... Args>
  Diagnostic& error(Diag kind, Span span, fmt::format_string<Args...> format, Args&&... args) {
    return add({Severity::error, kind, span, fmt::format(format, std::forward<Args>(args)...), {}});
  }

  template <typename... Args>
  Diagnostic& warning(Diag kind, Span span, fmt::format_string<Args...> format, Args&&... args) {
    return add({Severity::warning, kind, span, fmt::format(format, std::forward<Args>(args)...), {}});
  }

  [[nodiscard]] bool has_errors() const { return errors_ > 0; }

  /// True once an error has been dropped for the limit: looking for more is pointless.
  [[nodiscard]] bool full() const { return errors_ > limit_; }

  /// In the order of reporting.
  [[nodiscard]] const std::deque<Diagnostic>& all() const { return kept_; }

  /// Everything kept, in source order: `file:line:column: error: message [kind]`, the source line, and a caret.
  [[nodiscard]] std::string render() const;

 private:
  Diagnostic& add(Diagnostic diagnostic);

  const Sources& sources_;
  std::size_t limit_;
  std::set<Diag> silenced_;
  std::size_t errors_ = 0;
  std::size_t warnings_ = 0;
  std::deque<Diagnostic> kept_;
  std::set<std::tuple<std::uint32_t, std::uint32_t, std::string>> seen_;
  Diagnostic dropped_;  ///< Takes the notes of a diagnostic that is not kept.
};

}  // namespace frag::lang

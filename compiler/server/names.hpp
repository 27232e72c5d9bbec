// What a word at some place of a program means, and which words could stand there.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "compiler/server/cpp_sources.hpp"
#include "compiler/server/raw_text.hpp"
#include "compiler/server/workspace.hpp"

namespace frag::server {

/// Something that a name can stand for.
struct Meaning {
  struct InOutline {
    const lang::Unit* unit;
    const lang::syntax::Declared* declared;
  };
  struct File {
    std::uint32_t number;
  };
  using Macro = lang::ExpandedText::Definition;

  std::string_view name;
  std::variant<InOutline, File, Macro, const CppFunction*> what;
};

/// Where a token is written: in the body of a macro if it stands there, and otherwise at its span.
lang::Span written_at(const lang::Token& token, const lang::Sources& sources);

/// A place in a file of a program. Its meanings point into it, and into the program.
class Cursor {
 public:
  Cursor(const Workspace& workspace, Parsed& program, std::uint32_t file, std::uint32_t offset);

  [[nodiscard]] lang::Span word_span() const;
  /// The token that the word has become, or null.
  [[nodiscard]] const lang::Token* token() const { return is_on_token_ ? &unit_->tokens[token_] : nullptr; }

  std::optional<Meaning> meaning();
  /// One for each name that could stand here.
  std::vector<Meaning> candidates();
  /// The C++ function of an import, if it is near.
  std::optional<Meaning> implementation_of(const Meaning& import);

 private:
  void find_token();
  [[nodiscard]] std::optional<Meaning> declaration_here() const;
  [[nodiscard]] std::string_view task_of_exchange() const;
  const CppFunctions& cpp_functions();

  // Each adds to a list in which the first of a name hides the others.
  void add_in_order(std::vector<Meaning>& all) const;
  void add_macros(std::vector<Meaning>& all) const;
  void add_visible(std::vector<Meaning>& all) const;
  void add_modules(std::vector<Meaning>& all) const;
  void add_members(std::string_view task, bool variables, std::vector<Meaning>& all) const;
  void add_sends(std::vector<Meaning>& all) const;
  [[nodiscard]] bool may_be_cpp() const;

  const Workspace& workspace_;
  Parsed& program_;
  std::uint32_t file_;
  std::uint32_t offset_;
  RawText text_;
  std::string_view word_;
  const lang::Unit* unit_;
  std::size_t token_ = SIZE_MAX - 1;  ///< The one whose scope is meant. Without any, it is the file's.
  bool is_on_token_ = false;
  std::optional<CppFunctions> cpp_;
};

}  // namespace frag::server

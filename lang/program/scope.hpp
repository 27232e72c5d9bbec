// What identifiers and labels mean at one place in a file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "lang/parse/syntax.hpp"
#include "lang/program/program.hpp"

namespace frag::lang {

/// The value of a `let` or a `const`, or of a locator's pattern variable.
struct Binding {
  Expr value;
  int depth = 0;
  std::size_t terms = 0;
  bool is_constant = false;
};

struct Symbol {
  enum class Kind : std::uint8_t {
    name,       ///< `id` is into `Program::names`,
    variable,   ///< `Program::variables`,
    parameter,  ///< or `Program::parameters`.
    binding,    ///< Stands for its `binding`.
    shared,     ///< `id` is a `Passing`, and `binding` is the handle.
  };

  Kind kind = Kind::name;
  int id = 0;
  Span span;
  std::unique_ptr<const Binding> binding;
};

/// Subs and imports are not here: a data fragment may share its name with one.
struct Scope {
  const Scope* outer = nullptr;
  std::unordered_map<std::string_view, Symbol> symbols;
  /// A block's `locator_cyclic subject[...] => value`, by the subject's name.
  std::unordered_map<std::string_view, std::vector<const syntax::Recommendation*>> locators;

  [[nodiscard]] const Symbol* find(std::string_view spelling) const {
    for (const Scope* scope = this; scope != nullptr; scope = scope->outer) {
      if (const auto found = scope->symbols.find(spelling); found != scope->symbols.end()) return &found->second;
    }
    return nullptr;
  }
};

}  // namespace frag::lang

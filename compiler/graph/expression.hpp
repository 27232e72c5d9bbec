// Expressions of the graph form. Equal expressions are one object, so comparing ids compares structure.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "compiler/graph/ids.hpp"
#include "lang/program/program.hpp"

namespace frag::compiler {

using lang::Op;
using lang::Type;

struct Expr {
  enum class Kind : std::uint8_t {
    constant,
    variable,   ///< Into `Graph::variables`.
    parameter,  ///< Into `Graph::parameters`.
    fact,       ///< A `lang::Fact`.
    operation,  ///< Typed as `lang::Op` describes.
    // Only in the passes' own summaries, never in a node:
    read,  ///< The unknown value of name `id` at the operands.
    any,   ///< Some integer from the first operand to the second. In one pattern, those with one `id` are equal, unless
           ///< it is 0.
  };

  Kind kind = Kind::constant;
  Type type = Type::integer;
  Op op = Op::add;
  int id = 0;
  std::variant<std::int64_t, double, std::string> constant;
  std::vector<ExprId> operands;

  [[nodiscard]] bool is(Op wanted) const { return kind == Kind::operation && op == wanted; }
  [[nodiscard]] bool is(VariableId wanted) const { return kind == Kind::variable && variable() == wanted; }
  /// kNone for another kind.
  [[nodiscard]] VariableId variable() const { return kind == Kind::variable ? VariableId(id) : kNone; }
  [[nodiscard]] NameId name() const { return kind == Kind::read ? NameId(id) : kNone; }

  friend bool operator==(const Expr&, const Expr&) = default;
};

/// `base + amount`; the base of a constant is kNone.
struct Offset {
  ExprId base;
  std::int64_t amount;
};

class Expressions {
 public:
  /// The reference stays valid.
  const Expr& operator[](ExprId id) const { return entries_.at(id.number()).expr; }

  /// Folds sums and products of integer constants.
  ExprId make(Expr expr);
  ExprId integer(std::int64_t value);
  ExprId variable(VariableId id, Type type = Type::integer);
  ExprId read(NameId name, std::vector<ExprId> indices);
  /// An operation whose result is an integer.
  ExprId apply(Op op, std::vector<ExprId> operands);
  ExprId any(ExprId first, ExprId last, int id = 0);

  [[nodiscard]] std::optional<std::int64_t> as_constant(ExprId id) const;
  [[nodiscard]] Offset split_offset(ExprId id) const;
  /// Nodes in the expression, counted as a tree.
  [[nodiscard]] int size(ExprId id) const { return entries_.at(id.number()).size; }
  [[nodiscard]] bool contains(ExprId id, const std::function<bool(const Expr&)>& wanted) const;
  [[nodiscard]] bool uses_variable(ExprId id, VariableId variable) const;
  [[nodiscard]] std::set<VariableId> variables_in(ExprId id) const;
  /// Those that any expression uses as a list.
  [[nodiscard]] std::set<VariableId> list_variables() const;
  /// Whether it has no `read` and no `any`.
  [[nodiscard]] bool is_exact(ExprId id) const { return entries_.at(id.number()).exact; }

  /// Rebuilds the expression from its leaves up, replacing each part for which `replacement` gives something other than
  /// kNone.
  ExprId rewrite(ExprId id, const std::function<ExprId(const Expr&)>& replacement);
  /// Likewise, for variables only.
  ExprId substitute(ExprId id, const std::function<ExprId(VariableId variable)>& replacement);

 private:
  struct Entry {
    Expr expr;
    int size;
    bool exact;
  };
  std::deque<Entry> entries_;
  std::unordered_multimap<std::size_t, ExprId> by_hash_;
};

}  // namespace frag::compiler

// The syntax tree of a .mdl file: everything that was written, with no name looked up.
//
// Its `string_view`s point into the file's `ExpandedText`.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "lang/medley/specification.hpp"
#include "lang/parse/syntax.hpp"

namespace frag::lang::medley::syntax {

using lang::syntax::Declared;
using lang::syntax::Expr;
using lang::syntax::Identifier;

/// A variable, or a member of a structure.
struct Declaration {
  Identifier type;  ///< A number's is spelled as in `kNumberTypes`.
  Identifier name;
  std::vector<Expr> extents;
  bool is_pointer = false;
};

struct Structure {
  Identifier name;
  std::optional<Identifier> tag;  ///< The `T` of `typedef struct T { ... } Name;`.
  std::vector<Declaration> members;
};

struct Constant {
  Identifier name;
  Expr value;
};

struct Subscript {
  enum class Kind : std::uint8_t { index, range, whole, given };  ///< `[i]`, `[a,b]`, `[]`, `[..]`

  Kind kind = Kind::whole;
  Span span;
  std::vector<Expr> bounds;
};

/// `n=first,last` after `WITH`.
struct Counter {
  Identifier name;
  Expr first;
  Expr last;
};

struct Content {
  enum class Kind : std::uint8_t { reference, vector, set, rows, columns, sequence, value };

  Kind kind = Kind::reference;
  Span span;
  Identifier name;  ///< With `subscripts`, what the first five kinds are taken from.
  std::vector<Subscript> subscripts;
  std::vector<Counter> counters;
  std::vector<Content> items;  ///< Of a sequence.
  std::optional<Expr> value;   ///< An expression, which only a reduction's count may be.
};

/// `name`, `name{1,3}` or `name[-1][1]`. The name may be a neighbour's.
struct Peer {
  Span span;
  Identifier name;
  std::vector<Expr> subset;
  std::vector<Expr> steps;
};

/// A send, a receive or a collective.
struct Interaction {
  Identifier name;
  bool synchronous = false;
  std::optional<Peer> peer;
  std::vector<Identifier> partners;      ///< `with a, b`
  std::optional<Span> must_be_in_place;  ///< The `==`.
  std::optional<Content> content;
  std::optional<Identifier> matches;
};

struct Root {
  std::optional<Identifier> task;
  Expr instance;
};

/// `Gather(root) { ... }`
struct CollectiveGroup {
  Operation operation = Operation::barrier;
  std::optional<Root> root;
  std::vector<Interaction> members;
};

struct Connection {
  bool is_grid = false;
  Span span;
  std::optional<Identifier> task;  ///< A grid may name none.
  std::optional<Expr> dimensions;
  std::optional<std::vector<Expr>> periodic;  ///< Empty for all dimensions.
};

struct Task {
  Identifier name;
  std::optional<Identifier> instance;  ///< The `i` of `node(i)`.
  bool foreign = false;
  bool has_receives = false;
  std::vector<Connection> connections;
  std::vector<Declaration> variables;
  std::vector<Interaction> sends;
  std::vector<Interaction> receives;
  std::vector<CollectiveGroup> collectives;
};

struct File {
  std::vector<std::variant<lang::syntax::Parameter, Constant>> values;  ///< Each may use those before it.
  std::vector<lang::syntax::Requirement> requirements;
  std::vector<lang::syntax::Instances> instances;
  std::vector<Structure> structures;
  std::vector<Task> tasks;
  std::vector<Declared> outline;
};

}  // namespace frag::lang::medley::syntax

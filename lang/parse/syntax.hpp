// The syntax tree of one .fa file: everything that was written, with no name looked up.
//
// Its `string_view`s point into the file's `ExpandedText`.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "lang/parse/outline.hpp"
#include "lang/parse/vocabulary.hpp"
#include "lang/text/lexer.hpp"

namespace frag::lang::syntax {

struct Identifier {
  std::string_view text;
  Span span;
};

struct Each;

struct Expr {
  enum class Kind : std::uint8_t {
    literal,
    name,       ///< `name[operands]...`
    operation,  ///< An operator or a cast.
    call,       ///< `name(operands)`
    reduction,  ///< `module.name(operand ranges)`
  };

  Kind kind = Kind::literal;
  Op op = Op::add;
  bool parenthesized = false;
  int depth = 1;
  Span span;
  Identifier name;
  Literal literal;
  std::vector<Expr> operands;
  Identifier module;  ///< May be empty.
  std::vector<Each> ranges;
};

struct Bounds {
  Expr first;
  Expr last;
};

/// `for counter = first..last by stride`, where the stride may be left out, or `for counter in list`
struct Each {
  Identifier counter;
  std::variant<Bounds, Expr> values;
  std::optional<Expr> stride;
};

/// The `#in` or `#out` that is in force.
enum class Marker : std::uint8_t { none, in, out };

/// `expr{slice} -> output if when ranges`, where all but `expr` may be left out.
struct Argument {
  Span span;
  Marker marker = Marker::none;
  Expr expr;
  std::unique_ptr<Bounds> slice;
  std::unique_ptr<Expr> output;
  std::unique_ptr<Expr> when;
  std::vector<Each> ranges;
};

/// `word;`, `word: value;`, `word a, b;`, `word a = value;` or `word a => value;`. `--> (a, b)` is `delete a, b;`.
struct Recommendation {
  Identifier word;
  std::vector<Expr> subjects;
  std::optional<Expr> value;
};

/// `name` or `module.name`.
struct Callee {
  std::optional<Identifier> module;
  Identifier name;
  Span span;
};

struct Statement;
using Body = std::unique_ptr<Statement>;

/// Also `print(...)`, `append(...)`, `require(...)` and `variable.method(...)`, since only the checker knows whether
/// the user has taken those names.
struct Call {
  Callee callee;
  std::vector<Argument> arguments;
};

struct Assignment {
  Expr target;
  Argument source;
};

/// `task[counters].{operations}(bindings)`
struct Exchange {
  /// `name[ranges] from source`, or `name to {subset}`. The module of a name is another task.
  struct Operation {
    Callee name;
    std::vector<Bounds> ranges;
    std::optional<Expr> source;
    std::vector<Expr> subset;
  };

  /// `variable[]: before{slice} -> after`
  struct Binding {
    Span span;
    Callee variable;
    bool by_segments = false;
    std::optional<Expr> before;
    std::unique_ptr<Bounds> slice;
    std::optional<Expr> after;
  };

  Span span;  ///< Up to the bindings.
  Identifier task;
  std::vector<Identifier> counters;
  std::vector<Operation> operations;
  std::vector<Binding> bindings;
};

struct Requirement {
  Span span;
  Expr condition;
  std::vector<Expr> items;
};

struct For {
  Each each;
  Body body;
};

struct While {
  Expr condition;
  Identifier counter;
  Expr first;
  Expr out;
  Body body;
};

struct If {
  Expr condition;
  Body then_body;
  Body else_body;  ///< May be null.
};

struct Let {
  struct Binding {
    Identifier name;
    Expr value;
  };

  std::vector<Binding> bindings;
  Body body;
};

/// `accumulator name = start by combiner out result body`, and likewise for the other kinds of shared variable.
struct Sharing {
  Passing kind = Passing::accumulator;
  Identifier name;
  std::optional<Expr> start;
  std::optional<Callee> combiner;
  std::optional<Expr> result;
  Body body;
};

/// `place each on worker body`
struct Placement {
  Each each;
  Expr worker;
  Body body;
};

/// `const type name = value;`
struct Constant {
  std::optional<Type> type;
  Identifier name;
  Expr value;
  std::size_t parameters_before = 0;  ///< Outside any sub.
};

struct Block {
  std::vector<Identifier> names;  ///< From all its `df` lines.
  std::vector<Constant> constants;
  std::vector<Statement> statements;
};

struct Statement {
  using Form = std::variant<Call, Assignment, Exchange, Requirement, For, While, If, Let, Sharing, Placement, Block>;

  Span span;
  std::optional<Expr> label;
  Form form;
  std::vector<Expr> signals;
  std::vector<Recommendation> recommendations;
};

/// An `import`, a `C++ sub` or a structured `sub`.
struct Routine {
  enum class Kind : std::uint8_t { import, cpp_sub, sub };

  struct Parameter {
    Passing passing = Passing::integer;
    Marker marker = Marker::none;
    Identifier name;  ///< In an `import` it may be empty, with the span of the type.
  };

  Kind kind = Kind::import;
  Identifier name;
  std::string_view symbol;
  std::vector<Parameter> parameters;
  InlineHead cpp;  ///< The text of a `C++ sub`, with an opening brace.
  Body body;       ///< Of a structured sub.
  /// Of an import that the file has left out: what the C++ says. Its spans are those of the first call.
  std::string registration;
};

/// `export solve(int n, double[n] b, #out double[n] x);`
struct Export {
  struct Parameter {
    Identifier type;
    std::optional<Identifier> blocks;
    Identifier name;
    Marker marker = Marker::none;
  };

  Callee sub;
  std::vector<Parameter> parameters;
};

/// A `param` or a `tunable`.
struct Parameter {
  bool tunable = false;
  Type type = Type::integer;
  Identifier name;
  std::optional<Expr> default_value;
  std::string_view default_text;
  std::optional<Bounds> range;
  std::vector<Expr> choices;
  Span semicolon;
};

struct Use {
  std::string path;
  Span span;
  std::optional<Identifier> alias;
};

/// `instances task[nx][ny];`
struct Instances {
  Expr task;
};

struct File {
  std::vector<Use> uses;
  std::vector<Instances> instances;
  std::vector<Parameter> parameters;
  std::vector<Constant> constants;
  std::vector<Requirement> requirements;
  std::vector<Routine> routines;
  std::vector<Export> exports;
  std::vector<InlineHead> heads;
  std::map<std::string_view, Span> called;  ///< Each name without a module that is called or combines, and where first.
  std::vector<Declared> outline;
};

}  // namespace frag::lang::syntax

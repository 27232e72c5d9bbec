// A checked program: what the front end hands to the compiler.
//
// Macros, modules, labels, `let`, exchanges and the scopes of shared variables are gone, every identifier is an index
// into a table of `Program`, every expression has a type, and every conversion is an explicit operation.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "lang/parse/vocabulary.hpp"
#include "lang/program/routine.hpp"

namespace frag::lang {

namespace medley {
struct Specification;
}

/// What a parameter's default may ask about the machine.
enum class Fact : std::uint8_t { ranks, workers, cache_bytes };

/// Indices and loop bounds have type integer. In them, and in an `int` argument of a structured sub that is more than
/// a bare read, each read that no cast or real operand applies to is wrapped in `as_integer`, so that `(j + 1) % m`
/// is integer arithmetic throughout even when `m` is a data fragment.
struct Expr {
  enum class Kind : std::uint8_t { constant, variable, parameter, fact, read, operation };

  Kind kind = Kind::constant;
  Type type = Type::integer;
  Span span;
  Op op = Op::add;
  int id = 0;  ///< Into `Program::variables`, `parameters` or (for a read) `names`; or a `Fact`.
  std::variant<std::int64_t, double, std::string> constant;
  std::vector<Expr> operands;  ///< For a read, its indices.
  bool is_int_cast = false;    ///< The user has written `int(...)` around it.
};

/// A loop counter, or an `int`, `real` or `string` parameter of a structured sub.
struct Variable {
  std::string spelling;
  Type type = Type::integer;
  Span span;
  bool is_handle = false;  ///< Of a shared variable. Its number means nothing to the user.
};

/// A `df` declaration, or a `name` or `value` parameter of a structured sub.
struct Name {
  std::string spelling;  ///< That of a name which serves the shared variable `a` begins with `a.`.
  Span span;
};

/// `x[t][j]`: a data fragment, or a prefix of some.
struct Reference {
  int name = 0;
  std::vector<Expr> indices;
  Span span;
};

/// `first..last`, with both ends.
struct Bounds {
  Expr first;
  Expr last;
};

/// `for k = first..last` after an argument or inside a reduction. In `for k in list`, the counter is the position.
struct Each {
  int counter = 0;  ///< Into `Program::variables`.
  Bounds bounds;
};

/// An argument. Which members are set follows from the parameter's `Passing`:
///   integer, real, string   `expr`, of that type
///   a shared variable       `expr`, an integer
///   input                   `input`, with `slice` and `when` if written; or `expr`, of any type
///   in_place                `input` and `output`
///   input_set               `input` and `each`, with `slice` if written
///   output                  `output`; this is also how any name is passed to a structured sub
///   output_set              `output` and `each`
/// The indices of a set may not read data fragments at indices that depend on its counter.
struct Argument {
  Span span;
  std::optional<Expr> expr;
  std::optional<Reference> input;
  std::optional<Reference> output;
  std::optional<Bounds> slice;  ///< `x{first..last}` or `x{k}`. A negative position counts from the end.
  std::optional<Expr> when;     ///< `x if when`; an integer.
  std::optional<Each> each;
};

struct Statement;

struct Block {
  std::vector<int> names;  ///< Declared here.
  std::vector<Statement> statements;
};

/// A call of a code fragment.
struct FragmentCall {
  int function = 0;  ///< Into `Program::functions`.
  std::vector<Argument> arguments;
  std::vector<Reference> signals;  ///< From `>>`.
};

struct SubCall {
  int sub = 0;
  std::vector<Argument> arguments;
};

/// `target = source;`, where the source is like an argument for a `value` parameter, without `when`.
struct Assignment {
  Reference target;
  Argument source;
};

enum class Combiner : std::uint8_t { sum, product, min, max, function };

/// `target = sum(term for k = first..last);`
struct Reduction {
  Reference target;
  Combiner combiner = Combiner::sum;
  int function = 0;  ///< For `Combiner::function`: declared `(value, value, name)` or `(value -> name, value)`.
  Expr term;
  Each each;
};

/// `print(a, b);` writes its items, of any type, as one line.
struct Print {
  std::vector<Expr> items;
  bool is_row = false;  ///< It is an `append`. The items are a path, and then a name and a value for each column.
};

/// `require condition, items;` ends the run with the items as its message unless the integer condition holds.
struct Requirement {
  Expr condition;
  std::vector<Expr> items;
  Span span;
};

/// What a `for` is there for. Only a plain one can be the user's.
enum class LoopRole : std::uint8_t {
  plain,
  ranks,      ///< It opens or closes a shared variable on each rank.
  host,       ///< It passes blocks from or to a library's host.
  instances,  ///< It starts those of a task that is written in C++.
  reduction,  ///< It folds the terms. The compiler makes it.
};

struct For {
  int counter = 0;
  Bounds bounds;
  Block body;
  LoopRole role = LoopRole::plain;
};

struct While {
  int counter = 0;
  Expr first;
  Expr condition;  ///< An integer.
  Reference out;
  Block body;
  std::optional<Expr> runs_ahead;  ///< From `run_ahead`: a condition on parameters.
};

struct If {
  Expr condition;  ///< An integer.
  Block then_body;
  std::optional<Block> else_body;
  bool is_in_source = true;  ///< Otherwise no warning speaks of its condition.
};

/// `place counter = first..last on worker body`
struct Placement {
  Each each;
  Expr worker;  ///< An integer. Like the indices of a set, it reads no data fragments that depend on the counter.
  Block body;
};

/// `--> (x)`, `delete x` or `drop x`: nobody needs `x` once the statement is over. With `readers`, it is
/// `req_count x = readers` on the writer.
struct FreeingHint {
  Reference target;
  std::optional<Expr> readers;  ///< An integer.
};

struct Statement {
  using Form =
      std::variant<FragmentCall, SubCall, Assignment, Reduction, Print, Requirement, For, While, If, Placement, Block>;

  Span span;                    ///< A call's callee, an assignment's target, or the keyword.
  std::optional<Expr> locator;  ///< The integer of a `locator_cyclic` that applies to this statement.
  Form form;
  std::vector<Expr> awaited;  ///< Reads, from `request` and `wait`.
  std::vector<FreeingHint> hints;
  std::optional<Expr> priority;    ///< A real.
  std::vector<Reference> signals;  ///< From `>>`, on anything but a `FragmentCall`.
  bool is_early = false;           ///< A check that lang/expand/early_checks.hpp may repeat at the start.

  [[nodiscard]] bool has_recommendations() const {
    return locator || !awaited.empty() || !hints.empty() || priority || !signals.empty();
  }
};

/// A function of the runtime's that acts on a shared variable. <frag/detail/sharing.hpp> has their parameters.
struct SharedStep {
  enum class Kind : std::uint8_t {
    create,
    await_ranks,
    gather,
    add,
    improve,
    read,
    // These run on the rank that their second argument names,
    open_accumulator,
    open_copy,
    close,
    drop,
    // and these on the rank that has it as a key.
    insert,
    find,
    erase,
  };

  Kind kind = Kind::create;
  Combiner combiner = Combiner::sum;
  int function = 0;                         ///< For `Combiner::function`.
  Passing variable = Passing::accumulator;  ///< Its kind, in the steps that open and close it.

  [[nodiscard]] bool has_key() const { return kind >= Kind::insert; }
  [[nodiscard]] bool names_rank() const { return kind >= Kind::open_accumulator && !has_key(); }
};

/// A code fragment: an `import`, a `C++ sub`, or one that a specification or a shared variable brings.
struct Function {
  struct Parameter {
    Passing passing = Passing::integer;
    std::string spelling;  ///< May be empty in an `import`.
  };

  std::string spelling;  ///< What calls use; with its module's prefix if it has one.
  std::string symbol;    ///< The C++ function of an `import`; the bare name of a `C++ sub`.
  Span span;
  std::vector<Parameter> parameters;
  std::optional<std::string> inline_body;  ///< C++ text, with its outer braces.
  Span inline_span;                        ///< Starts on the first line of `inline_body`.
  std::optional<medley::Routine> routine;
  bool is_operator = false;  ///< Of a specification's reduction. Its C++ says which of a combiner's two forms it has.
  std::optional<SharedStep> step;
  bool is_port = false;  ///< It passes a block from or to a library's host. Its `symbol` is in control.hpp.

  [[nodiscard]] bool is_users_code() const { return !routine && !step && !is_port; }
};

struct Sub {
  struct Parameter {
    bool is_name = false;
    int id = 0;  ///< Into `Program::names` or `Program::variables`.
  };

  std::string spelling;
  Span span;
  std::vector<Parameter> parameters;
  Block body;
};

/// A `param`, a `tunable`, or a parameter of `main`. Its expressions read no data fragments, and use only
/// parameters that come before it in `Program::parameters`.
struct Parameter {
  /// A `constant` always has its default. It is a whole number that comes from reals, which indices could not use else.
  enum class Role : std::uint8_t { named, tunable, positional, constant };

  std::string spelling;
  Type type = Type::integer;
  Role role = Role::named;
  Span span;
  std::string help;                   ///< The `//` comment that ends its line.
  std::optional<Expr> default_value;  ///< Of its type. Without one, the command line must give a value.
  std::string default_text;           ///< The default as written.
  std::optional<Bounds> range;        ///< Of its type.
  std::vector<std::string> choices;   ///< `in "sine", "parabola"`.
  bool is_from_host = false;          ///< Of a library's `main`. During a call of another export it has no value.
};

/// A sub that a host program can call.
struct Export {
  struct Parameter {
    std::string spelling;
    Type type = Type::integer;  ///< Unless it is an array.
    std::string element;        ///< Of an array: its type, as the export spells it.
    int blocks = 0;             ///< Of an array: the position of the parameter that counts them.
    bool is_output = false;

    [[nodiscard]] bool is_array() const { return !element.empty(); }
  };

  std::string spelling;
  std::vector<Parameter> parameters;
  int first_value = 0;  ///< Into `Program::parameters`: those of its inputs that are no arrays.
  std::string comment;  ///< Above the export, or else above its sub. Each line is ended, and has no slashes.
};

struct Program {
  std::vector<Parameter> parameters;
  std::vector<Requirement> requirements;  ///< At the top level: on parameters alone.
  std::vector<Function> functions;
  std::vector<InlineHead> heads;
  std::vector<Sub> subs;
  std::vector<Variable> variables;
  std::vector<Name> names;
  std::vector<std::shared_ptr<medley::Specification>> specifications;
  /// Has no parameters: those of the user's `main` are positional `parameters`. If the user's `main` is a `C++ sub`
  /// or is itself called, this is a generated sub that calls it.
  int main = 0;
  static constexpr int kNoMain = -1;  ///< Only where `LoadOptions::needs_main` allows it.

  /// Empty unless it is a library. Then `main` calls one of them, and the user's `parameters` are followed by its
  /// number, the number of ranks, and the values of each.
  std::vector<Export> exports;
};

}  // namespace frag::lang

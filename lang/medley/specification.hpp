// A checked MeDLey specification: what the front end hands to the compiler.
//
// Macros, constants and content constructors are gone, and every name is an index into a table. Each `Expr` is an
// integer made of constants and parameters. What is promised here of one holds whenever `requirements` do.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <frag/detail/patterns.hpp>

#include "lang/program/program.hpp"

namespace frag::lang::medley {

using patterns::form_of, patterns::Operation, patterns::OperationForm, patterns::Operator;

/// A C number or a structure, laid out as on 64-bit Linux.
struct DataType {
  enum class Kind : std::uint8_t { signed_integer, unsigned_integer, floating, structure };

  struct Member {
    std::string spelling;
    int type = 0;                       ///< Into `Specification::types`, before the structure itself.
    std::vector<std::int64_t> extents;  ///< Of an array, slowest first.
    std::int64_t offset = 0;            ///< In bytes.
  };

  std::string spelling;  ///< As C++ writes it.
  Kind kind = Kind::structure;
  std::int64_t bytes = 0;
  int alignment = 1;
  std::vector<Member> members;
  Span span;  ///< Of a structure's name.
};

/// Declared in `uses`. Each instance has its own. Vectors and matrices are C arrays, stored by rows.
struct Variable {
  std::string spelling;
  Span span;
  int type = 0;               ///< Of its elements. Into `Specification::types`.
  std::vector<Expr> extents;  ///< Slowest first, and each at least 1. A single value and a pointer have none.
  bool is_pointer = false;    ///< `T *p`: one dimension, whose length only the run knows. It is in no `Run`.
};

/// Variables that follow each other in memory with no gap. Runs are independent of each other.
struct Run {
  std::vector<int> variables;  ///< Into `Task::variables`.
  std::vector<Expr> offsets;   ///< Of each variable and then of the end, in bytes from the start of the run.
  int alignment = 1;           ///< Every variable is aligned if the run starts `lead` bytes after a multiple of this.
  int lead = 0;
};

/// One of the nested loops that walk a piece.
struct Axis {
  std::optional<Expr> count;  ///< None for all of a pointer's array.
  Expr stride;                ///< In elements. It may be negative, and in a send zero.
  /// For `[..]`: which of the call's ranges narrows this axis from `0..count-1`. The run must check that it fits.
  std::optional<int> range;
};

/// The elements `first + k0 * axes[0].stride + k1 * axes[1].stride + ...` of a variable, with the last axis fastest.
/// They lie inside the variable; of a pointer, the run must check that.
struct Piece {
  int variable = 0;  ///< Into `Task::variables`.
  Expr first;
  std::vector<Axis> axes;  ///< None for one element.
};

/// The values of a message: those of its pieces in order, with no padding between pieces.
struct Content {
  std::vector<Piece> pieces;     ///< At least one.
  int ranges = 0;                ///< How many a call gives. They are numbered as written, from the left.
  std::optional<Expr> elements;  ///< None if that depends on the call or on a pointer.
  bool covers_variable = false;  ///< It is one piece, with as many elements as its variable has.
  bool contiguous = false;       ///< In the task's layout, whatever the call gives. Otherwise it is packed.
  std::string why_packed;        ///< For users: "`U` is read with a stride".
};

/// The other end of an interaction.
struct Peer {
  /// Any instance of the task: a send goes to all, unless its call names one.
  struct Any {};
  /// `t{1,3}`. None is negative, and none is repeated.
  struct Subset {
    std::vector<Expr> instances;
  };
  /// Steps along each dimension of the task's own grid.
  struct Neighbor {
    std::vector<std::int64_t> steps;
  };

  int task = 0;  ///< Into `Specification::tasks`.
  std::variant<Any, Subset, Neighbor> instances;
};

/// A send or a receive.
struct Interaction {
  std::string spelling;
  Span span;
  bool synchronous = false;
  Peer peer;
  Content content;
};

struct Receive : Interaction {
  struct Match {
    int send = 0;              ///< Into `Task::sends` of the peer.
    bool same_length = false;  ///< Proved. Otherwise the run must compare the lengths of each message.
  };

  /// What it takes, in the order sent: at least one send, all with its element types and synchronism.
  std::vector<Match> matches;
  bool implied = false;  ///< Made from a send, in a task with no `receives`.
};

/// A kind of task. The number of its instances, and the shape of its grid, may be left to the run.
struct Task {
  std::string spelling;    ///< `N-body`
  std::string identifier;  ///< `N_body`: unique, and valid in C++, as are the names of variables and structures.
  Span span;
  bool foreign = false;
  std::vector<int> connections;  ///< Into `Specification::tasks`.
  std::vector<bool> periodic;    ///< For each dimension of the grid that its instances form; empty if they form none.
  std::optional<std::vector<Expr>> shape;  ///< From `instances`, which a program may have instead: see instances.hpp.
  std::vector<Variable> variables;
  std::vector<Run> layout;  ///< Holds each variable but the pointers once.
  std::vector<Interaction> sends;
  std::vector<Receive> receives;
};

/// Integer arrays with an element for each instance: how long its segment is, and where it starts.
struct Segments {
  Piece counts;
  Piece displacements;
};

/// What one kind of task brings to a collective. Members are set as follows:
///   bcast, mcast           `send` and `receive`, which are the same
///   other transfers        `send` and `receive`, of one piece each and of the same type; they may overlap
///   scatter_v              also `send_segments`
///   gather_v, allgather_v  also `receive_segments`
///   alltoall_v             also both
///   reductions             `send` and `receive` as for transfers, and `count`
///   barriers               none
/// A call gives the ranges of `receive` and of `send` in the order written, and those of a broadcast once.
struct Part {
  int task = 0;
  Span span;
  std::optional<Content> send;
  std::optional<Content> receive;
  std::optional<Segments> send_segments;
  std::optional<Segments> receive_segments;
  /// The elements that an instance receives. A piece is one integer or, for `reduce_scatter`, one for each instance.
  std::optional<std::variant<Expr, Piece>> count;
};

struct Collective {
  struct Root {
    int task = 0;
    Expr instance;
  };

  std::string spelling;
  Operation operation = Operation::barrier;
  std::vector<Part> parts;   ///< In the order of `Specification::tasks`, which is how their instances are numbered.
  std::optional<Root> root;  ///< For the operations that have one.
  /// Of `mcast` and `subset_barrier`, which have one part. If it is empty, the call gives it.
  std::vector<Expr> subset;
  Operator combiner = Operator::sum;      ///< Of a reduction.
  std::string function;                   ///< For `Operator::function`. Nothing here shows that it exists.
  std::optional<int> combining_function;  ///< Into `Program::functions`, once a program needs it.
};

/// How many ranges a call of the part gives.
inline int ranges_of(const Collective& collective, const Part& part) {
  if (!part.send || !part.receive) return 0;
  return part.send->ranges + (collective.operation <= Operation::mcast ? 0 : part.receive->ranges);
}

/// A parameter or a constant.
struct NamedValue {
  std::string spelling;
  Span span;
  Expr value;
};

struct Specification {
  std::vector<Parameter> parameters;  ///< The program's so far, which end with its own.
  std::vector<NamedValue> values;
  /// The `require` lines, and then what sizes, slices and matches need of the parameters.
  std::vector<Requirement> requirements;
  std::vector<DataType> types;  ///< The numbers, and then the structures as declared.
  std::vector<Task> tasks;      ///< At least one.
  /// Within a task, no collective has the name of another, of a send or of a receive.
  std::vector<Collective> collectives;
};

/// For users: each task's layout, what each message holds and whether it is packed, and what each receive takes.
std::string explain(const Specification& specification);
/// The same, apart for each structure, task, variable, interaction and collective, with the span of its name.
std::vector<Note> remarks(const Specification& specification);

/// A hash of what the specification declares, after macros. Its file's name, comments and spacing do not count. It
/// tells a program from another that was built by mistake, and is no secret.
std::uint64_t fingerprint(const Specification& specification);

}  // namespace frag::lang::medley

// A MeDLey specification as tables in a control program, and the fragments that work from them.
#pragma once

#include <type_traits>

#include <frag/detail/control.hpp>
#include <frag/detail/number_type.hpp>
#include <frag/detail/patterns.hpp>

namespace frag::rt::medley {

using patterns::Operator, patterns::Pattern, patterns::Who;

struct VariableInfo {
  const char* name;
  const char* type;
  ElementType element;
  bool is_number;  ///< One number, and no array.
  Formula length;  ///< In elements. Null for a pointer.
  int run;         ///< Into `TaskInfo::runs`,
  Formula offset;  ///< and where in that, in bytes.
};

/// Variables with no gap between them. They start `lead` bytes after a multiple of 64.
struct RunInfo {
  Formula bytes;
  int lead;
};

struct AxisInfo {
  Formula count;  ///< Null for all of a pointer's array.
  Formula stride;
  int range;  ///< Which of the call's ranges narrows it, or -1.
};

struct PieceInfo {
  int variable;
  Formula first;
  Table<AxisInfo> axes;
};

/// What a collective does not have has no pieces.
using ContentInfo = Table<PieceInfo>;

struct InteractionInfo {
  const char* name;
  Location location;
  bool synchronous;
  int peer;  ///< A task.
  Table<Formula> subset;
  Table<Int> steps;  ///< To a neighbour.
  ContentInfo content;
  int ranges;
  Table<int> matches;  ///< Of a receive: into the peer's sends.
  int step;            ///< Into `Program::steps`.
};

/// What one kind of task brings to a collective.
struct PartInfo {
  int task;
  Location location;
  int ranges;
  ContentInfo send;
  ContentInfo receive;
  ContentInfo send_counts;
  ContentInfo send_displacements;
  ContentInfo receive_counts;
  ContentInfo receive_displacements;
  ContentInfo counts;  ///< Of a reduction, unless `count` gives them.
  Formula count;
  int steps;  ///< Into `Program::steps`: those that pack, unpack and fold.
};

struct CollectiveInfo {
  const char* name;
  patterns::OperationForm form;
  Table<Formula> subset;
  Table<PartInfo> parts;
  int root_task;
  Formula root;
  void (*combine)(Value* slots);
  bool combines_in_place;  ///< As `(value -> name, value)`; otherwise as `(value, value, name)`.
};

class Instance;

struct TaskInfo {
  const char* name;
  Location location;
  Table<Formula> shape;  ///< Its instances are as many as the product.
  Table<bool> periodic;  ///< For each dimension of its grid.
  Table<VariableInfo> variables;
  Table<RunInfo> runs;
  Table<InteractionInfo> sends;
  Table<InteractionInfo> receives;
  int barrier_steps;  ///< Like `PartInfo::steps`, for the barriers that need no declaration.
  /// Calls `MDL_Main`. It takes the address of each variable but the pointers, and fills in theirs. Null for a task
  /// that another executable runs, and in a .fa program.
  void (*main)(const Context&, Instance&, void** addresses);
};

struct Specification {
  Table<TaskInfo> tasks;
  Table<CollectiveInfo> collectives;
};

/// A fragment of an exchange in a .fa program: see `lang::medley::Routine`.
struct Routine {
  struct Version {
    int variable;
    int before;  ///< Slots, or -1.
    int after;
    bool may_share;
  };
  struct Move {
    bool unpacks;
    int interaction;  ///< Or -1 for a collective.
    int other;        ///< The send that a receive takes, or the collective.
    int message;      ///< A slot,
    int ranges;       ///< and the first of two for each range.
  };

  int task;
  Table<Version> versions;
  Table<Move> moves;
  int number;  ///< No other routine of the program has it.
};

void run(const Context& context, const Specification& specification, const Routine& routine, Value* slots);

/// For `Program::add_instances`.
void add_instances(const Specification& specification);

/// What a program and its foreign tasks, each an executable, need to find each other.
struct Opening {
  const Specification* specification;
  std::uint64_t fingerprint;
  int foreign_task;         ///< The one that this executable runs; -1 in the program.
  void (*add_instances)();  ///< `add_opened_instances`, which only such executables link.
};

/// Defined by a control program that has instances in C++ and a foreign task. In any other it returns null.
const Opening* opening();

void add_opened_instances();

// The built-in operators, as combiners of the form `(value, value, name)`.

template <class Number, class Index>
struct Located {
  Number value;
  Index index;
};

/// The operands are of that type, and have been converted to `Int` bit for bit.
[[noreturn, gnu::cold]] void fail_wrapped(Operator op, ElementType type, Int a, Int b);

template <Operator kOperator, class T>
T apply(T a, T b) {
  using enum Operator;
  if constexpr (std::is_integral_v<T> && (kOperator == sum || kOperator == product)) {
    T exact;
    if (kOperator == sum ? __builtin_add_overflow(a, b, &exact) : __builtin_mul_overflow(a, b, &exact))
      fail_wrapped(kOperator, kNumberType<T>, static_cast<Int>(a), static_cast<Int>(b));
    return exact;
  }
  if constexpr (kOperator == sum) return static_cast<T>(a + b);
  if constexpr (kOperator == product) return static_cast<T>(a * b);
  // A NaN wins, so that a convergence test sees it.
  if constexpr (kOperator == min) return b < a || __builtin_isnan(static_cast<double>(b)) ? b : a;
  if constexpr (kOperator == max) return a < b || __builtin_isnan(static_cast<double>(b)) ? b : a;
  if constexpr (kOperator == logical_and) return a != 0 && b != 0;
  if constexpr (kOperator == logical_or) return a != 0 || b != 0;
  if constexpr (kOperator == logical_xor) return (a != 0) != (b != 0);
  if constexpr (kOperator == bit_and) return static_cast<T>(a & b);
  if constexpr (kOperator == bit_or) return static_cast<T>(a | b);
  if constexpr (kOperator == bit_xor) return static_cast<T>(a ^ b);
  if constexpr (kOperator == min_loc || kOperator == max_loc) {
    const bool a_is_nan = __builtin_isnan(static_cast<double>(a.value));
    const bool b_is_nan = __builtin_isnan(static_cast<double>(b.value));
    if (a_is_nan != b_is_nan) return a_is_nan ? a : b;
    if (a_is_nan || a.value == b.value) return b.index < a.index ? b : a;
    return (kOperator == min_loc ? b.value < a.value : a.value < b.value) ? b : a;
  }
}

/// Makes slot 2 a block like those in slots 0 and 1, which must be equally long. It takes slot 0's if nobody else has
/// it.
void make_result(Value* slots);

template <Operator kOperator, class T>
void combine(Value* slots) {
  const T* const left = reinterpret_cast<const T*>(slots[0].buffer().data());
  const T* const right = reinterpret_cast<const T*>(slots[1].buffer().data());
  make_result(slots);
  T* const result = reinterpret_cast<T*>(slots[2].buffer().data());
  const std::size_t length = slots[2].buffer().size / sizeof(T);
  for (std::size_t k = 0; k < length; ++k) result[k] = apply<kOperator>(left[k], right[k]);
}

}  // namespace frag::rt::medley

// What a control program, written by mdl-fragc, and the runtime know of each other.
//
// A control program is tables that mirror the graph form, and small functions: some evaluate a statement's
// expressions, and the routes lead a value from the block that declares its name down to its readers.
#pragma once

#include <new>

#include <frag/detail/decisions.hpp>
#include <frag/detail/lists.hpp>
#include <frag/detail/operations.hpp>
#include <frag/detail/parameters.hpp>
#include <frag/detail/range.hpp>
#include <frag/detail/sharing.hpp>
#include <frag/detail/terms.hpp>
#include <frag/detail/value.hpp>

namespace frag::rt {

/// The part of a region that expressions see.
struct Frame {
  Frame* parent;
  Value* slots;              ///< The block's counter or value parameters, then the slots of each node.
  const std::size_t* heads;  ///< For each node, how far from here its `Reader` or `Iterations` lies: see routes.hpp.
};

class Subscription;

/// A value on its way down a route.
struct RoutedValue {
  const Int* index;  ///< Of the element, without the prefixes that calls on the way have matched.
  const Value* value;
  Subscription* subscription;  ///< If it is a constant of a loop on the way.
  int count;                   ///< Of indices.
  int debtor_worker;
  int debtor_account;  ///< Whose credit pays for keeping it waiting; negative if nobody's.
  bool settled;        ///< Every worker that may need it has it, so each serves its own readers alone.
  bool failed;  ///< A slice could not be cut, and `value` says why. That is an error only if it reaches a reader.
  bool is_preview = false;  ///< A copy for a recorded iteration. An ordinary one gets the value itself.
  bool is_probe = false;    ///< It only finds where the value would go.
};

using Route = void (*)(Context& context, Frame& region, const RoutedValue& routed);

/// A use of a name by a node: an input, an output, a name passed to a sub, or a freeing hint.
struct AccessInfo {
  enum Flags : std::uint8_t {
    kStored = 1,      ///< Read on the general path.
    kInPlace = 2,     ///< The input is taken over as an output.
    kSet = 4,         ///< Has a member for each counter value of its extent.
    kOptional = 8,    ///< Absent when its extent is empty.
    kParameter = 16,  ///< `name` is a position among the sub's name parameters, not in `Program::names`.
    kIndirect = 32,   ///< The index of this input is itself an element of an array.
    kCounted = 64,    ///< A hint that waits for as many readers as its extent has members.
    kList = 128,      ///< Expressions use the input as a list.
  };

  int name;
  std::int16_t up;     ///< From the node's region to the one that declares the name.
  std::int16_t count;  ///< Of indices.
  int slot;            ///< In the node's region.
  int cut;             ///< Into `Program::cuts`, or -1.
  std::uint8_t flags;
  /// Of a stored read: 1 if a route leaves its values in the node's region, 2 if in the parent, and so on; or 0 if the
  /// writers leave them where the name is declared.
  std::int16_t kept_up;
  int kept_as;  ///< With that: into `Program::keepings`.
  int line;
  int column;
};

/// An `instance` is a chain of fragments, which a service runs.
enum class NodeKind : std::uint8_t {
  fragment,
  instance,
  print,
  gate,
  test,
  call,
  recursive_call,
  for_loop,
  while_loop
};

/// An iteration of a loop that is spread over `first..last`.
struct Home {
  Int counter;
  Int first;
  Int last;
};

/// One dimension of a nest of loops that is dealt as a whole.
struct Axis {
  Int first;  ///< Of the range that its loops are spread over.
  Int last;
  int depth;            ///< Of those loops in the nest, from 0.
  bool has_neighbours;  ///< Values may pass along it.
};

/// A code fragment, for calling it apart from a run's schedule.
struct FunctionInfo {
  const char* signature;  ///< "relax(real, value, name)", with its name in C++.
  void (*call)(Value* slots);
  bool is_pure;
  bool shares;  ///< It is given a shared variable.
  bool reads_files;
};

/// A variable of a region above a loop; `up` counts from the loop's own.
struct OuterVariable {
  int up;
  int slot;
};

/// A name from outside a recorded loop, of which that writes elements in every iteration.
struct WrittenName {
  int name;  ///< As in `AccessInfo`.
  int up;
  bool is_parameter;
  int steps;  ///< When recorded iterations end, the values of so many last ones are still needed; or `kEveryStep`.
};

/// A loop whose iterations can be recorded: see runtime/records/time_loops.hpp.
struct TimeLoopInfo {
  int depth;  ///< The most iterations from the write of a value to a read. At least 1.
  /// Two iterations have one graph if they have one shape, and the same `steering`. It may be `kIrregular`, and may
  /// fail.
  Int (*shape)(const Context&, const Frame&, Int counter);
  bool has_many_shapes;
  Formula runs_ahead;  ///< Of a `while`: whether it may. Null without that recommendation.
  Table<OuterVariable> steering;
  Table<WrittenName> written;
};

/// A parameter that a resumed run may raise, if it was at least `least`, since the loop's iterations stay the same.
struct GrowingEnd {
  int parameter;
  Int least;
};

/// What comes again when such a parameter has grown. Statements are given by their numbers, from `main` down.
struct Growth {
  /// A call outside the cut loops that is not otherwise repeated. It depends on the parameter, unless that was `least`.
  struct Follower {
    Table<int> statements;
    Int least;
  };

  int parameter;
  Table<Table<int>> loops;  ///< Those that it ends, in order.
  Table<Follower> followers;
};

/// A loop between whose iterations a checkpoint can cut the run: see runtime/checkpoints/checkpoints.hpp.
struct CutInfo {
  bool nests;        ///< It has such loops inside.
  bool is_ensemble;  ///< Its iterations end in any order.
  Table<GrowingEnd> growing;
};

struct NodeInfo {
  enum Flags : std::uint16_t {
    kPrints = 1,      ///< It is or contains a `print`.
    kDescending = 2,  ///< A `for` whose iterations depend on later ones.
    kNests = 4,       ///< A loop that contains loops or calls.
    kOpensAll = 8,    ///< A loop that has no window.
    /// It may run on any rank: a call of a pure code fragment, a recursive call or a loop around one, or a call or
    /// gate that is a member of an ensemble.
    kMovable = 16,
    /// In a recorded loop. A call whose values may differ between iterations; a test whose inputs are used inside it.
    kVaries = 32,
    kEffects = 64,   ///< It is or contains a `print`, an impure function, or a plain one that has no output.
    kPaced = 128,    ///< A loop over time whose steps have effects, or are watched.
    kWatched = 256,  ///< A loop over time without effects, whose steps another loop with effects reads.
    kBuiltIn =
        512,  ///< A fragment that calls no function: an assignment, a `print`, a `require`, or a built-in reduction.
    kAddsIo = 1024,  ///< A spread loop of which worker 0 also opens the others' iterations, to run their effects.
    kFixedArguments = 2048,  ///< Its `evaluate` only calls `function`, with values that no recorded iteration changes.
    kShowsFrame = 4096,      ///< A debugger sees the statement in its `evaluate`, so the call must come from there.
    kAroundCut = 1 << 13,  ///< It creates a shared variable with a cut loop in its scope, or writes the handle of one.
    kAccumulates = 1 << 14,  ///< A fragment that may add to an accumulator.
    kLinksLevels = 1 << 15,  ///< The compiler has made it, to run a tail recursion as a loop.
  };

  NodeKind kind;
  Share share;
  Spread spread;
  std::uint16_t flags;
  int body;        ///< Into `Program::blocks`, or -1.
  int first_slot;  ///< The slots of a fragment are its arguments, then whatever else it reads and writes.
  int slot_count;
  int first_access;  ///< Into `Program::accesses`: inputs, outputs (for a call, the names passed), then hints.
  int input_count;
  int output_count;
  int hint_count;
  /// Into `Program::steering`: for each output its indices, and if it is a set the bounds of that; then a loop's
  /// bounds, a call's value arguments, or the condition of a gate or test.
  int first_steering;
  /// Fragment: calls the code, with its own slots as `out`. Print: leaves the line or row in `out[0]`. Gate and test:
  /// returns the condition, and sets `out` to the range of a `map`. Call: sets the value parameters in `out`. Loop:
  /// sets `out` to the first and last counter values, then to those of the range that is spread. Null where there is
  /// nothing to do.
  bool (*evaluate)(const Context&, const Frame&, Value* out);
  /// Writes the indices of an access (counted within the node), for the member with the given counter value.
  void (*indices)(const Context&, const Frame&, int access, Int member, Int* out);
  Range (*extent)(const Context&, const Frame&, int access);
  /// Prepares the slots of the inputs that are sets or absent, and returns how many values are to come. Null if that is
  /// one for each input.
  Int (*count_inputs)(const Context&, Frame&);
  Int (*locator)(const Context&, const Frame&);
  Home (*home)(const Context&, const Frame&);              ///< Moves the anchor to the worker of that iteration.
  double (*priority)(const Context&, const Frame&);        ///< Of a gate, for all that is inside it. Lower is sooner.
  Int (*map)(const Context&, const Frame&, Int counter);   ///< Of a gate: the worker of each counter value.
  int (*grid)(const Context&, const Frame&, Axis* out);    ///< Of a nest's outermost loop. Returns the number of axes.
  bool (*may_have_effects)(const Context&, const Frame&);  ///< With `kAddsIo`: false only if no iteration has one.
  /// Of a fragment whose `evaluate` only sets its arguments: the rank that it must run on, and what it does there.
  Int (*host)(const Context&, const Value* slots);
  void (*at_host)(Value* slots);
  const char* label;
  Location location;
  const char* condition;         ///< Of a gate or test that has one, as text.
  const FunctionInfo* function;  ///< Of a fragment that calls a code fragment.
  const TimeLoopInfo* time_loop;
  const CutInfo* cut;
};

struct BlockInfo {
  int first_node;  ///< Into `Program::nodes`; a node's position there is its statement number.
  int node_count;
  int slot_count;
  int name_count;      ///< Of a sub's name parameters.
  int first_variable;  ///< Into `Program::variables`: the names of the leading slots.
  int variable_count;
  bool declares_names;
  bool keeps_stored_values;  ///< Or it declares names with `WriteCheck::elements`, whose scope ends in the same way.
};

struct NameInfo {
  const char* spelling;  ///< Empty for a name that the compiler made.
  int route;             ///< Into `Program::routes`, or -1 if no arc is pushed.
  bool stored;           ///< In the scope that declares it.
  WriteCheck check;
  bool is_by_level;  ///< Its first index is the level of a tail recursion, which the program's text does not have.
};

/// The bounds of a slice that routes cut, for when the reader fetches the whole block on the general path.
using Cut = Range (*)(const Context&, const Frame& reader);

/// The stored values of one name in the regions of one block. If an element's index at `position` lies among the
/// `columns`, its home is the worker that a loop over those would give it to, and so most often its writer.
struct KeepingInfo {
  bool is_short_lived;  ///< The block is inside the scope of the name, so its values count as running ahead.
  int position;         ///< Negative if there is none.
  Range (*columns)(const Context&, const Frame& scope);
};

/// A file that has statements. Traces carry it, so that a report shows the text that ran.
struct SourceInfo {
  const char* path;
  const char* text;
};

/// A fragment that an instance runs for a call, such as `pack node.top`. Traces number these after the nodes.
struct StepInfo {
  const char* label;
  Location location;
  bool is_users_code;
};

struct Program {
  ParameterTables parameters;
  Table<BlockInfo> blocks;
  Table<NodeInfo> nodes;
  Table<AccessInfo> accesses;
  Table<NameInfo> names;
  Table<const char*> variables;  ///< Empty for one that is not to be shown.
  Table<Route> routes;
  Table<Cut> cuts;
  Table<KeepingInfo> keepings;
  int main;  ///< Into `blocks`.
  /// The instruction sets that the user's code was built for and this processor lacks, or null.
  const char* (*missing_cpu_feature)();
  bool changes_inputs;      ///< Some code fragment may write into the buffer of an input that it has not taken over.
  void (*add_instances)();  ///< To the worker that the thread is serving. Null unless some node is an instance.
  Table<StepInfo> steps;
  Table<SourceInfo> sources;
  Table<Term> terms;
  Table<int> steering;  ///< Into `terms`, or -1 for an unknown value.
  /// Of all that the values and the paths of statements depend on, but for the C++ and the values of the parameters.
  std::uint64_t fingerprint;
  const char* why_uncut;  ///< Null if it can make checkpoints.
  Table<Growth> growths;
};

/// Defined by the control program.
const Program& control_program();

/// Like an assignment to a slot that has no buffer, with no temporary to compile.
inline void set(Value& slot, Int number) { new (&slot) Value(number); }
inline void set(Value& slot, double number) { new (&slot) Value(number); }

/// Makes the slot a set of unset members, and returns their number. Fails if one that the user wrote would be too
/// large.
Int make_set(Value& slot, Int first, Int last, bool is_users);

// The fragments that pass a block between a library and its host. `slots` are the position of the export's parameter,
// the block's number, and the block.
void from_host(const Context& context, Value* slots);
void to_host(const Context& context, Value* slots);

/// One fragment of a reduction's tree: for each member of the set in `slots[1]`, `slots[0]` becomes the member combined
/// with `slots[0]`.
void fold(const Context& context, Value* slots, const Operator& by);

}  // namespace frag::rt

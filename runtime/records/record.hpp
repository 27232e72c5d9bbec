// A record: one worker's share of one iteration of a time loop, as flat arrays that serve every iteration.
//
// Each operation runs its iterations in order, so an arc is a queue: a ring at the writer, and a distance in iterations
// at the reader. Iterations count from the start of a replay. The regions of the observed iteration stay, as the frames
// of expressions, as the place of the arguments, and as the way by which routes find the operations.
//
// If the loop's graph repeats only after a period of several iterations, as with `t % 2`, a record holds so many, each
// in its own frames. To the record and its replays, they are one iteration together.
#pragma once

#include <array>
#include <memory>
#include <unordered_map>
#include <vector>

#include "runtime/records/frames.hpp"
#include "runtime/regions/keys.hpp"
#include "runtime/regions/timings.hpp"

namespace frag::rt {

struct Operation;

struct RingCell {
  Value value;
  int readers_left = 0;
};

struct Use {
  Operation* reader;
  int distance;
};

/// One element of each iteration: an output, a slice of one, a copy of another worker's, or a constant.
struct Supply {
  RingCell* ring;
  int mask;
  int written;  ///< The first iteration whose value has not come.
  const Use* uses;
  int use_count;
  int slow_from = 0;        ///< The first iteration in which its `Outlet` may have something to do.
  bool is_bounded = false;  ///< Its values are large, so its writer waits for room in the ring.
  Value* slot;              ///< Of an output.

  [[nodiscard]] RingCell& at(int iteration) const { return ring[iteration & mask]; }
};

struct Input {
  Supply* supply;
  Value* slot;
  int distance;
  bool is_taken_over;
};

/// A fragment, or the test of a `while`.
struct Operation {
  Operation* below;   ///< On the ready stack.
  int next;           ///< The iteration that it is to run, or is running.
  int limit;          ///< The first that it may not.
  int missing;        ///< Inputs of the next, and one more at the limit.
  bool may_wait;      ///< For a buffer to take over, or for room in a ring; or it is the test.
  bool needs_frames;  ///< The calls or gates above it differ between iterations.
  bool is_plain;      ///< It is a short `call` with one output, and neither of the above.
  Input* inputs;
  Input* arguments_end;  ///< The rest go to the slots of gates, and stay there.
  Input* inputs_end;
  Supply* outputs;
  Supply* outputs_end;
  void (*call)(Value* slots);  ///< Null unless the arguments that are no inputs stay in their slots.
  Value* slots;
  Timing* timing;
  NodeState* node;
  const Frames* frames;
};

/// A whole value or a slice, in each iteration, for another supply.
struct Tap {
  bool is_cut;
  Range cut;
  int supply = -1;                      ///< Of this worker, if it reads that.
  int channel = -1;                     ///< Its number for the subscribers, if it has any.
  int least_distance = kMostStepsBack;  ///< Of their reads.
  int parcel_size = 0;                  ///< See `Parcel::set_sizes`.
  std::vector<int> subscribers;         ///< In rising order.
};

/// The rarely needed part of a supply that is an output.
struct Outlet {
  Operation* writer;
  int access;
  Int member;         ///< A value of its set's counter.
  int steps;          ///< As in `WrittenName`, but in periods.
  int published = 0;  ///< With `kEveryStep`: the first iteration whose value has not left by its route.
  std::vector<Tap> taps;
};

/// An input of a node, by which values enter a replay.
struct Inlet {
  enum class Kind : std::uint8_t {
    arc,       ///< Only the values of iterations before the first.
    constant,  ///< It has a supply of its own.
    bound,     ///< A constant that stays in its slot.
    steering,  ///< A gate's constant, which must be the one that was recorded.
  };

  const NodeState* node;
  int access;
  Int member;  ///< From 0.
  Kind kind;
  int supply;
  int distance;
  int first_import;  ///< Into the values that a replay starts from.

  [[nodiscard]] int import_count() const { return kind == Kind::arc ? distance : 1; }
  [[nodiscard]] Value& slot() const;
};

/// Where an operation is in space: the counters of the outermost loops around it.
struct Column {
  static constexpr int kMostCounters = 3;

  std::array<Int, kMostCounters> counters{};
  int count = 0;

  friend auto operator<=>(const Column&, const Column&) = default;  // NOLINT(modernize-use-nullptr)
};

/// Under its worker's lock. One replay at a time uses it.
struct Record {
  [[nodiscard]] int period() const { return static_cast<int>(frames.size()); }
  /// Its first iteration is to begin at `position` of that loop.
  void attach(Loop& loop, Int position) {
    for (const std::unique_ptr<Frames>& own : frames) own->attach(loop, position++, period());
  }

  /// Null if no replay takes values from there.
  [[nodiscard]] const Inlet* find_inlet(const NodeState& node, int access, Int member) const;
  static Int key_of_channel(int worker, int channel) { return Int{worker} << 32 | channel; }

  std::vector<std::unique_ptr<Frames>> frames;
  int depth = 0;  ///< As in `TimeLoopInfo`, but in periods.
  std::vector<Operation> operations;
  std::vector<Input> inputs;
  std::vector<Supply> supplies;  ///< The outputs come first.
  std::vector<Outlet> outlets;
  std::vector<Use> uses;
  std::vector<std::vector<RingCell>> rings;
  std::vector<Inlet> inlets;  ///< In the order of `find_inlet`.
  int import_count = 0;
  std::unordered_map<Int, int> channels;  ///< The supply that each of another worker's feeds.
  Operation* test = nullptr;

  // See wavefront.hpp.
  std::vector<Column> columns;  ///< By operation.
  std::vector<Operation*> roots;
  Int column_count = 0;
  bool turns = false;
  bool goes_back = false;  ///< The `roots` are reversed.
  int band = 0;            ///< 0 until it is known.
};

/// Whether expressions would see no difference.
bool is_same_value(const Value& a, const Value& b);

}  // namespace frag::rt

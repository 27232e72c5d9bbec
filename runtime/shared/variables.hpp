// Where a rank keeps its part of each shared variable.
//
// Fragments use these while their worker's lock is free, so everything here has locks of its own. Each worker has its
// own index and its own total, which keeps the threads of a rank from meeting when they add.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "runtime/memory/spin_lock.hpp"
#include "runtime/messages/endpoint.hpp"
#include "runtime/regions/region.hpp"
#include "runtime/values/total.hpp"

namespace frag::rt {

class SharedVariables;

namespace shared {

struct Variable;

struct alignas(64) Part {
  Part(Variable& whole, const Operator& by) : variable(whole), total(by) {}

  Variable& variable;
  SpinLock lock{true};
  Total total;  ///< Under `lock`.
};

struct Variable {
  Variable(SharedVariables& all, Int id, const Operator& combiner);

  SharedVariables& of_rank;
  const Int handle;
  const Operator by;
  std::deque<Part> parts;  ///< By worker.
  /// Of an accumulator that checkpoints save: the terms from inside its cut loops, which a resumed run does not add
  /// again. They are by worker, and by the path of an ensemble's iteration. Under `mutex`.
  std::map<std::pair<int, Path>, Part> parts_of_steps;
  bool is_accumulator = false;

  alignas(64) std::uint64_t version = 0;  ///< Changed atomically.

  alignas(64) std::mutex mutex;
  Value value;                             ///< Under `mutex`, or of a state, under `SharedVariables::state_mutex`.
  std::unordered_map<Int, Value> entries;  ///< Under `mutex`.
  bool is_locked = false;                  ///< Under `SharedVariables::state_mutex`.

  /// Apart from `mutex`, which is held while a user's operator runs and perhaps lets messages arrive.
  std::mutex heard_mutex;
  std::map<int, Value> heard;  ///< Under it: the newest improvement from each worker elsewhere, if not yet in `value`.
};

}  // namespace shared

/// Workers are counted within the rank.
class SharedVariables {
 public:
  explicit SharedVariables(Endpoint& network);

  /// Unlike that of any other call on this rank.
  Int next_number() { return numbers_.fetch_add(1, std::memory_order_relaxed); }

  void put(const std::shared_ptr<shared::Variable>& variable);
  shared::Part& find(int worker, Int handle);
  std::shared_ptr<shared::Variable> take(Int handle);

  /// Tells the other ranks of a monotonic variable's new value.
  void announce(Int handle, const Value& improved);

  // For checkpoints, which save the variables that have a cut loop in their scope. Those stay after they are closed.
  [[nodiscard]] bool is_saved(Int handle) const {
    return handle % 2 != 0 && endpoint.settings.options.checkpoints != nullptr;
  }
  /// For a run that stands still: what a resumed one needs of this rank's part. Members count once they `are_over`.
  std::vector<Value> terms_of_steps(Int handle, const std::function<bool(const Path&)>& are_over);
  void restore_term(Int handle, const Value& term);
  void forget(Int handle) { take(handle); }

  Endpoint& endpoint;
  /// One for all states, so that fragments which use several cannot block each other.
  std::recursive_mutex state_mutex;

 private:
  struct alignas(64) Index {
    SpinLock lock{true};
    std::unordered_map<Int, std::shared_ptr<shared::Variable>> variables;
  };

  /// Keeps another rank's improvement until the variable is next used. That is where a user's operator may run and
  /// fail.
  void hear(Int handle, int sender, Value improved);

  std::vector<Index> indexes_;
  std::atomic<Int> numbers_{0};
};

}  // namespace frag::rt

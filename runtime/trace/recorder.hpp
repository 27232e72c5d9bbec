#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <frag/detail/control.hpp>

#include "runtime/machine/clock.hpp"
#include "runtime/memory/pages.hpp"
#include "runtime/trace/records.hpp"

namespace frag::rt::trace {

/// Limits the records to the time in which a variable has certain values.
struct Window {
  std::vector<Int> variables;  ///< All that have the name; none for no limit.
  Range values = kAllIntegers;
};

/// What the recorders of one rank share.
struct Allowance {
  Window window;
  std::atomic<Int> bytes_left;  ///< Relaxed: it only counts.
};

/// As in a `Record`.
struct Step {
  int statement;
  std::uint8_t index_words;
  std::uint32_t read_words;
  std::span<const Int> words;
};

/// The records of one thread.
///
/// Threads: its own alone, except for `snapshot`, which a crash may call while the thread goes on. It then gets whole
/// records, and totals that may be a step behind.
class alignas(64) Recorder {
 public:
  enum class Activity : std::uint8_t { working, idle, communicating };

  /// For a step that has ended.
  struct Receipt {
    Record* record = nullptr;  ///< Null if it was left out.
    int statement = -1;        ///< Of a fragment.
    Int duration = 0;
  };

  /// `number` is the thread's across all ranks.
  Recorder(Allowance& allowance, int statements, int ranks, Int number);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  /// This thread's, or null if the run is not traced.
  static inline thread_local constinit Recorder* current = nullptr;

  /// The thread counts as idle from `time` until it first works.
  void start(Int time) { activity_start_ = time; }
  void stop(Int time) { turn_to(Activity::working, time); }

  /// Where the caller may put a step's words together.
  std::vector<Int> draft;
  void add_gate(const Step& step);
  /// A fragment that never ends stays in the trace, as unfinished.
  void begin_fragment(const Step& step, bool is_users_code);
  void end_fragment(Int start, Int duration);
  Routing& routing_of(int statement) { return routing_[statement]; }
  /// That of the latest step, once. After that it is empty, and counts for nothing.
  Receipt take_receipt() { return std::exchange(receipt_, {}); }
  /// `gross` is its time with that of tracing it.
  void count_as_replayed(const Receipt& step, Int gross);
  /// The step may be another thread's, which then leaves its record alone.
  void undo(const Receipt& step);

  void turn_to(Activity next) {
    if (next != activity_) turn_to(next, now_in_nanoseconds());
  }
  /// The thread has been in the transport since `start`, and goes back to what it did before.
  void communicated(Int start);
  /// Returns a key that no other call returns, on any thread.
  Key new_key() { return last_key_ = mix(last_key_, 0); }
  void sent(Key message, int destination, Int bytes);
  void received(Key message);
  void sample_memory(Int time, Int live_bytes);

  /// Its totals count what is under way until `time`.
  [[nodiscard]] ThreadTrace snapshot(Int time) const;

 private:
  struct Chunk;

  void turn_to(Activity next, Int time);
  Record* add_step(Kind kind, const Step& step, Int start, Int duration);
  void add(Kind kind, int subject, Int start, Int duration, std::initializer_list<Int> words);
  /// Null if the record is to be left out. Otherwise the caller fills in the words and calls `commit`.
  Record* reserve(const Record& head);
  void commit(const Record& record);

  Allowance& allowance_;
  PageSource pages_;  ///< With small pages, faults would be a quarter of the cost of tracing.
  std::unique_ptr<Chunk> first_;
  Chunk* last_;
  bool is_in_window_;
  Key last_key_;

  Activity activity_ = Activity::idle;
  Int activity_start_ = 0;
  Record* running_ = nullptr;
  Int running_since_ = 0;  ///< At the earliest: it is the last time known, to save reading the clock.
  int running_statement_ = -1;
  bool runs_users_code_ = false;
  Receipt receipt_;
  Int sampled_bytes_ = -1;
  Int sampled_at_ = 0;

  Totals totals_;
  std::vector<Sum> statements_;
  std::vector<Sum> sent_;
  std::vector<Routing> routing_;
  std::vector<Replayed> replayed_;
};

}  // namespace frag::rt::trace

// A traced run, as read from its file. Times are seconds from the run's start.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace frag::tools {

/// Where and when something happened.
struct Moment {
  int rank = 0;
  int thread = 0;
  double start = 0;
};

struct Slice : Moment {
  [[nodiscard]] double end() const { return start + seconds; }

  double seconds = 0;
};

/// A fragment that ran, or a gate, which takes no time.
struct FragmentEvent : Slice {
  std::size_t first_index = 0;  ///< In TraceEvents::index_values.
  std::size_t first_cause = 0;  ///< In TraceEvents::causes.
  int cause_count = 0;
  int index_names = 0;  ///< In TraceEvents::index_names.
  int statement = 0;
  int id = 0;  ///< -1 if it was undone.
};

/// A message of which both ends were recorded.
struct MessageEvent {
  Moment sent;
  Moment received;
  std::int64_t bytes = 0;
};

struct MemorySample {
  int rank = 0;
  double time = 0;
  std::int64_t bytes = 0;
};

/// What was recorded one by one. A range or the size cap may have left out part of the run.
struct TraceEvents {
  [[nodiscard]] std::span<const std::int64_t> indices(const FragmentEvent& fragment) const {
    return std::span(index_values).subspan(fragment.first_index, index_names[fragment.index_names].size());
  }

  /// The ids of the events that `fragment` had to wait for.
  [[nodiscard]] std::span<const int> after(const FragmentEvent& fragment) const {
    return std::span(causes).subspan(fragment.first_cause, fragment.cause_count);
  }

  std::vector<FragmentEvent> fragments;  ///< By id.
  std::vector<FragmentEvent> undone;     ///< They ran on a wrong guess, and are no part of the program's graph.
  std::vector<Slice> waits;
  std::vector<Slice> communications;
  std::vector<MessageEvent> messages;  ///< By the time of sending.
  std::vector<MemorySample> memory;    ///< By rank, and then time.

  std::vector<std::vector<std::string>> index_names;  ///< The distinct lists.
  std::vector<std::int64_t> index_values;
  std::vector<int> causes;
};

struct TracedParameter {
  std::string name;
  std::string value;
  std::int64_t integer = 0;  ///< The value of an `int`, and 0 for other types.
  bool tunable = false;
};

struct TracedSource {
  std::string path;
  std::string text;
};

struct TracedStatement {
  enum class Kind { code, builtin, gate };

  std::string label;
  Kind kind = Kind::code;
  int source = -1;  ///< Negative if it has none.
  int line = 0;
  std::int64_t count = 0;
  double seconds = 0;
  std::int64_t arcs = 0;         ///< Its inputs,
  std::int64_t stored_arcs = 0;  ///< and those of them that came from the store.
  std::int64_t offers = 0;       ///< The tries that it took to find the readers of its outputs.
  std::int64_t replayed = 0;     ///< Of `count`, those that ran from the record of a time loop.
  double tracing_seconds = 0;    ///< The part of the runtime's time that went into tracing those.
  /// Its undone fragments count for a statement of their own, which has the same line. Negative if there are none.
  int undone_twin = -1;
};

/// A loop whose iterations are not spread over the workers.
struct TracedLoop {
  struct Test {
    int statement = 0;
    bool is_used_inside = false;  ///< The body needs the values that it reads.
    bool has_run_ahead = false;
  };

  int statement = 0;
  std::string counter;
  std::vector<int> inside;  ///< Statements, also those of the subs that it calls.
  bool is_recordable = false;
  std::optional<Test> test;  ///< Of a `while` that is recordable.
};

struct TimeSplit {
  TimeSplit& operator+=(const TimeSplit& other) {
    computing += other.computing;
    runtime += other.runtime;
    communication += other.communication;
    idle += other.idle;
    return *this;
  }
  [[nodiscard]] double total() const { return computing + runtime + communication + idle; }

  double computing = 0;
  double runtime = 0;
  double communication = 0;
  double idle = 0;
};

struct TracedThread {
  [[nodiscard]] std::pair<int, int> place() const { return {rank, thread}; }

  int rank = 0;
  int thread = 0;
  TimeSplit time;
};

struct Traffic {
  int from = 0;
  int to = 0;
  std::int64_t count = 0;
  std::int64_t bytes = 0;
};

/// Every number in it that refers to another part is in range. All but `events` covers the whole run.
struct Trace {
  /// The position in `threads` of the moment's thread, or -1.
  [[nodiscard]] int lane(const Moment& moment) const {
    const std::pair place(moment.rank, moment.thread);
    const auto found = std::ranges::lower_bound(threads, place, {}, &TracedThread::place);
    return found != threads.end() && found->place() == place ? static_cast<int>(found - threads.begin()) : -1;
  }

  /// As `heat.fa:12`, or empty.
  [[nodiscard]] std::string line_of(const TracedStatement& statement) const {
    return statement.source < 0 ? "" : sources[statement.source].path + ':' + std::to_string(statement.line);
  }

  std::string program;
  std::string processor;
  int cpus = 0;
  std::int64_t cache_bytes = 0;  ///< That a core has to itself.
  int ranks = 0;
  int workers = 0;  ///< Of each rank.
  double seconds = 0;
  std::string error;  ///< Empty unless the run failed.
  std::string range;  ///< Empty unless the events are limited to one.
  std::int64_t dropped_events = 0;
  double dropped_after = 0;
  double clock_error = 0;

  std::vector<TracedParameter> parameters;
  std::vector<TracedSource> sources;
  std::vector<TracedStatement> statements;
  std::vector<TracedLoop> loops;
  std::vector<TracedThread> threads;  ///< By rank, and then thread; never empty. After a crash, those of one rank.
  std::vector<Traffic> traffic;
  std::vector<std::int64_t> peak_live_bytes;
  TraceEvents events;
};

}  // namespace frag::tools

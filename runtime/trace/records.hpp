// What a thread records while it runs, as plain words that can travel between ranks.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <frag/detail/value.hpp>

namespace frag::rt::trace {

/// Stands for something that a step can wait for, and is the same on every worker: a hash. 0 is nothing.
using Key = Int;

constexpr Key mix(Key key, Int part) {
  const std::uint64_t bits =
      (static_cast<std::uint64_t>(key) + static_cast<std::uint64_t>(part) + 1) * 0x9e3779b97f4a7c15;
  return static_cast<Key>(bits ^ (bits >> 32));
}

/// Where chains of `mix` begin. They must be far from each other and from small numbers, which indices could reach.
inline constexpr Key kRootKey = 0x243f6a8885a308d3;
inline constexpr Key kThreadsKey = 0x13198a2e03707344;

/// The variable that numbers an instance's pieces of code. Other variables are positions in `Program::variables`.
inline constexpr Int kPiece = -1;
inline constexpr const char* kPieceName = "piece";

enum class Kind : std::uint8_t {
  // Steps. `subject` is the statement.
  fragment,
  gate,
  undone_fragment,  ///< See replay_log.hpp.
  undone_gate,
  // Spans of time.
  idle,
  communication,
  // Moments.
  sent,      ///< To rank `subject`. Its words are the message's key and its bytes.
  received,  ///< Its word is the message's key.
  memory,    ///< Its word is the rank's live bytes.
};

/// Its words follow it. Those of a step are pairs of variable and value, innermost first, then the keys that it reads,
/// and then those that it writes.
struct Record {
  static constexpr Int kUnfinished = -1;

  Kind kind;
  std::uint8_t index_words;
  int subject;
  std::uint32_t read_words;
  std::uint32_t word_count;
  Int start;
  Int duration;

  [[nodiscard]] std::span<const Int> words() const { return {reinterpret_cast<const Int*>(this + 1), word_count}; }
  [[nodiscard]] std::span<const Int> indices() const { return words().first(index_words); }
  [[nodiscard]] std::span<const Key> reads() const { return words().subspan(index_words, read_words); }
  [[nodiscard]] std::span<const Key> writes() const { return words().subspan(index_words + read_words); }
};

inline constexpr std::size_t kRecordWords = sizeof(Record) / sizeof(Int);

struct Sum {
  Int count = 0;
  Int amount = 0;

  void add(Int more) {
    ++count;
    amount += more;
  }
};

/// What it has taken to bring a statement's inputs, and to pass its outputs on.
struct Routing {
  Int arcs = 0;         ///< Its inputs,
  Int stored_arcs = 0;  ///< and those of them that were on the general path.
  Int offers = 0;       ///< See `Context::offers`.
};

/// Of a statement's fragments, those that ran in replays of a recorded loop.
struct Replayed {
  Sum runs;    ///< With the nanoseconds that it took to trace them.
  Sum undone;  ///< With their own nanoseconds. Any thread of the rank may have run them.
};

/// Of a thread's whole run, whatever was left out of its records. Times are in nanoseconds.
struct Totals {
  Int computing = 0;  ///< In the user's code.
  Int communication = 0;
  Int idle = 0;
  Int dropped = 0;             ///< Records for which there was no room,
  Int full_since = INT64_MAX;  ///< and the start of the first of them.
};

struct ThreadTrace {
  Totals totals;
  std::vector<Sum> statements;  ///< Runs and nanoseconds, by statement.
  std::vector<Sum> sent;        ///< Messages and bytes, by destination.
  std::vector<Int> records;
  std::vector<Routing> routing;    ///< By statement,
  std::vector<Replayed> replayed;  ///< and likewise.
};

/// A moment by a rank's own clock, and by rank 0's.
struct Reading {
  Int own = 0;
  Int common = 0;
  Int error = 0;
};

struct RankTrace {
  int rank = 0;
  Reading start;
  Reading end;
  std::uint64_t peak_live_bytes = 0;
  std::vector<ThreadTrace> threads;
};

}  // namespace frag::rt::trace

#include "runtime/trace/recorder.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>
#include <utility>

#include "runtime/machine/clock.hpp"

namespace frag::rt::trace {
namespace {

constexpr std::size_t kChunkWords = 8000;  // With its buffer's header, just under 64 KiB.

Int* words_after(Record* record) { return reinterpret_cast<Int*>(record + 1); }

}  // namespace

/// Records never move. `used` and `next` are released by the recorder's thread, and acquired by `snapshot`.
struct Recorder::Chunk {
  Chunk(PageSource& pages, std::size_t room)
      : buffer(pages.map_buffer(room * sizeof(Int)), unmap_buffer), capacity(room) {
    if (!buffer) throw std::bad_alloc();
    words = reinterpret_cast<Int*>(buffer->data());
  }

  std::unique_ptr<Buffer, void (*)(Buffer*)> buffer;
  Int* words = nullptr;
  std::size_t capacity;
  std::atomic<std::size_t> used = 0;
  std::atomic<Chunk*> next = nullptr;
};

Recorder::Recorder(Allowance& allowance, int statements, int ranks, Int number)
    : allowance_(allowance),
      first_(std::make_unique<Chunk>(pages_, kChunkWords)),
      last_(first_.get()),
      is_in_window_(allowance.window.variables.empty()),
      last_key_(mix(kThreadsKey, number)),
      statements_(statements),
      sent_(ranks),
      routing_(statements),
      replayed_(statements) {}

Recorder::~Recorder() {
  while (first_) first_.reset(first_->next);
}

Record* Recorder::reserve(const Record& head) {
  if (!is_in_window_) return nullptr;
  const std::size_t words = kRecordWords + head.word_count;
  if (totals_.dropped > 0 || last_->used.load(std::memory_order_relaxed) + words > last_->capacity) [[unlikely]] {
    const std::size_t room = std::max(words, kChunkWords);
    const auto bytes = static_cast<Int>(room * sizeof(Int));
    if (totals_.dropped > 0 || allowance_.bytes_left.fetch_sub(bytes, std::memory_order_relaxed) < bytes) {
      if (totals_.dropped++ == 0) totals_.full_since = head.start;
      return nullptr;
    }
    auto* const chunk = new Chunk(pages_, room);
    std::exchange(last_, chunk)->next.store(chunk, std::memory_order_release);
  }
  return new (&last_->words[last_->used.load(std::memory_order_relaxed)]) Record(head);
}

void Recorder::commit(const Record& record) {
  last_->used.store(last_->used.load(std::memory_order_relaxed) + kRecordWords + record.word_count,
                    std::memory_order_release);
}

void Recorder::add(Kind kind, int subject, Int start, Int duration, std::initializer_list<Int> words) {
  Record* const record = reserve({kind, 0, subject, 0, static_cast<std::uint32_t>(words.size()), start, duration});
  if (record == nullptr) return;
  std::ranges::copy(words, words_after(record));
  commit(*record);
}

// A step without the window's variable, like a wait or a message, goes with the last step that had it.
Record* Recorder::add_step(Kind kind, const Step& step, Int start, Int duration) {
  const auto& [variables, values] = allowance_.window;
  for (std::size_t k = 0; !variables.empty() && k < step.index_words; k += 2) {
    if (!std::ranges::binary_search(variables, step.words[k])) continue;
    is_in_window_ = range::contains(values, step.words[k + 1]);
    break;
  }
  Record* const record = reserve({kind, step.index_words, step.statement, step.read_words,
                                  static_cast<std::uint32_t>(step.words.size()), start, duration});
  if (record == nullptr) return nullptr;
  std::ranges::copy(step.words, words_after(record));
  commit(*record);
  return record;
}

void Recorder::add_gate(const Step& step) { receipt_ = {add_step(Kind::gate, step, now_in_nanoseconds(), 0)}; }

void Recorder::begin_fragment(const Step& step, bool is_users_code) {
  running_since_ = std::max(running_since_, activity_start_);
  running_ = add_step(Kind::fragment, step, running_since_, Record::kUnfinished);
  running_statement_ = step.statement;
  runs_users_code_ = is_users_code;
}

void Recorder::end_fragment(Int start, Int duration) {
  if (running_ != nullptr) {
    running_->start = start;
    running_->duration = duration;
  }
  running_since_ = start + duration;
  receipt_ = {running_, running_statement_, duration};
  statements_[std::exchange(running_statement_, -1)].add(duration);
  if (std::exchange(runs_users_code_, false)) totals_.computing += duration;
}

void Recorder::count_as_replayed(const Receipt& step, Int gross) {
  if (step.statement >= 0) replayed_[step.statement].runs.add(gross - step.duration);
}

void Recorder::undo(const Receipt& step) {
  if (step.statement >= 0) replayed_[step.statement].undone.add(step.duration);
  if (step.record != nullptr) step.record->kind = step.statement >= 0 ? Kind::undone_fragment : Kind::undone_gate;
}

void Recorder::turn_to(Activity next, Int time) {
  const Int start = std::exchange(activity_start_, time);
  const Activity last = std::exchange(activity_, next);
  if (last == Activity::working) return;
  (last == Activity::idle ? totals_.idle : totals_.communication) += time - start;
  if (runs_users_code_) totals_.computing -= time - start;  // It has called progress().
  add(last == Activity::idle ? Kind::idle : Kind::communication, 0, start, time - start, {});
}

void Recorder::communicated(Int start) {
  const Activity before = activity_;
  if (before == Activity::communicating) return;
  turn_to(Activity::communicating, start);
  turn_to(before);
}

void Recorder::sent(Key message, int destination, Int bytes) {
  sent_[destination].add(bytes);
  add(Kind::sent, destination, now_in_nanoseconds(), 0, {message, bytes});
}

void Recorder::received(Key message) { add(Kind::received, 0, now_in_nanoseconds(), 0, {message}); }

void Recorder::sample_memory(Int time, Int live_bytes) {
  constexpr Int kPeriod = 1'000'000;
  const Int small = std::max<Int>(live_bytes / 8, 1 << 16);  // Lesser changes are recorded once in a period.
  const Int change = std::abs(live_bytes - sampled_bytes_);
  if (change == 0 || !is_in_window_ || (change < small && time - sampled_at_ < kPeriod)) return;
  sampled_bytes_ = live_bytes;
  sampled_at_ = time;
  add(Kind::memory, 0, time, 0, {live_bytes});
}

ThreadTrace Recorder::snapshot(Int time) const {
  ThreadTrace trace{
      .totals = totals_, .statements = statements_, .sent = sent_, .routing = routing_, .replayed = replayed_};
  if (activity_ != Activity::working) {
    (activity_ == Activity::idle ? trace.totals.idle : trace.totals.communication) += time - activity_start_;
  } else if (const int statement = running_statement_; statement >= 0) {
    trace.statements[statement].add(time - running_since_);
    if (runs_users_code_) trace.totals.computing += time - running_since_;
  }
  for (const Chunk* chunk = first_.get(); chunk != nullptr; chunk = chunk->next.load(std::memory_order_acquire)) {
    trace.records.insert(trace.records.end(), chunk->words, chunk->words + chunk->used.load(std::memory_order_acquire));
  }
  return trace;
}

}  // namespace frag::rt::trace

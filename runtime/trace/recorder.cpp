#include "runtime/trace/recorder.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>
#include <utility>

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
      last_key_(mix(mix(0, -2), number)),
      statements_(statements),
      sent_(ranks) {}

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

Step& Recorder::new_step() {
  step_.indices.clear();
  step_.reads.clear();
  step_.writes.clear();
  return step_;
}

// A step without the window's variable, like a wait or a message, goes with the last step that had it.
Record* Recorder::add_step(Kind kind, int statement, Int start, Int duration) {
  const auto& [indices, reads, writes] = step_;
  const auto& [variables, values] = allowance_.window;
  for (std::size_t k = 0; !variables.empty() && k < indices.size(); k += 2) {
    if (!std::ranges::binary_search(variables, indices[k])) continue;
    is_in_window_ = range::contains(values, indices[k + 1]);
    break;
  }
  Record* const record =
      reserve({kind, static_cast<std::uint8_t>(indices.size()), statement, static_cast<std::uint32_t>(reads.size()),
               static_cast<std::uint32_t>(indices.size() + reads.size() + writes.size()), start, duration});
  if (record == nullptr) return nullptr;
  Int* end = words_after(record);
  for (const std::vector<Int>* part : {&indices, &reads, &writes}) {
    for (const Int word : *part) *end++ = word;  // Too few for a call of memmove.
  }
  commit(*record);
  return record;
}

void Recorder::add_gate(int statement) { add_step(Kind::gate, statement, now(), 0); }

void Recorder::begin_fragment(int statement, bool is_users_code) {
  running_ = add_step(Kind::fragment, statement, std::max(last_end_, activity_start_), Record::kUnfinished);
  running_statement_ = statement;
  runs_users_code_ = is_users_code;
}

void Recorder::end_fragment(Int start, Int duration) {
  if (running_ != nullptr) {
    running_->start = start;
    running_->duration = duration;
  }
  last_end_ = start + duration;
  statements_[running_statement_].add(duration);
  if (std::exchange(runs_users_code_, false)) totals_.computing += duration;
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
  add(Kind::sent, destination, now(), 0, {message, bytes});
}

void Recorder::received(Key message) { add(Kind::received, 0, now(), 0, {message}); }

void Recorder::sample_memory(Int time, Int live_bytes) {
  constexpr Int kPeriod = 1'000'000;
  const Int small = std::max<Int>(live_bytes / 8, 1 << 16);  // Lesser changes are recorded once in a period.
  const Int change = std::abs(live_bytes - sampled_bytes_);
  if (change == 0 || !is_in_window_ || (change < small && time - sampled_at_ < kPeriod)) return;
  sampled_bytes_ = live_bytes;
  sampled_at_ = time;
  add(Kind::memory, 0, time, 0, {live_bytes});
}

ThreadTrace Recorder::snapshot() const {
  ThreadTrace trace{.totals = totals_, .statements = statements_, .sent = sent_};
  for (const Chunk* chunk = first_.get(); chunk != nullptr; chunk = chunk->next.load(std::memory_order_acquire)) {
    trace.records.insert(trace.records.end(), chunk->words, chunk->words + chunk->used.load(std::memory_order_acquire));
  }
  return trace;
}

}  // namespace frag::rt::trace

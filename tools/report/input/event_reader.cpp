#include "tools/report/input/event_reader.hpp"

#include <cmath>
#include <stdexcept>

#include <fmt/format.h>

namespace frag::tools {
namespace {

constexpr double kLargestExact = 0x1p53;
constexpr double kLatestMicrosecond = 4e12;  // 46 days. The page counts nanoseconds in doubles.

/// Puts each fragment at the position that is its id.
void order_by_id(std::vector<FragmentEvent>& fragments) {
  for (int at = 0; at < std::ssize(fragments); ++at) {
    while (fragments[at].id != at) {
      const int id = fragments[at].id;
      if (id >= std::ssize(fragments)) {
        throw std::runtime_error(fmt::format("an event has the id {}, but ids end at {}", id, fragments.size() - 1));
      }
      if (fragments[id].id == id) throw std::runtime_error(fmt::format("two events have the id {}", id));
      std::swap(fragments[at], fragments[id]);
    }
  }
}

}  // namespace

void EventReader::open() {
  number_ = nullptr;
  if (++depth_ != 1) return;
  ++events_read_;
  event_field_ = args_field_ = Field::other;
  numbers_ = {};
  phase_.clear();
  category_.clear();
  index_names_.clear();
  index_values_.clear();
  after_.clear();
}

void EventReader::close() {
  number_ = nullptr;
  if (--depth_ == 0 && complaint_.empty()) add_event();
}

void EventReader::key(const std::string& name) {
  number_ = nullptr;
  if (depth_ == 1) event_key(name);
  if (depth_ == 2 && event_field_ == Field::args) args_key(name);
  if (depth_ == 3 && args_field_ == Field::indices) index_names_.push_back(name);
}

void EventReader::event_key(std::string_view name) {
  event_field_ = args_field_ = Field::other;
  if (name == "ph") event_field_ = Field::phase;
  if (name == "cat") event_field_ = Field::category;
  if (name == "args") event_field_ = Field::args;
  if (name == "pid") number_ = &numbers_.pid;
  if (name == "tid") number_ = &numbers_.tid;
  if (name == "ts") number_ = &numbers_.ts;
  if (name == "dur") number_ = &numbers_.dur;
  if (name == "id") number_ = &numbers_.flow;
}

void EventReader::args_key(std::string_view name) {
  args_field_ = name == "indices" ? Field::indices : name == "after" ? Field::after : Field::other;
  if (name == "id") number_ = &numbers_.id;
  if (name == "statement") number_ = &numbers_.statement;
  if (name == "bytes") number_ = &numbers_.bytes;
}

void EventReader::text(const std::string& value) {
  if (depth_ == 1 && event_field_ == Field::phase) phase_ = value;
  if (depth_ == 1 && event_field_ == Field::category) category_ = value;
  if (depth_ == 3 && args_field_ == Field::after) complain("after");
}

void EventReader::real(double value) {
  if (number_ != nullptr) *number_ = value;
  if (depth_ == 3 && args_field_ == Field::after) after_.push_back(static_cast<int>(whole(value, "after")));
}

void EventReader::integer(std::int64_t value) {
  if (depth_ == 3 && args_field_ == Field::indices) index_values_.push_back(value);
  real(static_cast<double>(value));
}

void EventReader::complain(std::string_view field) {
  if (complaint_.empty()) complaint_ = fmt::format("event number {} has no valid \"{}\"", events_read_, field);
}

std::int64_t EventReader::whole(double value, std::string_view field, double highest) {
  if (value >= 0 && value <= highest && value == std::floor(value)) return static_cast<std::int64_t>(value);
  complain(field);
  return 0;
}

double EventReader::time(double microseconds, std::string_view field, double lowest) {
  if (microseconds >= lowest && microseconds <= kLatestMicrosecond) return microseconds / 1e6;
  complain(field);
  return 0;
}

// Aligning the clocks can put an event just before the start.
Moment EventReader::moment() {
  return {static_cast<int>(whole(numbers_.pid, "pid")), static_cast<int>(whole(numbers_.tid, "tid")),
          time(numbers_.ts, "ts", -kLatestMicrosecond)};
}

Slice EventReader::slice() { return {moment(), time(numbers_.dur, "dur", 0)}; }

void EventReader::add_event() {
  const std::string_view phase = phase_;
  const std::string_view category = category_;
  if (phase == "X" && category == "fragment") {
    add_fragment(slice());
  } else if (phase == "i" && category == "gate") {
    add_fragment({moment(), 0});
  } else if (phase == "X" && category == "undone") {
    events_.undone.push_back(fragment_in(slice()));
  } else if (phase == "X" && category == "wait") {
    events_.waits.push_back(slice());
  } else if (phase == "X" && category == "communication") {
    events_.communications.push_back(slice());
  } else if (phase == "s" && category == "message") {
    sends_.push_back(
        {whole(numbers_.flow, "id", kLargestExact), moment(), whole(numbers_.bytes, "bytes", kLargestExact)});
  } else if (phase == "f" && category == "message") {
    receipts_.push_back({whole(numbers_.flow, "id", kLargestExact), moment(), 0});
  } else if (phase == "C") {
    events_.memory.push_back({static_cast<int>(whole(numbers_.pid, "pid")),
                              time(numbers_.ts, "ts", -kLatestMicrosecond),
                              whole(numbers_.bytes, "bytes", kLargestExact)});
  }
}

/// With its statement and indices.
FragmentEvent EventReader::fragment_in(const Slice& slice) {
  if (index_names_.size() != index_values_.size()) complain("indices");
  const auto [names, is_new] = known_index_names_.try_emplace(index_names_, std::ssize(events_.index_names));
  if (is_new) events_.index_names.push_back(index_names_);

  FragmentEvent fragment{slice};
  fragment.first_index = events_.index_values.size();
  fragment.index_names = names->second;
  fragment.statement = static_cast<int>(whole(numbers_.statement, "statement"));
  fragment.id = -1;
  events_.index_values.insert(events_.index_values.end(), index_values_.begin(), index_values_.end());
  return fragment;
}

void EventReader::add_fragment(const Slice& slice) {
  FragmentEvent fragment = fragment_in(slice);
  fragment.first_cause = events_.causes.size();
  fragment.cause_count = static_cast<int>(after_.size());
  fragment.id = static_cast<int>(whole(numbers_.id, "id"));
  events_.fragments.push_back(fragment);
  events_.causes.insert(events_.causes.end(), after_.begin(), after_.end());
}

void EventReader::pair_messages() {
  std::ranges::sort(receipts_, {}, &MessageEnd::flow);
  std::ranges::sort(sends_, {}, [](const MessageEnd& send) { return send.moment.start; });
  for (const MessageEnd& send : sends_) {
    const auto receipt = std::ranges::lower_bound(receipts_, send.flow, {}, &MessageEnd::flow);
    if (receipt == receipts_.end() || receipt->flow != send.flow) continue;
    events_.messages.push_back({send.moment, receipt->moment, send.bytes});
  }
}

TraceEvents EventReader::finish() {
  if (!complaint_.empty()) throw std::runtime_error(complaint_);
  order_by_id(events_.fragments);
  pair_messages();
  std::ranges::stable_sort(events_.memory, {},
                           [](const MemorySample& sample) { return std::pair(sample.rank, sample.time); });
  return std::move(events_);
}

}  // namespace frag::tools

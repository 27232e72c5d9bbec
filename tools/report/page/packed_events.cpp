#include "tools/report/page/packed_events.hpp"

#include <cmath>

namespace frag::tools {
namespace {

class Packer {
 public:
  void number(std::int64_t value) {
    std::uint64_t rest = (static_cast<std::uint64_t>(value) << 1) ^ static_cast<std::uint64_t>(value >> 63);
    for (; rest >= 0x80; rest >>= 7) bytes_.push_back(static_cast<std::uint8_t>(rest | 0x80));
    bytes_.push_back(static_cast<std::uint8_t>(rest));
  }

  void begin_list(std::int64_t length) {
    number(length);
    latest_start_ = 0;
  }

  void start(double seconds) {
    const std::int64_t start = nanoseconds(seconds);
    number(start - std::exchange(latest_start_, start));
  }

  void interval(double from, double seconds) {
    start(from);
    number(nanoseconds(seconds));
  }

  /// Zeros fill the last group, so there is no padding.
  std::string base64() {
    constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    bytes_.resize((bytes_.size() + 2) / 3 * 3);
    std::string text;
    for (std::size_t at = 0; at < bytes_.size(); at += 3) {
      const int group = bytes_[at] << 16 | bytes_[at + 1] << 8 | bytes_[at + 2];
      for (const int shift : {18, 12, 6, 0}) text += kDigits[group >> shift & 63];
    }
    return text;
  }

 private:
  static std::int64_t nanoseconds(double seconds) { return std::llround(seconds * 1e9); }

  std::vector<std::uint8_t> bytes_;
  std::int64_t latest_start_ = 0;
};

struct LaneSlice {
  double start;
  double seconds;
  const FragmentEvent* fragment = nullptr;
};

struct Lane {
  std::vector<LaneSlice> fragments_and_waits;
  std::vector<LaneSlice> communications;
};

std::vector<Lane> lanes_of(const Trace& trace) {
  std::vector<Lane> lanes(trace.threads.size());
  for (const FragmentEvent& fragment : trace.events.fragments) {
    if (trace.statements[fragment.statement].kind == TracedStatement::Kind::gate) continue;
    lanes[trace.lane(fragment)].fragments_and_waits.push_back({fragment.start, fragment.seconds, &fragment});
  }
  for (const FragmentEvent& fragment : trace.events.undone) {
    lanes[trace.lane(fragment)].fragments_and_waits.push_back({fragment.start, fragment.seconds, &fragment});
  }
  for (const Slice& wait : trace.events.waits) {
    lanes[trace.lane(wait)].fragments_and_waits.push_back({wait.start, wait.seconds});
  }
  for (const Slice& slice : trace.events.communications) {
    lanes[trace.lane(slice)].communications.push_back({slice.start, slice.seconds});
  }
  const auto order = [](const LaneSlice& slice) { return std::pair(slice.start, slice.seconds); };
  for (Lane& lane : lanes) {
    std::ranges::sort(lane.fragments_and_waits, {}, order);
    std::ranges::sort(lane.communications, {}, order);
  }
  return lanes;
}

}  // namespace

std::string packed_events(const Trace& trace, const CriticalPath& path) {
  const TraceEvents& events = trace.events;
  Packer packer;
  std::vector<std::int64_t> positions(events.fragments.size());
  for (const Lane& lane : lanes_of(trace)) {
    packer.begin_list(std::ssize(lane.fragments_and_waits));
    for (const LaneSlice& slice : lane.fragments_and_waits) {
      packer.interval(slice.start, slice.seconds);
      packer.number(slice.fragment != nullptr ? slice.fragment->statement : -1);
      if (slice.fragment == nullptr) continue;
      if (slice.fragment->id >= 0) positions[slice.fragment->id] = &slice - lane.fragments_and_waits.data();
      packer.number(slice.fragment->index_names);
      for (const std::int64_t index : events.indices(*slice.fragment)) packer.number(index);
    }
    packer.begin_list(std::ssize(lane.communications));
    for (const LaneSlice& slice : lane.communications) packer.interval(slice.start, slice.seconds);
  }

  packer.begin_list(std::ssize(path.fragments));
  for (const int id : path.fragments) {
    packer.number(trace.lane(events.fragments[id]));
    packer.number(positions[id]);
  }

  packer.begin_list(std::ssize(events.messages));
  for (const MessageEvent& message : events.messages) {
    packer.interval(message.sent.start, std::max(0.0, message.received.start - message.sent.start));
    packer.number(trace.lane(message.sent));
    packer.number(trace.lane(message.received));
    packer.number(message.bytes);
  }

  packer.begin_list(std::ssize(events.memory));
  for (const MemorySample& sample : events.memory) {
    packer.number(sample.rank);
    packer.start(sample.time);
    packer.number(sample.bytes);
  }
  return packer.base64();
}

}  // namespace frag::tools

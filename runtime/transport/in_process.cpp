#include "runtime/transport/in_process.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <random>
#include <utility>

#include "runtime/machine/clock.hpp"
#include "runtime/transport/framing.hpp"

namespace frag::rt {
namespace {

/// A packet between ranks, where it holds no rank's buffers.
struct Transit {
  Bytes framed;
  std::vector<std::byte> contents;  ///< Of all attachments and loans, joined.
};

Transit pack(Packet packet) {
  frame(packet);
  Transit transit{std::move(packet.bytes)};
  for (const Value& attachment : packet.attachments) {
    Buffer& buffer = attachment.buffer();
    transit.contents.insert(transit.contents.end(), buffer.data(), buffer.data() + buffer.size);
  }
  for (const Loan& loan : packet.loans)
    transit.contents.insert(transit.contents.end(), loan.from, loan.from + loan.bytes);
  return transit;
}

Packet unpack(Transit transit) {
  const Footer footer = footer_before(transit.framed.data() + transit.framed.size());
  Packet packet{std::move(transit.framed)};
  unframe(packet, footer);
  const std::byte* next = transit.contents.data();
  for (const Value& attachment : packet.attachments) {
    Buffer& buffer = attachment.buffer();
    std::copy_n(next, buffer.size, buffer.data());
    next += buffer.size;
  }
  for (const Loan& loan : packet.loans) {
    std::copy_n(next, loan.bytes, loan.to);
    next += loan.bytes;
  }
  return packet;
}

/// A barrier at which each rank leaves an item. It can be used again at once.
template <class Item>
class Meeting {
 public:
  explicit Meeting(int ranks) : offered_(ranks), agreed_(ranks) {}

  /// The items by rank, after the last rank to come has called `finish` on them. They stay until the next round is
  /// complete, for which every rank must have come again.
  template <class Finish>
  const std::vector<Item>& meet(int rank, Item item, const Finish& finish) {
    std::unique_lock lock(mutex_);
    offered_[rank] = std::move(item);
    const std::size_t round = arrivals_++ / offered_.size();
    if (arrivals_ % offered_.size() == 0) {
      agreed_.swap(offered_);
      finish(agreed_);
      complete_.notify_all();
    }
    complete_.wait(lock, [&] { return arrivals_ / offered_.size() > round; });
    return agreed_;
  }

 private:
  std::mutex mutex_;  ///< Guards all changes.
  std::condition_variable complete_;
  std::vector<Item> offered_;
  std::vector<Item> agreed_;
  std::size_t arrivals_ = 0;
};

}  // namespace

struct InProcessNetwork::State {
  State(int ranks, int on_a_machine)
      : ranks_on_a_machine(std::min(ranks, on_a_machine)), texts(ranks), numbers(ranks) {}

  int ranks_on_a_machine;
  Meeting<std::string> texts;
  Meeting<std::vector<Int>> numbers;
  std::vector<std::unique_ptr<Endpoint>> endpoints;
};

class InProcessNetwork::Endpoint final : public Transport {
 public:
  Endpoint(State& network, int rank, int ranks, std::uint64_t seed)
      : network_(network), rank_(rank), delays_(seed != 0), random_(seed * ranks + rank) {}

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int ranks() const override { return static_cast<int>(network_.endpoints.size()); }
  [[nodiscard]] bool is_transferring() const override { return !departures_.empty(); }

  void send(int destination, Packet packet) override {
    departures_.push_back({Clock::now() + next_delay(), destination, std::move(packet)});
    depart_until(Clock::now());
  }

  std::optional<Packet> poll() override {
    if (!departures_.empty()) depart_until(Clock::now());
    // Relaxed: only a hint to take the lock, and a later poll sees what this one misses.
    if (!has_mail_.load(std::memory_order_relaxed)) return std::nullopt;
    std::unique_lock lock(mutex_);
    if (inbox_.begin()->first > Clock::now()) return std::nullopt;
    Transit transit = std::move(inbox_.extract(inbox_.begin()).mapped());
    has_mail_.store(!inbox_.empty(), std::memory_order_relaxed);
    lock.unlock();
    return unpack(std::move(transit));
  }

  // Thousands of ranks that all woke as often as a few may would leave the cores no time for anything else.
  int set_doorbell(std::function<void()> ring) override {
    constexpr int kFewRanks = 16;
    if (delays_ || ranks() <= kFewRanks) return 1;
    const std::scoped_lock lock(mutex_);
    doorbell_ = std::move(ring);
    return ranks() / kFewRanks;
  }

  std::vector<std::string> gather(const std::string& text, Gathering gathering) override {
    const std::vector<std::string>& texts = meet(text);
    if (gathering == Gathering::to_first && rank_ != 0) return {};
    if (gathering != Gathering::within_machine) return texts;
    const int first = rank_ - rank_ % network_.ranks_on_a_machine;
    return {texts.begin() + first, texts.begin() + std::min(ranks(), first + network_.ranks_on_a_machine)};
  }

  std::string broadcast(const std::string& text, int root) override { return meet(rank_ == root ? text : "")[root]; }

  void reduce(std::span<Int> numbers, Reduction reduction) override {
    const auto fold_into_first = [&](std::vector<std::vector<Int>>& rows) {
      const auto combine = [&](Int a, Int b) { return reduction == Reduction::least ? std::min(a, b) : a + b; };
      for (std::size_t rank = 1; rank < rows.size(); ++rank)
        std::ranges::transform(rows[0], rows[rank], rows[0].begin(), combine);
    };
    depart_before_meeting();
    std::ranges::copy(network_.numbers.meet(rank_, {numbers.begin(), numbers.end()}, fold_into_first)[0],
                      numbers.begin());
  }

 private:
  /// Another rank may wait for these packets before it comes.
  void depart_before_meeting() { depart_until(Clock::time_point::max()); }

  const std::vector<std::string>& meet(const std::string& text) {
    depart_before_meeting();
    return network_.texts.meet(rank_, text, [](const auto&) {});
  }

  struct Departure {
    Clock::time_point due;
    int destination;
    Packet packet;
  };

  /// Zero half of the time; otherwise a power of two up to 256 microseconds.
  Clock::duration next_delay() {
    if (!delays_ || random_() % 2 == 0) return {};
    return std::chrono::microseconds(1 << (random_() % 9));
  }

  /// Now and then a packet is under way for longer than several waves of termination take.
  Clock::duration next_travel_time() {
    return delays_ && random_() % 64 == 0 ? std::chrono::milliseconds(1 + random_() % 4) : next_delay();
  }

  void depart_until(Clock::time_point time) {
    for (; !departures_.empty() && departures_.front().due <= time; departures_.pop_front()) {
      Departure& departure = departures_.front();
      Clock::time_point& last = last_arrival_[departure.destination];
      const Clock::time_point earliest = Clock::now() + next_travel_time();
      last = std::max(last, earliest);
      const Clock::time_point arrival = departure.packet.may_overtake ? earliest : last;
      network_.endpoints.at(departure.destination)->accept(arrival, pack(std::move(departure.packet)));
    }
  }

  void accept(Clock::time_point arrival, Transit transit) {
    const std::scoped_lock lock(mutex_);
    inbox_.emplace(arrival, std::move(transit));
    has_mail_.store(true, std::memory_order_relaxed);
    if (doorbell_) doorbell_();
  }

  // Used by the one thread that is calling this endpoint.
  State& network_;
  int rank_;
  bool delays_;
  std::mt19937_64 random_;
  std::deque<Departure> departures_;
  std::map<int, Clock::time_point> last_arrival_;  ///< By destination. It never falls, which keeps a pair's order.

  std::mutex mutex_;
  std::function<void()> doorbell_;                   ///< Under `mutex_`.
  std::multimap<Clock::time_point, Transit> inbox_;  ///< Under `mutex_`. Equal times stay in their order of insertion.
  std::atomic<bool> has_mail_ = false;               ///< Written under `mutex_`; only this endpoint clears it.
};

InProcessNetwork::InProcessNetwork(int ranks, std::uint64_t seed, int ranks_on_a_machine)
    : state_(std::make_unique<State>(ranks, ranks_on_a_machine)) {
  for (int rank = 0; rank < ranks; ++rank) {
    state_->endpoints.push_back(std::make_unique<Endpoint>(*state_, rank, ranks, seed));
  }
}

InProcessNetwork::~InProcessNetwork() = default;

Transport& InProcessNetwork::endpoint(int rank) { return *state_->endpoints.at(rank); }

}  // namespace frag::rt

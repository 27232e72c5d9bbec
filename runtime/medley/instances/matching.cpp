#include "runtime/medley/instances/matching.hpp"

#include <algorithm>

namespace frag::rt::medley {
namespace {

Channel channel_of(const Envelope& envelope) {
  if (envelope.is_collective()) return Channel::of_collective(envelope.operation, envelope.turn);
  return {envelope.source.task, envelope.operation, envelope.source.rank};
}

/// That of a collective is open to all members anyway.
Channel from_any_source(Channel channel) {
  if (channel.task != Channel::kCollective) channel.which = MDL_ANY_SOURCE;
  return channel;
}

/// The end if the channel has none.
template <class Index>
auto oldest_in(Index& index, Channel channel) {
  const auto found = index.lower_bound({channel, 0});
  return found != index.end() && found->first.first == channel ? found : index.end();
}

}  // namespace

void Matching::listen(Request& request) {
  Request* const older = std::exchange(newest_, &request);
  if (older == nullptr) return;
  for (const Channel channel : older->channels) listeners_.emplace(Key{channel, older->number}, older);
}

void Matching::withdraw(Request& request) {
  if (&request == newest_) {
    newest_ = nullptr;
  } else {
    for (const Channel channel : request.channels) listeners_.erase({channel, request.number});
  }
  request.channels.clear();
}

Request* Matching::listener_of(const Envelope& envelope) {
  const Channel own = channel_of(envelope);
  const Channel any = from_any_source(own);
  if (!listeners_.empty()) {
    ++compared_;
    const auto exact = oldest_in(listeners_, own);
    const auto open = oldest_in(listeners_, any);
    if (exact != listeners_.end() && (open == listeners_.end() || exact->first.second < open->first.second))
      return exact->second;
    if (open != listeners_.end()) return open->second;
  }
  if (newest_ == nullptr) return nullptr;
  ++compared_;
  for (const Channel& channel : newest_->channels) {
    if (channel == own || channel == any) return newest_;
  }
  return nullptr;
}

void Matching::keep(Delivery delivery) {
  const Channel channel = channel_of(delivery.envelope);
  ++arrivals_;
  if (!delivery.envelope.is_collective())
    sources_.emplace(Key{from_any_source(channel), arrivals_}, delivery.envelope.source.rank);
  kept_bytes_ += delivery.bytes();
  kept_.emplace(Key{channel, arrivals_}, std::move(delivery));
}

std::optional<Delivery> Matching::take_oldest(std::span<const Channel> channels) {
  auto oldest = kept_.end();
  for (const Channel& channel : channels) {
    ++compared_;
    auto entry = kept_.end();
    if (channel.task == Channel::kCollective || channel.which != MDL_ANY_SOURCE) {
      entry = oldest_in(kept_, channel);
    } else if (const auto source = oldest_in(sources_, channel); source != sources_.end()) {
      entry = kept_.find({{channel.task, channel.operation, source->second}, source->first.second});
    }
    if (entry != kept_.end() && (oldest == kept_.end() || entry->first.second < oldest->first.second)) oldest = entry;
  }
  if (oldest == kept_.end()) return std::nullopt;
  std::optional<Delivery> delivery = std::move(oldest->second);
  if (!delivery->envelope.is_collective()) sources_.erase({from_any_source(oldest->first.first), oldest->first.second});
  kept_.erase(oldest);
  kept_bytes_ -= delivery->bytes();
  return delivery;
}

std::vector<Delivery> Matching::take_all() {
  std::vector<std::pair<Int, Delivery*>> arrivals;
  arrivals.reserve(kept_.size());
  for (auto& [key, delivery] : kept_) arrivals.emplace_back(key.second, &delivery);
  std::ranges::sort(arrivals);
  std::vector<Delivery> all;
  all.reserve(arrivals.size());
  for (const auto& [arrival, delivery] : arrivals) all.push_back(std::move(*delivery));
  kept_.clear();
  sources_.clear();
  kept_bytes_ = 0;
  return all;
}

}  // namespace frag::rt::medley

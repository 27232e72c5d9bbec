// Pairs the messages that come for an instance with its requests, in a time that hardly depends on how many wait.
//
// A request takes the oldest message of its channels, and a message goes to the oldest request that listens to it.
#pragma once

#include <optional>
#include <vector>

#include "runtime/medley/instances/request.hpp"

namespace frag::rt::medley {

class Matching {
 public:
  /// Counts there the messages and requests that it looks at.
  explicit Matching(std::uint64_t& compared) : compared_(compared) {}

  /// It listens to its `channels` until it is withdrawn, which empties them.
  void listen(Request& request);
  void withdraw(Request& request);
  /// Null if none listens.
  Request* listener_of(const Envelope& envelope);

  void keep(Delivery delivery);
  std::optional<Delivery> take_oldest(std::span<const Channel> channels);
  /// In the order of their arrival.
  std::vector<Delivery> take_all();

  [[nodiscard]] std::size_t kept() const { return kept_.size(); }
  [[nodiscard]] std::size_t kept_bytes() const { return kept_bytes_; }
  /// Requires that one is kept.
  [[nodiscard]] const Envelope& any_kept() const { return kept_.begin()->second.envelope; }

 private:
  /// With the number of a request, or of an arrival.
  using Key = std::pair<Channel, Int>;

  std::uint64_t& compared_;
  Request* newest_ = nullptr;  ///< Most often it is the only one, so it is not among the `listeners_`.
  RecordMap<Key, Request*> listeners_;
  RecordMap<Key, Delivery> kept_;
  RecordMap<Key, int> sources_;  ///< Of the kept messages of sends, under their channels from any source.
  std::size_t kept_bytes_ = 0;
  Int arrivals_ = 0;
};

}  // namespace frag::rt::medley

#include "runtime/records/parcel.hpp"

#include <map>
#include <tuple>
#include <utility>

namespace frag::rt {

void Parcel::set_sizes(Record& record) {
  std::map<std::tuple<const NodePlan*, const Frames*, std::vector<int>>, std::vector<Tap*>> groups;
  for (Outlet& outlet : record.outlets) {
    for (Tap& tap : outlet.taps) {
      if (tap.channel >= 0) groups[{outlet.writer->node->plan, outlet.writer->frames, tap.subscribers}].push_back(&tap);
    }
  }
  for (const auto& [key, taps] : groups) {
    for (Tap* const tap : taps)
      tap->parcel_size = static_cast<int>(std::min(record.channels.empty() ? SIZE_MAX : taps.size(), kMostWords / 2));
  }
}

void Parcel::add(const Tap& tap, const Value& value) {
  if (!empty() && *subscribers_ != tap.subscribers) send();
  subscribers_ = &tap.subscribers;
  const bool is_real = value.kind() == Value::Kind::real;
  words_[size_++] = 2 * Int{tap.channel} + (is_real ? 1 : 0);
  if (!is_real && value.kind() != Value::Kind::integer) return send(value);
  words_[size_++] = is_real ? std::bit_cast<Int>(value.real()) : value.integer();
  if (static_cast<int>(size_ / 2) >= tap.parcel_size) send();
}

void Parcel::add_failure(const Tap& tap, const Value& cause) {
  send();
  post(RecordMessages::make(FailedTransfer{transfer_}, {}, std::array{2 * Int{tap.channel}}, cause), tap.subscribers);
}

void Parcel::send(const Value& last) {
  post(RecordMessages::make(transfer_, {}, std::span(words_).first(std::exchange(size_, 0)), last), *subscribers_);
}

/// Each run of consecutive workers gets one multicast.
void Parcel::post(MessagePtr message, const std::vector<int>& workers) {
  if (workers.size() == 1) return mailbox_.send(std::move(message), workers[0]);
  const auto follows = [&](int last, int next) {
    return next == last + 1 || (next == last + 2 && last + 1 == mailbox_.worker());
  };
  for (std::size_t first = 0, end = 1; first < workers.size(); first = end++) {
    while (end < workers.size() && follows(workers[end - 1], workers[end])) ++end;
    mailbox_.multicast(message->clone(), workers[first], workers[end - 1] - workers[first] + 1);
  }
}

}  // namespace frag::rt

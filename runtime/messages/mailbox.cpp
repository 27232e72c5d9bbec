// Calls would be a large part of a small message's cost. So the functions of its path are flattened, and those that it
// does not need are kept out of line.
#include "runtime/messages/mailbox.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/machine/clock.hpp"
#include "runtime/messages/protocol.hpp"
#include "runtime/trace/recorder.hpp"
#include "runtime/values/copies.hpp"

namespace frag::rt {
namespace {

using trace::Recorder;

struct DebtChange {
  Word<int> account;
  Int change;
};
using DebtMessages = Protocol<ServiceId::debts, 0, DebtChange>;

/// A block that is a debt of its own on each rank that receives it.
bool carries_debt(const Message& message) { return message.debtor.exists() && carries_own_debt(message.value); }

[[gnu::noinline]] void assume_debt(Endpoint& endpoint, const Message& message) {
  Buffer& buffer = message.value.buffer();
  if (buffer.debtor_account >= 0)  // The packet has brought this buffer for an earlier message too.
    return endpoint.change_debt(message.debtor, -static_cast<Int>(buffer.size));
  buffer.debtor_worker = message.debtor.worker;
  buffer.debtor_account = message.debtor.account;
}

}  // namespace

Mailbox::Mailbox(Endpoint& endpoint, int worker, Manner manner, RankStats& stats)
    : endpoint_(endpoint),
      worker_(worker),
      manner_(manner),
      stats_(stats),
      clock_(endpoint.ranks > 1 ? endpoint.settings.tuning.tick_period : endpoint.settings.tuning.tick_period_alone),
      debts_(endpoint, worker) {
  endpoint.attach(inbox_, debts_);
}

Mailbox::~Mailbox() {
  while (mail_.pop()) {
  }
}

void Mailbox::charge_copies(const Message& message, int copies, int other_ranks) {
  const Int of_block = carries_own_debt(message.value) ? static_cast<Int>(message.value.buffer().size) : 0;
  debts_.charge(message.debtor, copies * message.charge + other_ranks * of_block);
}

[[gnu::flatten]] void Mailbox::send(MessagePtr message, int recipient) {
  message->sender = worker_;
  const bool is_here = endpoint_.has_worker(recipient);
  if (message->debtor.exists()) charge_copies(*message, 1, is_here ? 0 : 1);
  is_here ? give(recipient, std::move(message)) : batch(*message, {recipient, recipient + 1});
}

void Mailbox::multicast(MessagePtr message, int first, int count) {
  if (first == worker_ || first + count - 1 == worker_) {
    first += first == worker_ ? 1 : 0;
    if (--count == 0) return;
  }
  if (count == 1) return send(std::move(message), first);
  message->sender = worker_;
  if (message->debtor.exists()) {
    const int lowest = endpoint_.rank_of(first);
    const int highest = endpoint_.rank_of(first + count - 1);
    const int copies = count - (worker_ >= first && worker_ < first + count ? 1 : 0);
    message->charge = std::max<Int>(1, std::min(message->charge, 2 * message->charge / copies));
    charge_copies(*message, copies, highest - lowest + (lowest <= endpoint_.rank && endpoint_.rank <= highest ? 0 : 1));
  }
  spread(std::move(message), {first, first + count}, worker_);
}

[[gnu::noinline]] void Mailbox::spread(MessagePtr message, Recipients recipients, int skipped) {
  const int first_here = endpoint_.first_worker;
  const int end_here = first_here + endpoint_.workers;
  batch_for_ranks(*message, {recipients.first, std::min(recipients.end, first_here)});
  batch_for_ranks(*message, {std::max(recipients.first, end_here), recipients.end});
  if (!message->has(Header::kForRank)) {
    relay(*message, {std::max(recipients.first, first_here), std::min(recipients.end, end_here)}, skipped);
  } else if (!endpoint_.has_worker(message->sender)) {
    endpoint_.hear(*message);
  }
}

/// To workers of this rank, in a few groups. The first of each gets it, and does the same for the rest.
[[gnu::noinline]] void Mailbox::relay(const Message& message, Recipients recipients, int skipped) {
  const int radix = endpoint_.settings.tuning.tree_radix;
  const int width = manner_.relays ? (recipients.end - recipients.first + radix - 1) / radix : 1;
  for (int first = recipients.first; first < recipients.end; first += width) {
    const int end = std::min(first + width, recipients.end);
    if (skipped >= first && skipped < end) {
      relay(message, {first, skipped}, -1);
      relay(message, {skipped + 1, end}, -1);
      continue;
    }
    MessagePtr copy = message.clone();
    copy->relay_end = end > first + 1 ? end : 0;
    give(first, std::move(copy));
  }
}

/// To a worker of this rank.
[[gnu::always_inline]] inline void Mailbox::give(int worker, MessagePtr message) {
  ++stats_.traffic.messages;
  if (worker == worker_) {
    mail_.push(std::move(message));
  } else if (manner_.guards_sends) {
    held_.emplace_back(worker, std::move(message));
    clock_.hurry();
  } else {
    endpoint_.inbox(worker).push(std::move(message));
  }
}

MessagePtr Mailbox::receive() {
  MessagePtr message = mail_.pop();
  ++stats_.traffic.messages;
  if (message->relay_end != 0) [[unlikely]]
    relay(*message, {worker_ + 1, std::exchange(message->relay_end, 0)}, -1);
  if (message->service != ServiceId::debts) return message;
  const auto& [account, change] = DebtMessages::get<DebtChange>(*message);
  debts_.charge({worker_, account}, change);
  return nullptr;
}

/// Each message makes its rank responsible for the upper half of the ranks that remain.
void Mailbox::batch_for_ranks(const Message& message, Recipients recipients) {
  while (recipients.first < recipients.end) {
    const int middle_rank = (endpoint_.rank_of(recipients.first) + endpoint_.rank_of(recipients.end - 1) + 1) / 2;
    const int middle = std::max(recipients.first, middle_rank * endpoint_.workers);
    batch(message, {middle, recipients.end});
    recipients.end = middle;
  }
}

void Mailbox::batch(const Message& message, Recipients recipients) {
  ++stats_.traffic.messages;
  const int destination = endpoint_.rank_of(recipients.first);
  const auto found = std::ranges::find(outbox_, destination, &Outgoing::rank);
  if (found == outbox_.end()) endpoint_.transport().expect_to_send(destination);
  Outgoing& entry = found != outbox_.end() ? *found : outbox_.emplace_back(destination);
  Packet& packet = entry.packet;
  if (message.service != ServiceId::debts) packet.may_overtake = false;  // Changes of debt add up in any order.
  const std::size_t before = packet.bytes.size();
  WireWriter writer(packet);
  const bool with_block = message.has_short_block();
  writer.put_directly(2 * kMostBytesOfANumber + message.most_encoded_bytes(with_block), [&](std::byte*& out) {
    put_number(out, recipients.end);
    put_number(out, recipients.first);
    message.encode(out, with_block);
  });
  if (!with_block) writer.put_value(message.value);
  if (message.has(Header::kUncounted)) {
    entry.uncounted_bytes += packet.bytes.size() - before;
    if (message.value.has_buffer() && message.value.buffer().size > kInlineValueBytes)
      entry.uncounted_bytes += message.value.buffer().size;
  }
  if (message.has(Header::kLoan))
    std::memcpy(&packet.loans.emplace_back(), message.indices().last(3).data(), sizeof(Loan));
  if (std::exchange(owes_answer_, false) ||
      static_cast<Int>(packet.bytes.size()) >= endpoint_.settings.tuning.full_packet_bytes ||
      (manner_.guards_sends && !packet.attachments.empty()))
    clock_.hurry();
}

[[gnu::noinline, gnu::flatten]] void Mailbox::send_packets(bool has_lock) {
  for (auto& [destination, packet, uncounted_bytes] : outbox_) {
    std::size_t bytes = packet.bytes.size();
    for (Value& attachment : packet.attachments) {
      if (manner_.guards_sends) unshare(attachment, stats_.bytes_copied);
      bytes += attachment.buffer().size;
    }
    bytes -= uncounted_bytes;
    for (const Loan& loan : packet.loans) bytes += loan.bytes;
    const bool counts = bytes > sizeof(PacketKind);
    stats_.messages += counts ? 1 : 0;
    stats_.bytes_sent += counts ? bytes : 0;
    if (Recorder* const recorder = counts ? Recorder::current : nullptr) {
      const trace::Key key = recorder->new_key();
      WireWriter(packet).put(std::byte{0});  // No recipients end at 0.
      WireWriter(packet).put(key);
      recorder->sent(key, destination, static_cast<Int>(bytes));
    }
    has_lock ? endpoint_.send(destination, std::move(packet)) : endpoint_.enqueue(destination, std::move(packet));
  }
  outbox_.clear();
  for (auto& [worker, message] : held_) endpoint_.inbox(worker).push(std::move(message));
  held_.clear();
}

[[gnu::always_inline]] inline void Mailbox::hand_out(MessagePtr message, Recipients recipients) {
  const bool is_for_one = recipients.first + 1 == recipients.end && !message->has(Header::kForRank);
  is_for_one ? give(recipients.first, std::move(message)) : spread(std::move(message), recipients, -1);
}

[[gnu::noinline, gnu::flatten]] void Mailbox::unpack(Packet& packet) {
  WireReader reader(packet);
  reader.get<PacketKind>();
  collect();  // Earlier messages that another worker has unpacked stay ahead of these.
  // Readers may take attachments over once the packet has let go of them, and a trace has the arrival before them.
  const bool holds_back = !packet.attachments.empty() || Recorder::current != nullptr;
  while (!reader.at_end()) {
    const int end = reader.get_directly(get_number<int>);
    if (end == 0) {
      Recorder::current->received(reader.get<trace::Key>());
      break;
    }
    const Recipients recipients{reader.get_directly(get_number<int>), end};
    MessagePtr message = reader.get_directly([](const std::byte*& in) { return Message::decode(in); });
    if (!message->value.has_buffer()) message->value = reader.get_value();
    if (message->has(Header::kAlarm)) endpoint_.ending.hear_alarm();
    if (carries_debt(*message)) assume_debt(endpoint_, *message);
    if (holds_back) {
      arrived_.emplace_back(recipients, std::move(message));
    } else {
      hand_out(std::move(message), recipients);
    }
  }
  owes_answer_ = true;
  if (!holds_back) return;
  packet.attachments.clear();
  for (auto& [recipients, message] : arrived_) hand_out(std::move(message), recipients);
  arrived_.clear();
}

[[gnu::noinline]] void Mailbox::send_notices() {
  auto [debt_changes, announcements] = endpoint_.take_notices();
  for (auto& [key, message] : announcements) multicast(std::move(message), 0, endpoint_.ranks * endpoint_.workers);
  for (const auto& [debtor, change] : debt_changes)
    send(DebtMessages::make(DebtChange{debtor.account, change}), debtor.worker);
}

/// Under the endpoint's lock. Returns how many packets have come.
[[gnu::always_inline]] inline int Mailbox::poll(bool is_waiting) {
  int count = 0;
  while (count < endpoint_.settings.tuning.packets_at_once && endpoint_.poll([&](Packet& packet) { unpack(packet); })) {
    ++count;
    if (has_outgoing()) send_packets(/*has_lock=*/true);
    if (is_waiting && has_collected()) break;
  }
  return count;
}

[[gnu::flatten]] void Mailbox::exchange_packets(bool is_waiting) {
  if (endpoint_.ranks == 1) return;
  if (endpoint_.has_notices()) send_notices();
  const bool sends = has_outgoing();
  if (!sends && endpoint_.is_polled_by_other_than(worker_)) return;

  Recorder* const recorder = Recorder::current;
  const Int start = recorder != nullptr ? now_in_nanoseconds() : 0;
  int arrived = 0;
  if (const std::unique_lock lock(endpoint_.lock(), std::try_to_lock); lock) {
    endpoint_.send_queued();
    if (sends) send_packets(/*has_lock=*/true);
    arrived = poll(is_waiting);
  } else if (sends) {
    send_packets(/*has_lock=*/false);
  } else {
    return;
  }
  endpoint_.flush_queue();
  if (recorder != nullptr && (sends || arrived > 0 || endpoint_.is_transferring())) recorder->communicated(start);
}

void Mailbox::drive_copies() {
  if (endpoint_.settings.options.oversubscribed) return;
  const Int start = now_in_nanoseconds();
  if (const std::unique_lock lock(endpoint_.lock(), std::try_to_lock); lock) endpoint_.transport().finish_copies();
  if (Recorder::current != nullptr) Recorder::current->communicated(start);
  exchange_packets(/*is_waiting=*/false);
}

void Mailbox::drain() {
  outbox_.clear();
  held_.clear();
  inbox_.discard();
  const std::lock_guard lock(endpoint_.lock());
  endpoint_.send_queued();
  endpoint_.poll([](Packet& /*dropped*/) {});
}

}  // namespace frag::rt

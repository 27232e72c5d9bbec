// Carries messages between workers: through inboxes within a rank, and in packets between ranks.
//
// A large block is sent from its own buffer. Where code fragments may write into their inputs, a block that also has a
// holder on this rank is sent from a copy, which is made before any worker of the rank can run a reader of it.
#pragma once

#include <vector>

#include "runtime/messages/endpoint.hpp"
#include "runtime/messages/work_clock.hpp"
#include "runtime/settings/stats.hpp"

namespace frag::rt {

/// One worker's. Under its lock.
class Mailbox {
 public:
  struct Manner {
    bool guards_sends;  ///< Code fragments may write into their inputs.
    bool relays;  ///< Workers may pass messages on for each other, since an idle thread would do it for a busy one.
  };

  Mailbox(Endpoint& endpoint, int worker, Manner manner, RankStats& stats);
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;
  ~Mailbox();

  /// To one worker, who reads the messages of one sender in their order. One to the sender itself goes through the
  /// mail too, so that nothing is fed or opened in the middle of something else. Charges its debtor.
  void send(MessagePtr message, int recipient);
  /// A copy to each of `count` workers from `first` on, other than the sender. It goes once to each rank, and both
  /// ranks and their workers pass it on, so nobody sends more than a few. So a later message may overtake it, unless
  /// that goes to just the same workers. The copies share twice its charge, or a broadcast would use a whole credit up.
  void multicast(MessagePtr message, int first, int count);
  /// A hint that it will soon send to a worker that is busy until then, as after both have heard from each other.
  void expect_to_send(int recipient) const {
    if (!endpoint_.has_worker(recipient)) return endpoint_.transport().expect_to_send(endpoint_.rank_of(recipient));
    if (recipient != worker_) endpoint_.inbox(recipient).expect_push();
  }
  /// For a message that waits on this worker.
  void charge(const Message& message) {
    if (message.debtor.exists()) debts_.charge(message.debtor, message.charge);
  }
  /// Ends a message, and repays its charge.
  void discard(MessagePtr message) {
    if (message->debtor.exists()) debts_.charge(message->debtor, -message->charge);
  }

  /// Takes in what the rank's other workers have sent.
  void collect() {
    if (!inbox_.empty()) inbox_.take(mail_);
  }
  [[nodiscard]] bool has_collected() const { return !mail_.empty(); }
  [[nodiscard]] bool has_mail() const { return !inbox_.empty() || !mail_.empty(); }
  /// Of those that it `has_collected`.
  [[nodiscard]] const Message& oldest() const { return *mail_.front(); }
  /// The oldest that it `has_collected`, or null if that was for the mailbox itself.
  MessagePtr receive();

  [[nodiscard]] bool has_outgoing() const { return !outbox_.empty() || !held_.empty(); }
  /// Sends what the worker has batched, and hands out what has arrived. A worker that `is_waiting` for mail returns
  /// with the first.
  void exchange_packets(bool is_waiting);
  /// Likewise, if there is something to send.
  void flush(bool is_waiting = false) {
    if (has_outgoing()) exchange_packets(is_waiting);
  }
  /// For just before the worker stops polling for long. It may have a transfer under way that another rank waits for.
  void finish_copies() {
    if (endpoint_.is_transferring()) drive_copies();
  }
  /// One look of a worker that has nothing to do, which takes some tens of nanoseconds. Returns whether it `has_mail`.
  bool watch() {
    if (endpoint_.ranks > 1 && (has_outgoing() || !endpoint_.is_polled_by_other_than(worker_))) {
      exchange_packets(/*is_waiting=*/true);
    } else {
      relax();
    }
    return has_mail();
  }
  /// So many of them in a row take a few microseconds, within which most answers come.
  static constexpr int kLooksInARow = 64;
  /// After a failure, packets are still received, and dropped, so that the waves can end the run cleanly.
  void drain();

  [[nodiscard]] int worker() const { return worker_; }
  [[nodiscard]] Endpoint& endpoint() const { return endpoint_; }
  [[nodiscard]] Debts& debts() { return debts_; }
  [[nodiscard]] WorkClock& clock() { return clock_; }
  /// Needs no lock.
  [[nodiscard]] Inbox& inbox() { return inbox_; }

 private:
  /// Workers [first, end).
  struct Recipients {
    int first;
    int end;
  };
  /// A packet that is still being filled.
  struct Outgoing {
    explicit Outgoing(int destination) : rank(destination), packet{.may_overtake = true} {
      WireWriter(packet).put(PacketKind::messages);
    }

    int rank;
    Packet packet;
    std::size_t uncounted_bytes = 0;
  };

  void charge_copies(const Message& message, int copies, int other_ranks);
  void spread(MessagePtr message, Recipients recipients, int skipped);
  void relay(const Message& message, Recipients recipients, int skipped);
  void give(int worker, MessagePtr message);
  void batch(const Message& message, Recipients recipients);
  void batch_for_ranks(const Message& message, Recipients recipients);
  void send_packets(bool has_lock);
  void send_notices();
  int poll(bool is_waiting);
  void unpack(Packet& packet);
  void hand_out(MessagePtr message, Recipients recipients);
  void drive_copies();

  Endpoint& endpoint_;
  const int worker_;
  const Manner manner_;
  RankStats& stats_;
  WorkClock clock_;
  Debts debts_;
  MessageQueue mail_{};
  std::vector<Outgoing> outbox_;
  std::vector<std::pair<int, MessagePtr>> held_;  ///< For other workers of the rank, until the packets have left.
  std::vector<std::pair<Recipients, MessagePtr>> arrived_;  ///< Those of the packet that it is reading.
  /// A packet has come since its last message. Its sender may be waiting, so the next one leaves without company.
  bool owes_answer_ = false;
  Inbox inbox_;
};

}  // namespace frag::rt

// A packet starts with a head: see mpi_heads.hpp. A small packet is all in its head, whose last byte says whether it is
// framed. A larger body, and then each attachment and loan, follows in pieces under a tag of their own, and is received
// straight into its final place. MPI keeps the order of one sender's messages with one tag, and both sides take one
// peer's packets in turn, so that tag serves for any number of packets.
//
// MPI's default error handler ends the job, so no call's result needs a check.
#include "runtime/transport/mpi.hpp"

#include <algorithm>
#include <chrono>
#include <deque>
#include <list>
#include <map>
#include <thread>
#include <tuple>
#include <utility>

#include <mpi.h>

#include "runtime/machine/clock.hpp"
#include "runtime/transport/framing.hpp"
#include "runtime/transport/hosts_mpi.hpp"
#include "runtime/transport/mpi_collectives.hpp"
#include "runtime/transport/mpi_heads.hpp"
#include "runtime/transport/own_mpi.hpp"
#include "runtime/values/wire.hpp"

namespace frag::rt {
namespace {

constexpr int kPieceTag = kHeadTag + 1;

// Within a machine, the pieces of an attachment are small enough that their ends show whether the other side is taking
// part.
constexpr std::size_t kLocalPieceBytes = std::size_t{128} << 10;
constexpr std::size_t kMostLocalPieces = 256;

/// Those of a short one stay under MPI's eager limit, so that the sender need not wait for the receiver to poll.
std::size_t local_piece_bytes(std::size_t bytes) {
  constexpr std::size_t kEagerBytes = 4000;
  constexpr std::size_t kLongestEager = std::size_t{64} << 10;
  return bytes <= kLongestEager ? kEagerBytes : std::max(kLocalPieceBytes, bytes / kMostLocalPieces);
}
constexpr std::chrono::microseconds kPatience{50};

enum class Form : std::uint8_t { bare, overtaking, framed };

MPI_Comm copy_of(MPI_Comm parent) {
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(parent, &copy);
  MPI_Comm_set_errhandler(copy, MPI_ERRORS_ARE_FATAL);
  return copy;
}

MPI_Comm machine_within(MPI_Comm communicator, int most_ranks) {
  MPI_Comm whole = MPI_COMM_NULL;
  MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &whole);
  if (most_ranks == INT_MAX) return whole;
  int rank = 0;
  MPI_Comm_rank(communicator, &rank);
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(whole, rank / most_ranks, 0, &part);
  MPI_Comm_free(&whole);
  return part;
}

/// A packet and the MPI operations that use its memory. Moving it moves none of that memory.
struct Transfer {
  Packet packet;
  std::vector<MPI_Request> requests;
  std::size_t completed = 0;
};

struct Outbox {
  std::list<Transfer> started;
  std::list<Packet> waiting;
};

struct Arrival : Transfer {
  enum class Next : std::uint8_t { body, attachments, nothing };

  Footer footer{};
  Next next = Next::body;  ///< The receives to post when `requests` are complete.
};

std::span<const std::byte> without_form(const Head& head) { return head.bytes.first(head.bytes.size() - sizeof(Form)); }

Arrival arrival_of(std::span<const std::byte> head, Form form) {
  if (form == Form::bare) return {{{Bytes(head)}}, {}, Arrival::Next::nothing};
  const Footer footer = footer_before(head.data() + head.size());
  const std::span<const std::byte> body = head.first(head.size() - sizeof footer);
  return {{{Bytes(body)}}, footer, body.size() == footer.body_bytes ? Arrival::Next::attachments : Arrival::Next::body};
}

class MpiTransport final : public Transport {
 public:
  /// Without `own_mpi`, MPI is a host's.
  MpiTransport(const MpiLimits& limits, std::unique_ptr<OwnMpi> own_mpi, MPI_Comm parent);
  ~MpiTransport() override;

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int ranks() const override { return ranks_; }
  void send(int destination, Packet packet) override;
  void expect_to_send(int destination) const override { heads_.expect_to_send(destination); }
  std::optional<Packet> poll() override;
  [[nodiscard]] bool is_transferring() const override {
    return is_sending() || !arrivals_.empty() || !set_aside_.empty() || has_news_;
  }
  bool advance() override;
  void finish_copies() override;
  std::vector<std::string> gather(const std::string& text, Gathering gathering) override {
    return over(gathering == Gathering::within_machine ? machine_ : communicator_)
        .gather(text, gathering != Gathering::to_first);
  }
  std::string broadcast(const std::string& text, int root) override {
    return over(communicator_).broadcast(text, root);
  }
  void reduce(std::span<Int> numbers, Reduction reduction) override { over(communicator_).reduce(numbers, reduction); }

 private:
  [[nodiscard]] bool is_sending() const { return !outboxes_.empty() || heads_.is_sending(); }
  void send_framed(int destination, Packet& packet);
  Transfer start_send(int destination, Packet packet);
  bool is_over(Transfer& transfer);
  void advance_sends();
  bool move_along();
  std::optional<Packet> poll_transfers();
  std::optional<Packet> receive();
  bool admit(const Head& head);
  void add_arrival(const Head& head, Form form);
  bool is_whole(int source, Arrival& arrival);
  void post_ahead(int source, std::list<Arrival>& queue);
  MpiCollectives over(MPI_Comm communicator);
  void set_aside_or_yield();
  void finish_transfers();
  void close();

  /// Starts MPI_Isend or MPI_Irecv on each piece of some bytes. A piece has the `wanted` length, if that is allowed.
  template <class Operation>
  void post_pieces(Operation operation, int peer, std::byte* bytes, std::size_t count, Transfer& transfer,
                   std::size_t wanted = SIZE_MAX) {
    const std::size_t piece = std::min(wanted, limits_.piece_bytes);
    for (std::size_t done = 0; done < count; done += piece) {
      const auto length = static_cast<int>(std::min(piece, count - done));
      operation(bytes + done, length, MPI_BYTE, peer, kPieceTag, communicator_, &transfer.requests.emplace_back());
    }
  }
  template <class Operation>
  void post_attachments(Operation operation, int peer, std::byte* Loan::*side, Transfer& transfer) {
    for (const Value& attachment : transfer.packet.attachments) {
      Buffer& buffer = attachment.buffer();
      post_pieces(operation, peer, buffer.data(), buffer.size, transfer,
                  heads_.is_on_this_machine(peer) ? local_piece_bytes(buffer.size) : SIZE_MAX);
    }
    for (const Loan& loan : transfer.packet.loans) post_pieces(operation, peer, loan.*side, loan.bytes, transfer);
  }

  MpiLimits limits_;
  std::unique_ptr<OwnMpi> own_mpi_;
  std::optional<FinalisationHook> hosts_end_;  ///< Without that.
  MPI_Comm communicator_;
  MPI_Comm machine_;
  Heads heads_;
  int rank_ = 0;
  int ranks_ = 0;

  // Both hold only the peers with unfinished transfers, so that a poll costs the same for any number of ranks.
  std::map<int, Outbox> outboxes_;
  std::map<int, std::list<Arrival>> arrivals_;
  std::deque<Packet> set_aside_;  ///< Arrived outside `poll`.
  bool has_news_ = false;         ///< `advance` has completed something since the last poll.

  std::vector<std::uint64_t> packets_sent_;  ///< By destination.
  std::uint64_t heads_received_ = 0;
  std::uint64_t completions_ = 0;
  std::uint64_t stalled_at_ = 0;  ///< Their count when `finish_copies` last gave up.
};

MpiTransport::MpiTransport(const MpiLimits& limits, std::unique_ptr<OwnMpi> own_mpi, MPI_Comm parent)
    : limits_(limits),
      own_mpi_(std::move(own_mpi)),
      communicator_(copy_of(parent)),
      machine_(machine_within(communicator_, limits.ranks_on_a_machine)),
      heads_(communicator_, machine_, limits) {
  MPI_Comm_rank(communicator_, &rank_);
  MPI_Comm_size(communicator_, &ranks_);
  packets_sent_.resize(ranks_);
  if (!own_mpi_) hosts_end_.emplace([this] { close(); });
}

MpiTransport::~MpiTransport() {
  if (hosts_end_) {
    hosts_end_.reset();
    return;
  }
  if (own_mpi_->is_abandoned()) {
    // Their memory is MPI's until the job ends.
    static const std::tuple kUnfinished(std::move(heads_), std::move(outboxes_), std::move(arrivals_));
    return;
  }
  finish_transfers();
  close();
}

void MpiTransport::close() {
  while (is_sending()) advance_sends();
  heads_.close();
  MPI_Comm_free(&machine_);
  MPI_Comm_free(&communicator_);
}

void MpiTransport::send(int destination, Packet packet) {
  ++packets_sent_[destination];
  const bool is_small = packet.attachments.empty() && packet.loans.empty() && packet.bytes.size() < limits_.head_bytes;
  if (!is_small || (!packet.may_overtake && outboxes_.contains(destination))) return send_framed(destination, packet);
  WireWriter(packet).put(packet.may_overtake ? Form::overtaking : Form::bare);
  MPI_Request request = heads_.send(destination, {packet.bytes.data(), packet.bytes.size()});
  if (is_complete(request)) {
    ++completions_;
  } else {
    outboxes_[destination].started.push_back({std::move(packet), {request}});
  }
}

[[gnu::noinline]] void MpiTransport::send_framed(int destination, Packet& packet) {
  if (const auto busy = outboxes_.find(destination); busy != outboxes_.end()) {
    Outbox& outbox = busy->second;
    if (outbox.waiting.empty() && outbox.started.size() < limits_.packets_in_flight) {
      outbox.started.push_back(start_send(destination, std::move(packet)));
    } else {
      outbox.waiting.push_back(std::move(packet));
    }
  } else if (Transfer transfer = start_send(destination, std::move(packet)); !is_over(transfer)) {
    outboxes_[destination].started.push_back(std::move(transfer));
  }
}

Transfer MpiTransport::start_send(int destination, Packet packet) {
  frame(packet);
  WireWriter(packet).put(Form::framed);
  Transfer transfer{std::move(packet)};
  const Bytes& bytes = transfer.packet.bytes;
  const std::size_t head_bytes = bytes.size() <= limits_.head_bytes ? bytes.size() : sizeof(Footer) + sizeof(Form);
  const std::size_t rest = bytes.size() - head_bytes;
  transfer.requests.push_back(heads_.send(destination, {bytes.data() + rest, head_bytes}));
  post_pieces(MPI_Isend, destination, bytes.data(), rest, transfer);
  post_attachments(MPI_Isend, destination, &Loan::from, transfer);
  return transfer;
}

bool MpiTransport::is_over(Transfer& transfer) {
  for (; transfer.completed < transfer.requests.size(); ++transfer.completed, ++completions_) {
    if (!is_complete(transfer.requests[transfer.completed])) return false;
  }
  return true;
}

void MpiTransport::finish_copies() {
  const auto is_local = [&](const auto& entry) { return heads_.is_on_this_machine(entry.first); };
  const std::uint64_t limit = completions_ + 4 * kMostLocalPieces;  // A stream of packets must not keep it here.
  Clock::time_point last_move = Clock::now();
  while (
      completions_ != stalled_at_ && completions_ < limit &&
      (heads_.is_sending() || std::ranges::any_of(outboxes_, is_local) || std::ranges::any_of(arrivals_, is_local))) {
    const std::uint64_t before = completions_;
    move_along();
    if (completions_ != before) last_move = Clock::now();
    if (Clock::now() - last_move > kPatience) stalled_at_ = completions_;
  }
}

void MpiTransport::advance_sends() {
  completions_ += heads_.advance_sends();
  for (auto entry = outboxes_.begin(); entry != outboxes_.end();) {
    auto& [destination, outbox] = *entry;
    while (!outbox.started.empty() && is_over(outbox.started.front())) {
      outbox.started.pop_front();
      if (outbox.waiting.empty()) continue;
      outbox.started.push_back(start_send(destination, std::move(outbox.waiting.front())));
      outbox.waiting.pop_front();
    }
    entry = outbox.started.empty() ? outboxes_.erase(entry) : std::next(entry);
  }
}

/// Returns whether a packet has arrived.
bool MpiTransport::move_along() {
  advance_sends();
  std::optional<Packet> packet = receive();
  if (packet) set_aside_.push_back(std::move(*packet));
  return packet.has_value();
}

bool MpiTransport::advance() {
  const std::uint64_t before = completions_;
  for (std::size_t count = 0; count < limits_.packets_in_flight && move_along();) ++count;
  has_news_ = has_news_ || completions_ != before;
  return has_news_ || !set_aside_.empty();
}

[[gnu::flatten]] std::optional<Packet> MpiTransport::poll() {
  has_news_ = false;
  if (is_transferring()) return poll_transfers();
  const std::optional<Head> head = heads_.receive();
  if (!head) return std::nullopt;
  if (admit(*head)) return Packet{Bytes(without_form(*head))};
  return receive();
}

[[gnu::noinline]] std::optional<Packet> MpiTransport::poll_transfers() {
  if (is_sending()) advance_sends();
  if (set_aside_.empty()) return receive();
  Packet packet = std::move(set_aside_.front());
  set_aside_.pop_front();
  return packet;
}

[[gnu::noinline]] std::optional<Packet> MpiTransport::receive() {
  for (;;) {
    for (auto& [source, queue] : arrivals_) {
      if (!is_whole(source, queue.front())) {
        if (!heads_.is_on_this_machine(source)) post_ahead(source, queue);
        continue;
      }
      Packet packet = std::move(queue.front().packet);
      queue.pop_front();
      if (queue.empty()) arrivals_.erase(int{source});
      return packet;
    }
    const std::optional<Head> head = heads_.receive();
    if (!head) return std::nullopt;
    if (admit(*head)) return Packet{Bytes(without_form(*head))};
  }
}

/// Returns whether the head is a whole packet that has none to wait for. Otherwise it becomes one of the arrivals.
[[gnu::always_inline]] inline bool MpiTransport::admit(const Head& head) {
  ++heads_received_;
  const auto form = static_cast<Form>(head.bytes.back());
  if (form == Form::overtaking || (form == Form::bare && !arrivals_.contains(head.source))) return true;
  add_arrival(head, form);
  return false;
}

[[gnu::noinline]] void MpiTransport::add_arrival(const Head& head, Form form) {
  arrivals_[head.source].push_back(arrival_of(without_form(head), form));
}

/// Posts the receives that have become possible.
bool MpiTransport::is_whole(int source, Arrival& arrival) {
  while (is_over(arrival)) {
    switch (arrival.next) {
      case Arrival::Next::body:
        arrival.packet.bytes.resize(arrival.footer.body_bytes);
        post_pieces(MPI_Irecv, source, arrival.packet.bytes.data(), arrival.footer.body_bytes, arrival);
        arrival.next = Arrival::Next::attachments;
        break;
      case Arrival::Next::attachments:
        unframe(arrival.packet, arrival.footer);
        post_attachments(MPI_Irecv, source, &Loan::to, arrival);
        arrival.next = Arrival::Next::nothing;
        break;
      case Arrival::Next::nothing:
        return true;
    }
  }
  return false;
}

/// Lets a network move the later packets too. Their pieces have one tag, so receives are posted in the packets' order.
/// Within a machine it would gain nothing, since there the processors do the copying.
void MpiTransport::post_ahead(int source, std::list<Arrival>& queue) {
  std::size_t count = 0;
  for (Arrival& arrival : queue) {
    if (arrival.next != Arrival::Next::nothing) is_whole(source, arrival);
    if (arrival.next != Arrival::Next::nothing || ++count == limits_.packets_in_flight) return;
  }
}

void MpiTransport::set_aside_or_yield() {
  if (!move_along()) std::this_thread::yield();
}

/// Keeps packets moving meanwhile: another rank may join the collective only after its transfers with this one.
MpiCollectives MpiTransport::over(MPI_Comm communicator) {
  if (communicator == MPI_COMM_NULL) fail("a session takes no calls after MPI_Finalize");
  return {communicator, [this](MPI_Request& request) {
            while (!is_complete(request)) set_aside_or_yield();
          }};
}

void MpiTransport::finish_transfers() {
  has_news_ = false;
  MPI_Request request = MPI_REQUEST_NULL;
  std::uint64_t heads_due = 0;
  MPI_Ireduce_scatter_block(packets_sent_.data(), &heads_due, 1, MPI_UINT64_T, MPI_SUM, communicator_, &request);
  while (!is_complete(request) || heads_received_ < heads_due || is_transferring()) {
    set_aside_or_yield();
    set_aside_.clear();
  }
}

}  // namespace

std::unique_ptr<Transport> make_mpi_transport(const MpiLimits& limits, bool has_threads) {
  return std::make_unique<MpiTransport>(limits, std::make_unique<OwnMpi>(has_threads), MPI_COMM_WORLD);
}

std::unique_ptr<Transport> make_hosts_mpi_transport(const HostsCommunicator& communicator) {
  return std::make_unique<MpiTransport>(MpiLimits{}, nullptr, *static_cast<const MPI_Comm*>(communicator.address()));
}

}  // namespace frag::rt

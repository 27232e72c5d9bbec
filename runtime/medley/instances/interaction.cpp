// Sends and receives.
//
// An ASYNC send packs its values and is over. A SYNC send makes an offer and waits until that is taken. A large
// contiguous content is not packed but lent: within a rank the receive copies it, and between ranks it answers with the
// place for it, to which the transport then carries it.
#include "runtime/medley/instances/interaction.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "runtime/schedule/rank.hpp"

namespace frag::rt::medley {
namespace {

using Kind = Envelope::Kind;

/// Below this, two copies cost less than the two more messages of a loan.
constexpr std::size_t kLeastLentBytes = std::size_t{16} << 10;

class Send final : public Interaction {
 public:
  Send(Instance& instance, const Call& call, Site place)
      : Interaction(instance, instance.task.sends[call.operation], call, place),
        operation_(call.operation),
        may_lend_(call.may_lend),
        is_for_all_(call.peer == MDL_ANY_SOURCE && info_.steps.count == 0) {}

  void start() override {
    resolve_peer();
    for_each_destination([&](int rank) { send_to(rank); });
    packed_.reset();
    is_done = untaken_.empty();
  }

  void take(const Delivery& delivery, Value /*value*/) override {
    const Envelope& heard = delivery.envelope;
    follow(heard.cause);
    if (heard.kind == Kind::ready) {
      answer(delivery, {.kind = Kind::written, .loan = heard.loan}, rt::Header::kLoan);
      return;
    }
    untaken_.erase(untaken_.find(heard.source.rank));
    is_done = untaken_.empty();
  }

  [[nodiscard]] std::string text() const override { return text_as("send"); }
  [[nodiscard]] std::optional<Need> need() const override {
    const char* name = info_.name;
    for (const InteractionInfo& receive : owner.home.specification.tasks[info_.peer].receives) {
      if (receive.peer != owner.address.task || std::ranges::count(receive.matches, operation_) == 0) continue;
      name = receive.name;
      break;
    }
    const int first = *untaken_.begin();
    return Need{{info_.peer, first}, -1, fmt::format("{}_started[{}]", name, first)};
  }

 private:
  void send_to(int rank) {
    // Of a send to a task or a subset, the sender need not take its own copy.
    const bool is_own_copy = is_for_all_ && info_.peer == owner.address.task && rank == owner.address.rank;
    Envelope envelope{.kind = Kind::message, .operation = operation_};
    if (!info_.synchronous && !is_own_copy) envelope.position = owner.number_of(site);
    if (info_.synchronous && !is_own_copy) {
      untaken_.insert(rank);
      envelope.kind = Kind::offer;
      envelope.reply_to = reinterpret_cast<std::uintptr_t>(static_cast<Request*>(this));
      const std::span<std::byte> memory = may_lend_ ? exposed() : std::span<std::byte>{};
      if (memory.size() >= kLeastLentBytes) {
        if (lent.empty()) lend(footprint_of(scope(), info_.content));
        envelope.loan = {.from = memory.data(), .bytes = memory.size()};
        owner.post(info_.peer, range::point(rank), envelope, {});
        return;
      }
    }
    if (!packed_.has_buffer()) packed_ = pack_content(operation_);
    if (is_own_copy && !owner.keeps_own_copy(operation_, packed_.buffer().size)) return;
    owner.post(info_.peer, range::point(rank), envelope, packed_);
  }

  int operation_;
  bool may_lend_;
  bool is_for_all_;
  Value packed_;
  std::multiset<int, std::less<>, RecordAllocator<int>> untaken_;
};

class Receive final : public Interaction {
 public:
  Receive(Instance& instance, const Call& call, Site place)
      : Interaction(instance, instance.task.receives[call.operation], call, place),
        place_(instance.place_of_receive(call.operation)) {}

  void start() override {
    resolve_peer();
    claim_content();
    is_done = peer_ == MDL_PROC_NULL;
    if (is_done) return;
    if (info_.peer == owner.address.task) account_for_own_copies();
    if (peer_ != MDL_ANY_SOURCE || info_.subset.count == 0) return listen_to(peer_);
    for (const Formula member : info_.subset) listen_to(scope()(member));
  }

  void take(const Delivery& delivery, Value value) override {
    const Envelope& heard = delivery.envelope;
    if (heard.kind == Kind::fetched) {
      is_done = true;
      return;
    }
    follow(heard.cause);
    std::byte* copy = nullptr;  // Where lent bytes are still to be put.
    if (heard.kind != Kind::written) {
      source = heard.source.rank;
      landing_ = std::move(value);
    }
    if (heard.kind != Kind::written && !place_.takes(landing_)) {
      const auto bytes = static_cast<Int>(landing_.has_buffer() ? landing_.buffer().size : heard.loan.bytes);
      check_length(scope(), info_, owner.home.specification.tasks[info_.peer].sends[heard.operation], bytes);
      if (std::ranges::any_of(info_.content, is_open)) claim_content(bytes);
      if (!landing_.has_buffer()) copy = place_for(heard.loan);
      if (copy != nullptr && !owner.home.mailbox.endpoint().has_worker(delivery.message->sender))
        return answer(delivery, {.kind = Kind::ready, .loan = {heard.loan.from, copy, heard.loan.bytes}});
    }
    {
      const Step step(*this, info_.step);
      if (copy != nullptr) std::memmove(copy, heard.loan.from, heard.loan.bytes);
      if (landing_.has_buffer()) unpack_content(std::exchange(landing_, {}));
    }
    if (heard.kind != Kind::message) answer(delivery, {.kind = Kind::taken});
    is_done = true;
  }

  [[nodiscard]] bool hears_program() const override { return owner.home.is_outside(info_.peer); }
  [[nodiscard]] std::string text() const override { return text_as("receive"); }
  [[nodiscard]] std::optional<Need> need() const override {
    if (peer_ < 0) return std::nullopt;
    const InteractionInfo& send = owner.home.specification.tasks[info_.peer].sends[info_.matches[0]];
    return Need{{info_.peer, peer_}, info_.step, fmt::format("{}[{}]", send.name, peer_)};
  }

 private:
  void listen_to(Int rank) {
    for (const int send : info_.matches) channels.push_back({info_.peer, send, rank});
  }

  void unpack_content(const Value& packed) {
    if (place_.takes(packed)) return place_.write(packed);
    unpack(scope(), info_.content, packed);
    place_.learn(scope(), info_.content, packed);
  }

  void account_for_own_copies() {
    const int own = owner.address.rank;
    const bool may_take_one = peer_ == own || (peer_ == MDL_ANY_SOURCE && is_in_subset(own));
    for (const int send : info_.matches) {
      OwnCopies& copies = owner.own_copies[send];
      if (may_take_one && copies.have_lapsed()) {
        fail(
            "%s could take the instance's own copies of `%s`, but it has left so many unreceived that they were "
            "dropped; to keep them, send to each instance by its number",
            text().c_str(), owner.task.sends[send].name);
      }
      may_take_one ? copies.ask() : copies.pass_over();
    }
  }

  static bool is_open(const PieceInfo& piece) {
    return piece.axes.count == 1 && piece.axes[0].count == nullptr && piece.axes[0].range < 0;
  }

  std::byte* place_for(const Loan& offer) {
    if (std::byte* const own = exposed(static_cast<Int>(offer.bytes)).data()) return own;
    landing_ = Value::uninitialised(Value::Kind::block, offer.bytes, element_of(owner.task, info_.content));
    return landing_.buffer().data();
  }

  KnownPlace& place_;
  Value landing_;  ///< What is still to be unpacked.
};

}  // namespace

std::unique_ptr<Request> make_send(Instance& owner, const Call& call, Site site) {
  if (owner.home.is_outside(owner.task.sends[call.operation].peer)) return make_outside_send(owner, call, site);
  return std::make_unique<Send>(owner, call, site);
}

std::unique_ptr<Request> make_receive(Instance& owner, const Call& call, Site site) {
  if (owner.home.is_outside(owner.task.receives[call.operation].peer) && owner.home.outside.client == nullptr)
    return make_server_receive(owner, call, site);
  return std::make_unique<Receive>(owner, call, site);
}

}  // namespace frag::rt::medley

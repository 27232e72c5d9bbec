// Sends and receives between a program and a foreign task.
//
// The program never waits for the task: a send leaves its message at the server, and a receive takes what is there, or
// nothing. From another rank than the server's, both are messages to worker 0. Each of them follows from a call of
// an instance, so the end of a run is found as in any other.
#include <algorithm>

#include "runtime/medley/foreign/client.hpp"
#include "runtime/medley/foreign/server.hpp"
#include "runtime/medley/instances/interaction.hpp"

namespace frag::rt::medley {
namespace {

std::string_view bytes_in(const Value& block) { return {block.text(), block.buffer().size}; }

Value block_of(const std::string& bytes, const TaskInfo& task, const InteractionInfo& interaction) {
  Value block = Value::uninitialised(Value::Kind::block, bytes.size(), element_of(task, interaction.content));
  std::memcpy(block.buffer().data(), bytes.data(), bytes.size());
  return block;
}

void leave_at_server(Server& server, int foreign_task, Address source, int send, const Value& packed) {
  server.send(foreign_task, {Header::Kind::message, source.task, source.rank, send}, bytes_in(packed));
}

/// Unset if nothing is there.
Value fetch_from_server(const Home& home, Address receiver, int receive, Int bytes) {
  const TaskInfo& task = home.specification.tasks[receiver.task];
  const std::optional<std::string> found = home.outside.server->take(task.receives[receive], receiver.rank, bytes);
  return found ? block_of(*found, task, task.receives[receive]) : Value();
}

/// In either direction.
class OutsideSend final : public Interaction {
 public:
  OutsideSend(Instance& instance, const Call& call, Site place)
      : Interaction(instance, instance.task.sends[call.operation], call, place), operation_(call.operation) {}

  void start() override {
    resolve_peer();
    for_each_destination([&](int rank) { send_to(rank); });
    is_done = true;
  }
  void take(const Delivery& /*delivery*/, Value /*value*/) override {}

  [[nodiscard]] std::string text() const override { return text_as("send"); }

 private:
  void send_to(int rank) {
    const auto [is_open, server, client] = owner.home.outside;
    if (client == nullptr && (!is_open || (server != nullptr && !server->is_attached(info_.peer)))) {
      checked_size(scope(), info_.content);  // A wrong call must not fail only once somebody attaches.
      return;
    }
    const Value packed = pack_content(operation_);
    if (client != nullptr) {
      client->send({Header::Kind::message, info_.peer, rank, operation_}, bytes_in(packed));
    } else if (server != nullptr) {
      leave_at_server(*server, info_.peer, owner.address, operation_, packed);
    } else {
      owner.post(info_.peer, range::point(0), {.kind = Envelope::Kind::outward, .operation = operation_}, packed);
    }
  }

  int operation_;
};

/// The program's. A foreign task's receive is an ordinary one, which `Instance::hear_program` feeds.
class ServerReceive final : public Interaction {
 public:
  ServerReceive(Instance& instance, const Call& call, Site place)
      : Interaction(instance, instance.task.receives[call.operation], call, place), operation_(call.operation) {}

  void start() override {
    resolve_peer();
    claim_content();
    const Outside& outside = owner.home.outside;
    const Int bytes = peer_ == MDL_PROC_NULL ? 0 : checked_size(scope(), info_.content);
    if (peer_ == MDL_PROC_NULL || !outside.is_open) {
      is_done = true;
    } else if (outside.server != nullptr) {
      end_with(fetch_from_server(owner.home, owner.address, operation_, bytes));
      if (source == MDL_PROC_NULL) owner.yield();  // Or a loop that polls would keep the worker to itself.
    } else {
      owner.post(info_.peer, range::point(0),
                 {.kind = Envelope::Kind::query,
                  .operation = operation_,
                  .position = bytes,
                  .reply_to = reinterpret_cast<std::uintptr_t>(static_cast<Request*>(this))},
                 {});
    }
  }
  void take(const Delivery& /*delivery*/, Value value) override { end_with(value); }

  [[nodiscard]] std::string text() const override { return text_as("receive"); }

 private:
  void end_with(const Value& found) {
    is_done = true;
    if (!found.has_buffer()) return;
    const Step step(*this, info_.step);
    unpack(scope(), info_.content, found);
    source = 0;
  }

  int operation_;
};

}  // namespace

std::unique_ptr<Request> make_outside_send(Instance& owner, const Call& call, Site site) {
  return std::make_unique<OutsideSend>(owner, call, site);
}

std::unique_ptr<Request> make_server_receive(Instance& owner, const Call& call, Site site) {
  return std::make_unique<ServerReceive>(owner, call, site);
}

void Home::attend_server(const Delivery& delivery) {
  const Envelope& heard = delivery.envelope;
  const Message& message = *delivery.message;
  if (heard.kind == Envelope::Kind::outward)
    return leave_at_server(*outside.server, InstanceMessages::get<ForInstance>(message).task, heard.source,
                           heard.operation, message.value);
  mailbox.send(make_message(ForRequest{heard.reply_to}, {.kind = Envelope::Kind::fetched, .cause = heard.cause},
                            fetch_from_server(*this, heard.source, heard.operation, heard.position)),
               message.sender);
}

[[gnu::noinline]] void Instance::hear_program() {
  Client& client = *home.outside.client;
  const auto waits = [](const Request& request) { return request.is_awaited && request.hears_program(); };
  while (Request* const waiting = requests_.find_if(waits)) {
    const std::optional<Client::Frame> frame = client.next();
    if (!frame) {
      Delivery nothing(make_message(ForRequest{}, {.kind = Envelope::Kind::fetched}, {}));
      hand_to(*waiting, nothing);
      continue;
    }
    const Header& header = frame->header;
    const TaskInfo& sender = home.specification.tasks[header.task];
    deliver(Delivery(make_message(
        ForRequest{},
        {.kind = Envelope::Kind::message, .operation = header.send, .source = {header.task, header.instance}},
        block_of(frame->bytes, sender, sender.sends[header.send]))));
    if (matching_.kept_bytes() + matching_.kept() * kBytesToKeepMessage > client.terms().backlog) {
      fail("more than %zu KiB have come for which it has called no receive, the last from the send `%s`",
           client.terms().backlog >> 10, sender.sends[header.send].name);
    }
  }
}

}  // namespace frag::rt::medley

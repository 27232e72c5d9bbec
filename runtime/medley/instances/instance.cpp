#include "runtime/medley/instances/instance.hpp"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "runtime/medley/instances/allocations.hpp"
#include "runtime/regions/blame.hpp"
#include "runtime/schedule/rank.hpp"
#include "runtime/schedule/running.hpp"

namespace frag::rt::medley {
namespace {

thread_local constinit Instance* running = nullptr;

struct AsRunning {
  explicit AsRunning(Instance& instance) { running = &instance; }
  AsRunning(const AsRunning&) = delete;
  AsRunning& operator=(const AsRunning&) = delete;
  ~AsRunning() { running = nullptr; }
};

std::string place_of(Site site) { return fmt::format("{}:{}", site.file, site.line); }

[[noreturn, gnu::noinline]] void blame(Site site, const Instance& instance, const std::exception& error) {
  throw RunError(
      fmt::format("{}: error: in {}: {}\n", place_of(site), instance.home.text(instance.address), error.what()));
}

}  // namespace

Instance::Instance(Home& host, Address own, int account)
    : home(host),
      task(host.specification.tasks[own.task]),
      address(own),
      has_pointers(std::ranges::count(task.variables, nullptr, &VariableInfo::length) > 0),
      grid(host.unfolder, task, host.count(own.task)),
      written(host.worker.stats().matches_tried),
      lent(host.worker.stats().matches_tried),
      own_copies(task.sends.count),
      account_(account),
      uses_(host.specification.collectives.count - kSubsetBarrier),
      places_(task.sends.count + task.receives.count),
      matching_(host.worker.stats().matches_tried) {}

Instance& Instance::current() {
  if (running == nullptr) fail("MeDLey's functions are for MDL_Main and what it calls, and not for other threads");
  return *running;
}

bool Instance::is_any_running() { return running != nullptr; }

template <class Action>
void Instance::blaming(Site site, const Action& action) const {
  try {
    action();
  } catch (const RunError&) {
    throw;
  } catch (const std::exception& error) {
    blame(site, *this, error);
  }
}

void Instance::ask(Site site, void (*action)(const void*), const void* argument) {
  if (&current() != this) fail("this is the Vdata of %s", home.text(address).c_str());
  site_ = site;
  action_ = action;
  action_argument_ = argument;
  fiber_->suspend();
}

/// The memory comes zeroed from the system, so an instance pays only for the part of an array that it touches.
[[gnu::noinline]] void Instance::start() {
  constexpr std::size_t kAlignment = 64;
  const Unfolder& unfolder = home.unfolder;
  std::vector<std::byte*> starts;
  for (const RunInfo& run : task.runs) {
    const auto bytes = static_cast<std::size_t>(run.bytes(unfolder).integer());
    auto* const memory = static_cast<std::byte*>(runs_.emplace_back(std::calloc(bytes + 2 * kAlignment, 1)).get());
    if (memory == nullptr) fail("out of memory: cannot allocate %zu bytes", bytes);
    starts.push_back(memory + -reinterpret_cast<std::uintptr_t>(memory) % kAlignment + run.lead);
  }
  for (const VariableInfo& variable : task.variables)
    addresses_.push_back(variable.length != nullptr ? starts[variable.run] + variable.offset(unfolder).integer()
                                                    : nullptr);

  const std::size_t stack = unfolder.settings.options.stack_bytes;
  fiber_ = std::make_unique<Fiber>(
      stack,
      fmt::format("{}: error: {} has overflowed its stack of {} KiB; raise --stack, or keep large arrays in `uses`\n",
                  place_text(task.location), home.text(address), stack >> 10),
      [this] { task.main(home.unfolder, *this, addresses_.data()); });
}

Int Instance::run_own_code() {
  Worker& worker = home.worker;
  if (Recorder* const recorder = Recorder::current) causes_.begin_piece(*recorder, home.unfolder, *node_);
  const Int elapsed = worker.run_timed(*node_, [this] {
    const AsRunning mark(*this);
    fiber_->resume();
  });
  worker.stats().code_seconds += 1e-9 * static_cast<double>(elapsed);
  ++worker.stats().fragments;
  return elapsed;
}

// It is flattened, as `perform` is, since the processor mispredicts each return from a call that has switched stacks.
[[gnu::flatten]] void Instance::run(NodeState& node) {
  Worker& worker = home.worker;
  Credit& credit = home.unfolder.limits().credit;
  node_ = &node;
  if (std::exchange(node.phase, Phase::active) == Phase::released) credit.end_release(account_);
  if (!fiber_) start();
  constexpr int kMostWaitsInARow = 256;  // The thread may have other workers to serve.
  Int work = 0;
  for (int waits = 0; !worker.is_stopping();) {
    home.mailbox.flush();
    home.mailbox.finish_copies();
    work += run_own_code();
    if (worker.is_stopping()) return;
    if (fiber_->is_over()) return end();
    blaming(site_, [&] {
      action_(action_argument_);
      if (home.outside.client != nullptr) hear_program();
    });
    is_suspended_ = awaited_ > 0;
    if (is_suspended_) {
      if (!home.unfolder.queues().ready.empty()) return;
      home.mailbox.flush(/*is_waiting=*/true);
      if (++waits == kMostWaitsInARow || !home.wait_with(node, std::exchange(work, 0))) return;
      home.mailbox.expect_to_send(last_recipient_);
      continue;
    }
    if (std::exchange(yields_, false)) return home.set_aside(node);
    if (std::exchange(has_sent_, false) && credit.must_hold(account_, true)) return credit.hold(node, account_);
  }
}

[[gnu::noinline]] void Instance::end() {
  if (!requests_.empty()) {
    const Request& first = *requests_.all().front();
    blaming(first.site, [&] { fail("it has ended without waiting for %s", first.text().c_str()); });
  }
  is_over_ = true;
  fiber_.reset();
  runs_.clear();
  for (Delivery& delivery : matching_.take_all()) deliver(std::move(delivery));
  home.unfolder.finish(*node_);
}

Request& Instance::begin(const Call& call, Site site, bool blocks) {
  const auto make = call.kind == Call::Kind::send      ? make_send
                    : call.kind == Call::Kind::receive ? make_receive
                                                       : make_collective;
  Request& request = requests_.add(make(*this, call, site));
  request.blocks = blocks;
  causes_.begin_request(request.causes);
  request.start();
  if (request.is_done || request.channels.empty()) return request;
  matching_.listen(request);
  while (matching_.kept() > 0 && !request.channels.empty()) {
    std::optional<Delivery> delivery = matching_.take_oldest(request.channels);
    if (!delivery) break;
    consume(request, *delivery);
  }
  return request;
}

void Instance::await(Request& request) {
  last_source = MDL_PROC_NULL;
  if (request.is_done) return retire(request);
  request.is_awaited = true;
  ++awaited_;
}

void Instance::await(Int number) {
  last_source = MDL_PROC_NULL;
  if (number == 0) return;
  Request* const request = requests_.find(number);
  if (request == nullptr) fail("this request has been waited for already, or is another instance's");
  await(*request);
}

void Instance::await_all() {
  for (Request* const request : requests_.all()) {
    request->is_awaited = true;
    if (request->is_done) retire(*request);
  }
  awaited_ = static_cast<int>(requests_.size());
}

void Instance::retire(const Request& request) {
  causes_.await(request.causes);
  if (request.source != MDL_PROC_NULL) last_source = request.source;
  if (!request.written.empty()) written.remove(request.written);
  if (!request.lent.empty()) lent.remove(request.lent);
  requests_.erase(request);
}

[[gnu::noinline]] Int Instance::begin_step(Request& request, int number) {
  causes_.begin_step(*Recorder::current, home.unfolder, *node_, number, request.causes);
  return now_in_nanoseconds();
}

void Instance::hand_to(Request& request, Delivery& delivery) {
  causes_.resume(request.causes);
  blaming(request.site, [&] { request.take(delivery, std::move(delivery.message->value)); });
  if (request.is_done || request.source != MDL_PROC_NULL) matching_.withdraw(request);
  if (!request.is_done || !request.is_awaited) return;
  retire(request);
  if (--awaited_ == 0 && std::exchange(is_suspended_, false)) home.unfolder.queues().make_ready(*node_);
}

void Instance::consume(Request& request, Delivery& delivery) {
  hand_to(request, delivery);
  home.mailbox.discard(std::move(delivery.message));
}

[[gnu::noinline, gnu::flatten]] void Instance::deliver(Delivery&& delivery) {
  Request* const request = matching_.listener_of(delivery.envelope);
  request != nullptr ? consume(*request, delivery) : keep_or_refuse(std::move(delivery));
}

[[gnu::noinline]] void Instance::keep_or_refuse(Delivery&& delivery) {
  // One of a collective shows that this instance has left it out.
  if (!is_over_ || (delivery.envelope.is_collective() && matching_.kept() == 0))
    return matching_.keep(std::move(delivery));
  // The sender of an offer waits, and is reported for that. Only the sender of a message can name its call.
  if (const Envelope& unread = delivery.envelope; unread.kind == Envelope::Kind::message && unread.position != 0) {
    const auto [sending_task, sender] = unread.source;
    home.mailbox.send(make_message(ForInstance{sending_task, sender},
                                   {.kind = Envelope::Kind::unreceived,
                                    .operation = unread.operation,
                                    .source = address,
                                    .position = unread.position},
                                   {}),
                      home.worker_of(sending_task, sender));
  }
  home.mailbox.discard(std::move(delivery.message));
}

void Instance::mourn(const Envelope& notice) {
  const auto order = [](const Envelope& each) { return std::tuple(each.position, each.operation, each.source.rank); };
  if (!lost_ || order(notice) < order(*lost_)) lost_ = notice;
}

Int Instance::number_of(Site site) {
  const auto is_it = [&](const Site& known) { return known.line == site.line && known.file == site.file; };
  const Int before = std::ranges::find_if(send_sites_, is_it) - send_sites_.begin();
  if (before == std::ssize(send_sites_)) send_sites_.push_back(site);
  return before + 1;
}

std::size_t Instance::bytes_from(const std::byte* place) const {
  for (int number = 0; number < task.variables.count; ++number) {
    const VariableInfo& variable = task.variables[number];
    if (variable.length == nullptr) continue;
    const std::size_t bytes = variable.length(home.unfolder).integer() * variable.element.size;
    const auto offset = reinterpret_cast<std::uintptr_t>(place) - reinterpret_cast<std::uintptr_t>(addresses_[number]);
    if (offset < bytes) return bytes - offset;
  }
  return allocated_from(place);
}

template <class Addressee>
MessagePtr Instance::message_to(const Addressee& addressee, Envelope& envelope, Value value) {
  has_sent_ = true;
  envelope.source = address;
  envelope.cause = cause();
  MessagePtr message = make_message(addressee, envelope, std::move(value));
  message->debtor = {home.mailbox.worker(), account_};
  message->charge = charge_for(message->value);
  return message;
}

[[gnu::noinline, gnu::flatten]] void Instance::post(const Peer& peer, Envelope envelope, Value value) {
  if (carries_own_debt(value)) home.mailbox.debts().charge_block(account_, value);
  last_recipient_ = peer.worker;
  home.mailbox.send(message_to(ForInstance{peer.address.task, peer.address.rank}, envelope, std::move(value)),
                    peer.worker);
}

[[gnu::noinline]] void Instance::post(int to_task, Range ranks, Envelope envelope, const Value& value) {
  Mailbox& mailbox = home.mailbox;
  const int here = mailbox.worker();
  if (carries_own_debt(value)) mailbox.debts().charge_block(account_, value);
  const int first = home.worker_of(to_task, ranks.first);
  if (ranks.first == ranks.last) return post({{to_task, static_cast<int>(ranks.first)}, first}, envelope, value);
  const auto message = [&] { return message_to(ForInstances{to_task, ranks}, envelope, value); };
  const int count = home.worker_of(to_task, ranks.last) - first + 1;
  if (count > 1 || first != here) mailbox.multicast(message(), first, count);
  if (here >= first && here < first + count) mailbox.send(message(), here);
}

bool Instance::keeps_own_copy(int send, std::size_t bytes) {
  if (own_copies[send].add(bytes)) return true;
  // A message that it has sent itself by number stays, to be reported as not received.
  const Channel own{address.task, send, address.rank};
  while (std::optional<Delivery> copy = matching_.take_oldest({&own, 1})) {
    if (copy->envelope.position != 0 || copy->envelope.kind != Envelope::Kind::message) {
      matching_.keep(*std::move(copy));
      break;
    }
    home.mailbox.discard(std::move(copy->message));
  }
  return false;
}

void Instance::reshape_grid(int* extents) {
  grid.reshape(extents);
  const std::string shape =
      fmt::format("{} ({})", fmt::join(std::span(extents, grid.dimensions()), " x "), place_of(site_));
  post(address.task, range::point(0),
       {.kind = Envelope::Kind::shape, .position = grid.identity(), .turn = shapes_chosen_++},
       Value::string(shape.data(), shape.size()));
}

[[gnu::noinline]] std::uint64_t Instance::next_turn_of_subset(int collective, const std::vector<int>& subset) {
  const auto [entry, is_new] = subset_turns_.try_emplace({collective, subset});
  // Uses with different subsets count from different starts: FNV-1a, over whole ranks.
  if (is_new) {
    entry->second = 0xcbf29ce484222325;
    for (const int rank : subset) entry->second = (entry->second ^ static_cast<std::uint64_t>(rank)) * 0x100000001b3;
    entry->second *= 0x9e3779b97f4a7c15;  // Or subsets that differ in their last rank would start near each other.
  }
  return entry->second++;
}

std::optional<InstanceWait> Instance::describe() const {
  const std::string self = home.text(address);
  InstanceWait wait{{.place = place_of(site_)}, {address.task, address.rank}};
  if (is_over_ && matching_.kept() == 0) {
    if (!lost_) return std::nullopt;
    const InteractionInfo& send = task.sends[lost_->operation];
    wait.place = place_of(send_sites_[lost_->position - 1]);
    wait.text = fmt::format("{} has sent {} to {}", self, cited(send.name, send.location), home.text(lost_->source));
    wait.gap = ", which has ended without receiving it";
    return wait;
  }
  if (is_over_) {
    const Envelope& left = matching_.any_kept();
    wait.place = place_text(task.location);
    wait.text =
        fmt::format("{} has ended without joining {}", self, collective_text(home.specification, left.operation));
    wait.gap = fmt::format(", which {} has begun", home.text(left.source));
    return wait;
  }
  wait.self = self;
  const Request* const awaited = requests_.find_if([](const Request& request) { return request.is_awaited; });
  wait.is_open_to_others = requests_.size() > 1;
  if (awaited == nullptr) {
    wait.is_held = true;
    wait.text = self + " is held back";
    wait.gap = ", because what it sends is not received";
  } else if (const std::optional<Need> need = awaited->need()) {
    const Address other = need->writer;
    const StepInfo reader = need->reader >= 0 ? home.unfolder.program.steps[need->reader] : StepInfo{task.name};
    wait.notes = fmt::format("{}: note: there, `{}` (instance = {}) waits for `{}`\n",
                             need->reader >= 0 ? place_text(reader.location) : wait.place, reader.label, address.rank,
                             need->element);
    wait.awaited = home.text(other);
    wait.text = fmt::format("{} waits in {} for instance {}", self, awaited->text(), other.rank);
    if (other.task != address.task) wait.text += fmt::format(" of `{}`", home.specification.tasks[other.task].name);
    wait.gap = ", which has ended";
  } else {
    wait.text = fmt::format("{} waits in {}", self, awaited->text());
    wait.gap = ", for which nobody sends";
  }
  return wait;
}

}  // namespace frag::rt::medley

// A worker's choice of its next step: a message, a ready fragment, or a region to open.
#include "runtime/schedule/worker.hpp"

#include "runtime/dataflow/fast_paths.hpp"
#include "runtime/machine/seat.hpp"
#include "runtime/memory/allocation_hook.hpp"
#include "runtime/regions/blame.hpp"
#include "runtime/regions/tracing.hpp"
#include "runtime/schedule/rank.hpp"

namespace frag::rt {
namespace {

struct Serving {
  explicit Serving(Worker& worker) { activity.worker.store(&worker, std::memory_order_relaxed); }
  Serving(const Serving&) = delete;
  Serving& operator=(const Serving&) = delete;
  ~Serving() { activity.worker.store(nullptr, std::memory_order_relaxed); }
};

Mailbox::Manner manner_of(const Rank& rank) {
  return {.guards_sends = rank.program.changes_inputs && rank.context.ranks > 1,
          .relays = rank.program.add_instances == nullptr};
}

}  // namespace

Worker::Worker(Rank& rank, int number)
    : rank_(rank),
      tuning_(rank.settings.tuning),
      ending_(rank.endpoint().ending),
      timings_(rank.plan, tuning_.untimed_cost),
      lock_(rank.context.workers > 1),
      mailbox_(rank.endpoint(), rank.endpoint().first_worker + number, manner_of(rank), stats_),
      unfolder_(rank.context, rank.plan, rank.tables(), rank.start, mailbox_, services_, timings_, stats_),
      dice_(trace::mix(static_cast<Int>(rank.settings.options.shuffle), id())) {}

Worker& served_worker() { return *activity.worker.load(std::memory_order_relaxed); }

void Worker::tick() {
  const Int work = mailbox_.clock().tick();
  unfolder_.limits().tick(work);
  for (Service* const service : services_.ticking()) service->tick(work);
  mailbox_.exchange_packets(/*is_waiting=*/unfolder_.queues().ready.empty());
}

void Worker::read_message() {
  MessagePtr message = mailbox_.receive();
  if (!message || !message->has(Header::kUncounted)) unfolder_.limits().lookahead.note_work();
  if (!message) return;
  if (message->service <= ServiceId::stored_arcs) return unfolder_.receive(std::move(message));
  Service* const service = services_.find(message->service);
  if (service == nullptr) fail("internal error: a message has come for a service that the worker lacks");
  service->receive(std::move(message));
}

/// Only what is open can be compared by priority, but nested windows multiply.
bool Worker::should_look_further() {
  if (!unfolder_.can_unfold()) return false;
  const Control& next = unfolder_.queues().unfoldable.front();
  const Agenda& agenda = unfolder_.queues().agenda;
  if (next.plan->has(NodeInfo::kPaced) && static_cast<const Loop&>(next).is_paused) return false;
  if (unfolder_.open_regions() < tuning_.agenda_regions || !agenda.first_is_fragment()) return true;
  return agenda.fragments() < tuning_.agenda_fragments && next.region->priority < agenda.first_priority();
}

void Worker::unfold() {
  // What has just been written goes out first: unfolding is only ever ahead of need.
  if (const bool is_due = mailbox_.clock().spend(tuning_.step_cost); is_due || mailbox_.has_outgoing()) {
    tick();
    for (Service* const service : services_.keeping()) {
      if (is_due) service->find_work();
    }
  }
  WorkQueues& queues = unfolder_.queues();
  if (queues.agenda.empty() || should_look_further()) return unfolder_.unfold_one();
  NodeState& node = queues.agenda.pop();
  if (!node.plan->is_fragment()) return unfolder_.open_call(static_cast<Branch&>(node));
  node.phase = Phase::chosen;
  queues.ready.push(node);
}

void Worker::release_held() {
  if (NodeState* const fragment = unfolder_.limits().credit.release()) unfolder_.queues().ready.push(*fragment);
}

bool Worker::has_work() {
  const auto& [ready, unfoldable, agenda, can_replay] = unfolder_.queues();
  if (!agenda.empty() || unfolder_.root() == nullptr || mailbox_.has_mail() || unfolder_.can_unfold()) return true;
  Limits& limits = unfolder_.limits();
  // Services first: one that keeps each released fragment would otherwise gather them all.
  for (Service* const service : services_.keeping()) {
    if (ready.empty()) service->find_work();
  }
  if (ready.empty() && limits.credit.is_holding()) release_held();
  if (can_replay) return true;
  if (ready.empty() && limits.ensembles.begin_a_short_one() && unfolder_.can_unfold()) return true;
  if (limits.take_overs.deferred().empty()) return !ready.empty();
  if (ready.empty()) limits.take_overs.recall(SIZE_MAX);
  if (ready.empty()) limits.take_overs.copy_for_one();
  return !ready.empty();
}

bool Worker::serve(bool helper) {
  const Serving serving(*this);
  const auto& [ready, unfoldable, agenda, can_replay] = unfolder_.queues();
  bool worked = false;
  for (bool enough = false; !enough && !is_stopping();) {
    mailbox_.collect();
    if (unfolder_.root() != nullptr && !mailbox_.has_collected() && ready.empty() && !unfolder_.can_unfold() &&
        agenda.empty() && !can_replay) {
      tick();
      if (!has_work()) break;
      continue;
    }

    if (!std::exchange(worked, true)) {
      Seat::note_work();
      signs_.is_idle.store(false, std::memory_order_relaxed);
      mailbox_.endpoint().resign(id());
      if (Recorder::current != nullptr) Recorder::current->turn_to(Recorder::Activity::working);
    }
    if (unfolder_.root() == nullptr) {
      if (unfolder_.program.add_instances != nullptr) unfolder_.program.add_instances();
      unfolder_.open_root();
    } else if (mailbox_.has_collected()) {
      const std::uint64_t before = stats_.fragments;
      read_message();
      if (is_stopping()) break;  // It may have run a fragment, while another thread failed.
      enough = helper && stats_.fragments != before;
    } else if (!ready.empty()) {
      enough = run_ready(helper) && helper;
      continue;
    } else if (can_replay && !unfolder_.can_unfold()) {
      const std::uint64_t before = stats_.fragments;
      unfolder_.replayer->replay(helper);
      if (is_stopping()) break;
      enough = helper && stats_.fragments != before;
    } else {
      unfold();
    }
    unfolder_.retire_finished();
  }

  if (helper && worked && !is_stopping()) tick();
  if (!worked) {
    signs_.has_backlog.store(false, std::memory_order_relaxed);
    signs_.is_idle.store(running_ == 0, std::memory_order_relaxed);
    if (Recorder::current != nullptr) {
      unfolder_.charge_offers_to(-1);
      const bool transfers = mailbox_.endpoint().is_transferring();  // Such a thread drives the transfer, or would.
      Recorder::current->turn_to(transfers ? Recorder::Activity::communicating : Recorder::Activity::idle);
    }
  }
  return worked;
}

bool Worker::look_around(Int idle) {
  if (Limits& limits = unfolder_.limits(); limits.is_auditing() && idle >= limits.audit_patience()) {
    limits.end_audit();
    return true;
  }
  if (idle >= tuning_.before_reporting) mailbox_.debts().report_changes();
  for (Service* const service : services_.all()) service->while_idle(idle);
  return mailbox_.has_collected() || mailbox_.has_outgoing();
}

void progress() {
  Worker* const served = activity.worker.load(std::memory_order_relaxed);
  if (served == nullptr || served->rank().context.ranks == 1) return;
  const AllocationHook::Scope unhooked(nullptr);  // What arrives is not the fragment's.
  if (const std::unique_lock lock(served->lock(), std::try_to_lock); lock)
    served->mailbox().exchange_packets(/*is_waiting=*/false);
}

}  // namespace frag::rt

#include "runtime/balance/balancer.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "runtime/machine/clock.hpp"
#include "runtime/regions/element.hpp"

namespace frag::rt {
namespace {

constexpr int kMostLookedAt = 32;  // Of the calls and loops.
constexpr int kMostGiven = 4;      // From the agenda, at once.

struct HasWork {};
struct StealRequest {};
struct Withdrawal {};
/// The sender has reached the priority that is the message's value.
struct Priority {};
/// One of the sender's neighbours is asking.
struct Referral {
  Word<int> thief;
};
using BalancerMessages = Protocol<ServiceId::balancer, 0, HasWork, StealRequest, Withdrawal, Priority, Referral>;

Int new_bytes_of(const NodeState& fragment) {
  if (fragment.plan->takes_over) return 0;
  Int bytes = 0;
  for (const AccessPlan& output : std::span(fragment.plan->outputs, fragment.plan->outputs_end))
    bytes += bytes_of(fragment.region->slots[output.slot]);
  return bytes;
}

bool is_movable(const NodePlan& plan) { return (plan.flags & NodeInfo::kMovable) != 0; }

template <class Visitor>
void for_each_bit(std::uint32_t mask, const Visitor& visit) {
  for (; mask != 0; mask &= mask - 1) visit(mask & -mask);
}

}  // namespace

Balancer::Balancer(Worker& worker, Migration& migration)
    : worker_(worker),
      unfolder_(worker.unfolder()),
      queues_(unfolder_.queues()),
      tuning_(unfolder_.settings.tuning),
      migration_(migration),
      lender_(unfolder_, migration),
      has_ensembles_(!unfolder_.plan.has_priorities &&
                     std::ranges::any_of(unfolder_.plan.nodes(), &NodePlan::is_member)),
      weights_(unfolder_.plan.nodes().size()),
      last_gift_(now_in_nanoseconds()) {
  for (int bit = 1; bit < unfolder_.everyone().size; bit *= 2) {
    if ((unfolder_.id ^ bit) >= unfolder_.everyone().size) continue;
    neighbours_ |= bit;
    if (!worker.mailbox().endpoint().has_worker(unfolder_.id ^ bit)) abroad_ |= bit;
  }
  compares_ = unfolder_.plan.has_priorities;
  if (has_ensembles_) unfolder_.limits().ensembles.enable();
  const auto recurses = [](const NodeInfo& node) {
    return node.kind == NodeKind::recursive_call && (node.flags & NodeInfo::kMovable) != 0;
  };
  has_announced_work_ = has_ensembles_ || std::ranges::any_of(unfolder_.program.nodes, recurses);
  if (has_announced_work_) with_work_ = neighbours_;
}

template <class Body>
void Balancer::tell(std::uint32_t neighbours, const Body& body, const Value& value) {
  for_each_bit(neighbours, [&](std::uint32_t bit) {
    worker_.mailbox().send(BalancerMessages::make(body, {}, {}, value), unfolder_.id ^ static_cast<int>(bit));
  });
}

void Balancer::receive(MessagePtr message) {
  const auto bit = static_cast<std::uint32_t>(message->sender ^ unfolder_.id);
  BalancerMessages::visit(
      *message, [&](const HasWork&) { with_work_ |= bit; },
      [&](const StealRequest&) {
        hungry_ |= bit;
        referred_there_ &= ~bit;
        lender_.note_request();
      },
      [&](const Referral& referral) {
        referred_.insert(referral.thief);
        lender_.note_request();
      },
      [&](const Withdrawal&) { hungry_ &= ~bit; },
      [&](const Priority&) { give_from_agenda(message->sender, message->value.real(), /*gives_first=*/false); });
}

void Balancer::while_idle(Int nanoseconds) {
  if (!worker_.is_running()) ask(/*abroad=*/nanoseconds >= tuning_.before_asking);
}

bool Balancer::may_give(const NodeState& fragment) const {
  return weights_[fragment.plan->statement].is_worth_moving && may_be_replicated(fragment) &&
         tuning_.cost_of_a_byte * bytes_of(surroundings_of(fragment)) < worker_.timings()[*fragment.plan].cost;
}

void Balancer::received_from(int home, const NodeState& task) {
  if (const auto bit = static_cast<std::uint32_t>(home ^ unfolder_.id); std::has_single_bit(bit)) asked_ &= ~bit;
  if (!task.plan->is_member()) return;
  creditor_ = home;
  referred_there_ = 0;
}

void Balancer::has_finished_borrowed() {
  creditor_ = -1;
  if (queues_.ready.empty()) ask(/*abroad=*/true);
}

void Balancer::ask(bool abroad) {
  if (!queues_.unfoldable.empty() || !queues_.agenda.empty() ||
      (unfolder_.limits().is_auditing() && unfolder_.open_regions() > 0))
    return;  // It has more than it may open.
  const std::uint32_t unasked = with_work_ & ~asked_ & ~(abroad ? 0 : abroad_);
  tell(unasked, StealRequest{});
  asked_ |= unasked;
}

// The lesser of two times counts, since a thread that loses its CPU makes any fragment long.
void Balancer::has_timed(const NodeState& fragment, Int nanoseconds, Int estimate) {
  if (has_ensembles_) Ensembles::add_cost(fragment, estimate);
  const NodePlan& plan = *fragment.plan;
  if ((abroad_ == 0 && !compares_) || !is_movable(plan) || plan.writes_sets) return;
  Weight& weight = weights_[plan.statement];
  const Int cost = std::min(nanoseconds, std::exchange(weight.last, nanoseconds));
  weight.is_worth_moving = cost >= tuning_.least_moved_cost &&
                           cost >= tuning_.least_moved_cost + tuning_.cost_of_a_byte * bytes_in_slots(fragment);
  if (weight.is_worth_moving) weight.new_bytes = new_bytes_of(fragment);
  if (weight.is_worth_moving && !std::exchange(has_announced_work_, true)) tell(abroad_, HasWork{});
}

bool Balancer::share(NodeState& next) {
  tell(std::exchange(asked_, 0), Withdrawal{});
  if (compares_) {
    share_by_priority(next);
    return false;
  }
  for_each_bit(hungry_, [&](std::uint32_t bit) {
    if (give_call(unfolder_.id ^ static_cast<int>(bit))) hungry_ &= ~bit;
  });
  for_each_bit(creditor_ >= 0 ? hungry_ & ~referred_there_ : 0, [&](std::uint32_t bit) {
    const int thief = unfolder_.id ^ static_cast<int>(bit);
    if (thief != creditor_ &&
        !std::has_single_bit(static_cast<std::uint32_t>(thief ^ creditor_)))  // It asks by itself.
      worker_.mailbox().send(BalancerMessages::make(Referral{thief}), creditor_);
    referred_there_ |= bit;
  });
  const bool pauses = has_ensembles_ && (hungry_ != 0 || !referred_.empty()) && lender_.pause(next);
  if (lender_.is_pausing()) lend_members();
  const bool keeps = !pauses && may_keep(next);
  if (keeps) backlog_.emplace_back(&next)->phase = Phase::kept;
  if (!backlog_.empty() &&
      (std::ssize(backlog_) >= tuning_.enough_backlog || ++ticks_with_backlog_ >= tuning_.backlog_ticks))
    divide_backlog();
  worker_.mailbox().flush();
  return pauses || keeps;
}

// Within a rank, threads take each other's fragments where they lie.
bool Balancer::may_keep(const NodeState& fragment) {
  const NodePlan& plan = *fragment.plan;
  const Weight& weight = weights_[plan.statement];
  if ((hungry_ & abroad_) == 0 || !weight.is_worth_moving) return false;
  // What it keeps has not been charged yet.
  if (!unfolder_.limits().credit.has_room(plan.statement, std::ssize(backlog_) * weight.new_bytes)) return false;
  if (passes_ > 0) {
    --passes_;
    return false;
  }
  return may_give(fragment);
}

void Balancer::share_by_priority(const NodeState& next) {
  for_each_bit(hungry_, [&](std::uint32_t bit) {
    if (give_from_agenda(unfolder_.id ^ static_cast<int>(bit), INFINITY, /*gives_first=*/true)) hungry_ &= ~bit;
  });
  if (const Int time = now_in_nanoseconds(); time >= next_comparison_ && has_announced_work_) {
    next_comparison_ = time + tuning_.comparison_period;
    const std::uint32_t later = neighbours_ & -(2 * last_compared_);
    const std::uint32_t candidates = later != 0 ? later : neighbours_;
    last_compared_ = candidates & -candidates;
    tell(last_compared_, Priority{},
         Value(queues_.agenda.empty() ? next.region->priority : queues_.agenda.first_priority()));
  }
  worker_.mailbox().flush();
}

// Every second one goes, so that both are left with equally urgent work.
bool Balancer::give_from_agenda(int thief, double limit, bool gives_first) {
  int given = 0;
  bool gives = gives_first;
  queues_.agenda.offer(limit, kMostLookedAt, [&](NodeState& node) {
    if (given == kMostGiven || !std::exchange(gives, true)) return false;
    if (node.plan->is_fragment()) {
      if (!may_give(node)) return false;
      migration_.send_away(node, thief);
    } else if (!try_to_give(static_cast<Control&>(node), thief)) {
      return false;
    }
    gives = false;
    ++given;
    return true;
  });
  return given > 0;
}

void Balancer::find_work() {
  if (has_ensembles_) lend_members();
  divide_backlog();
}

void Balancer::lend_members() {
  if (!lender_.is_due()) return;
  for_each_bit(hungry_, [&](std::uint32_t bit) {
    if (lender_.lend(unfolder_.id ^ static_cast<int>(bit))) hungry_ &= ~bit;
  });
  // Nobody takes a referral back, so it is met now or never.
  for (const int thief : std::exchange(referred_, {})) lender_.lend(thief);
  lender_.resume();
  worker_.mailbox().flush();
}

void Balancer::divide_backlog() {
  if (backlog_.empty()) return;
  const std::uint32_t hungry = hungry_ & abroad_;
  const std::size_t share = backlog_.size() / (std::popcount(hungry) + 1);
  for_each_bit(std::ssize(backlog_) >= tuning_.least_backlog && share > 0 ? hungry : 0, [&](std::uint32_t bit) {
    for (std::size_t given = 0; given < share; ++given, backlog_.pop_back())
      migration_.send_away(*backlog_.back(), unfolder_.id ^ static_cast<int>(bit));
    hungry_ &= ~bit;
  });
  passes_ = (hungry_ & abroad_) != 0 ? backlog_.size() : 0;
  for (; !backlog_.empty(); backlog_.pop_back()) queues_.ready.push(*backlog_.back());
  ticks_with_backlog_ = 0;
  worker_.mailbox().flush();
}

// Nothing tells what a call will cost. So its inputs may take a part of the time since the last gift.
bool Balancer::try_to_give(Control& node, int thief) {
  if (node.plan->kind != NodeKind::recursive_call || !is_movable(*node.plan) || node.phase != Phase::waiting)
    return false;
  const auto& call = static_cast<Branch&>(node);
  const Int time = now_in_nanoseconds();
  if (!may_migrate(call) || migration_.cost_of_sending(call, thief) > time - last_gift_) return false;
  last_gift_ = time;
  migration_.send_away(node, thief);
  return true;
}

// The oldest is nearest to the top of the recursion, and likely the largest. The newest stays.
bool Balancer::give_call(int thief) {
  ControlList& unfoldable = queues_.unfoldable;
  Control* next = unfoldable.before(nullptr);
  for (int looked = 0; next != nullptr && looked < kMostLookedAt; ++looked) {
    Control* const node = std::exchange(next, unfoldable.before(next));
    const Control* const newest = &unfoldable.front();
    if (!node->plan->is_loop()) {
      if (node != newest && try_to_give(*node, thief)) return true;
      continue;
    }
    auto& loop = static_cast<Loop&>(*node);
    if (!Unfolder::has_next(loop)) loop.unlink();
    if (!is_movable(*loop.plan) || !loop.is_private || !Unfolder::can_open_next(loop)) continue;
    unfolder_.advance_cursor(loop);
    return &unfoldable.front() != newest && try_to_give(unfoldable.front(), thief);
  }
  return false;
}

}  // namespace frag::rt

#include "runtime/medley/instances/role.hpp"

#include "runtime/medley/instances/instance.hpp"

namespace frag::rt::medley {
namespace {

constexpr CollectiveInfo kBarrierInfo{"MDL_BARRIER", form_of(patterns::Operation::barrier)};
constexpr CollectiveInfo kSubsetBarrierInfo{"MDL_SBARRIER", form_of(patterns::Operation::subset_barrier)};
constexpr PartInfo kNoOperands{};

}  // namespace

const CollectiveInfo& info_of(const Specification& specification, int operation) {
  if (operation >= 0) return specification.collectives[operation];
  return operation == kBarrier ? kBarrierInfo : kSubsetBarrierInfo;
}

Members::Members(const Instance& caller, const CollectiveInfo& info, MDL_Ranks given)
    : home_(caller.home), parts_(info.parts), own_task_(caller.address.task), is_subset_(info.form.has_subset) {
  for (int part = 0; part < std::max(parts_.count, 1); ++part) count_ += count_of(task_of(part));
  if (!is_subset_) return;
  const auto include = [&](Int rank) { subset_.push_back(home_.check_rank(own_task_, rank)); };
  for (const Formula member : info.subset) include(member(home_.unfolder).integer());
  for (const int rank : std::span(given.first, std::max<Int>(given.size, 0))) include(rank);
  if (info.root != nullptr) include(info.root(home_.unfolder).integer());
  std::ranges::sort(subset_);
  subset_.erase(std::unique(subset_.begin(), subset_.end()), subset_.end());
  count_ = std::ssize(subset_);
}

int Members::count_of(int task) const { return home_.count(task); }

Int Members::number_of(Address address) const {
  if (is_subset_) {
    const auto found = std::ranges::find(subset_, address.rank);
    return found == subset_.end() ? -1 : found - subset_.begin();
  }
  Int number = address.rank;
  for (int part = 0; task_of(part) != address.task; ++part) number += count_of(task_of(part));
  return number;
}

Address Members::operator[](Int number) const {
  if (is_subset_) return {own_task_, subset_[number]};
  int part = 0;
  while (number >= count_of(task_of(part))) number -= count_of(task_of(part++));
  return {task_of(part), static_cast<int>(number)};
}

[[gnu::noinline]] Role::Role(const Instance& member, int collective, MDL_Ranks subset)
    : operation(collective),
      info(info_of(member.home.specification, operation)),
      pattern(info.form.pattern),
      part(operation < 0 ? kNoOperands : *std::ranges::find(info.parts, member.address.task, &PartInfo::task)),
      steps(operation < 0 ? member.task.barrier_steps : part.steps),
      members(member, info, subset),
      own(members.number_of(member.address)) {
  if (own < 0) return;
  if (info.root != nullptr)
    root = members.number_of({info.root_task, static_cast<int>(info.root(member.home.unfolder).integer())});
  const bool is_broadcast = info.form.family == patterns::OperationForm::broadcast;
  gives = range::contains(those(pattern.givers), own);
  // A broadcast would unpack at its root just what that has packed.
  gets = range::contains(those(pattern.getters), own) && !(gives && is_broadcast);
  has_fixed_lengths = is_broadcast || (pattern.combines && !pattern.cuts_result && part.count != nullptr);
  if (!pattern.combines) return;

  const auto place_of = [&](Int number) { return patterns::place_in_tree<Int>(number, 0, top()); };
  place = place_of(own);
  if (pattern.getters == Who::all && top() > 0) {
    lower_top = patterns::child_in_tree(top(), place_of(top()).children - 1);
    swaps = own == top() || own == lower_top;
    if (own == top()) place = {lower_top, place.level, place.children - 1};
  }
  parent = member.home.peer_at(members[place.parent]);
}

}  // namespace frag::rt::medley

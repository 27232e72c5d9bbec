#include "runtime/core/waits.hpp"

#include <algorithm>
#include <unordered_set>

#include "runtime/core/blame.hpp"
#include "runtime/core/rank.hpp"
#include "runtime/core/residents.hpp"

namespace frag::rt {
namespace {

Key key_of_name(const std::string& instance) { return static_cast<Key>(std::hash<std::string>()(instance)); }

}  // namespace

Waits::Waits(Rank& rank) {
  for (const auto& worker : rank.workers) {
    add_nodes(*worker, *worker->root);
    for (Region* guest : worker->guests.regions()) add_nodes(*worker, *guest);
    if (worker->residents) add_instances(*worker);
  }
  std::ranges::sort(answers_);
}

void Waits::add_nodes(Worker& worker, Region& root) {
  give_keys_from_root(root);
  const Region* keyed = &root;
  std::unordered_set<int> statements;
  std::size_t entered = 0;  // Control nodes since the last wait. Those around the next are among them.
  walk_unfinished(root, [&](NodeState& node, bool unopened) {
    if (unopened) return Visit::skip;
    if (std::exchange(keyed, node.region) != node.region) give_keys(*node.region);
    count_ += node.plan->kind == NodeKind::instance ? 1 : 0;
    if (node.phase != Phase::waiting) {
      ++entered;
      return Visit::descend;
    }
    const std::size_t before = waits_.size();
    blaming(worker.program, node, [&] { add_node(worker, node); });
    if (waits_.size() == before) return Visit::skip;
    if (statements.empty()) answer(kAnyWait);
    const NodeState* level = &node;
    for (std::size_t left = std::exchange(entered, 0) + 1; left > 0 && level != nullptr; --left) {
      if (statements.insert(level->plan->statement).second) answer(key_of_statement(level->plan->statement));
      if (level != &node && level->plan->kind == NodeKind::gate)
        blaming(worker.program, *level, [&] { add_outputs(worker, *level); });
      level = level->region->owner;
    }
    return Visit::skip;
  });
}

void Waits::add_node(Worker& worker, NodeState& node) {
  const std::optional<Lack> lack = first_lack(worker, node);
  if (!lack) return;
  waits_.push_back({key_of(worker, node, node.plan->accesses[lack->access], lack->member), &worker, &node, *lack});
  if (node.team.anchor != worker.id) return;
  ++count_;
  add_outputs(worker, node);
  if (node.plan->kind == NodeKind::test) {
    const NodeState& loop = *iteration_of(node).owner;
    answer(key_of(loop));
    add_outputs(worker, loop);
  } else if (node.plan->kind == NodeKind::gate || node.plan->writes_sets) {
    answer(key_of(node));
  }
}

// The search for writers finds the further members of a large set.
void Waits::add_outputs(const Worker& worker, const NodeState& node) {
  constexpr Int kMostMembers = 64;
  for (const AccessPlan& output : std::span(node.plan->outputs, node.plan->outputs_end)) {
    const Range members = members_of(worker, node, output.number);
    for (Int member = members.first; member <= members.last && member - members.first < kMostMembers; ++member)
      answer(key_of(worker, node, output, member));
  }
}

void Waits::add_instances(Worker& worker) {
  const std::size_t first = instances_.size();
  worker.residents->describe(instances_);
  for (std::size_t number = first; number < instances_.size(); ++number) {
    const InstanceWait& instance = instances_[number];
    waits_.push_back({key_of_name(instance.awaited), &worker, nullptr, {0, static_cast<Int>(number)}});
    answer(kAnyWait);
    if (!instance.self.empty()) answer(key_of_name(instance.self));
    if (!instance.awaited.empty()) answer(kAnyInstance);
  }
}

const Wait* Waits::find(Lead lead) const {
  const Wait* first = nullptr;
  auto answer = std::ranges::lower_bound(answers_, lead.key, {}, &std::pair<Key, std::size_t>::first);
  for (; answer != answers_.end() && answer->first == lead.key; ++answer) {
    const Wait& wait = waits_[answer->second];
    if (lead.counter != INT64_MAX && iteration_of(*wait.node).counter() > lead.counter) continue;
    if (first == nullptr || order_of(wait) < order_of(*first)) first = &wait;
  }
  return first;
}

Path Waits::order_of(const Wait& wait) const {
  return wait.node != nullptr ? path_of(*wait.node) : instances_[wait.lack.member].order;
}

WaitText Waits::text_of(const Wait& wait) const {
  if (wait.node == nullptr) return instances_[wait.lack.member];
  const Program& program = wait.worker->program;
  const std::string element = element_text(*wait.worker, *wait.node, wait.lack.access, wait.lack.member);
  return {place_text(*wait.node, wait.lack.access), node_text(program, *wait.node) + " waits for `" + element + '`',
          call_notes(program, *wait.node)};
}

}  // namespace frag::rt

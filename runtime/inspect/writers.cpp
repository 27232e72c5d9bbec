#include "runtime/inspect/writers.hpp"

#include <algorithm>

namespace frag::rt {
namespace {

Range counters_between(const Loop& loop, Int first, Int end) {
  const Int a = loop.counter_at(first);
  const Int b = loop.counter_at(end - 1);
  return {std::min(a, b), std::max(a, b)};
}

}  // namespace

WriterSearch::WriterSearch(Unfolder& unfolder, const Wanted& element, const std::vector<Loop*>& exits, Sources& sources)
    : unfolder_(unfolder),
      element_(element),
      exits_(exits),
      sources_(sources),
      prospects_(unfolder, element, sources.work) {}

void WriterSearch::add_obstacle(Control& node, Int distance) {
  auto* const loop = node.plan->kind == NodeKind::while_loop ? static_cast<Loop*>(&node) : nullptr;
  if (loop == nullptr || loop->phase != Phase::active || loop->cursor < loop->allowed) {
    sources_.found.push_back({&node, distance});
  } else if (loop->allowed < loop->end) {  // It waits for a test.
    sources_.found.push_back({first_leaf(*loop->at(loop->cursor - 1)).node});
  }
}

bool WriterSearch::writes_element(const NodeState& fragment) const try {
  for (const AccessPlan& output : std::span(fragment.plan->outputs, fragment.plan->outputs_end)) {
    const auto [scope, name] = target_of(fragment, output);
    if (scope->keys.own != element_.scope || name->id != element_.name) continue;
    const Range members = members_of(unfolder_, fragment, output.number);
    for (Int k = 0; !members.empty() && k <= members.last - members.first; ++k) {
      IndexBuffer buffer;
      const Element written = find_element(unfolder_, fragment, output, members.first + k, buffer);
      if (std::ranges::equal(written.indices(), element_.indices)) return true;
    }
  }
  return false;
} catch (const std::runtime_error&) {
  return true;  // An index has no value. The fragment will fail, which is the better verdict.
}

void WriterSearch::search_iterations(Loop& loop, Int first, Int end) {
  if (end - first == 1) {
    if (Region* const iteration = loop.at(first)) regions_.push_back(iteration);
  } else if (end > first && prospects_.may_write(loop, counters_between(loop, first, end))) {
    const Int middle = first + (end - first) / 2;
    search_iterations(loop, middle, end);
    search_iterations(loop, first, middle);
  }
}

void WriterSearch::search_node(NodeState& node) {
  if (node.plan->is_fragment()) {
    sources_.is_exact = writes_element(node);
    if (sources_.is_exact) sources_.found.push_back({&node});
  } else if (node.phase == Phase::waiting || node.phase == Phase::failed) {
    sources_.found.push_back({&node});
  } else if (node.plan->is_loop()) {
    auto& loop = static_cast<Loop&>(node);
    if (prospects_.may_output(loop)) add_obstacle(loop, loop.end - loop.cursor);
    search_iterations(loop, loop.oldest, loop.cursor);
    if (loop.cursor == loop.end) return;
    const std::optional<Int> counter = prospects_.first_writer(loop, counters_between(loop, loop.cursor, loop.end));
    if (!counter) return;
    const auto [low, high] = std::minmax({loop.counter_at(loop.cursor), *counter});
    add_obstacle(loop, loop.positions_of({low, high}).last - loop.cursor);
  } else if (Region* const child = static_cast<Branch&>(node).child) {  // A call that is away is searched at its thief.
    regions_.push_back(child);
    if (node.plan->is_call() || !prospects_.may_output(node)) return;
    if (const Leaf leaf = first_leaf(*child); leaf.node != nullptr) sources_.found.push_back({leaf.node});
  }
}

void WriterSearch::search_under(Region& region) {
  for (regions_ = {&region}; !regions_.empty();) {
    Region& next = *regions_.back();
    regions_.pop_back();
    for (int number = 0; number < next.block->node_count && !sources_.is_exact; ++number) {
      if (NodeState& node = next.state(number); !node.is_over() && prospects_.may_write(node)) search_node(node);
    }
  }
}

// A waiting value has lost the indices that calls on its way have matched, and its name.
void WriterSearch::search_exits() {
  const auto may_be_element = [&](const Message& message) {
    return message.indices().size() <= element_.indices.size() &&
           std::ranges::equal(message.indices(), std::span(element_.indices).last(message.indices().size()));
  };
  for (Loop* const loop : exits_) {
    if (!sources_.is_exact && loop->exits.any_of(may_be_element)) add_obstacle(*loop);
  }
}

void WriterSearch::search_private(Region& scope, const NodeState& reader) {
  search_under(scope);
  const bool values_may_wait = !unfolder_.queues().unfoldable.empty() || unfolder_.limits().series.is_holding();
  for (const Region* region = reader.region; region != &scope && !sources_.is_exact && values_may_wait;
       region = region->up()) {
    if (!region->owner->plan->is_loop() && !static_cast<Branch*>(region->owner)->waiting.empty())
      add_obstacle(*region->owner);
  }
  search_exits();
}

void WriterSearch::search_from(Region& start, const Path& start_path, const Request& request) {
  if (is_inside(start_path, request.scope)) {
    search_under(start);
  } else if (is_inside(request.scope, start_path)) {
    const Arrival scope = follow(start, std::span(request.scope).subspan(start_path.size()));
    if (scope.obstacle != nullptr) return add_obstacle(*scope.obstacle);
    if (scope.region != nullptr) search_under(*scope.region);
  }
  if (sources_.is_exact || !is_inside(request.reader, start_path)) return;
  const Arrival reader = follow(start, std::span(request.reader).subspan(start_path.size()));
  if (reader.has_messages) add_obstacle(*reader.obstacle);
}

void WriterSearch::search(const Request& request, const std::vector<Region*>& migrants) {
  search_from(*unfolder_.root(), {}, request);
  for (Region* const migrant : migrants) {
    if (sources_.is_exact) return;
    search_from(*migrant, path_of(*migrant), request);
    if (!static_cast<Branch*>(migrant->owner)->waiting.empty()) add_obstacle(*migrant->owner);
  }
  search_exits();
}

}  // namespace frag::rt

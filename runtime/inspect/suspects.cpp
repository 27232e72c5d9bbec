#include "runtime/inspect/suspects.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <set>

#include <fmt/ranges.h>

#include "runtime/regions/blame.hpp"
#include "runtime/schedule/worker.hpp"

namespace frag::rt {
namespace {

constexpr int kStepsOfAPass = 400'000;
constexpr int kDeepestSearch = 400;
constexpr std::size_t kMostNotes = 4;

/// Why a statement has not written the element. The more telling come first.
enum class Excuse : std::uint8_t { undecided, false_condition, outside_loop, unknown_index, other_elements };

/// Returns false if an expression has no value: here, that is one which reads a gate's missing input.
template <class Action>
bool evaluates(const Action& action) {
  try {
    action();
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

/// What lies between the scope and a place in the search.
struct Way {
  const Way* before = nullptr;
  const NodeState* node = nullptr;
  bool is_undecided = false;  ///< It is a gate that depends on values which the search does not have.
  int depth = 0;
  Excuse excuse = Excuse::undecided;    ///< The first certain obstacle so far,
  const NodeState* obstacle = nullptr;  ///< where it is,
  Range counters{};                     ///< and its range, if that is a loop.

  [[nodiscard]] Way through(const NodeState& next) const {
    return {this, &next, false, depth + 1, excuse, obstacle, counters};
  }
};

class Search {
 public:
  Search(const Wait& wait, bool at_limit)
      : unfolder_(wait.worker->unfolder()),
        target_(find_element(unfolder_, *wait.node, wait.node->plan->accesses[wait.lack.access], wait.lack.member,
                             buffer_)),
        at_limit_(at_limit) {}

  std::string run() {
    for (const bool tries_all : {false, true}) {
      tries_all_ = tries_all;
      steps_left_ = kStepsOfAPass;
      search(*target_.scope, {});
      if (best_excuse() <= Excuse::false_condition) break;
    }
    return notes();
  }

 private:
  [[nodiscard]] Excuse best_excuse() const {
    Excuse best = Excuse::other_elements;
    for (const auto& [statement, note] : notes_) best = std::min(best, note.first);
    return best;
  }

  [[nodiscard]] std::string notes() const {
    const bool has_better = best_excuse() < Excuse::other_elements;
    const Excuse worst = best_excuse() <= Excuse::false_condition ? Excuse::false_condition
                         : has_better                             ? Excuse::unknown_index
                                                                  : Excuse::other_elements;
    std::vector<std::pair<Excuse, std::string>> sorted;
    for (const auto& [statement, note] : notes_) {
      if (note.first <= worst) sorted.push_back(note);
    }
    std::ranges::stable_sort(sorted, {}, &std::pair<Excuse, std::string>::first);
    sorted.resize(std::min(sorted.size(), kMostNotes));
    std::string text;
    for (const auto& [excuse, note] : sorted) text += note;
    if (steps_left_ < 0 && !has_better) return text + "note: the search for its writer was cut short\n";
    return text.empty() ? fmt::format("note: no statement writes `{}`\n", spelling()) : text;
  }

  [[nodiscard]] const char* spelling() const { return unfolder_.program.names[target_.name->id].spelling; }

  /// Whether a node, `depth` blocks below the region, or one inside it writes the target's name or passes it on.
  [[nodiscard]] bool mentions_target(const NodePlan& node, Region& region, int depth) const {
    for (const AccessPlan& output : std::span(node.outputs, node.outputs_end)) {
      if (output.up >= depth && is_of_target(output, region, depth)) return true;
    }
    if (node.is_fragment() || node.is_call()) return false;
    return std::ranges::any_of(std::span(node.body_plan->nodes, node.body_plan->node_count),
                               [&](const NodePlan& inner) { return mentions_target(inner, region, depth + 1); });
  }

  [[nodiscard]] bool is_of_target(AccessPlan access, Region& region, int depth) const {
    access.up = static_cast<std::int16_t>(access.up - depth);
    const auto [scope, name] = target_of(NodeState{.region = &region}, access);
    return scope == target_.scope && name->id == target_.name->id;
  }

  void search(Region& region, const Way& way) {
    for (const NodePlan& plan : std::span(region.block->nodes, region.block->node_count)) {
      if (--steps_left_ < 0) return;
      if (!mentions_target(plan, region, 0)) continue;
      NodeState& node = region.state(plan);
      node.plan = &plan;  // A replica or a scratch region lacks these.
      node.region = &region;
      if (!plan.is_call()) examine(node, way);
      if (plan.is_fragment()) continue;
      if (way.depth >= kDeepestSearch) {
        accuse(node, way, Excuse::unknown_index);
      } else if (plan.is_loop()) {
        search_loop(static_cast<Loop&>(node), way);
      } else if (plan.is_call()) {
        search_call(static_cast<Branch&>(node), way);
      } else {
        search_gate(static_cast<Branch&>(node), way);
      }
    }
  }

  /// Searches `open`, or for want of it a scratch region that `prepare` sets up.
  template <class Prepare>
  void descend(Control& owner, Region* open, const Way& way, const Prepare& prepare) {
    if (open != nullptr) return search(*open, way);
    std::unique_ptr<Region, decltype(&destroy)> scratch(nullptr, destroy);
    const bool is_known = evaluates([&] {
      scratch.reset(&allocate_region(*owner.plan->body_plan, &owner));
      prepare(*scratch);
    });
    if (is_known) return search(*scratch, way);
    accuse(owner, way, Excuse::unknown_index);
  }

  void search_gate(Branch& gate, const Way& outer) {
    Way way = outer.through(gate);
    bool passes = true;
    std::array<Value, 2> bounds;
    const bool has_inputs =
        std::ranges::none_of(slots_of(gate), [](const Value& slot) { return slot.kind() == Value::Kind::unset; });
    way.is_undecided =
        !has_inputs || !evaluates([&] { passes = gate.plan->evaluate(unfolder_, *gate.region, bounds.data()); });
    if (!passes && way.excuse == Excuse::outside_loop) return;
    if (!passes && way.obstacle == nullptr) {
      way.excuse = Excuse::false_condition;
      way.obstacle = &gate;
    }
    descend(gate, gate.child, way, [](Region&) {});
  }

  void search_call(Branch& call, const Way& outer) {
    if (call.plan->kind == NodeKind::recursive_call && outer.obstacle != nullptr) return;
    const auto passes_target = [&](const AccessPlan& argument) {
      IndexBuffer buffer;
      bool matches = is_of_target(argument, *call.region, 0);
      if (matches) {
        evaluates([&] {
          const Element prefix = find_element(unfolder_, call, argument, 0, buffer);
          matches = prefix.count <= target_.count &&
                    std::ranges::equal(prefix.indices(), target_.indices().first(prefix.count));
        });
        if (!matches && !call.plan->has(NodeInfo::kLinksLevels)) accuse(call, outer, Excuse::other_elements);
      }
      return matches;
    };
    if (std::none_of(call.plan->outputs, call.plan->outputs_end, passes_target)) return;
    descend(call, call.child, outer.through(call), [&](Region& body) {
      call.plan->evaluate(unfolder_, *call.region, body.slots);
      bind_names(unfolder_, call, body);
    });
  }

  /// Indices mostly lie near their counters.
  [[nodiscard]] std::set<Int> likely_counters(Range counters) const {
    std::set<Int> likely;
    const auto add_around = [&](Int value, Int distance) {
      for (Int offset = -distance; offset <= distance; ++offset) {
        if (Int counter = 0; !__builtin_add_overflow(value, offset, &counter)) likely.insert(counter);
      }
    };
    for (const Int index : target_.indices()) add_around(index, 2);
    for (const Int end : {counters.first, counters.last}) {
      if (end != INT64_MIN && end != INT64_MAX) add_around(end, 1);
    }
    if (likely.empty()) likely.insert(0);
    return likely;
  }

  void search_loop(Loop& loop, const Way& outer) {
    Range counters{INT64_MIN, INT64_MAX};
    const bool is_known = evaluates([&] {
      std::array<Value, 4> bounds;
      loop.plan->evaluate(unfolder_, *loop.region, bounds.data());
      counters = {bounds[0].integer(), bounds[1].integer()};
    });
    for (const Int counter : likely_counters(counters)) search_iteration(loop, counters, counter, outer);
    if (!tries_all_ || !is_known) return;
    for (Int counter = counters.first; counter < counters.last && steps_left_ >= 0; ++counter)
      search_iteration(loop, counters, counter, outer);
  }

  void search_iteration(Loop& loop, Range counters, Int counter, const Way& outer) {
    Way way = outer.through(loop);
    if (counter < counters.first || counter > counters.last) {
      if (way.obstacle != nullptr || loop.plan->has(NodeInfo::kLinksLevels)) return;
      way.excuse = Excuse::outside_loop;
      way.obstacle = &loop;
      way.counters = counters;
    }
    const Int position = loop.position_of(counter);
    descend(loop, loop.open_at(position), way, [&](Region& iteration) { iteration.slots[0] = Value(counter); });
  }

  void examine(const NodeState& writer, const Way& way) {
    for (const AccessPlan& output : std::span(writer.plan->outputs, writer.plan->outputs_end)) {
      if (!is_of_target(output, *writer.region, 0)) continue;
      bool matches = false;
      const bool is_known = evaluates([&] {
        const Range members = members_of(unfolder_, writer, output.number);
        for (Int k = 0; k < size_of(members) && !matches && --steps_left_ >= 0; ++k) {
          const Int member = members.first + k;
          IndexBuffer buffer;
          matches =
              std::ranges::equal(find_element(unfolder_, writer, output, member, buffer).indices(), target_.indices());
        }
      });
      accuse(writer, way, !is_known ? Excuse::unknown_index : matches ? way.excuse : Excuse::other_elements);
    }
  }

  void accuse(const NodeState& writer, const Way& way, Excuse excuse) {
    if (excuse == Excuse::unknown_index && way.obstacle != nullptr) return;
    const auto [entry, is_new] = notes_.try_emplace(writer.plan->statement);
    if (is_new || excuse < entry->second.first)
      entry->second = {excuse, fmt::format("{}: note: {}\n", place_text(writer), note(writer, way, excuse))};
  }

  [[nodiscard]] std::string note(const NodeState& writer, const Way& way, Excuse excuse) const {
    const Program& program = unfolder_.program;
    const std::string who = node_text(program, writer);
    const std::string statement = who.substr(0, who.find(" ("));
    switch (excuse) {
      case Excuse::undecided:
        return who + " would write it" + undecided_text(way);
      case Excuse::false_condition:
        return fmt::format("{} would write it, but `{}` was false", who, way.obstacle->plan->condition);
      case Excuse::outside_loop:
        return fmt::format("{} would write it, but its loop runs over {} = {}..{}", who,
                           program.variables[way.obstacle->plan->body_plan->first_variable], way.counters.first,
                           way.counters.last == INT64_MAX ? "" : std::to_string(way.counters.last));
      case Excuse::unknown_index:
        return fmt::format("{} may write `{}`, at indices that depend on data", statement, spelling());
      case Excuse::other_elements:
        break;
    }
    return fmt::format("{} {} other elements of `{}`", statement, writer.plan->is_call() ? "is given" : "writes",
                       spelling());
  }

  /// No gate on the way is waiting, so unless the run has stopped short, one of them has refused.
  [[nodiscard]] std::string undecided_text(const Way& way) const {
    std::vector<std::string> conditions;
    for (const Way* step = &way; step->node != nullptr; step = step->before) {
      const char* const condition = step->node->plan->condition;
      if (!step->is_undecided || condition == nullptr) continue;
      const std::string quoted = fmt::format("`{}`", condition);
      if (conditions.size() < kMostNotes && std::ranges::count(conditions, quoted) == 0)
        conditions.insert(conditions.begin(), quoted);
    }
    if (at_limit_) return ", but the run has not come so far";
    if (conditions.empty()) return ", but the values that steer it kept it from running";
    return fmt::format(", but {} was false", fmt::join(conditions, " or "));
  }

  const Unfolder& unfolder_;
  IndexBuffer buffer_;
  const Element target_;
  const bool at_limit_;
  bool tries_all_ = false;
  int steps_left_ = 0;
  std::map<int, std::pair<Excuse, std::string>> notes_;  ///< By statement.
};

}  // namespace

std::string note_suspects(const Wait& wait, bool at_limit) { return Search(wait, at_limit).run(); }

}  // namespace frag::rt

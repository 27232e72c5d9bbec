#include "compiler/tests/oracle/evaluator/history.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

namespace frag::oracle {
namespace {

/// By step.
std::vector<Ranks> place_steps(const History& history, const RanksOfSalts& placement) {
  const std::vector<int>& parents = history.parents;
  std::vector<Ranks> of_activations(parents.size());
  for (const History::Step& step : history.steps) {
    if (step.salt) of_activations[step.activation] |= placement.at(*step.salt);
  }
  for (std::size_t k = parents.size(); k-- > 1;) of_activations[parents[k]] |= of_activations[k];
  for (std::size_t k = 1; k < parents.size(); ++k) {
    if (of_activations[k].none()) of_activations[k] = of_activations[parents[k]];
  }
  std::vector<Ranks> ranks;
  for (const History::Step& step : history.steps)
    ranks.push_back(step.salt ? placement.at(*step.salt) : of_activations[step.activation]);
  return ranks;
}

/// By value.
Numbers remote_bytes_of(const History& history, const RanksOfSalts& placement) {
  const std::vector<Ranks> ranks = place_steps(history, placement);
  Numbers remote_bytes(history.values.size());
  std::map<std::tuple<int, Int, Int>, Ranks> served;
  for (std::size_t reader = 0; reader < history.steps.size(); ++reader) {
    const bool is_somewhere = ranks[reader].count() > 1 && !history.steps[reader].is_control;
    for (const auto& [value, first, bytes] : history.steps[reader].arcs) {
      const Ranks home = ranks[history.values[value].writer];
      Ranks& have_it = served.try_emplace({value, first, bytes}, home.count() == 1 ? home : Ranks()).first->second;
      const Int copies = is_somewhere ? 1 : static_cast<Int>((ranks[reader] & ~have_it).count());
      if (!is_somewhere) have_it |= ranks[reader];
      remote_bytes[value] += copies * (kBytesOfAHeader + bytes);
    }
  }
  return remote_bytes;
}

/// By step: its place in an order in which each comes as early as it can.
std::vector<int> earliest_turns(const History& history) {
  std::vector<int> depths;
  for (const History::Step& step : history.steps) {
    int depth = step.opener < 0 ? 0 : depths[step.opener];
    for (const History::Arc& arc : step.arcs) depth = std::max(depth, 1 + depths[history.values[arc.value].writer]);
    depths.push_back(depth);
  }
  std::vector<int> order(depths.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int step) { return depths[step]; });
  std::vector<int> turns(order.size());
  for (int turn = 0; const int step : order) turns[step] = turn++;
  return turns;
}

Int peak_bytes_of(const History& history, const Numbers& remote_bytes, const std::vector<int>& turns) {
  std::vector<int> last_uses;
  for (const History::Value& value : history.values) last_uses.push_back(turns[value.writer]);
  for (std::size_t step = 0; step < turns.size(); ++step) {
    for (const History::Arc& arc : history.steps[step].arcs)
      last_uses[arc.value] = std::max(last_uses[arc.value], turns[step]);
  }
  Numbers live(turns.size() + 1);
  for (std::size_t value = 0; value < last_uses.size(); ++value) {
    const Int bytes = kBytesOfAHeader + history.values[value].bytes + remote_bytes[value];
    live[turns[history.values[value].writer]] += bytes;
    live[last_uses[value] + 1] -= bytes;
  }
  std::partial_sum(live.begin(), live.end(), live.begin());
  return std::ranges::max(live);
}

}  // namespace

Demand demand_of(const History& history, const RanksOfSalts& placement) {
  const Numbers remote_bytes = remote_bytes_of(history, placement);
  std::vector<int> own_turns(history.steps.size());
  std::iota(own_turns.begin(), own_turns.end(), 0);
  Demand demand{.remote_bytes = std::reduce(remote_bytes.begin(), remote_bytes.end()),
                .peak_bytes = std::min(peak_bytes_of(history, remote_bytes, own_turns),
                                       peak_bytes_of(history, remote_bytes, earliest_turns(history)))};
  for (const History::Step& step : history.steps) demand.arcs += std::ssize(step.arcs);
  return demand;
}

}  // namespace frag::oracle

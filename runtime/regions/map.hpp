// Maps: ways to deal a loop's iterations to workers, other than in equal blocks.
#pragma once

#include <memory>
#include <vector>

#include "runtime/regions/team.hpp"

namespace frag::rt {

/// Some counter values, numbered from 0 in rising order.
class CounterList {
 public:
  /// It must be the highest so far.
  void add(Int counter);

  [[nodiscard]] Int size() const { return size_; }
  [[nodiscard]] Int at(Int number) const;
  /// -1 if it is not in the list.
  [[nodiscard]] Int number_of(Int counter) const;
  /// Of those from `counters.first` to `counters.last`.
  [[nodiscard]] Range numbers_in(const Range& counters) const;

 private:
  struct Run {
    Int first, last;
    Int number;  ///< Of `first`.
  };

  std::vector<Run> runs_;
  Int size_ = 0;
};

/// What a worker keeps of a `place` gate: its own counter values. It asks the user's expression about any other.
struct PlaceRule {
  const Context& context;
  const NodeInfo& gate;
  const Frame& region;
  CounterList own;
  Team used;  ///< The smallest team that has the workers of all counter values.
};

/// It belongs to a `place` gate, or to a loop whose columns have moved, and holds in the regions under that. The maps
/// of the team's members deal alike. Counter values outside the range go with its nearest end.
struct Map {
  [[nodiscard]] int worker_of(Int counter) const;
  /// The smallest team that has the workers from `counters.first` to `counters.last`.
  [[nodiscard]] Team workers_of(const Range& counters) const;
  /// Of a loop's.
  [[nodiscard]] Range columns_of(int worker) const;

  Blocks range;
  Team team;
  const Map* outer;                 ///< The map that holds where its owner is.
  std::unique_ptr<PlaceRule> rule;  ///< Of a gate's.

  // Of a loop's:
  std::vector<Int> cuts;         ///< Each worker's first column.
  Int from = 0;                  ///< The first position under it;
  std::unique_ptr<Map> earlier;  ///< for those before.

  Int serial = next_serial();  ///< No other map of the process has it, and it is not 0.
  static Int next_serial();
};

/// For a `place` gate that has passed on `worker`. Fails if its expression does.
std::unique_ptr<Map> make_users_map(const Context& context, const NodeInfo& gate, const Frame& region, Range counters,
                                    Team team, int worker, const Map* outer);

/// The innermost map for `counters`, of a loop of `team` that would otherwise be dealt in `blocks`; or null.
const Map* find_map(const Map* innermost, Team team, Range counters, Blocks blocks);

/// The team of a node whose region has `team` and `map`.
Team narrow(Team team, const Map* map, const NodeInfo& node, const Context& context, const Frame& region);

}  // namespace frag::rt

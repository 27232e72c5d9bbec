// Which workers do what. Workers are numbered across ranks: rank times workers of a rank, plus the thread.
#pragma once

#include <algorithm>

#include <frag/detail/control.hpp>

namespace frag::rt {

/// The workers that each open a region, and each evaluate its control.
///
/// Its core is a run of consecutive workers, who share the work. Where there are effects, worker 0 may be a member as
/// well: as the I/O worker it prints, and calls the impure functions that the core cannot.
struct Team {
  int first;
  int size;                  ///< With the I/O worker.
  int anchor : 31;           ///< The member of the core that runs the region's own fragments.
  bool adds_io : 1 = false;  ///< The core lacks worker 0, which is the last member.

  static Team of_one(int worker) { return {worker, 1, worker}; }
  [[nodiscard]] Team core() const { return {first, size - static_cast<int>(adds_io), anchor}; }
  [[nodiscard]] Team with_io() const { return contains(0) ? *this : Team{first, size + 1, anchor, true}; }
  [[nodiscard]] bool core_contains(int worker) const { return worker >= first && worker < first + core().size; }
  [[nodiscard]] bool contains(int worker) const { return core_contains(worker) || (adds_io && worker == 0); }
  [[nodiscard]] bool has_members_of(Team other) const {
    return first == other.first && size == other.size && adds_io == other.adds_io;
  }
  [[nodiscard]] bool is_same_as(Team other) const { return has_members_of(other) && anchor == other.anchor; }
};

/// Deals the counter values `first` to `first + count - 1` to a core in blocks. Values beyond go with the nearest end.
struct Blocks {
  Int first;
  Int count;

  friend bool operator==(Blocks, Blocks) = default;
  [[nodiscard]] Int last() const { return first + (count - 1); }

  [[nodiscard]] Team team_of(Int counter, Team team, Spread spread) const {
    const Int k = std::clamp(counter, first, last()) - first;
    const int owner = team.first + static_cast<int>(scale(k, team.size, 0, count));
    if (spread == Spread::anchors) return {team.first, team.size, owner};
    if (spread == Spread::workers || count >= team.size) return Team::of_one(owner);
    return {owner, team.first + static_cast<int>(scale(k + 1, team.size, 0, count)) - owner, owner};
  }

  /// The counter values whose team, under `Spread::workers` or `subteams`, contains `worker`.
  [[nodiscard]] Range share_of(int worker, Team team, Spread spread) const {
    const Int end = scale(worker - team.first + 1, count, team.size - 1, team.size);
    const Int begin = spread == Spread::subteams && count < team.size
                          ? end - 1
                          : scale(worker - team.first, count, team.size - 1, team.size);
    if (begin == end) return kNoIntegers;
    return {begin == 0 ? INT64_MIN : first + begin, end == count ? INT64_MAX : first + end - 1};
  }

 private:
  /// `(a * b + c) / d`, without overflow.
  static Int scale(Int a, Int b, Int c, Int d) {
    __extension__ using Wide = __int128;
    const Wide numerator = Wide{a} * b + c;
    return numerator <= INT64_MAX ? static_cast<Int>(numerator) / d : static_cast<Int>(numerator / d);
  }
};

}  // namespace frag::rt

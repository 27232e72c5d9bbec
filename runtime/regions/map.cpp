#include "runtime/regions/map.hpp"

#include <algorithm>
#include <atomic>

namespace frag::rt {
namespace {

Team widened(Team team, int worker) {
  const int first = std::min(team.first, worker);
  return {first, std::max(team.first + team.size, worker + 1) - first, first};
}

}  // namespace

void CounterList::add(Int counter) {
  if (runs_.empty() || runs_.back().last + 1 != counter) runs_.push_back({counter, counter, size_});
  runs_.back().last = counter;
  ++size_;
}

Int CounterList::at(Int number) const {
  const Run& run = *(std::ranges::upper_bound(runs_, number, {}, &Run::number) - 1);
  return run.first + (number - run.number);
}

Int CounterList::number_of(Int counter) const {
  const auto run = std::ranges::lower_bound(runs_, counter, {}, &Run::last);
  return run == runs_.end() || counter < run->first ? -1 : run->number + (counter - run->first);
}

Range CounterList::numbers_in(const Range& counters) const {
  const auto low = std::ranges::lower_bound(runs_, counters.first, {}, &Run::last);
  const auto end = std::ranges::upper_bound(low, runs_.end(), counters.last, {}, &Run::first);
  if (low == end) return kNoIntegers;
  const Run& high = *(end - 1);
  return {low->number + (std::max(counters.first, low->first) - low->first),
          high.number + (std::min(counters.last, high.last) - high.first)};
}

Int Map::next_serial() {
  static std::atomic<Int> last{0};
  return ++last;
}

int Map::worker_of(Int counter) const {
  if (rule == nullptr)
    return team.first + static_cast<int>(std::upper_bound(cuts.begin() + 1, cuts.end(), counter) - (cuts.begin() + 1));
  const Int remainder =
      rule->gate.map(rule->context, rule->region, std::clamp(counter, range.first, range.last())) % team.size;
  return team.first + static_cast<int>(remainder < 0 ? remainder + team.size : remainder);
}

Team Map::workers_of(const Range& counters) const {
  Team workers = widened(Team::of_one(worker_of(counters.first)), worker_of(counters.last));
  if (rule == nullptr) return workers;
  for (Int counter = counters.first; counter < counters.last && workers.size < rule->used.size; ++counter)
    workers = widened(workers, worker_of(counter));
  return workers;
}

Range Map::columns_of(int worker) const {
  const int member = worker - team.first;
  return {member == 0 ? INT64_MIN : cuts[member], member + 1 == team.size ? INT64_MAX : cuts[member + 1] - 1};
}

std::unique_ptr<Map> make_users_map(const Context& context, const NodeInfo& gate, const Frame& region, Range counters,
                                    Team team, int worker, const Map* outer) {
  constexpr Int kMostPlaced = 1 << 26;
  Int distance = 0;
  if (__builtin_sub_overflow(counters.last, counters.first, &distance) || distance >= kMostPlaced)
    fail("a placement may have at most %d counter values", static_cast<int>(kMostPlaced));
  auto map = std::make_unique<Map>(
      Map{{counters.first, distance + 1}, team, outer, std::make_unique<PlaceRule>(PlaceRule{context, gate, region})});
  PlaceRule& rule = *map->rule;
  for (Int k = 0; k <= distance; ++k) {
    const int owner = map->worker_of(counters.first + k);
    rule.used = k == 0 ? Team::of_one(owner) : widened(rule.used, owner);
    if (owner == worker) rule.own.add(counters.first + k);
  }
  return map;
}

const Map* find_map(const Map* innermost, Team team, Range counters, Blocks blocks) {
  for (const Map* map = innermost; map != nullptr; map = map->outer) {
    const bool fits = map->rule != nullptr ? counters.first >= map->range.first && counters.last <= map->range.last()
                                           : blocks == map->range;
    if (fits && map->team.has_members_of(team)) return map;
  }
  return nullptr;
}

Team narrow(Team team, const Map* map, const NodeInfo& node, const Context& context, const Frame& region) {
  const auto workers = static_cast<int>(context.workers);
  if (node.locator != nullptr) {
    const Int remainder = node.locator(context, region) % context.ranks;
    team.anchor =
        static_cast<int>(remainder < 0 ? remainder + context.ranks : remainder) * workers + team.anchor % workers;
    if (team.adds_io && !team.core_contains(team.anchor)) return Team::of_one(0);
  }
  if (node.home != nullptr) {
    const Home home = node.home(context, region);
    Int count = 0;
    if (!__builtin_sub_overflow(home.last, home.first, &count) && count >= 0 && count < INT64_MAX) {
      const Blocks blocks{home.first, count + 1};
      map = find_map(map, team.core(), range::point(home.counter), blocks);
      team.anchor = map != nullptr ? map->worker_of(home.counter)
                                   : blocks.team_of(home.counter, team.core(), Spread::workers).anchor;
    }
  }
  switch (node.share) {
    case Share::anchor:
      return Team::of_one(team.anchor);
    case Share::first_worker:
      return Team::of_one(0);
    case Share::printing:
      return Team::of_one(team.anchor).with_io();
    case Share::located_rank: {
      const int first = std::max(team.first, team.anchor - team.anchor % workers);
      return {first, std::min(team.first + team.core().size, first - first % workers + workers) - first, team.anchor};
    }
    default:
      return team;
  }
}

}  // namespace frag::rt

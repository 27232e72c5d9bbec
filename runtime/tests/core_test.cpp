// The scheduler's arithmetic, against enumeration.
#include <gtest/gtest.h>

#include <functional>
#include <optional>
#include <random>
#include <vector>

#include "runtime/regions/grid.hpp"

namespace frag::rt {
namespace {

std::vector<Int> members(Range range) {
  std::vector<Int> all;
  for (Int member = range.first; member <= range.last; member += range.step) all.push_back(member);
  return all;
}

class Ranges : public testing::Test {
 protected:
  Int small(Int reach) { return std::uniform_int_distribution<Int>(-reach, reach)(random_); }

  Range some_range() {
    const Int first = small(12);
    const Int step = 1 + std::abs(small(3));
    return {first, first + step * (std::abs(small(5)) - 1), step};
  }

 private:
  std::mt19937_64 random_{7};
};

using Exact = std::function<std::optional<Int>(Int, Int)>;

std::optional<Int> quotient(Int a, Int b) { return b == 0 ? std::nullopt : std::optional(a / b); }
std::optional<Int> rest(Int a, Int b) { return b == 0 ? std::nullopt : std::optional(a % b); }
std::optional<Int> least(Int a, Int b) { return std::min(a, b); }
std::optional<Int> most(Int a, Int b) { return std::max(a, b); }

TEST_F(Ranges, ForwardOperationsHoldEveryResult) {
  const std::vector<std::pair<Range (*)(Range, Range), Exact>> operations{
      {range::add, std::plus()},
      {range::subtract, std::minus()},
      {range::multiply, std::multiplies()},
      {range::divide, quotient},
      {range::remainder, rest},
      {range::min, least},
      {range::max, most},
      {range::hull, [](Int a, Int) { return a; }},
      {range::hull, [](Int, Int b) { return b; }},
      {range::intersect, [](Int a, Int b) { return a == b ? std::optional(a) : std::nullopt; }}};
  for (int trial = 0; trial < 20000; ++trial) {
    const auto& [on_ranges, exact] = operations[trial % operations.size()];
    const Range a = some_range();
    const Range b = some_range();
    const Range results = on_ranges(a, b);
    for (const Int x : members(a)) {
      for (const Int y : members(b)) {
        const std::optional<Int> result = exact(x, y);
        ASSERT_TRUE(!result || range::contains(results, *result)) << trial << ": " << x << ", " << y;
      }
    }
  }
}

TEST_F(Ranges, BackwardOperationsHoldEveryCause) {
  const std::vector<std::pair<Range (*)(Range, Int), Exact>> operations{
      {range::before_multiply, std::multiplies()},
      {range::before_divide, quotient},
      {range::before_remainder, rest},
      {range::before_shift_left, [](Int a, Int b) { return b < 0 ? std::nullopt : std::optional(a << b); }},
      {range::before_shift_right, [](Int a, Int b) { return b < 0 ? std::nullopt : std::optional(a >> b); }},
      {range::before_bit_xor, std::bit_xor()},
      {range::before_min, least},
      {range::before_max, most}};
  for (int trial = 0; trial < 8000; ++trial) {
    const auto& [backwards, exact] = operations[trial % operations.size()];
    const Range results = some_range();
    const Int known = small(6);
    const Range causes = backwards(results, known);
    for (Int x = -150; x <= 150; ++x) {
      const std::optional<Int> result = exact(x, known);
      ASSERT_TRUE(!result || !range::contains(results, *result) || range::contains(causes, x)) << trial << ": " << x;
    }
  }
}

TEST_F(Ranges, FindExactlyOneReaderOfAFlattenedOrPeriodicIndex) {
  constexpr Int kRows = 7;
  constexpr Int kColumns = 5;
  for (Int element = 0; element < kRows * kColumns; ++element) {
    const Range target = range::point(element);
    const Range row = range::before_multiply(range::subtract(target, {0, kColumns - 1}), kColumns);
    EXPECT_EQ(members(row), std::vector{element / kColumns});
    const Range column = range::subtract(target, range::multiply({0, kRows - 1}, range::point(kColumns)));
    EXPECT_EQ(members(range::intersect(column, {0, kColumns - 1})), std::vector{element % kColumns});
    const Range before =
        range::subtract(range::before_remainder(range::point(element % kRows), kRows), range::point(1));
    EXPECT_EQ(members(range::intersect(before, {0, kRows - 1})), std::vector{(element + kRows - 1) % kRows});
  }
}

TEST_F(Ranges, KeepTheirMembersAtTheEndsOfInt) {
  EXPECT_TRUE(range::contains(range::add({INT64_MAX - 3, INT64_MAX}, {-1, 5}), INT64_MAX));
  EXPECT_TRUE(range::contains(range::subtract(range::point(-1), kAllIntegers), INT64_MAX));
  EXPECT_TRUE(range::contains(range::before_remainder(range::point(7), 10), INT64_MAX));
  EXPECT_FALSE(range::contains(range::before_remainder(range::point(7), 10), INT64_MAX - 1));
}

TEST(Blocks, EachWorkersShareIsExactlyTheIterationsWhoseTeamItIsIn) {
  for (const Spread spread : {Spread::workers, Spread::subteams}) {
    for (int size = 2; size <= 9; ++size) {
      for (Int count = 1; count <= 20; ++count) {
        const Team team{3, size, 4};
        const Blocks blocks{-2, count};
        for (int worker = team.first; worker < team.first + size; ++worker) {
          const Range share = blocks.share_of(worker, team, spread);
          for (Int counter = -5; counter <= count + 1; ++counter) {
            ASSERT_EQ(range::contains(share, counter), blocks.team_of(counter, team, spread).contains(worker));
          }
          const std::size_t dealt = members(range::intersect(share, {-2, count - 3})).size();
          ASSERT_LE(dealt, (count + size - 1) / size);
          ASSERT_GE(dealt, spread == Spread::subteams ? std::max<Int>(1, count / size) : count / size);
        }
      }
    }
  }
}

/// Opens the rest of a nest as `worker` would, and counts its cells.
Int count_own_cells(const Nest& nest, std::span<const Blocks> loops, int worker, Team around) {
  const Spread spread = loops.size() == 1 ? Spread::workers : Spread::subteams;
  const Range share = nest.share_of(worker, spread);
  Int cells = 0;
  for (Int counter = loops[0].first - 1; counter <= loops[0].last() + 1; ++counter) {
    const Team team = nest.team_of(counter, spread);
    EXPECT_EQ(range::contains(share, counter), team.contains(worker));
    EXPECT_TRUE(around.contains(team.first) && around.contains(team.first + team.size - 1));
    EXPECT_TRUE(team.contains(nest.facing(worker, counter)));
    if (!team.contains(worker) || counter < loops[0].first || counter > loops[0].last()) continue;
    cells += loops.size() == 1 ? 1 : count_own_cells(*nest.inner(counter, loops[1]), loops.subspan(1), worker, team);
  }
  return cells;
}

TEST(Nest, GivesEachCellToOneWorkerAndEachWorkerAFairShare) {
  int nests = 0;
  for (const auto [a, b, c] : {std::array<Int, 3>{3, 5, 1}, {1, 7, 2}, {8, 8, 8}, {9, 9, 9}, {2, 2, 31}, {13, 3, 4}}) {
    const std::array loops{Blocks{-1, a}, Blocks{0, b}, Blocks{5, c}};
    for (const auto& [workers, of_a_rank] : {std::pair{2, 1}, {4, 2}, {6, 3}, {7, 1}, {12, 4}, {64, 8}}) {
      for (const std::array depths : {std::array{0, 1, 2}, {2, 0, 1}}) {
        std::vector<Axis> axes;
        for (const int depth : depths) axes.push_back({loops[depth].first, loops[depth].last(), depth, true});
        const Team team{workers, workers, workers};
        const auto nest = Nest::outermost(axes, team, of_a_rank);
        if (nest == nullptr) continue;
        ++nests;
        const Int fair = (a * b * c + workers - 1) / workers;
        Int total = 0;
        for (int worker = workers; worker < 2 * workers; ++worker) {
          const Int cells = count_own_cells(*nest, loops, worker, team);
          EXPECT_TRUE(cells >= 1 && cells <= fair + fair / 16) << cells << " of " << a * b * c << " on " << workers;
          total += cells;
        }
        EXPECT_EQ(total, a * b * c);
      }
    }
  }
  EXPECT_GT(nests, 50);
}

TEST(Grid, IsCutWhereNoValuesPassIfItCanBe) {
  const Grid grid({.extents = {64, 4, 64, 1}, .has_neighbours = {true, false, true}, .workers = 4});
  EXPECT_TRUE(grid.has_slabs());
  EXPECT_EQ(grid.first_axis_cut(), 1);
}

}  // namespace
}  // namespace frag::rt

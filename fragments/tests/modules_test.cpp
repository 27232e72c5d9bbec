// The modules vector.fa, reduce.fa and grid.fa as programs see them, through programs/modules.fa.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <iterator>
#include <numbers>
#include <sstream>

#include "fragments/grid/cutting.hpp"
#include "fragments/tests/listing.hpp"
#include "harness/run.hpp"

namespace frag::test {
namespace {

using harness::words;

harness::Run run_modules(const std::string& arguments, harness::Layout layout = {1, 2}) {
  return harness::run(launch(MODULES, layout) + words(arguments));
}

/// Expects the same lines on any ranks and threads, and that no block is copied or takes the general path.
harness::Run run_everywhere(const std::string& arguments) {
  harness::Run first = run_modules(arguments, {1, 1});
  const harness::ScratchFolder folder;
  for (const harness::Layout layout : {harness::Layout{1, 3}, {3, 2}}) {
    const harness::Run other = harness::run(launch(MODULES, layout) + words(arguments + " --stats s"), folder.path());
    EXPECT_EQ(other.output, first.output) << layout << other.errors;
    const harness::Statistics statistics = harness::read_statistics(folder / "s");
    EXPECT_EQ(statistics.totals.at("bytes_copied"), 0) << layout;
    EXPECT_EQ(statistics.totals.at("values_stored"), 0) << layout;
  }
  return first;
}

/// With x = 1, 2, ..., n, the product is (x + 1.5) . x, and the ramp is -entry x.
void expect_vectors(const harness::Run& run, double n, double entry) {
  const double squares = n * (n + 1) * (2 * n + 1) / 6;
  EXPECT_EQ(run.printed("product"), squares + 1.5 * n * (n + 1) / 2);
  EXPECT_NEAR(run.printed("flat_norm") / entry, std::sqrt(n), 1e-14 * std::sqrt(n));
  EXPECT_NEAR(run.printed("ramp_norm") / entry, std::sqrt(squares), 1e-14 * std::sqrt(squares));
  EXPECT_EQ(run.printed("largest"), entry * n);
  EXPECT_EQ(run.printed("last_sum"), n * (n - 1) / 2);
}

TEST(Vector, MeetsClosedForms) {
  expect_vectors(run_everywhere("module=vector n=1000 blocks=30 entry=0.1"), 1000, 0.1);
  expect_vectors(run_modules("module=vector n=5 blocks=1"), 5, 0.5);
  expect_vectors(run_modules("module=vector n=0"), 0, 0.5);
}

// In the middle two, some blocks of the ramp are scaled and others are not.
TEST(Vector, HasANormWhoseSquaresWouldLeaveTheRange) {
  for (const char* entry : {"1e-300", "1e-137", "1e134", "1e300"}) {
    SCOPED_TRACE(entry);
    expect_vectors(run_modules("module=vector entry=" + std::string(entry)), 100, std::stod(entry));
  }
}

std::vector<double> numbers_in(const harness::Run& run) {
  std::istringstream text(run.output);
  return {std::istream_iterator<double>(text), {}};
}

/// The elements fall from 7 to 0, and then rise to 20 and stay there.
std::vector<double> reduced_valley(int n) {
  std::vector<double> expected{28 + 210 + 20.0 * (n - 28), 0, 7, 20, 27, 0};
  for (int i = 0; i < n - 1; ++i) expected.push_back(expected.back() + std::min(std::abs(i - 7), 20));
  return expected;
}

TEST(Reduce, TakesNumbersOfAnyType) {
  EXPECT_EQ(numbers_in(run_everywhere("module=reduce blocks=13")), reduced_valley(100));
  for (const char* arguments : {"type=float", "type=int32 blocks=1", "type=uint8", "type=number blocks=100"}) {
    EXPECT_EQ(numbers_in(run_modules("module=reduce " + std::string(arguments))), reduced_valley(100)) << arguments;
  }
}

TEST(Reduce, FindsTheFirstNan) {
  EXPECT_THAT(run_modules("module=reduce type=nan").output, testing::StartsWith("nan nan 20 nan 20\n"));
}

void expect_grids(const harness::Run& run, int cells) {
  EXPECT_EQ(run.printed("wrong"), 0);
  EXPECT_EQ(run.printed("cells"), 3 * 14 * cells);
}

// With the widest halo these are cut into 3 x 2 x 2 and 3 x 3 x 3 blocks, which is more than their vectors have planes.
TEST(Grid, FillsEveryHaloCellAndConvertsToVectors) {
  expect_grids(run_everywhere("module=grid blocks=12 n=7 ny=5 nz=4"), 7 * 5 * 4);
  expect_grids(run_modules("module=grid blocks=27 n=6 ny=7 nz=7"), 6 * 7 * 7);
}

TEST(Grid, WrapsABlockAroundToItself) { expect_grids(run_modules("module=grid blocks=1 n=2 ny=2 nz=2"), 8); }

GridBlock cut_of(int blocks, const std::array<grid::Int, 3>& cells, int halo, const char* periodic,
                 grid::Spares spares = grid::Spares::if_needed) {
  return grid::choose_cut(blocks, grid::make_domain(3, cells, {}, {1, 1, 1}, periodic), halo, spares);
}

TEST(Grid, LeavesBlocksSpareWhereTheyWouldBeTooThin) {
  expect_grids(run_everywhere("module=grid blocks=11 n=7 ny=5 nz=4"), 7 * 5 * 4);
  expect_grids(run_modules("module=grid n=3 ny=3 nz=3 blocks=40"), 27);
  for (int blocks = 1; blocks <= 300; ++blocks) {
    const GridBlock cut = cut_of(blocks, {256, 256, 256}, 4, "", grid::Spares::if_faster);
    EXPECT_GE(grid::block_count(cut), 0.85 * blocks);
    EXPECT_GE(cut.x.end, 2 * cut.x.halo) << blocks;
  }
  EXPECT_EQ(grid::block_count(cut_of(61, {256, 256, 256}, 4, "")), 61);
}

TEST(Grid, ExchangesFacesWithSixNeighbours) {
  const GridBlock block = grid::cut_along({3, 3, 3}, grid::make_domain(3, {9, 9, 9}, {}, {1, 1, 1}, "xyz"), 1);
  EXPECT_THAT(grid::neighbours(block, /*with_corners=*/false), testing::ElementsAre(1, 2, 3, 6, 9, 18));
  EXPECT_THAT(grid::neighbours(block), testing::SizeIs(26));
}

TEST(Grid, CutsTheLastAxisLast) {
  const auto along_axes = [](int blocks, int halo) {
    const GridBlock cut = cut_of(blocks, {256, 256, 256}, halo, "");
    return std::tuple(cut.x.blocks, cut.y.blocks, cut.z.blocks);
  };
  EXPECT_EQ(along_axes(256, 1), std::tuple(16, 16, 1));
  EXPECT_EQ(along_axes(8, 4), std::tuple(1, 8, 1));
  EXPECT_GT(std::get<2>(along_axes(4096, 4)), 1);
  EXPECT_EQ(along_axes(4, 16), std::tuple(2, 2, 1));
}

TEST(Grid, SendsNothingAlongAnAxisThatIsNotCut) {
  const GridBlock slab = cut_of(2, {20, 10, 10}, 3, "xyz");
  EXPECT_THAT(grid::neighbours(slab), testing::ElementsAre(1));
  const auto is_face = testing::Property(&grid::Piece::cells, 3 * 10 * 10);
  EXPECT_THAT(grid::border_pieces(slab), testing::ElementsAre(is_face, is_face));
}

TEST(Modules, NameWhatIsWrongWithTheirArguments) {
  const std::pair<const char*, const char*> cases[] = {
      {"module=vector fault=short", "the block of `x` has 6 numbers, but that of `y` has 5"},
      {"module=vector fault=short n=0", "a block cannot have -1 elements"},
      {"module=reduce n=0", "an empty vector has no "},
      {"module=reduce type=huge", "integer overflow"},
      {"module=reduce type=shapes", "expected numbers, but found a block of 1 144-byte structure"},
      {"module=grid n=0", "there must be at least one cell"},
      {"module=grid n=3 ny=3 nz=1 blocks=2",
       "3 x 3 x 1 cells into 2 blocks with a halo of 2: the whole grid is thinner"},
      {"module=grid fault=axis", "but may hold only letters of \"x"},
      {"module=grid fault=size", "expected a block with an element for each of "},
      {"module=grid fault=type blocks=2", "the blocks differ in their element type"},
      {"module=grid fault=count", "`blocks` is 1, but the grid was cut into 9"},
  };
  for (const auto& [arguments, message] : cases) {
    const harness::Run outcome = run_modules(arguments, {1, 1});
    EXPECT_EQ(outcome.status, 1) << arguments;
    EXPECT_THAT(outcome.errors, testing::HasSubstr(message));
  }
}

// The sine is an eigenvector of the step.
TEST(Modules, RunTheManualsProgram) {
  const harness::Run run = run_listing("grids.md");
  const double factor = (1 + std::cos(std::numbers::pi / 99) + 1 + 1) / 4;
  EXPECT_NEAR(run.printed("peak"), std::pow(factor, 100), 1e-13);
}

}  // namespace
}  // namespace frag::test

#include "fragments/grid/cutting.hpp"

#include <algorithm>
#include <cinttypes>
#include <cmath>
#include <limits>
#include <string>

#include <frag/detail/value.hpp>

namespace frag::grid {
namespace {

/// Infinite if a block would be empty, or thinner than the halo.
double cost_of_borders(int dimensions, const std::array<Int, 3>& cells, Int halo, const std::array<Int, 3>& blocks) {
  // A border across the last axis has short rows, and a save must then write each row of a block by itself.
  constexpr double kLastAxisWeight = 8;
  double cost = 0;
  for (int axis = 0; axis < dimensions; ++axis) {
    if (cells[axis] / blocks[axis] < std::max<Int>(halo, 1)) return std::numeric_limits<double>::infinity();
    const double share = static_cast<double>(blocks[axis] - 1) / static_cast<double>(cells[axis]);
    cost += axis == dimensions - 1 ? kLastAxisWeight * share : share;
  }
  return cost;
}

/// A stencil in three dimensions uses a plane again for each of its neighbours along x. This is what it costs that a
/// core's cache cannot hold so many, in the units of `cost_of_borders`. It is the same on all machines, as the cut is.
double cost_of_planes(const std::array<Int, 3>& cells, Int halo, const std::array<Int, 3>& blocks) {
  constexpr double kCellsInCache = 65536;
  constexpr double kCostOfNoReuse = 0.05;
  const Int rows = cells[1] / blocks[1] + 2 * halo;
  const Int length = cells[2] / blocks[2] + 2 * halo;
  const double in_use = static_cast<double>(2 * halo + 1) * static_cast<double>(rows) * static_cast<double>(length);
  return kCostOfNoReuse * std::clamp((in_use - kCellsInCache) / (2 * kCellsInCache), 0.0, 1.0);
}

/// Whether an index, a count of bytes, or a coordinate times a number of blocks could overflow.
bool is_too_large(double blocks, const std::array<Int, 3>& cells) {
  constexpr double kMost = 0x1p52;
  double total = 1;
  for (const Int along : cells) total *= static_cast<double>(along);
  return total > kMost || static_cast<double>(std::ranges::max(cells)) * blocks > 0x1p62;
}

std::array<Int, 3> cells_of(const GridDomain& domain) { return {domain.x.cells, domain.y.cells, domain.z.cells}; }

std::string product_text(const std::array<Int, 3>& factors, Int count) {
  std::string text = std::to_string(factors[0]);
  for (Int axis = 1; axis < count; ++axis) text += " x " + std::to_string(factors[axis]);
  return text;
}

/// All zero if no cut is possible.
std::array<Int, 3> blocks_along_axes(Int blocks, const GridDomain& domain, Int halo, Spares spares) {
  // A cut with spare blocks must promise so much less time, since the estimate is rough.
  const double handicap = spares == Spares::if_faster ? 1.1 : 1e30;
  const std::array<Int, 3> cells = cells_of(domain);
  const auto dimensions = static_cast<int>(domain.dimensions);
  const Int thinnest = std::max<Int>(halo, 1);
  std::array<Int, 3> best{};
  double least = std::numeric_limits<double>::infinity();
  for (Int z = 1; z <= std::min(blocks, cells[2]); ++z) {
    for (Int y = 1; y <= std::min(blocks / z, cells[1]); ++y) {
      const std::array along{std::clamp<Int>(cells[0] / thinnest, 1, blocks / z / y), y, z};
      const Int used = along[0] * y * z;
      const double cost = cost_of_borders(dimensions, cells, halo, along) +
                          (dimensions == 3 && halo > 0 ? cost_of_planes(cells, halo, along) : 0);
      const double time =
          (1 + static_cast<double>(thinnest) * cost) / static_cast<double>(used) * (used < blocks ? handicap : 1);
      if (time < least) {
        least = time;
        best = along;
      }
    }
  }
  return best;
}

void require_cut(bool condition, const std::string& blocks, const GridDomain& domain, Int halo, const char* why) {
  if (condition) return;
  rt::fail("cannot cut a grid of %s cells into %s blocks with a halo of %" PRId64 ": %s",
           product_text(cells_of(domain), domain.dimensions).c_str(), blocks.c_str(), halo, why);
}

void check_sizes(Int fewest, double blocks, const std::string& text, const GridDomain& domain, Int halo) {
  require_cut(fewest >= 1 && std::ranges::min(cells_of(domain)) >= 1, text, domain, halo,
              "there must be at least one cell and one block");
  require_cut(halo >= 0, text, domain, halo, "the halo must not be negative");
  require_cut(!is_too_large(blocks, cells_of(domain)), text, domain, halo, "it is too large");
}

GridBlock first_block(const std::array<Int, 3>& blocks, const GridDomain& domain, Int halo) {
  GridBlock cut;
  for (Int axis = 0; axis < domain.dimensions; ++axis) {
    const DomainAxis& whole = domain.*kDomainAxes[axis];
    cut.*kAxes[axis] = {
        .halo = halo, .cells = whole.cells, .blocks = blocks[axis], .period = whole.is_periodic * whole.cells};
  }
  return block_of(cut, 0);
}

}  // namespace

GridDomain make_domain(int dimensions, const std::array<Int, 3>& cells, const std::array<double, 3>& low,
                       const std::array<double, 3>& high, std::string_view periodic) {
  const std::string_view names = std::string_view("xyz").substr(0, dimensions);
  if (periodic.find_first_not_of(names) != std::string_view::npos) {
    rt::fail("`periodic` is \"%.*s\", but may hold only letters of \"%.*s\"", static_cast<int>(periodic.size()),
             periodic.data(), dimensions, names.data());
  }
  GridDomain domain{.dimensions = dimensions};
  for (int axis = 0; axis < dimensions; ++axis) {
    if (cells[axis] > 0 && (!(low[axis] < high[axis]) || !std::isfinite(high[axis] - low[axis])))
      rt::fail("the domain goes from %g to %g along %c, which is no interval", low[axis], high[axis], names[axis]);
    domain.*kDomainAxes[axis] = {cells[axis], periodic.find(names[axis]) != std::string_view::npos ? 1 : 0, low[axis],
                                 high[axis]};
  }
  return domain;
}

GridBlock choose_cut(Int blocks, const GridDomain& domain, Int halo, Spares spares) {
  check_sizes(blocks, static_cast<double>(blocks), std::to_string(blocks), domain, halo);
  const std::array<Int, 3> along = blocks_along_axes(blocks, domain, halo, spares);
  require_cut(along[0] != 0, std::to_string(blocks), domain, halo, "the whole grid is thinner than its halo");
  return first_block(along, domain, halo);
}

GridBlock cut_along(const std::array<Int, 3>& blocks, const GridDomain& domain, Int halo) {
  const std::string text = product_text(blocks, 3);
  const auto [x, y, z] = blocks;
  check_sizes(std::ranges::min(blocks), static_cast<double>(x) * static_cast<double>(y) * static_cast<double>(z), text,
              domain, halo);
  require_cut(y <= domain.y.cells && z <= domain.z.cells &&
                  std::isfinite(cost_of_borders(static_cast<int>(domain.dimensions), cells_of(domain), halo, blocks)),
              text, domain, halo, "a block would be empty or thinner than its halo");
  return first_block(blocks, domain, halo);
}

}  // namespace frag::grid

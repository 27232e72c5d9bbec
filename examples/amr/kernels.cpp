#include "kernels.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

namespace amr {
namespace {

// How many of the smallest cells the flow crosses in a step.
constexpr double kCourantX = 0.4;
constexpr double kCourantY = 0.2;

constexpr double kRadius = 0.2;
constexpr double kEdgeWidth = 0.01;
constexpr double kSteepGradient = 0.5;

int side_of(std::span<const double> u) { return static_cast<int>(std::sqrt(static_cast<double>(u.size()))); }

/// 2 inside the disc and 1 outside, at the centre of a cell.
double exact(const Patch& patch, int cells, int i, int j, long steps) {
  const auto from_centre = [&](int start, int cell, double courant) {
    const double place = start * cells + (cell + 0.5) * patch.size - courant * static_cast<double>(steps);
    const double fraction = place / (patch.world * cells);
    return fraction - std::floor(fraction) - 0.5;
  };
  const double x = from_centre(patch.x, i, kCourantX);
  const double y = from_centre(patch.y, j, kCourantY);
  return 1.5 - 0.5 * std::tanh((std::sqrt(x * x + y * y) - kRadius) / kEdgeWidth);
}

/// The monotonised central slope, from the differences on both sides.
double limited(double a, double b) {
  const double low = std::min(2 * std::max(a, b), 0.0);
  const double high = std::max(2 * std::min(a, b), 0.0);
  return std::min(std::max(0.5 * (a + b), low), high);
}

/// The values on a cell's right and top faces, half a step on. At a patch's border a slope is one-sided.
struct Faces {
  explicit Faces(const Patch& patch) : cx(kCourantX / patch.size), cy(kCourantY / patch.size) {}

  [[nodiscard]] double right(double u, double sx, double sy) const { return u + 0.5 * (1 - cx) * sx - 0.5 * cy * sy; }
  [[nodiscard]] double top(double u, double sx, double sy) const { return u + 0.5 * (1 - cy) * sy - 0.5 * cx * sx; }

  double cx, cy;
};

/// Of cell `k` among `count` that lie `stride` apart.
double slope(const double* cell, int k, int count, std::ptrdiff_t stride) {
  if (k == 0) return cell[stride] - cell[0];
  if (k == count - 1) return cell[0] - cell[-stride];
  return limited(cell[0] - cell[-stride], cell[stride] - cell[0]);
}

/// Calls `visit(own, other, weight)` for each pair of cells that overlap, of two rows of `cells` that start and are as
/// long as given. The weight is the part of the own cell that the other covers.
template <class Visit>
void for_each_overlap(int start, int size, int other_start, int other_size, int cells, const Visit& visit) {
  if (size <= other_size) {
    const int shift = std::countr_zero(static_cast<unsigned>(other_size));
    for (int k = 0; k < cells; ++k) visit(k, ((start - other_start) * cells + k * size) >> shift, 1.0);
  } else {
    const int shift = std::countr_zero(static_cast<unsigned>(size));
    const double weight = static_cast<double>(other_size) / size;
    for (int k = 0; k < cells; ++k) visit(((other_start - start) * cells + k * other_size) >> shift, k, weight);
  }
}

void add_side(int start, int size, int other_start, int other_size, int cells, const double* from, double* to) {
  if (size == other_size) {
    std::copy_n(from, cells, to);
    return;
  }
  for_each_overlap(start, size, other_start, other_size, cells,
                   [&](int own, int other, double weight) { to[own] += weight * from[other]; });
}

}  // namespace

std::vector<Patch> first_mesh(int levels, int cells, int steps) {
  // Along the edge, as wide as it is steep.
  const double world = 1 << levels;
  const double reach = world * kEdgeWidth * std::acosh(std::sqrt(0.5 / (kEdgeWidth * kSteepGradient)));
  std::vector<Box> boxes(16 << levels);
  for (std::size_t k = 0; k < boxes.size(); ++k) {
    const double angle = 2 * std::numbers::pi * static_cast<double>(k) / static_cast<double>(boxes.size());
    const double x = world * (0.5 + kRadius * std::cos(angle));
    const double y = world * (0.5 + kRadius * std::sin(angle));
    const double half = reach / (std::abs(std::cos(angle)) + std::abs(std::sin(angle)));
    boxes[k] = {x - half, y - half, x + half, y + half};
  }
  return next_mesh(levels, cells, steps, std::move(boxes));
}

std::vector<Patch> next_mesh(int levels, int cells, int steps, std::vector<Box> boxes) {
  std::erase_if(boxes, [](const Box& box) { return box.empty(); });
  for (Box& box : boxes) {
    box.right += kCourantX * steps / cells;
    box.top += kCourantY * steps / cells;
  }
  return make_mesh(levels, boxes);
}

void start(Patch patch, std::span<double> u) {
  const int n = side_of(u);
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < n; ++i) u[j * n + i] = exact(patch, n, i, j, 0);
  }
}

void outflow(Patch patch, std::span<const double> u, std::span<double> rim) {
  const auto n = static_cast<int>(rim.size() / 2);
  const Faces faces(patch);
  for (int k = 0; k < n; ++k) {
    const double* const right = &u[k * n + n - 1];
    const double* const top = &u[(n - 1) * n + k];
    rim[k] = faces.right(*right, slope(right, n - 1, n, 1), slope(right, k, n, n));
    rim[n + k] = faces.top(*top, slope(top, k, n, 1), slope(top, n - 1, n, n));
  }
}

Inflow::Inflow(Patch patch, std::size_t cells) : patch_(patch), cells_(static_cast<int>(cells)) {
  std::fill_n(values_, 2 * cells, 0);
}

void Inflow::add(Patch other, std::span<const double> rim) {
  if (is_left_of(other, patch_)) {
    add_side(patch_.y, patch_.size, other.y, other.size, cells_, rim.data(), values_);
  } else if (is_below(other, patch_)) {
    add_side(patch_.x, patch_.size, other.x, other.size, cells_, &rim[cells_], &values_[cells_]);
  }
}

void Inflow::advance(std::span<double> u, std::span<double> rim) const {
  const int n = cells_;
  const Faces faces(patch_);
  // Of the row in hand: the differences to its left and below it, and the values on those faces.
  std::array<double, kMostCells + 1> dx, dy, left, bottom;  // NOLINT(readability-isolate-declaration)
  for (int i = 0; i < n; ++i) dy[i] = u[n + i] - u[i];
  std::copy_n(&values_[n], n, bottom.begin());
  for (int j = 0; j < n; ++j) {
    double* const row = &u[static_cast<std::size_t>(j) * n];
    const double* const above = j < n - 1 ? row + n : row;
    for (int i = 1; i < n; ++i) dx[i] = row[i] - row[i - 1];
    dx[0] = dx[1];
    dx[n] = dx[n - 1];
    left[0] = values_[j];
    const double carried = j < n - 1 ? 0 : 1;  // The last row has only the difference below it.
    std::array<double, kMostCells> rise;
    for (int i = 0; i < n; ++i) {
      const double upper = above[i] - row[i] + carried * dy[i];
      const double sx = limited(dx[i], dx[i + 1]);
      const double sy = limited(dy[i], upper);
      const double top = faces.top(row[i], sx, sy);
      left[i + 1] = faces.right(row[i], sx, sy);
      rise[i] = top - bottom[i];
      bottom[i] = top;
      dy[i] = upper;
    }
    for (int i = 0; i < n; ++i) row[i] -= faces.cx * (left[i + 1] - left[i]) + faces.cy * rise[i];
  }
  outflow(patch_, u, rim);
}

Box find_steep(Patch patch, std::span<const double> u) {
  const int n = side_of(u);
  const double width = static_cast<double>(patch.size) / n;
  const double jump = kSteepGradient * width / patch.world;
  int left = n;
  int bottom = n;
  int right = 0;
  int top = 0;
  for (int j = 1; j < n; ++j) {
    const double* const row = &u[static_cast<std::size_t>(j) * n];
    int first = n;
    int end = 0;
    for (int i = 1; i < n; ++i) {
      const double dx = row[i] - row[i - 1];
      const double dy = row[i] - row[i - n];
      const bool is_steep = dx * dx + dy * dy > jump * jump;
      first = std::min(first, is_steep ? i - 1 : n);
      end = std::max(end, is_steep ? i + 1 : 0);
    }
    if (end == 0) continue;
    left = std::min(left, first);
    right = std::max(right, end);
    bottom = std::min(bottom, j - 1);
    top = j + 1;
  }
  return {patch.x + left * width, patch.y + bottom * width, patch.x + right * width, patch.y + top * width};
}

void add_overlap(Patch old_patch, std::span<const double> old, Patch patch, std::span<double> u) {
  const int n = side_of(u);
  for_each_overlap(patch.y, patch.size, old_patch.y, old_patch.size, n, [&](int j, int old_j, double height) {
    for_each_overlap(patch.x, patch.size, old_patch.x, old_patch.size, n,
                     [&](int i, int old_i, double width) { u[j * n + i] += height * width * old[old_j * n + old_i]; });
  });
}

Integrals measure(Patch patch, long steps, std::span<const double> u) {
  const int n = side_of(u);
  Integrals sums{};
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < n; ++i) {
      sums.mass += u[j * n + i];
      sums.error += std::abs(u[j * n + i] - exact(patch, n, i, j, steps));
    }
  }
  const double width = static_cast<double>(patch.size) / (patch.world * n);
  return {sums.mass * width * width, sums.error * width * width};
}

}  // namespace amr

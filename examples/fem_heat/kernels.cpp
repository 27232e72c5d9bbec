#include "kernels.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace fem {
namespace {

using std::numbers::pi;

/// -Laplace(w) is this times w.
constexpr double kEigenvalue = 2 * pi * pi;

/// Calls `visit(row, column, k, l)` for each pair of corners k and l that has an entry in one of the piece's rows.
template <class Visit>
void for_entries(std::span<const Node> nodes, std::size_t rows, const Triangle& triangle, Visit visit) {
  for (int k = 0; k < 3; ++k) {
    if (triangle[k] >= static_cast<Index>(rows)) continue;
    for (int l = 0; l < 3; ++l) {
      if (const Index column = nodes[triangle[l]].unknown; column != kFixed) visit(triangle[k], column, k, l);
    }
  }
}

}  // namespace

std::vector<Index> find_pattern(std::span<const Node> nodes, std::span<const Triangle> triangles,
                                std::span<Index> starts) {
  // A node has at most one neighbour more than triangles, and a diagonal entry.
  const std::size_t rows = starts.size() - 1;
  std::vector<Index> room(nodes.size(), 2);
  for (const Triangle& triangle : triangles) {
    for (const Index node : triangle) ++room[node];
  }
  starts[0] = 0;
  std::partial_sum(room.data(), room.data() + rows, starts.begin() + 1);

  std::vector<Index> columns(starts.back());
  std::vector<Index> ends(starts.begin(), starts.end() - 1);
  for (const Triangle& triangle : triangles) {
    for_entries(nodes, rows, triangle, [&](Index row, Index column, int, int) {
      const auto end = columns.begin() + ends[row];
      if (std::find(columns.begin() + starts[row], end, column) == end) columns[ends[row]++] = column;
    });
  }

  Index next = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    const Index start = std::exchange(starts[row], next);
    for (Index k = start; k < ends[row]; ++k) columns[next++] = columns[k];
  }
  columns.resize(starts.back() = next);
  return columns;
}

void assemble(std::span<const Node> nodes, std::span<const Triangle> triangles, std::span<const Index> starts,
              std::span<const Index> columns, std::span<double> stiffness, std::span<double> mass) {
  std::ranges::fill(stiffness, 0);
  std::ranges::fill(mass, 0);
  for (const Triangle& triangle : triangles) {
    std::array<double, 3> b{};
    std::array<double, 3> c{};
    for (int k = 0; k < 3; ++k) {
      const Node& next = nodes[triangle[(k + 1) % 3]];
      const Node& last = nodes[triangle[(k + 2) % 3]];
      b[k] = next.y - last.y;
      c[k] = last.x - next.x;
    }
    const double area = (b[0] * c[1] - b[1] * c[0]) / 2;
    for_entries(nodes, starts.size() - 1, triangle, [&](Index row, Index column, int k, int l) {
      const auto entry = std::find(columns.begin() + starts[row], columns.end(), column) - columns.begin();
      stiffness[entry] += (b[k] * b[l] + c[k] * c[l]) / (4 * area);
      mass[entry] += area / (k == l ? 6 : 12);
    });
  }
}

void mode(std::span<const Node> nodes, std::span<double> w) {
  for (std::size_t i = 0; i < w.size(); ++i) w[i] = std::sin(pi * nodes[i].x) * std::cos(pi * nodes[i].y);
}

void stationary_source(std::span<const double> w, std::span<double> s) {
  for (std::size_t i = 0; i < s.size(); ++i) s[i] = kEigenvalue * w[i];
}

void implicit_matrix(double dt, std::span<const double> mass, std::span<double> stiffness) {
  for (std::size_t k = 0; k < mass.size(); ++k) stiffness[k] = mass[k] + stiffness[k] * (dt / 2);
}

void explicit_terms(double time, double dt, std::span<const double> w, std::span<const double> u, std::span<double> v) {
  const double factor = dt * (kEigenvalue - 1) * std::exp(-(time + dt / 2));
  for (std::size_t i = 0; i < v.size(); ++i) v[i] = 2 * u[i] + factor * w[i];
}

void deviation(double time, std::span<const double> w, std::span<const double> u, std::span<double> e) {
  const double factor = std::exp(-time);
  for (std::size_t i = 0; i < e.size(); ++i) e[i] = u[i] - factor * w[i];
}

}  // namespace fem

#include "kernels.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

namespace wave {
namespace {

using frag::GridAxis;
using frag::GridBlock;

/// The central second difference of eighth order: the weights of the cells at distances 0 to 4.
constexpr std::array<double, kHalo + 1> kWeights{-205.0 / 72, 8.0 / 5, -1.0 / 5, 8.0 / 315, -1.0 / 560};

double wavenumber(const GridAxis& axis, int periods) {
  return 2 * std::numbers::pi * periods / static_cast<double>(axis.cells);
}

/// The second difference multiplies a cosine by minus this. For long waves it nears the square of the wavenumber.
double eigenvalue(double wavenumber) {
  double sum = 0;
  for (int distance = 1; distance <= kHalo; ++distance)
    sum += 4 * kWeights[distance] * std::pow(std::sin(distance * wavenumber / 2), 2);
  return sum;
}

/// For each cell that a block stores along the axis.
std::vector<double> cosines(const GridAxis& axis, int periods) {
  std::vector<double> values;
  for (Int i = axis.first - axis.halo; i < axis.end + axis.halo; ++i)
    values.push_back(std::cos(wavenumber(axis, periods) * static_cast<double>(i)));
  return values;
}

/// A product of cosines, with one period along x, two along y and three along z.
class StandingWave {
 public:
  StandingWave(const GridBlock& block, double courant, double height, Int t)
      : x_(cosines(block.x, 1)), y_(cosines(block.y, 2)), z_(cosines(block.z, 3)) {
    const double sum =
        eigenvalue(wavenumber(block.x, 1)) + eigenvalue(wavenumber(block.y, 2)) + eigenvalue(wavenumber(block.z, 3));
    const double frequency = 2 * std::asin(courant * std::sqrt(sum) / 2);  // Leapfrog's dispersion relation.
    amplitude_ = height * std::cos(frequency * static_cast<double>(t));
  }

  /// The indices count from the block's first stored cell.
  [[nodiscard]] double at(Int i, Int j, Int k) const { return amplitude_ * x_[i] * y_[j] * z_[k]; }

 private:
  std::vector<double> x_;
  std::vector<double> y_;
  std::vector<double> z_;
  double amplitude_;
};

/// The sum of the cells at the distance `d` along each axis. `row` and `plane` are the strides along y and x.
double six_around(const double* cell, Int d, Int row, Int plane) {
  return (cell[-d] + cell[d]) + (cell[-d * row] + cell[d * row]) + (cell[-d * plane] + cell[d * plane]);
}

/// `weights` are those of `now` in the new value. Inlined, it takes a tenth longer, since GCC then keeps more of its
/// addresses on the stack.
[[gnu::noinline]] void advance_row(Int cells, Int row, Int plane, const std::array<double, kHalo + 1>& weights,
                                   const double* __restrict now, double* __restrict u) {
  for (Int k = 0; k < cells; ++k) {
    double next = weights[0] * now[k] - u[k];
    for (Int d = 1; d <= kHalo; ++d) next += weights[d] * six_around(now + k, d, row, plane);
    u[k] = next;
  }
}

[[gnu::noinline]] void advance_row_in_model(Int cells, Int row, Int plane, double courant,
                                            const double* __restrict speed, const double* __restrict now,
                                            double* __restrict u) {
  for (Int k = 0; k < cells; ++k) {
    double laplacian = 3 * kWeights[0] * now[k];
    for (Int d = 1; d <= kHalo; ++d) laplacian += kWeights[d] * six_around(now + k, d, row, plane);
    u[k] = 2 * now[k] - u[k] + (courant * speed[k]) * (courant * speed[k]) * laplacian;
  }
}

}  // namespace

void standing_wave(const GridBlock& block, double courant, double height, Int t, double* u) {
  const StandingWave exact(block, courant, height, t);
  for (Int i = 0; i < block.x.size(); ++i) {
    for (Int j = 0; j < block.y.size(); ++j) {
      for (Int k = 0; k < block.z.size(); ++k) *u++ = exact.at(i, j, k);
    }
  }
}

void advance(const GridBlock& block, double courant, const double* speed, const double* now, double* u) {
  std::array weights = kWeights;
  for (double& weight : weights) weight *= courant * courant;
  weights[0] = 2 + 3 * weights[0];
  const Int row = block.z.size();
  const Int plane = block.y.size() * row;
  for (Int x = block.x.first; x < block.x.end; ++x) {
    for (Int y = block.y.first; y < block.y.end; ++y) {
      const Int start = block.index(x, y, block.z.first);
      if (speed == nullptr) {
        advance_row(block.z.end - block.z.first, row, plane, weights, now + start, u + start);
      } else {
        advance_row_in_model(block.z.end - block.z.first, row, plane, courant, speed + start, now + start, u + start);
      }
    }
  }
}

double error(const GridBlock& block, double courant, double height, Int t, const double* u) {
  const StandingWave exact(block, courant, height, t);
  double largest = 0;
  for (Int i = kHalo; i < block.x.size() - kHalo; ++i) {
    for (Int j = kHalo; j < block.y.size() - kHalo; ++j) {
      const double* const row = u + (i * block.y.size() + j) * block.z.size();
      for (Int k = kHalo; k < block.z.size() - kHalo; ++k)
        largest = std::max(largest, std::abs(row[k] - exact.at(i, j, k)));
    }
  }
  return largest;
}

double probe(const GridBlock& block, const double* u) {
  return block.x.first == 0 && block.y.first == 0 && block.z.first == 0 ? u[block.index(0, 0, 0)] : 0;
}

}  // namespace wave

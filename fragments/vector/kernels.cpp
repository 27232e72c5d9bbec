#include "fragments/vector/kernels.hpp"

#include <cmath>

#include "fragments/vector/lanes.hpp"

namespace frag::vector {
namespace {

/// Within these bounds a block's sum of squares has lost nothing that counts, and many such sums can be added.
constexpr double kLeastPlain = 0x1p-900;
constexpr double kMostPlain = 0x1p900;
/// Brings the elements of any other block to where their squares are normal numbers.
constexpr double kScaleUp = 0x1p600;
constexpr double kScaleDown = 1 / kScaleUp;

double scaled_squares(double factor, std::span<const double> x) {
  Lanes sum{};
  in_lanes<4>(x.size(), [&](std::size_t i, std::size_t lane) { sum[lane] += (factor * x[i]) * (factor * x[i]); });
  return total(sum);
}

double larger(double a, double b) { return a > b || std::isnan(a) ? a : b; }

}  // namespace

void scale(double a, std::span<double> x) {
  for (double& element : x) element *= a;
}

void axpy(double a, std::span<const double> x, std::span<double> y) {
  for (std::size_t i = 0; i < y.size(); ++i) y[i] += a * x[i];
}

double dot(std::span<const double> x, std::span<const double> y) {
  Lanes sum{};
  in_lanes<4>(x.size(), [&](std::size_t i, std::size_t lane) { sum[lane] += x[i] * y[i]; });
  return total(sum);
}

double max_norm(std::span<const double> x) {
  Lanes most{};
  in_lanes<4>(x.size(), [&](std::size_t i, std::size_t lane) { most[lane] = larger(most[lane], std::abs(x[i])); });
  return larger(larger(most[0], most[1]), larger(most[2], most[3]));
}

Squares squares(std::span<const double> x) {
  const double plain = dot(x, x);
  if (plain < kLeastPlain) return {.small = scaled_squares(kScaleUp, x)};
  if (plain > kMostPlain) return {.large = scaled_squares(kScaleDown, x)};
  return {.plain = plain};
}

double root(const Squares& sum) {
  if (sum.large != 0) return std::sqrt(sum.large + sum.plain * kScaleDown * kScaleDown) * kScaleUp;
  if (sum.plain != 0) return std::sqrt(sum.plain + sum.small * kScaleDown * kScaleDown);
  return std::sqrt(sum.small) * kScaleDown;
}

}  // namespace frag::vector

#include "kernels.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ensemble {

double sweep(std::size_t n, double lambda, std::span<double> u) {
  const std::size_t row = n + 2;
  const double h = 1 / static_cast<double>(n + 1);
  const double omega = 2 / (1 + std::sin(std::numbers::pi * h));  // The best for lambda = 0.
  double largest = 0;
  for (const std::size_t colour : {0, 1}) {
    for (std::size_t j = 1; j <= n; ++j) {
      for (std::size_t k = j * row + 1 + (j + colour) % 2; k <= j * row + n; k += 2) {
        const double around = u[k - 1] + u[k + 1] + u[k - row] + u[k + row];
        const double change = omega * ((around + h * h * lambda * std::exp(u[k])) / 4 - u[k]);
        u[k] += change;
        largest = std::max(largest, std::abs(change));
      }
    }
  }
  return largest;
}

}  // namespace ensemble

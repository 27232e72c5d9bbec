#include "kernels.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <stdexcept>
#include <vector>

namespace vlasov {
namespace {

using std::numbers::pi;

double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

}  // namespace

double Mesh::dx() const { return 4 * pi / static_cast<double>(nx); }

void initial_line(const Mesh& mesh, Int j, std::span<double> line) {
  const double maxwellian = std::exp(-mesh.velocity(j) * mesh.velocity(j) / 2) / std::sqrt(2 * pi);
  for (Int i = 0; i < mesh.nx; ++i)
    line[i] = (1 + 0.01 * std::cos(static_cast<double>(i) * mesh.dx() / 2)) * maxwellian;
}

void shift(std::span<const double> line, double cells, bool is_periodic, std::span<double> shifted) {
  if (!(std::abs(cells) < 1e15)) throw std::runtime_error("the solution has blown up; try a smaller dt");
  const auto n = static_cast<Int>(line.size());
  const double whole = std::floor(-cells);
  const double t = -cells - whole;
  const Int offset = static_cast<Int>(whole) - 1;
  const std::array weights{-t * (t - 1) * (t - 2) / 6, (t + 1) * (t - 1) * (t - 2) / 2, -(t + 1) * t * (t - 2) / 2,
                           (t + 1) * t * (t - 1) / 6};
  const auto interpolate = [&](Int first, Int end, const auto& old) {
    for (Int i = first; i < end; ++i) {
      const Int k = i + offset;
      shifted[i] = weights[0] * old(k) + weights[1] * old(k + 1) + weights[2] * old(k + 2) + weights[3] * old(k + 3);
    }
  };
  const auto anywhere = [&](Int k) { return is_periodic ? line[(k % n + n) % n] : k >= 0 && k < n ? line[k] : 0; };
  const Int first = std::clamp<Int>(-offset, 0, n);
  const Int end = std::clamp<Int>(n - 3 - offset, first, n);
  interpolate(0, first, anywhere);
  interpolate(first, end, [&](Int k) { return line[k]; });
  interpolate(end, n, anywhere);
}

double solve_field(const Mesh& mesh, std::span<const double> densities, std::span<double> field) {
  const double background = mean(densities);
  field[0] = 0;
  for (Int i = 0; i + 1 < mesh.nx; ++i)
    field[i + 1] = field[i] + mesh.dx() * ((background - densities[i]) + (background - densities[i + 1])) / 2;
  const double drift = mean(field);
  for (double& value : field) value -= drift;
  return std::sqrt(mesh.dx() * std::inner_product(field.begin(), field.end(), field.begin(), 0.0));
}

Wave fit_peaks(double dt, std::span<const double> norms) {
  constexpr double kSettled = 4;
  std::vector<double> times;
  std::vector<double> heights;
  for (std::size_t n = 1; n + 1 < norms.size(); ++n) {
    const double before = std::log(norms[n - 1]);
    const double here = std::log(norms[n]);
    const double after = std::log(norms[n + 1]);
    const double time = (static_cast<double>(n) + 0.5) * dt;
    if (time <= kSettled || !(here > before && here >= after)) continue;
    const double vertex = (before - after) / (2 * (before - 2 * here + after));  // Of the parabola through the three.
    times.push_back(time + vertex * dt);
    heights.push_back(here - (before - after) * vertex / 4);
  }
  if (times.size() < 2) throw std::runtime_error("the field has fewer than two peaks after time 4; take more steps");

  const double middle = mean(times);
  double covariance = 0;
  double variance = 0;
  for (std::size_t k = 0; k < times.size(); ++k) {
    covariance += (times[k] - middle) * heights[k];
    variance += (times[k] - middle) * (times[k] - middle);
  }
  return {covariance / variance, pi * static_cast<double>(times.size() - 1) / (times.back() - times.front())};
}

}  // namespace vlasov

#include "kernels.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace water {
namespace {

Cell turned(const Cell& q) { return {q.h, q.hv, q.hu}; }

/// Across a face between two cells along x.
[[gnu::always_inline]] inline Cell flux(const Cell& left, const Cell& right) {
  const double u_left = left.hu / left.h;
  const double u_right = right.hu / right.h;
  const double speed = std::max(std::abs(u_left) + std::sqrt(left.h), std::abs(u_right) + std::sqrt(right.h));
  const double pressure = (left.h * left.h + right.h * right.h) / 2;
  return {(left.hu + right.hu - speed * (right.h - left.h)) / 2,
          (left.hu * u_left + right.hu * u_right + pressure - speed * (right.hu - left.hu)) / 2,
          (left.hv * u_left + right.hv * u_right - speed * (right.hv - left.hv)) / 2};
}

double speed_in(const Cell& q) { return std::max(std::abs(q.hu), std::abs(q.hv)) / q.h + std::sqrt(q.h); }

void fluxes_along_x(Int count, const Cell* __restrict left, const Cell* __restrict right, Cell* __restrict fluxes) {
  for (Int k = 0; k < count; ++k) fluxes[k] = flux(left[k], right[k]);
}

/// `fluxes[k]` is the one into `row[k]`.
void fluxes_along_y(Int count, const Cell* __restrict row, Cell* __restrict fluxes) {
  for (Int k = 0; k <= count; ++k) fluxes[k] = turned(flux(turned(row[k - 1]), turned(row[k])));
}

void update_row(Int count, double ratio, const Cell* __restrict in, const Cell* __restrict out,
                const Cell* __restrict along, const Cell* __restrict now, Cell* __restrict next,
                double* __restrict fastest) {
  for (Int k = 0; k < count; ++k) {
    const auto updated = [&](double Cell::*member) {
      return now[k].*member - ratio * ((out[k].*member - in[k].*member) + (along[k + 1].*member - along[k].*member));
    };
    const Cell cell{updated(&Cell::h), updated(&Cell::hu), updated(&Cell::hv)};
    next[k] = cell;
    fastest[k] = std::max(fastest[k], speed_in(cell));
  }
}

}  // namespace

double start(const frag::GridBlock& block, const frag::GridDomain& domain, bool is_round, double depth, Cell* q) {
  std::fill_n(q, block.size(), Cell{});
  double fastest = 0;
  for (Int i = block.x.first; i < block.x.end; ++i) {
    for (Int j = block.y.first; j < block.y.end; ++j) {
      const double x = domain.x.centre(i);
      const bool is_behind = is_round ? std::hypot(x - 0.35, domain.y.centre(j) - 0.4) < 0.15 : x < 0.5;
      fastest = std::max(fastest, speed_in(q[block.index(i, j)] = {is_behind ? depth : 1, 0, 0}));
    }
  }
  return fastest;
}

double advance(const frag::GridBlock& block, double ratio, const Cell* now, Cell* next) {
  const Int row = block.y.size();
  const Int count = row - 2;
  std::vector<Cell> in(count);
  std::vector<Cell> out(count);
  std::vector<Cell> along(count + 1);
  std::vector<double> fastest(count + 1);
  std::fill_n(next, row, Cell{});
  std::fill_n(next + block.size() - row, row, Cell{});
  fluxes_along_x(count, now + 1, now + 1 + row, out.data());
  for (Int start = row + 1; start < block.size() - row; start += row) {
    std::swap(in, out);
    fluxes_along_x(count, now + start, now + start + row, out.data());
    fluxes_along_y(count, now + start, along.data());
    update_row(count, ratio, in.data(), out.data(), along.data(), now + start, next + start, fastest.data());
    next[start - 1] = next[start + count] = {};
  }
  return std::ranges::max(fastest);
}

}  // namespace water

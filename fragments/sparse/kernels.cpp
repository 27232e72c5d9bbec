#include "fragments/sparse/kernels.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "fragments/vector/kernels.hpp"
#include "fragments/vector/lanes.hpp"

namespace frag::sparse {
namespace {

using vector::in_lanes;
using vector::Lanes;
using vector::total;

/// Asks for the entry that is some rows after entry `k`. The processor's own prefetching does not keep up with the
/// short loops of a matrix that is too large for the cache.
void fetch_ahead(const Matrix& a, std::size_t k) {
  constexpr std::size_t kEntriesAhead = 512;
  // As numbers, since they may lie past the end. That is harmless to a prefetch.
  const auto fetch = [k]<class T>(std::span<const T> entries) {
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(entries.data()) +
                                                     (k + kEntriesAhead) * sizeof(T)));
  };
  fetch(a.values);
  fetch(a.columns);
}

void multiply_short_rows(const Matrix& a, const double* x, std::span<double> y) {
  std::size_t k = y.empty() ? 0 : a.starts[0];
  for (std::size_t row = 0; row < y.size(); ++row) {
    fetch_ahead(a, k);
    double sum = 0;
    for (const std::size_t end = a.starts[row + 1]; k < end; ++k) sum += a.values[k] * x[a.columns[k]];
    y[row] = sum;
  }
}

void multiply_long_rows(const Matrix& a, const double* x, std::span<double> y) {
  constexpr std::size_t kValuesOfALine = 8;
  for (std::size_t row = 0; row < y.size(); ++row) {
    const std::size_t first = a.starts[row];
    const Index* const columns = a.columns.data() + first;
    const double* const values = a.values.data() + first;
    const std::size_t count = a.starts[row + 1] - first;
    for (std::size_t k = 0; k < count; k += kValuesOfALine) fetch_ahead(a, first + k);
    Lanes sum{};
    in_lanes<4>(count, [&](std::size_t k, std::size_t lane) { sum[lane] += values[k] * x[columns[k]]; });
    y[row] = total(sum);
  }
}

/// Calls `work(scale)`, where `scale(i)` is the preconditioner's factor for row i.
template <class Work>
auto with_scale(const Vectors& v, Work work) {
  if (v.scale.empty()) return work([](std::size_t) { return 1.0; });
  return work([scale = v.scale.data()](std::size_t i) { return scale[i]; });
}

}  // namespace

void multiply(const Matrix& a, std::span<const double> x, std::span<double> y) {
  // In short rows, the second loop's mispredicted end costs more than the lanes save.
  constexpr std::size_t kLongRow = 24;
  if (a.values.size() >= kLongRow * y.size()) {
    multiply_long_rows(a, x.data(), y);
  } else {
    multiply_short_rows(a, x.data(), y);
  }
}

void invert_diagonal(const Matrix& a, std::int64_t first_row, std::span<double> inverse) {
  for (Index row = 0; row < std::ssize(inverse); ++row) {
    double diagonal = 0;
    for (Index k = a.starts[row]; k < a.starts[row + 1]; ++k) diagonal += a.columns[k] == row ? a.values[k] : 0;
    if (diagonal == 0) {
      throw std::runtime_error("the diagonal preconditioner breaks down: the diagonal is zero in row " +
                               std::to_string(first_row + row) + ", counted from 0, so the matrix is not definite");
    }
    inverse[row] = 1 / diagonal;
  }
}

FirstNorms begin(const Vectors& v, std::span<const double> b, double unit) {
  std::ranges::transform(b, v.r.begin(), [unit](double entry) { return unit * entry; });
  std::ranges::fill(v.p, 0);
  const Norms load = descend({.r = v.r, .q = v.p, .scale = v.scale}, 0);
  return {descend(v, unit), load, static_cast<double>(std::ssize(b) - std::ranges::count(b, 0))};
}

void turn(const Vectors& v, double alpha, double beta) {
  with_scale(v, [&](auto scale) {
    for (std::size_t i = 0; i < v.p.size(); ++i) {
      const double p = v.p[i];
      v.x[i] += alpha * p;
      v.p[i] = scale(i) * v.r[i] + beta * p;
    }
  });
}

Norms descend(const Vectors& v, double alpha) {
  return with_scale(v, [&](auto scale) {
    Lanes rr{};
    Lanes rz{};
    Lanes zz{};
    in_lanes<4>(v.r.size(), [&](std::size_t i, std::size_t lane) {
      const double r = v.r[i] -= alpha * v.q[i];
      const double z = scale(i) * r;
      rr[lane] += r * r;
      rz[lane] += r * z;
      zz[lane] += z * z;
    });
    return Norms{total(rr), total(rz), total(zz)};
  });
}

}  // namespace frag::sparse

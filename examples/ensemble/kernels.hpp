// Bratu's problem on n x n points. An array also holds the border, row by row.
#pragma once

#include <cstddef>
#include <span>

namespace ensemble {

inline std::size_t size_of(std::size_t n) { return (n + 2) * (n + 2); }

/// A red and a black sweep of over-relaxation, in place. Returns the largest change.
double sweep(std::size_t n, double lambda, std::span<double> u);

}  // namespace ensemble

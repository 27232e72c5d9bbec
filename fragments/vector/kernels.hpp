// The arithmetic of modules/vector.fa on one block. The MPI twins link the same object file.
#pragma once

#include <span>

namespace frag::vector {

/// x *= a.
void scale(double a, std::span<double> x);

/// y += a x.
void axpy(double a, std::span<const double> x, std::span<double> y);

double dot(std::span<const double> x, std::span<const double> y);

/// NaN if any element is.
double max_norm(std::span<const double> x);

/// A sum of squares, in three parts of which none overflows or underflows.
struct Squares {
  double small = 0;  ///< Of elements that were scaled up.
  double plain = 0;
  double large = 0;  ///< Of elements that were scaled down.
};

Squares squares(std::span<const double> x);
double root(const Squares& sum);

}  // namespace frag::vector

// The arithmetic of the Vlasov-Poisson solver, on single lines. Compiled without fused multiply-adds, it gives the same
// bits for any number of parts.
#pragma once

#include <cstdint>
#include <span>

namespace vlasov {

using Int = std::int64_t;

/// x is periodic on [0, 4 pi), and v lies in (-6, 6).
struct Mesh {
  [[nodiscard]] double dx() const;
  [[nodiscard]] double dv() const { return 12 / static_cast<double>(nv); }
  [[nodiscard]] double velocity(Int j) const { return -6 + (static_cast<double>(j) + 0.5) * dv(); }

  Int nx;
  Int nv;
};

/// The line along x with velocity number `j`: a Maxwellian with a ripple of one per cent.
void initial_line(const Mesh& mesh, Int j, std::span<double> line);

/// Moves a line by `cells`, with cubic Lagrange interpolation. Past the ends of one that is not periodic lie zeros.
void shift(std::span<const double> line, double cells, bool is_periodic, std::span<double> shifted);

/// Returns the field's norm.
double solve_field(const Mesh& mesh, std::span<const double> densities, std::span<double> field);

struct Wave {
  double rate;
  double frequency;
};

/// From the peaks of the norms after time 4. Throws if there are fewer than two.
Wave fit_peaks(double dt, std::span<const double> norms);

}  // namespace vlasov

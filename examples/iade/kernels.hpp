// The numerics of IADE-RB-CG for the heat equation u_t = u_xx on (0, 1), with u = 0 at both ends.
//
// The unknowns are numbered from 1. Odd ones are black and even ones red, and a vector keeps each colour of a
// subdomain in an array of its own. A subdomain begins black and ends red, so its red points need one black value
// from the right and its black points one red value from the left: the `ghost` of each kernel. Only the last subdomain
// may end black; its red array is then one shorter.
//
// A point's result does not depend on where the subdomains end, provided that kernels.cpp is compiled with
// -ffp-contract=off. Otherwise a vector loop and its scalar ends may fuse different multiplications.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace iade {

using Values = std::span<const double>;
using Results = std::span<double>;

/// One vector's part in one subdomain.
template <class Span>
struct RedBlack {
  Span red;
  Span black;
};

/// The values just outside a subdomain.
struct Ghosts {
  double left;   ///< Red.
  double right;  ///< Black.
};

struct Subdomain {
  /// Number `index` of `count`, which may not exceed (unknowns + 1) / 2.
  Subdomain(std::int64_t unknowns, std::int64_t count, std::int64_t index);

  [[nodiscard]] std::size_t reds() const { return static_cast<std::size_t>(end - first) / 2; }
  [[nodiscard]] std::size_t blacks() const { return static_cast<std::size_t>(end - first + 1) / 2; }
  [[nodiscard]] double value_at(std::int64_t point, RedBlack<Values> x) const;

  std::int64_t first;  ///< Its first point.
  std::int64_t end;    ///< The point after its last.
  double dx;
};

enum class Profile : std::uint8_t { sine, parabola };

/// The coefficients of a time step A x = f, and of the splitting A = G1 + G2 - G1 G2 / 6 that iterates on it.
struct Scheme {
  Scheme(double lambda, double theta, double acceleration);

  /// The diagonal of G2 in the row where G1 has `l` below its diagonal.
  [[nodiscard]] double e(double l) const { return 1.2 * (a - 1) + h * 0.2 * l; }

  double a;      ///< The diagonal of A,
  double b;      ///< and the entries beside it.
  double kappa;  ///< The weight of the neighbours in f.
  double h;      ///< Above the diagonal of G2.
  double r;
  double g;
};

void init_x(Profile profile, const Subdomain& subdomain, RedBlack<Results> x);

/// Fills in each row's entry below the diagonal of G1, given the first. Returns the next subdomain's first.
double init_l(const Scheme& scheme, double first, RedBlack<Results> l);

/// The value at which the variant with a CG stage starts all of y. `x` is of the first subdomain.
double first_y(const Scheme& scheme, RedBlack<Values> x);

/// The right-hand side of the time step that follows x.
void init_f(const Scheme& scheme, RedBlack<Values> x, Ghosts ghosts, RedBlack<Results> f);

/// residual = z = f - A x.
void init_r(const Scheme& scheme, RedBlack<Values> x, Ghosts ghosts, RedBlack<Values> f, RedBlack<Results> residual,
            RedBlack<Results> z);

// Each sweep returns the largest change that it made to x: infinity if any is not finite.

/// `ghost` is of x.
double iade_red(const Scheme& scheme, Values l, Values f, Results x, Results y, Values black_x, Values black_y,
                double ghost);
/// `ghost` is of y.
double iade_black(const Scheme& scheme, Values l, Values f, Results x, Results y, Values red_x, Values red_y,
                  double ghost);

/// Both colours read the z from before the CG stage, so this one writes its new z beside the old.
double cg_red(const Scheme& scheme, Results x, Results residual, Values z, Results next_z, Values black_z,
              double ghost);
double cg_black(const Scheme& scheme, Results x, Results residual, Results z, Values red_z, double ghost);

// The steps of conjugate gradients.

/// Together, z becomes the x of one IADE iteration from x = y = 0 with the residual as f. `ghost` is of y.
void precondition_red(const Scheme& scheme, Values l, Values residual, Results z, Results y);
void precondition_black(const Scheme& scheme, Values l, Values residual, Values red_z, Values red_y, double ghost,
                        Results z);

double dot(Values a, Values b);
/// p = z + beta p.
void redirect(double beta, Values z, Results p);
/// q = A p.
void multiply(const Scheme& scheme, RedBlack<Values> p, Ghosts ghosts, RedBlack<Results> q);
/// x += alpha p, and residual -= alpha q. Returns the largest change, as a sweep does.
double descend(double alpha, Values p, Values q, Results x, Results residual);

/// The largest distance of x from the solution of the differential equation at `time`.
double error(Profile profile, double time, const Subdomain& subdomain, RedBlack<Values> x);

}  // namespace iade

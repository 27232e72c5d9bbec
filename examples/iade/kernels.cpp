#include "kernels.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

namespace iade {
namespace {

using std::numbers::pi;

/// The largest magnitude of some numbers, or infinity if one is not finite. It compares their bits as integers:
/// unlike a maximum of doubles, that vectorises and does not skip a NaN.
class Largest {
 public:
  void add(double number) { bits_ = std::max(bits_, std::bit_cast<std::int64_t>(std::abs(number))); }
  [[nodiscard]] double value() const { return std::bit_cast<double>(std::min(bits_, kInfinity)); }

 private:
  static constexpr auto kInfinity = std::bit_cast<std::int64_t>(std::numeric_limits<double>::infinity());
  std::int64_t bits_ = 0;
};

/// Calls visit(k, left, right) for `count` red points, taking their neighbours from two black arrays.
template <class Visit>
void for_red(std::size_t count, Values lefts, Values rights, double ghost, Visit visit) {
  const std::size_t inner = rights.size() - 1;
  for (std::size_t k = 0; k < inner; ++k) visit(k, lefts[k], rights[k + 1]);
  if (inner < count) visit(inner, lefts[inner], ghost);
}

/// Calls visit(k, left, right) for `count` black points, taking their neighbours from two red arrays.
template <class Visit>
void for_black(std::size_t count, Values lefts, Values rights, double ghost, Visit visit) {
  const std::size_t inner = std::max<std::size_t>(rights.size(), 1);
  visit(0, ghost, rights.empty() ? 0.0 : rights[0]);
  for (std::size_t k = 1; k < inner; ++k) visit(k, lefts[k - 1], rights[k]);
  if (inner < count) visit(inner, lefts[inner - 1], 0.0);
}

/// The element of a vector at an offset from the subdomain's first point.
template <class Span>
auto& at(RedBlack<Span> vector, std::size_t offset) {
  return (offset % 2 == 0 ? vector.black : vector.red)[offset / 2];
}

double right_hand_side(const Scheme& s, double left, double x, double right) {
  return (1 - 2 * s.kappa) * x + s.kappa * (left + right);
}

double times_a(const Scheme& s, double left, double x, double right) { return s.a * x + s.b * (left + right); }

/// A row of (r + G1) y = (r - g G2) x + f.
double half_step(const Scheme& s, double l, double f, double left_y, double x, double right_x) {
  return ((s.r - s.g * s.e(l)) * x - s.g * s.h * right_x - l * left_y + f) / (1 + s.r);
}

/// The same row of (r + G2) x' = (r - g G1) y + g f.
double full_step(const Scheme& s, double l, double f, double left_y, double y, double right_x) {
  return ((s.r - s.g) * y - s.g * l * left_y - s.h * right_x + s.g * f) / (s.r + s.e(l));
}

/// Both IADE steps at a point.
auto iade_point(const Scheme& scheme, Values l, Values f, Results x, Results y, Largest& change) {
  return [=, &change](std::size_t k, double left_y, double right_x) {
    const double new_y = half_step(scheme, l[k], f[k], left_y, x[k], right_x);
    const double new_x = full_step(scheme, l[k], f[k], left_y, new_y, right_x);
    change.add(new_x - x[k]);
    y[k] = new_y;
    x[k] = new_x;
  };
}

/// The CG stage at a point. Its step length is the point's own, so it needs no inner product. A branch serves better
/// than a vector blend: after a time step's first iteration nearly all points stop at it, with x untouched.
auto cg_point(const Scheme& scheme, Results x, Results residual, Results z, Largest& change) {
  return [=, &change](std::size_t k, double left_z, double right_z) {
    constexpr double kNegligible = 1e-15;
    const double old_residual = residual[k];
    if (std::abs(old_residual) <= kNegligible) return;
    const double q = times_a(scheme, left_z, z[k], right_z);
    if (z[k] * q == 0) return;
    const double alpha = old_residual * old_residual / (z[k] * q);
    const double new_x = x[k] + alpha * z[k];
    const double new_residual = old_residual - alpha * q;
    change.add(new_x - x[k]);
    x[k] = new_x;
    residual[k] = new_residual;
    z[k] = new_residual + new_residual * new_residual / (old_residual * old_residual) * z[k];
  };
}

/// The temperature at a distance from the end of a cold half-line, when that end's temperature equals the time.
double boundary_layer(double distance, double time) {
  const double z = distance / (2 * std::sqrt(time));
  if (z > 7) return 0;
  return time * ((1 + 2 * z * z) * std::erfc(z) - 2 * std::numbers::inv_sqrtpi * z * std::exp(-z * z));
}

/// The solution that starts as 4x(1 - x). Its Fourier series takes about 1 / sqrt(time) terms, which is millions on a
/// fine grid. But until the ends feel each other, the parabola only sinks, with a layer at each end.
double cooled_parabola(double x, double time) {
  constexpr double kEndsMeet = 0.005;
  constexpr int kLastMode = 29;  // At kEndsMeet, the next one has decayed below 1e-20.
  if (time < kEndsMeet) return 4 * x * (1 - x) + 8 * (boundary_layer(x, time) + boundary_layer(1 - x, time) - time);
  double sum = 0;
  for (int k = kLastMode; k > 0; k -= 2) sum += std::exp(-k * k * pi * pi * time) * std::sin(k * pi * x) / (k * k * k);
  return 32 / (pi * pi * pi) * sum;
}

/// Calls visit(offset, u) for each point of a subdomain, with the solution of the differential equation there.
template <class Visit>
void for_solution(Profile profile, double time, const Subdomain& subdomain, Visit visit) {
  const double decay = std::exp(-pi * pi * time);
  for (std::int64_t point = subdomain.first; point < subdomain.end; ++point) {
    const double x = static_cast<double>(point) * subdomain.dx;
    visit(static_cast<std::size_t>(point - subdomain.first),
          profile == Profile::sine ? decay * std::sin(pi * x) : cooled_parabola(x, time));
  }
}

std::int64_t first_point(std::int64_t unknowns, std::int64_t subdomains, std::int64_t index) {
  const std::int64_t pairs = (unknowns + 1) / 2;
  return std::min(2 * (index * pairs / subdomains), unknowns) + 1;
}

}  // namespace

Subdomain::Subdomain(std::int64_t unknowns, std::int64_t count, std::int64_t index)
    : first(first_point(unknowns, count, index)),
      end(first_point(unknowns, count, index + 1)),
      dx(1 / static_cast<double>(unknowns + 1)) {}

double Subdomain::value_at(std::int64_t point, RedBlack<Values> x) const {
  return at(x, static_cast<std::size_t>(point - first));
}

Scheme::Scheme(double lambda, double theta, double acceleration)
    : a(1 + 2 * lambda * theta),
      b(-lambda * theta),
      kappa(lambda * (1 - theta)),
      h(1.2 * b),
      r(acceleration),
      g((6 + r) / 6) {}

void init_x(Profile profile, const Subdomain& subdomain, RedBlack<Results> x) {
  for_solution(profile, 0, subdomain, [x](std::size_t offset, double u) { at(x, offset) = u; });
}

double init_l(const Scheme& scheme, double first, RedBlack<Results> l) {
  double next = first;
  for (std::size_t offset = 0; offset < l.red.size() + l.black.size(); ++offset) {
    at(l, offset) = next;
    next = 6 * scheme.b / (6 - scheme.e(next));
  }
  return next;
}

double first_y(const Scheme& scheme, RedBlack<Values> x) {
  const double second = x.red.empty() ? 0.0 : x.red[0];
  return half_step(scheme, 0, right_hand_side(scheme, 0, x.black[0], second), 0, x.black[0], second);
}

void init_f(const Scheme& scheme, RedBlack<Values> x, Ghosts ghosts, RedBlack<Results> f) {
  const auto point = [&scheme](Values own_x, Results own_f) {
    return [=](std::size_t k, double left, double right) { own_f[k] = right_hand_side(scheme, left, own_x[k], right); };
  };
  for_red(x.red.size(), x.black, x.black, ghosts.right, point(x.red, f.red));
  for_black(x.black.size(), x.red, x.red, ghosts.left, point(x.black, f.black));
}

void init_r(const Scheme& scheme, RedBlack<Values> x, Ghosts ghosts, RedBlack<Values> f, RedBlack<Results> residual,
            RedBlack<Results> z) {
  const auto point = [&scheme](Values own_x, Values own_f, Results own_residual, Results own_z) {
    return [=](std::size_t k, double left, double right) {
      own_residual[k] = own_z[k] = own_f[k] - times_a(scheme, left, own_x[k], right);
    };
  };
  for_red(x.red.size(), x.black, x.black, ghosts.right, point(x.red, f.red, residual.red, z.red));
  for_black(x.black.size(), x.red, x.red, ghosts.left, point(x.black, f.black, residual.black, z.black));
}

double iade_red(const Scheme& scheme, Values l, Values f, Results x, Results y, Values black_x, Values black_y,
                double ghost) {
  Largest change;
  for_red(x.size(), black_y, black_x, ghost, iade_point(scheme, l, f, x, y, change));
  return change.value();
}

double iade_black(const Scheme& scheme, Values l, Values f, Results x, Results y, Values red_x, Values red_y,
                  double ghost) {
  Largest change;
  for_black(x.size(), red_y, red_x, ghost, iade_point(scheme, l, f, x, y, change));
  return change.value();
}

double cg_red(const Scheme& scheme, Results x, Results residual, Values z, Results next_z, Values black_z,
              double ghost) {
  Largest change;
  const auto descend = cg_point(scheme, x, residual, next_z, change);
  for_red(x.size(), black_z, black_z, ghost, [=](std::size_t k, double left, double right) {
    next_z[k] = z[k];
    descend(k, left, right);
  });
  return change.value();
}

double cg_black(const Scheme& scheme, Results x, Results residual, Results z, Values red_z, double ghost) {
  Largest change;
  for_black(x.size(), red_z, red_z, ghost, cg_point(scheme, x, residual, z, change));
  return change.value();
}

void precondition_red(const Scheme& scheme, Values l, Values residual, Results z, Results y) {
  for (std::size_t k = 0; k < z.size(); ++k) {
    y[k] = half_step(scheme, l[k], residual[k], 0, 0, 0);
    z[k] = full_step(scheme, l[k], residual[k], 0, y[k], 0);
  }
}

void precondition_black(const Scheme& scheme, Values l, Values residual, Values red_z, Values red_y, double ghost,
                        Results z) {
  for_black(z.size(), red_y, red_z, ghost, [=](std::size_t k, double left_y, double right_z) {
    const double y = half_step(scheme, l[k], residual[k], left_y, 0, right_z);
    z[k] = full_step(scheme, l[k], residual[k], left_y, y, right_z);
  });
}

double dot(Values a, Values b) { return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0); }

void redirect(double beta, Values z, Results p) {
  for (std::size_t k = 0; k < p.size(); ++k) p[k] = z[k] + beta * p[k];
}

void multiply(const Scheme& scheme, RedBlack<Values> p, Ghosts ghosts, RedBlack<Results> q) {
  const auto point = [&scheme](Values own_p, Results own_q) {
    return [=](std::size_t k, double left, double right) { own_q[k] = times_a(scheme, left, own_p[k], right); };
  };
  for_red(p.red.size(), p.black, p.black, ghosts.right, point(p.red, q.red));
  for_black(p.black.size(), p.red, p.red, ghosts.left, point(p.black, q.black));
}

double descend(double alpha, Values p, Values q, Results x, Results residual) {
  Largest change;
  for (std::size_t k = 0; k < x.size(); ++k) {
    const double new_x = x[k] + alpha * p[k];
    change.add(new_x - x[k]);
    x[k] = new_x;
    residual[k] -= alpha * q[k];
  }
  return change.value();
}

double error(Profile profile, double time, const Subdomain& subdomain, RedBlack<Values> x) {
  Largest distance;
  for_solution(profile, time, subdomain, [&](std::size_t offset, double u) { distance.add(at(x, offset) - u); });
  return distance.value();
}

}  // namespace iade

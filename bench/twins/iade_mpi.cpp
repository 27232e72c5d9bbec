// IADE-RB-CG written by hand for MPI, on the kernels of examples/iade: one subdomain a rank, updated in place.

#include <fmt/format.h>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <stdexcept>
#include <utility>

#include "bench/twins/delay.hpp"
#include "bench/twins/twin.hpp"
#include "examples/iade/kernels.hpp"

namespace {

using iade::RedBlack;
using iade::Results;
using iade::Values;

/// A rank's part of a vector. It starts uninitialised, so that no pass is spent on zeros.
struct Vector {
  Vector(std::size_t reds, std::size_t blacks)
      : storage(std::make_unique_for_overwrite<double[]>(reds + blacks)),
        red(storage.get(), reds),
        black(storage.get() + reds, blacks) {}
  explicit Vector(const iade::Subdomain& subdomain) : Vector(subdomain.reds(), subdomain.blacks()) {}

  [[nodiscard]] RedBlack<Values> values() const { return {red, black}; }
  [[nodiscard]] RedBlack<Results> results() const { return {red, black}; }

  std::unique_ptr<double[]> storage;
  Results red;
  Results black;
};

class Solver {
 public:
  Solver(twin::World world, twin::Delay delay, const iade::Subdomain& subdomain, const iade::Scheme& scheme,
         iade::Profile profile, bool with_cg)
      : left_(world.rank > 0 ? world.rank - 1 : MPI_PROC_NULL),
        right_(world.rank < world.ranks - 1 ? world.rank + 1 : MPI_PROC_NULL),
        delay_(delay),
        scheme_(scheme),
        with_cg_(with_cg),
        x_(subdomain),
        y_(subdomain),
        f_(subdomain),
        l_(subdomain),
        residual_(with_cg ? Vector(subdomain) : Vector(0, 0)),
        z_(with_cg ? Vector(subdomain) : Vector(0, 0)),
        spare_z_(with_cg ? subdomain.reds() : 0, 0) {
    // The recurrence for l passes from rank to rank. The first half of the ranks take their turn before they
    // compute x, and the others after, so that fewer wait.
    const bool early = 2 * world.rank < world.ranks;
    if (early) init_l();
    iade::init_x(profile, subdomain, x_.results());
    if (!early) init_l();
    double y = with_cg && world.rank == 0 ? iade::first_y(scheme_, x_.values()) : 0;
    if (with_cg) MPI_Bcast(&y, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    std::ranges::fill(y_.red, y);
    std::ranges::fill(y_.black, y);
    right_x_ = send_left(x_.black);
  }

  /// Returns the number of iterations.
  int time_step(double eps) {
    constexpr int kMostIterations = 1000;
    iade::init_f(scheme_, x_.values(), {send_right(x_.red), right_x_}, f_.results());
    for (int iteration = 1; iteration <= kMostIterations; ++iteration) {
      double change = iade_stage();
      if (with_cg_) change = std::max(change, cg_stage(iteration == 1));
      right_x_ = send_left(x_.black);
      delay_.both_ways([&] { MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD); });
      if (change < eps) return iteration;
      if (std::isinf(change)) break;
    }
    throw std::runtime_error("the iteration does not converge");
  }

  [[nodiscard]] RedBlack<Values> x() const { return x_.values(); }

 private:
  /// Sends a number to one rank, and returns another's: 0 at the domain's ends.
  double shift(double sent, int to, int from) const {
    double received = 0;
    delay_.one_way(to, from, [&] {
      MPI_Sendrecv(&sent, 1, MPI_DOUBLE, to, 0, &received, 1, MPI_DOUBLE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    });
    return received;
  }

  [[nodiscard]] double send_right(Values red) const { return shift(red.empty() ? 0 : red.back(), right_, left_); }
  [[nodiscard]] double send_left(Values black) const { return shift(black.front(), left_, right_); }

  void init_l() {
    const double first = shift(0, MPI_PROC_NULL, left_);
    shift(iade::init_l(scheme_, first, l_.results()), right_, MPI_PROC_NULL);
  }

  double iade_stage() {
    const double red = iade::iade_red(scheme_, l_.red, f_.red, x_.red, y_.red, x_.black, y_.black, right_x_);
    const double left_y = send_right(y_.red);
    return std::max(red, iade::iade_black(scheme_, l_.black, f_.black, x_.black, y_.black, x_.red, y_.red, left_y));
  }

  double cg_stage(bool restart) {
    if (restart) {
      const iade::Ghosts ghosts{send_right(x_.red), send_left(x_.black)};
      iade::init_r(scheme_, x_.values(), ghosts, f_.values(), residual_.results(), z_.results());
    }
    const iade::Ghosts ghosts{send_right(z_.red), send_left(z_.black)};
    const double red = iade::cg_red(scheme_, x_.red, residual_.red, z_.red, spare_z_.red, z_.black, ghosts.right);
    const double black = iade::cg_black(scheme_, x_.black, residual_.black, z_.black, z_.red, ghosts.left);
    std::swap(z_.red, spare_z_.red);
    return std::max(red, black);
  }

  int left_;
  int right_;
  twin::Delay delay_;
  iade::Scheme scheme_;
  bool with_cg_;
  Vector x_;
  Vector y_;
  Vector f_;
  Vector l_;
  Vector residual_;
  Vector z_;
  Vector spare_z_;  ///< Red only.
  double right_x_ = 0;
};

std::string solve(twin::Arguments& arguments, twin::World world) {
  const std::int64_t unknowns = arguments.integer("M", 1000000);
  const std::int64_t steps = arguments.integer("steps", 20);
  const double lambda = arguments.real("lambda", 0.5);
  const double theta = arguments.real("theta", 1);
  const double r = arguments.real("r", lambda * theta <= 0.5 ? 1.4 : 3);
  const double eps = arguments.real("eps", 1e-15);
  const bool sine = arguments.choice("data", {"sine", "parabola"}) == "sine";
  const bool with_cg = arguments.choice("variant", {"point", "rb"}) == "point";
  const twin::Delay delay(arguments, world);
  arguments.finish();
  if (lambda * theta > 1) throw std::invalid_argument("lambda * theta is above 1");
  if ((unknowns + 1) / 2 < world.ranks) throw std::invalid_argument("M is too small for this many ranks");

  const iade::Profile profile = sine ? iade::Profile::sine : iade::Profile::parabola;
  const iade::Subdomain subdomain(unknowns, world.ranks, world.rank);
  Solver solver(world, delay, subdomain, iade::Scheme(lambda, theta, r), profile, with_cg);
  std::int64_t iterations = 0;
  for (std::int64_t step = 0; step < steps; ++step) iterations += solver.time_step(eps);

  const std::int64_t middle = (unknowns + 1) / 2;
  const double time = static_cast<double>(steps) * lambda * subdomain.dx * subdomain.dx;
  const std::array own{
      subdomain.first <= middle && middle < subdomain.end ? subdomain.value_at(middle, solver.x()) : -HUGE_VAL,
      iade::error(profile, time, subdomain, solver.x())};
  std::array<double, 2> largest{};
  MPI_Reduce(own.data(), largest.data(), 2, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
  return fmt::format("iterations = {}\nx_mid = {:.17g}\nerror = {:.17g}\n", iterations, largest[0], largest[1]);
}

}  // namespace

int main(int argc, char** argv) { return twin::run(argc, argv, solve); }

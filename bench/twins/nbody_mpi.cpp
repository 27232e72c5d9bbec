// The N-body problem written by hand for MPI, on the kernels of examples/nbody: each rank moves its own bodies in
// place.

#include <fmt/format.h>
#include <mpi.h>

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "bench/twins/nbody_gravity.hpp"
#include "bench/twins/twin.hpp"
#include "examples/nbody/bodies.hpp"
#include "examples/nbody/kernels.hpp"

namespace {

using nbody::PointMass;
using nbody::Vector;

class System {
 public:
  /// `table` holds all `count` bodies, or is empty for the random cloud.
  System(twin::World world, std::size_t count, std::span<const double> table, double softening)
      : gravity_{world, count, softening},
        own_(gravity_.size_of(world.rank)),
        velocities_(own_.size()),
        accelerations_(own_.size()) {
    const std::size_t first = gravity_.first_of(world.rank);
    std::vector<double> rows(nbody::kColumns * own_.size());
    if (table.empty()) {
      nbody::make_cloud(count, first, rows);
    } else {
      std::ranges::copy(table.subspan(nbody::kColumns * first, rows.size()), rows.begin());
    }
    nbody::unpack(first, rows, own_, velocities_);
    gravity_.accelerate(own_, accelerations_);
  }

  /// Kicks for `lead`, drifts for `dt`, and kicks for the rest of `dt`.
  void step(double dt, double lead) {
    nbody::kick(lead, accelerations_, velocities_);
    nbody::drift(dt, velocities_, own_);
    gravity_.accelerate(own_, accelerations_);
    nbody::kick(dt - lead, accelerations_, velocities_);
  }

  /// Valid on rank 0.
  [[nodiscard]] double energy() const {
    return sum_on_rank_0(nbody::kinetic_energy(own_, velocities_) + gravity_.potential_energy(own_));
  }

  /// Valid on rank 0, which has no bodies if they are fewer than the ranks.
  [[nodiscard]] double body0_x() const {
    const double own = gravity_.first_of(gravity_.world.rank) == 0 && !own_.empty() ? own_.front().position.x : 0;
    return sum_on_rank_0(own);
  }

 private:
  static double sum_on_rank_0(double own) {
    double total = 0;
    MPI_Reduce(&own, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    return total;
  }

  twin::Gravity gravity_;
  std::vector<PointMass> own_;
  std::vector<Vector> velocities_;
  std::vector<Vector> accelerations_;
};

std::string solve(twin::Arguments& arguments, twin::World world) {
  constexpr double kPeriodOfEight = 6.32591398;
  const std::string name = arguments.choice("case", {"cloud", "planets", "eight"});
  const bool cloud = name == "cloud";
  const bool eight = name == "eight";
  const std::vector<double> table = cloud ? std::vector<double>() : eight ? nbody::figure_eight() : nbody::planets();
  const std::size_t count = cloud ? arguments.integer("N", 1000) : table.size() / nbody::kColumns;
  const std::int64_t steps = arguments.integer("steps", cloud ? 100 : 1000);
  const double dt = arguments.real("dt", eight ? kPeriodOfEight / static_cast<double>(steps) : 0.01);
  const double softening = arguments.real("softening", cloud ? 0.05 : 0);
  arguments.finish();
  if (count == 0 || count > std::numeric_limits<int>::max() / sizeof(nbody::PulledMass)) {
    throw std::invalid_argument("N is out of range");
  }

  System system(world, count, table, softening);
  const double energy_start = system.energy();
  for (std::int64_t step = 0; step < steps; ++step) system.step(dt, name == "planets" ? dt : dt / 2);
  const double energy_end = system.energy();
  return fmt::format("energy_start = {:.17g}\nenergy_end = {:.17g}\nbody0_x = {:.17g}\n", energy_start, energy_end,
                     system.body0_x());
}

}  // namespace

int main(int argc, char** argv) { return twin::run(argc, argv, solve); }

// The N-body problem written by hand for MPI, on the kernels of examples/nbody: each rank moves its own bodies in
// place, and one all-gather a step tells the others where they are.

#include <fmt/format.h>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <limits>
#include <stdexcept>

#include "bench/twins/twin.hpp"
#include "examples/nbody/bodies.hpp"
#include "examples/nbody/kernels.hpp"

namespace {

using nbody::PointMass;
using nbody::Vector;

constexpr int kPointDoubles = sizeof(PointMass) / sizeof(double);

class System {
 public:
  /// `table` holds all `count` bodies, or is empty for the random cloud.
  System(twin::World world, std::size_t count, std::span<const double> table, double softening)
      : softening_(softening), points_(count) {
    const auto first_of = [&](int rank) { return count * rank / world.ranks; };
    for (int rank = 0; rank < world.ranks; ++rank) {
      offsets_.push_back(static_cast<int>(kPointDoubles * first_of(rank)));
      sizes_.push_back(static_cast<int>(kPointDoubles * first_of(rank + 1)) - offsets_.back());
    }
    const std::size_t first = first_of(world.rank);
    own_ = std::span(points_).subspan(first, first_of(world.rank + 1) - first);
    others_ = {std::span(points_).first(first), std::span(points_).subspan(first + own_.size())};
    velocities_.resize(own_.size());
    accelerations_.resize(own_.size());

    std::vector<double> rows(nbody::kColumns * own_.size());
    if (table.empty()) {
      nbody::make_cloud(count, first, rows);
    } else {
      std::ranges::copy(table.subspan(nbody::kColumns * first, rows.size()), rows.begin());
    }
    nbody::unpack(first, rows, own_, velocities_);
    accelerate();
  }

  /// Kicks for `lead`, drifts for `dt`, and kicks for the rest of `dt`.
  void step(double dt, double lead) {
    nbody::kick(lead, accelerations_, velocities_);
    nbody::drift(dt, velocities_, own_);
    accelerate();
    nbody::kick(dt - lead, accelerations_, velocities_);
  }

  /// Valid on rank 0.
  [[nodiscard]] double energy() const {
    double own = nbody::kinetic_energy(own_, velocities_) + nbody::potential_energy(softening_, true, own_, own_);
    for (const auto sources : others_) own += nbody::potential_energy(softening_, false, own_, sources);
    double total = 0;
    MPI_Reduce(&own, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    return total;
  }

  [[nodiscard]] double body0_x() const { return points_.front().position.x; }

 private:
  void accelerate() {
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, points_.data(), sizes_.data(), offsets_.data(), MPI_DOUBLE,
                   MPI_COMM_WORLD);
    std::ranges::fill(accelerations_, Vector{});
    nbody::attract(softening_, true, own_, own_, accelerations_);
    for (const auto sources : others_) nbody::attract(softening_, false, own_, sources, accelerations_);
  }

  double softening_;
  std::vector<PointMass> points_;  ///< Of all ranks.
  std::span<PointMass> own_;
  std::array<std::span<const PointMass>, 2> others_;  ///< Before and after `own_`.
  std::vector<Vector> velocities_;
  std::vector<Vector> accelerations_;
  std::vector<int> offsets_;  ///< Of each rank's part of `points_`, in doubles.
  std::vector<int> sizes_;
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
  if (count == 0 || count > std::numeric_limits<int>::max() / kPointDoubles) {
    throw std::invalid_argument("N is out of range");
  }

  System system(world, count, table, softening);
  const double energy_start = system.energy();
  for (std::int64_t step = 0; step < steps; ++step) system.step(dt, name == "planets" ? dt : dt / 2);
  return fmt::format("energy_start = {:.17g}\nenergy_end = {:.17g}\nbody0_x = {:.17g}\n", energy_start, system.energy(),
                     system.body0_x());
}

}  // namespace

int main(int argc, char** argv) { return twin::run(argc, argv, solve); }

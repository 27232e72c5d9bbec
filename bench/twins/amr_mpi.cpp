// Adaptive refinement as a plain MPI program. Every rank has the whole list of patches, and owns an equal run of it.
// Each step sends one message to each rank that needs rims, and a regrid sends the old patches that change ranks.

#include <fmt/format.h>
#include <mpi.h>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "bench/twins/twin.hpp"
#include "examples/amr/kernels.hpp"

namespace {

using amr::Patch;
using Lists = std::vector<std::vector<int>>;

struct Share {
  Share(std::size_t patches, twin::World world) : starts(world.ranks + 1) {
    for (int rank = 0; rank <= world.ranks; ++rank) starts[rank] = static_cast<int>(patches * rank / world.ranks);
    first = starts[world.rank];
    count = starts[world.rank + 1] - first;
  }
  [[nodiscard]] bool owns(int p) const { return p >= first && p < first + count; }

  std::vector<int> starts;  ///< Of each rank, and the end.
  int first, count;
};

/// Brings each rank an array for each patch in its lists that another owns.
class Ghosts {
 public:
  Ghosts(const Lists& lists, const Share& share, int width) : width_(width) {
    for (const std::vector<int>& list : lists)
      std::ranges::copy_if(list, std::back_inserter(wanted_), [&](int q) { return !share.owns(q); });
    std::ranges::sort(wanted_);
    wanted_.erase(std::unique(wanted_.begin(), wanted_.end()), wanted_.end());
    for (const int start : share.starts) wanted_starts_.push_back(position_of(start));

    const std::size_t ranks = share.starts.size() - 1;
    for (std::size_t rank = 0; rank < ranks; ++rank)
      wanted_counts_.push_back(wanted_starts_[rank + 1] - wanted_starts_[rank]);
    given_counts_.resize(ranks);
    MPI_Alltoall(wanted_counts_.data(), 1, MPI_INT, given_counts_.data(), 1, MPI_INT, MPI_COMM_WORLD);
    given_starts_.resize(ranks + 1);
    std::partial_sum(given_counts_.begin(), given_counts_.end(), given_starts_.begin() + 1);
    given_.resize(given_starts_.back());
    MPI_Alltoallv(wanted_.data(), wanted_counts_.data(), wanted_starts_.data(), MPI_INT, given_.data(),
                  given_counts_.data(), given_starts_.data(), MPI_INT, MPI_COMM_WORLD);
    incoming_.resize(wanted_.size() * width_);
    outgoing_.resize(given_.size() * width_);
  }

  /// `own(p)` is the array of one of this rank's patches.
  template <class Own>
  void exchange(const Own& own) {
    for (std::size_t k = 0; k < given_.size(); ++k) std::ranges::copy(own(given_[k]), &outgoing_[k * width_]);
    requests_.clear();
    const auto begin = [&](auto call, std::vector<double>& values, int start, int count, int rank) {
      if (count == 0) return;
      call(&values[start * width_], static_cast<int>(count * width_), MPI_DOUBLE, rank, 0, MPI_COMM_WORLD,
           &requests_.emplace_back());
    };
    for (int rank = 0; rank < std::ssize(given_counts_); ++rank) {
      begin(MPI_Irecv, incoming_, wanted_starts_[rank], wanted_counts_[rank], rank);
      begin(MPI_Isend, outgoing_, given_starts_[rank], given_counts_[rank], rank);
    }
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
  }

  std::span<const double> operator[](int q) const { return {&incoming_[position_of(q) * width_], width_}; }

 private:
  [[nodiscard]] int position_of(int q) const {
    return static_cast<int>(std::ranges::lower_bound(wanted_, q) - wanted_.begin());
  }

  std::size_t width_;
  std::vector<int> wanted_, wanted_starts_, wanted_counts_, given_, given_starts_, given_counts_;
  std::vector<double> incoming_, outgoing_;
  std::vector<MPI_Request> requests_;
};

class Solver {
 public:
  Solver(int levels, int cells, int steps, twin::World world)
      : levels_(levels), cells_(cells), steps_(steps), world_(world), u_(share_.count) {
    for (int k = 0; k < share_.count; ++k) {
      u_[k].resize(area());
      amr::start(own(k), u_[k]);
    }
  }

  void take_steps() {
    Lists upwind(share_.count);
    const std::size_t width = 2 * static_cast<std::size_t>(cells_);
    std::vector<double> rims(share_.count * width);
    std::vector<double> next(rims.size());
    const auto rim_of = [&](int p) { return std::span(&rims[(p - share_.first) * width], width); };
    for (int k = 0; k < share_.count; ++k) {
      upwind[k] = amr::upwind_of(mesh_, own(k));
      amr::outflow(own(k), u_[k], rim_of(share_.first + k));
    }
    Ghosts ghosts(upwind, share_, 2 * cells_);
    for (int step = 0; step < steps_; ++step, rims.swap(next)) {
      ghosts.exchange(rim_of);
      for (int k = 0; k < share_.count; ++k) {
        amr::Inflow inflow(own(k), cells_);
        for (const int q : upwind[k]) inflow.add(mesh_[q], share_.owns(q) ? rim_of(q) : ghosts[q]);
        inflow.advance(u_[k], {&next[k * width], width});
      }
    }
  }

  void regrid() {
    const std::vector<Patch> old_mesh = std::exchange(mesh_, amr::next_mesh(levels_, cells_, steps_, all_boxes()));
    const Share old_share = std::exchange(share_, Share(mesh_.size(), world_));
    auto old = std::exchange(u_, std::vector<std::vector<double>>(share_.count));
    Lists sources(share_.count);
    for (int k = 0; k < share_.count; ++k) sources[k] = amr::overlapping(old_mesh, own(k));
    const auto old_of = [&](int q) -> std::vector<double>& { return old[q - old_share.first]; };
    Ghosts ghosts(sources, old_share, cells_ * cells_);
    ghosts.exchange(old_of);
    for (int k = 0; k < share_.count; ++k) {
      if (const int q = sources[k][0]; old_mesh[q] == own(k) && old_share.owns(q)) {
        u_[k] = std::move(old_of(q));
        continue;
      }
      u_[k].resize(area());
      for (const int q : sources[k])
        amr::add_overlap(old_mesh[q], old_share.owns(q) ? old_of(q) : ghosts[q], own(k), u_[k]);
    }
  }

  [[nodiscard]] amr::Integrals integrate(long elapsed) const {
    amr::Integrals sums{};
    for (int k = 0; k < share_.count; ++k) {
      const amr::Integrals part = amr::measure(own(k), elapsed, u_[k]);
      sums = {sums.mass + part.mass, sums.error + part.error};
    }
    MPI_Allreduce(MPI_IN_PLACE, &sums, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sums;
  }

  [[nodiscard]] std::size_t patches() const { return mesh_.size(); }

 private:
  [[nodiscard]] Patch own(int k) const { return mesh_[share_.first + k]; }
  [[nodiscard]] std::size_t area() const { return static_cast<std::size_t>(cells_) * cells_; }

  [[nodiscard]] std::vector<amr::Box> all_boxes() const {
    constexpr int kNumbers = sizeof(amr::Box) / sizeof(double);
    std::vector<amr::Box> boxes(mesh_.size());
    for (int k = 0; k < share_.count; ++k) boxes[share_.first + k] = amr::find_steep(own(k), u_[k]);
    std::vector<int> starts(world_.ranks);
    std::vector<int> counts(world_.ranks);
    for (int rank = 0; rank < world_.ranks; ++rank) {
      starts[rank] = kNumbers * share_.starts[rank];
      counts[rank] = kNumbers * share_.starts[rank + 1] - starts[rank];
    }
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DOUBLE, boxes.data(), counts.data(), starts.data(), MPI_DOUBLE, MPI_COMM_WORLD);
    return boxes;
  }

  int levels_, cells_, steps_;
  twin::World world_;
  std::vector<Patch> mesh_ = amr::first_mesh(levels_, cells_, steps_);
  Share share_{mesh_.size(), world_};
  std::vector<std::vector<double>> u_;
};

std::string solve(twin::Arguments& arguments, twin::World world) {
  const auto levels = static_cast<int>(arguments.integer("levels", 5));
  const auto cells = static_cast<int>(arguments.integer("cells", 32));
  const auto steps = static_cast<int>(arguments.integer("steps", 16));
  const std::int64_t rounds = arguments.integer("rounds", 10);
  arguments.finish();

  Solver solver(levels, cells, steps, world);
  std::size_t most = solver.patches();
  for (std::int64_t round = 0; round < rounds; ++round) {
    solver.take_steps();
    solver.regrid();
    most = std::max(most, solver.patches());
  }
  const auto [mass, error] = solver.integrate(rounds * steps);
  return fmt::format("patches = {}\nmost_patches = {}\nmass = {:.17g}\nerror = {:.17g}\n", solver.patches(), most, mass,
                     error);
}

}  // namespace

int main(int argc, char** argv) { return twin::run(argc, argv, solve); }

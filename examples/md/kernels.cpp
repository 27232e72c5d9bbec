#include "kernels.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <stdexcept>

#include "../nas_random.hpp"

namespace md {
namespace {

#if defined(__AVX512F__)
constexpr std::size_t kLanes = 8;
#elif defined(__AVX__)
constexpr std::size_t kLanes = 4;
#else
constexpr std::size_t kLanes = 2;
#endif
using Lanes = double __attribute__((vector_size(kLanes * sizeof(double))));
/// To load them from an array. GCC would make `memcpy` two halves, and the processor would stall where they are joined.
using UnalignedLanes = double __attribute__((vector_size(sizeof(Lanes)), aligned(alignof(double)), may_alias));

constexpr double kFarAway = 1e9;

struct Pull {
  Vector force;
  double energy;
};

/// On an atom, from partners that fill whole vectors and may include it. The potential is shifted to 0 at the cutoff.
Pull pull_on(const Vector& x, const std::array<std::vector<double>, 3>& partners, double cutoff) {
  const double limit = cutoff * cutoff;
  const double sixth_at_cutoff = 1 / (limit * limit * limit);
  const double shift = sixth_at_cutoff * (sixth_at_cutoff - 1);
  const Lanes zero{};
  std::array<Lanes, 3> force{};
  Lanes energy{};
  for (std::size_t first = 0; first < partners[0].size(); first += kLanes) {
    const auto distance = [&](int axis) -> Lanes {
      return x[axis] - *reinterpret_cast<const UnalignedLanes*>(&partners[axis][first]);
    };
    const std::array d{distance(0), distance(1), distance(2)};
    const Lanes square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
    const Lanes near = square < limit ? square : zero;
    const Lanes inverse = 1 / square;
    const Lanes sixth = inverse * inverse * inverse;
    const Lanes scale = near > 0 ? sixth * (sixth - 0.5) * inverse : zero;
    for (int axis = 0; axis < 3; ++axis) force[axis] += scale * d[axis];
    energy += near > 0 ? sixth * (sixth - 1) - shift : zero;
  }
  Pull pull{};
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    for (int axis = 0; axis < 3; ++axis) pull.force[axis] += 48 * force[axis][lane];
    pull.energy += 2 * energy[lane];  // Half of each pair's.
  }
  return pull;
}

}  // namespace

Box::Box(const frag::GridBlock& block, const frag::GridDomain& cube)
    : low{cube.x.edge(block.x.first), cube.y.edge(block.y.first), cube.z.edge(block.z.first)},
      high{cube.x.edge(block.x.end), cube.y.edge(block.y.end), cube.z.edge(block.z.end)},
      edge(cube.x.high) {}

std::vector<Atom> start(const Box& box, Int n, double temperature) {
  const Int sites = 2 * n;  // Along an edge. Every other one has an atom.
  const auto position = [&](Int site) { return box.edge * static_cast<double>(site) / static_cast<double>(sites); };
  const auto owned = [&](int axis) {
    const auto first_from = [&](double x) {
      Int site = 0;
      while (site < sites && position(site) < x) ++site;
      return site;
    };
    return std::pair(first_from(box.low[axis]), first_from(box.high[axis]));
  };
  const std::array ranges{owned(0), owned(1), owned(2)};
  const double spread = std::sqrt(12 * temperature);
  std::vector<Atom> atoms;
  for (auto [i, i_end] = ranges[0]; i < i_end; ++i) {
    for (auto [j, j_end] = ranges[1]; j < j_end; ++j) {
      auto [k, k_end] = ranges[2];
      k += (i + j + k) % 2;
      for (nas::Random random(3 * (((i * sites + j) * sites + k) / 2)); k < k_end; k += 2) {
        Atom& atom = atoms.emplace_back(Atom{.x = {position(i), position(j), position(k)}});
        for (double& v : atom.v) v = spread * (random.next() - 0.5);
      }
    }
  }
  return atoms;
}

std::size_t CellList::sort(const Box& box, double cutoff, std::span<const std::span<const Atom>> sources) {
  cutoff_ = cutoff;
  edge_ = box.edge;
  Vector cells_in_unit{};
  for (int axis = 0; axis < 3; ++axis) {
    const double side = box.high[axis] - box.low[axis];
    if (side < 1.1 * cutoff)
      throw std::invalid_argument("a block must be a tenth wider than the cutoff: use fewer blocks, or a larger n");
    cells_[axis] = static_cast<Int>(side / cutoff);
    cells_in_unit[axis] = static_cast<double>(cells_[axis]) / side;
  }
  const auto layer = [&, last = cells_, low = box.low, high = box.high](const Atom& atom, int axis) {
    const double x = atom.x[axis];
    const Int inside =
        std::max<Int>(1, std::min(1 + static_cast<Int>((x - low[axis]) * cells_in_unit[axis]), last[axis]));
    return static_cast<std::uint32_t>(inside - static_cast<Int>(x < low[axis]) + static_cast<Int>(x >= high[axis]));
  };
  std::size_t count = 0;
  constexpr std::size_t kAhead = 64;  // The processor does not foresee so many short arrays.
  const auto fetch = [](std::span<const Atom> source, std::size_t k) {
    if (k < source.size()) __builtin_prefetch(&source[k]);
  };
  for (const std::span<const Atom> source : sources) {
    count += source.size();
    for (std::size_t k = 0; k < kAhead; ++k) fetch(source, k);
  }
  cell_of_atom_.resize(count);
  std::uint32_t* next_cell = cell_of_atom_.data();
  for (const std::span<const Atom> source : sources) {
    for (std::size_t ahead = kAhead; const Atom& atom : source) {
      fetch(source, ahead++);
      *next_cell++ = cell_at(layer(atom, 0), layer(atom, 1), layer(atom, 2));
    }
  }
  starts_.assign(cell_at(cells_[0] + 2, 0, 0) + 2, 0);
  for (const std::uint32_t cell : cell_of_atom_) ++starts_[2 + cell];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());

  atoms_.resize(count);
  for (std::vector<double>& along_axis : positions_) along_axis.resize(count);
  const std::uint32_t* cell = cell_of_atom_.data();
  for (const std::span<const Atom> source : sources) {
    for (const Atom& atom : source) {
      const std::size_t slot = starts_[1 + *cell++]++;
      atoms_[slot] = &atom;
      for (int axis = 0; axis < 3; ++axis) positions_[axis][slot] = atom.x[axis];
    }
  }

  std::size_t inside = 0;
  for (Int i = 1; i <= cells_[0]; ++i) {
    for (Int j = 1; j <= cells_[1]; ++j) inside += starts_[cell_at(i, j, cells_[2] + 1)] - starts_[cell_at(i, j, 1)];
  }
  return inside;
}

void CellList::collect_partners(Int i, Int j, Int k) {
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double>& partners = partners_[axis];
    const double* const all = positions_[axis].data();
    partners.clear();
    for (Int row = 0; row < 9; ++row) {
      const Int middle = cell_at(i + row / 3 - 1, j + row % 3 - 1, k);
      partners.insert(partners.end(), all + starts_[middle - 1], all + starts_[middle + 2]);
    }
    while (partners.size() % kLanes != 0) partners.push_back(kFarAway);
  }
}

Totals CellList::advance(double dt, bool is_first, Atom* next) {
  const double lag = is_first ? 0 : dt / 2;
  Totals totals{};
  auto& [count, kinetic, potential] = totals;
  for (Int number = 0; number < cells_[0] * cells_[1] * cells_[2]; ++number) {
    const Int i = 1 + number / cells_[2] / cells_[1];
    const Int j = 1 + number / cells_[2] % cells_[1];
    const Int k = 1 + number % cells_[2];
    collect_partners(i, j, k);
    for (std::size_t slot = starts_[cell_at(i, j, k)]; slot < starts_[cell_at(i, j, k) + 1]; ++slot, ++next) {
      const Atom& atom = *atoms_[slot];
      const Pull pull = pull_on(atom.x, partners_, cutoff_);
      ++count;
      potential += pull.energy;
      for (int axis = 0; axis < 3; ++axis) {
        const double v = atom.v[axis] + lag * pull.force[axis];
        kinetic += v * v / 2;
        next->v[axis] = v + dt / 2 * pull.force[axis];
        // Rounded so that its periodic images are exact.
        next->x[axis] = (atom.x[axis] + dt * next->v[axis] + edge_) - edge_;
      }
    }
  }
  return totals;
}

}  // namespace md

// The code fragments of `particles.distribute`. At level k, a particle goes 2^k blocks on if its distance has that bit.
#include <frag/fragment.hpp>

#include "fragments/particles/cloud.hpp"
#include "fragments/untyped.hpp"

namespace frag::particles {
namespace {

/// Along one axis. It brings `x` into the domain, if that wraps around.
Int owner_along(const GridAxis& cut, const DomainAxis& axis, double& x) {
  const double length = axis.high - axis.low;
  if (axis.is_periodic != 0 && (x < axis.low || x >= axis.high))
    x = std::clamp(x - length * std::floor((x - axis.low) / length), axis.low, just_below(axis.high));
  const double cell = std::clamp((x - axis.low) / axis.spacing(), 0.0, static_cast<double>(axis.cells - 1));
  Int position = grid::block_of_cell(cut, static_cast<Int>(cell));
  while (x < start_of_block(cut, axis, position)) --position;
  while (x >= start_of_block(cut, axis, position + 1)) ++position;
  return position;
}

void frag_particles_split(Int blocks, int level, Int j, In<grid::Cut> cut, AnyIn particles, AnyOut staying,
                          AnyOut leaving) {
  const auto& [first, domain, has_corners] = cut.value();
  const rt::Value copy = rt::duplicate(particles.value);  // Its positions may change.
  const Cloud cloud(copy, domain);
  std::array<Gathering, 2> parts;
  for (Gathering& part : parts) part.add(cloud, 0, 0);
  for (std::size_t k = 0; k < cloud.size(); ++k) {
    std::array<Int, 3> position{};
    for (Int axis = 0; axis < domain.dimensions; ++axis) {
      double& x = cloud.position(k)[axis];
      if (!std::isfinite(x)) rt::fail("particle %zu has %c = %g", k, "xyz"[axis], x);
      position[axis] = owner_along(first.*grid::kAxes[axis], domain.*grid::kDomainAxes[axis], x);
    }
    parts[(grid::number_at(first, position) - j + blocks) % blocks >> level & 1].add(cloud, k, k + 1);
  }
  staying.value = parts[0].block();
  leaving.value = parts[1].block();
}

void frag_particles_join(In<grid::Cut> cut, AnyIn first, AnyIn second, AnyOut both) {
  Gathering all;
  for (const AnyIn part : {first, second}) {
    const Cloud cloud(part.value, cut.value().domain);
    all.add(cloud, 0, cloud.size());
  }
  both.value = all.block();
}

}  // namespace

FRAG_REGISTER(frag_particles_split);
FRAG_REGISTER(frag_particles_join);

}  // namespace frag::particles

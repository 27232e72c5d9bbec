// The code fragments of md.fa. Each only allocates its outputs and calls a kernel.

#include <algorithm>

#include <frag/fragment.hpp>

#include "kernels.hpp"

namespace {

using frag::In;
using frag::Out;
using md::Atom;
using md::Int;
using md::kDirections;
using md::Shape;

void describe_blocks(Int n, double density, double cutoff, Int px, Int py, Int pz, Out<Shape> shape) {
  shape = Shape(n, density, cutoff, {px, py, pz});
}

void start(In<Shape> shape, double temperature, Int i, Int j, Int k, Out<Atom> atoms) {
  const std::vector<Atom> made = md::start(shape.value(), temperature, {i, j, k});
  std::ranges::copy(made, atoms.allocate(made.size()).begin());
}

void send_near(In<Shape> shape, In<Atom> atoms, frag::OutSet<Atom> near) {
  const md::ByDirection<std::size_t> counts = md::count_near(shape.value(), atoms);
  md::ByDirection<Atom*> targets{};
  for (int d = 0; d < kDirections; ++d) targets[d] = near[d].allocate(counts[d]).data();
  md::copy_near(shape.value(), atoms, targets);
}

void advance(In<Shape> shape, double dt, bool is_first, In<Atom> atoms, frag::InSet<Atom> near, Out<Atom> next,
             Out<double> totals) {
  thread_local md::CellList cells;
  std::array<std::span<const Atom>, 1 + kDirections> sources{atoms};
  for (int d = 0; d < kDirections; ++d) sources[1 + d] = near[d];
  const std::size_t count = cells.sort(shape.value(), sources);
  const md::Totals sums = cells.advance(shape.value(), dt, is_first, next.allocate(count).data());
  std::ranges::copy(sums, totals.allocate(sums.size()).begin());
}

}  // namespace

FRAG_REGISTER(describe_blocks);
FRAG_REGISTER(start);
FRAG_REGISTER(send_near);
FRAG_REGISTER(advance);

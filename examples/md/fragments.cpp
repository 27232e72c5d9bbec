// The code fragments of md.fa. Each only allocates its outputs and calls a kernel.

#include <algorithm>

#include <frag/fragment.hpp>

#include "kernels.hpp"

using namespace frag;
using md::Atom;

void start(In<GridBlock> shape, In<GridDomain> cube, long n, double temperature, Out<Atom> atoms) {
  const std::vector<Atom> made = md::start({shape.value(), cube.value()}, n, temperature);
  std::ranges::copy(made, atoms.allocate(made.size()).begin());
}
FRAG_REGISTER(start);

void advance(In<GridBlock> shape, In<GridDomain> cube, double cutoff, double dt, bool is_first, In<Atom> atoms,
             In<Atom> ghosts, Out<Atom> next, Out<double> totals) {
  thread_local md::CellList cells;
  const std::size_t count = cells.sort({shape.value(), cube.value()}, cutoff, {{atoms, ghosts}});
  const md::Totals sums = cells.advance(dt, is_first, next.allocate(count).data());
  std::ranges::copy(sums, totals.allocate(sums.size()).begin());
}
FRAG_REGISTER(advance);

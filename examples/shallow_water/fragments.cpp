// The code fragments of shallow_water.fa. Each only allocates its outputs and calls a kernel.

#include <frag/fragment.hpp>

#include "kernels.hpp"

using namespace frag;
using water::Cell;

void start(In<GridBlock> shape, In<GridDomain> domain, bool is_round, double depth, Out<Cell> q, Out<double> speed) {
  speed = water::start(shape.value(), domain.value(), is_round, depth, q.allocate(shape.value().size()).data());
}
FRAG_REGISTER(start);

void advance(In<GridBlock> shape, double ratio, In<Cell> now, Out<Cell> next, Out<double> speed) {
  speed = water::advance(shape.value(), ratio, now.data(), next.allocate(now.size()).data());
}
FRAG_REGISTER(advance);

// The code fragments of poisson.fa. Each only allocates its outputs and calls a kernel.

#include <string_view>

#include <frag/fragment.hpp>

#include "kernels.hpp"

namespace {

using frag::In;
using frag::Out;
using poisson::Int;
using poisson::Tile;

void describe_tile(std::string_view solution, Int n, Int rows, Int columns, Int i, Int j, Out<Tile> shape) {
  shape = Tile(solution, n, rows, columns, i, j);
}

void init(In<Tile> shape, Out<double> u, Out<double> f) {
  const Tile& tile = shape.value();
  poisson::init(tile, u.allocate(tile.size()).data(), f.allocate(tile.size()).data());
}

void sweep(In<Tile> shape, In<double> f, frag::InOut<double> u, Out<double> change) {
  change = poisson::sweep(shape.value(), f.data(), u.data());
}

void measure(In<Tile> shape, Int sweeps, In<double> u, Out<double> error, Out<double> probe) {
  error = poisson::error(shape.value(), sweeps, u.data());
  probe = poisson::probe(shape.value(), u.data());
}

}  // namespace

FRAG_REGISTER(describe_tile);
FRAG_REGISTER(init);
FRAG_REGISTER(sweep);
FRAG_REGISTER(measure);

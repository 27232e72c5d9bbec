// The code fragments of wave.fa. Each only allocates its outputs and calls a kernel.

#include <frag/fragment.hpp>
#include <frag/grid.hpp>

#include "kernels.hpp"

namespace {

using frag::GridBlock;
using frag::In;
using frag::Out;
using wave::Int;

void standing_wave(In<GridBlock> shape, double courant, Int t, Out<double> u) {
  wave::standing_wave(shape.value(), courant, t, u.allocate(shape.value().size()).data());
}

void advance(In<GridBlock> shape, double courant, In<double> now, frag::InOut<double> u) {
  wave::advance(shape.value(), courant, now.data(), u.data());
}

void compare(In<GridBlock> shape, double courant, Int t, In<double> u, Out<double> error, Out<double> probe) {
  error = wave::error(shape.value(), courant, t, u.data());
  probe = wave::probe(shape.value(), u.data());
}

}  // namespace

FRAG_REGISTER(standing_wave);
FRAG_REGISTER(advance);
FRAG_REGISTER(compare);

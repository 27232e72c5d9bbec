// The code fragments of wave.fa. Each only allocates its outputs and calls a kernel.

#include <frag/fragment.hpp>

#include "kernels.hpp"

using namespace frag;

void start(In<GridBlock> shape, double courant, double height, Out<double> before, Out<double> now) {
  wave::standing_wave(shape.value(), courant, height, -1, before.allocate(shape.value().size()).data());
  wave::standing_wave(shape.value(), courant, height, 0, now.allocate(shape.value().size()).data());
}
FRAG_REGISTER(start);

void advance(In<GridBlock> shape, double courant, In<double> speed, In<double> now, InOut<double> u) {
  wave::advance(shape.value(), courant, speed.data(), now.data(), u.data());
}
FRAG_REGISTER(advance);

void compare(In<GridBlock> shape, double courant, double height, long t, In<double> u, Out<double> error,
             Out<double> probe) {
  error = wave::error(shape.value(), courant, height, t, u.data());
  probe = wave::probe(shape.value(), u.data());
}
FRAG_REGISTER(compare);

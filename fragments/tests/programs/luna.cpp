// LuNA code declares its inputs in all three of these ways.
#include "ucenv.h"

extern "C" {

void c_fill(int first, int count, OutputDF& out) {
  double* numbers = out.create<double>(count);
  std::iota(numbers, numbers + count, first);
}

void c_scale(double factor, InputDF& in, OutputDF& out) {
  for (std::size_t i = 0; i < in.getSize() / sizeof(double); ++i) in.getData<double>()[i] *= factor;
  out = in;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param)
void c_add_to(InputDF total, const InputDF& part, OutputDF& out) {
  const double* numbers = part.getData<double>();
  out.setValue(std::accumulate(numbers, numbers + part.getSize() / sizeof(double), total.getValue<double>()));
}
}

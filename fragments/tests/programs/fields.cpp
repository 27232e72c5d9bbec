#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <frag/fragment.hpp>
#include <frag/grid.hpp>

namespace {

using Complex = std::complex<double>;
using Shape = frag::In<frag::GridBlock>;

struct Cell {
  double h;
  double v[2];
  double scratch;
  std::int32_t kind;
};

struct Arrow {
  float x;
  std::array<float, 1> rest;
};

struct Bead {
  double x[3];
  double v[3];
  std::int32_t id;
  std::int16_t neighbours;
};

/// The halo gets `outside`, which must not reach a file.
template <class T, class Rule>
void fill(const frag::GridBlock& b, frag::Out<T>& out, T outside, Rule rule) {
  const auto u = out.allocate(b.size());
  std::ranges::fill(u, outside);
  for (long x = b.x.first; x < b.x.end; ++x)
    for (long y = b.y.first; y < b.y.end; ++y)
      for (long z = b.z.first; z < b.z.end; ++z) u[b.index(x, y, z)] = rule(x, y, z);
}

double number(long x, long y, long z) { return static_cast<double>(10000 * x + 100 * y + z) + 0.5; }

template <class T>
void shift(const frag::GridBlock& b, const frag::In<T>& u, frag::Out<T>& out) {
  const auto dx = frag::parameter<long>("dx");
  const auto dy = frag::parameter<long>("dy");
  const auto dz = frag::parameter<long>("dz");
  fill<T>(b, out, 0, [&](long x, long y, long z) { return u[b.index(x + dx, y + dy, z + dz)]; });
}

}  // namespace

void number_cells(Shape shape, double factor, frag::Out<double> u) {
  fill(shape.value(), u, -1.0, [&](long x, long y, long z) { return factor * number(x, y, z); });
}
FRAG_REGISTER(number_cells);

void fill_structures(Shape shape, frag::Out<Cell> u) {
  fill(shape.value(), u, Cell{}, [](long x, long y, long z) {
    const double h = number(x, y, z);
    return Cell{h, {2 * h, -h}, 99, static_cast<std::int32_t>(x - z)};
  });
}
FRAG_REGISTER(fill_structures);

void fill_floats(Shape shape, frag::Out<Arrow> u) {
  fill(shape.value(), u, Arrow{}, [](long x, long /*y*/, long /*z*/) { return Arrow{1, {-static_cast<float>(x)}}; });
}
FRAG_REGISTER(fill_floats);

void shift_doubles(Shape shape, frag::In<double> u, frag::Out<double> out) { shift(shape.value(), u, out); }
FRAG_REGISTER(shift_doubles);

void shift_shorts(Shape shape, frag::In<std::int16_t> u, frag::Out<std::int16_t> out) { shift(shape.value(), u, out); }
FRAG_REGISTER(shift_shorts);

void widen(frag::In<Complex> in, frag::Out<Complex> out) { std::ranges::copy(in, out.allocate(in.size()).begin()); }
FRAG_REGISTER(widen);

void drift(frag::InOut<Bead> beads) {
  for (Bead& bead : beads)
    for (const int axis : {0, 1, 2}) bead.x[axis] += bead.v[axis];
}
FRAG_REGISTER(drift);

void count_neighbours(frag::In<Bead> own, frag::In<Bead> ghosts, frag::Out<Bead> out) {
  const auto range = frag::parameter<double>("range");
  std::ranges::transform(own, out.allocate(own.size()).begin(), [&](Bead a) {
    const auto is_near = [&](const Bead& b) {
      return std::hypot(a.x[0] - b.x[0], a.x[1] - b.x[1], a.x[2] - b.x[2]) < range;
    };
    a.neighbours =
        static_cast<std::int16_t>(std::ranges::count_if(own, is_near) + std::ranges::count_if(ghosts, is_near) - 1);
    return a;
  });
}
FRAG_REGISTER(count_neighbours);

void first_turn(frag::Out<Complex> z) {
  std::ranges::copy(std::array{Complex(1, 0), Complex(0, 2)}, z.allocate(2).begin());
}
FRAG_REGISTER(first_turn);

void turn(frag::In<Complex> z, frag::Out<Complex> out) {
  std::ranges::transform(z, out.allocate(z.size()).begin(), [](Complex a) { return a * Complex(0, 1); });
}
FRAG_REGISTER(turn);

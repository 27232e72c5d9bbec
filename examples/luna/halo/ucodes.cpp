// The code fragments of halo.fa. Along each side of a cube, cells 1 to `edge` are its own, and 0 and `edge + 1` ghosts.
#include "ucenv.h"

namespace {

using Cell = long long;
constexpr Cell kPrime = 1000003;

struct Interval {
  int first;
  int last;
};

/// The cells of a cube that face the neighbour at -1, 0 or 1 along one side.
using Side = Interval (*)(int edge, int direction);
Interval inner(int edge, int direction) { return {direction > 0 ? edge : 1, direction < 0 ? 1 : edge}; }
Interval ghost(int edge, int direction) {
  const Interval beside = inner(edge, direction);
  return {beside.first + direction, beside.last + direction};
}

int place(int edge, int x, int y, int z) { return (x * (edge + 2) + y) * (edge + 2) + z; }

Cell* new_cube(int edge, OutputDF& cube) { return cube.create<Cell>(place(edge, edge + 2, 0, 0), 0); }

template <class Visit>
void each(Interval xs, Interval ys, Interval zs, Visit visit) {
  for (int x = xs.first; x <= xs.last; x++)
    for (int y = ys.first; y <= ys.last; y++)
      for (int z = zs.first; z <= zs.last; z++) visit(x, y, z);
}

std::vector<int> places(int edge, Side side, int di, int dj, int dk) {
  std::vector<int> all;
  each(side(edge, di), side(edge, dj), side(edge, dk),
       [&](int x, int y, int z) { all.push_back(place(edge, x, y, z)); });
  return all;
}

void cut(const std::vector<int>& layer, const InputDF& cube, OutputDF& out) {
  auto* cells = out.create<Cell>(layer.size());
  for (const int at : layer) *cells++ = cube.getData<Cell>()[at];
}

/// Visits each own cell with each of the 27 around it, whose weights run from 1 to 27.
template <class Visit>
void each_pair(int edge, Visit visit) {
  for (const int at : places(edge, inner, 0, 0, 0)) {
    int weight = 0;
    each({-1, 1}, {-1, 1}, {-1, 1}, [&](int x, int y, int z) { visit(at, at + place(edge, x, y, z), ++weight); });
  }
}

/// Visits each own cell with a number made from its position in the whole mesh.
template <class Visit>
void each_labelled(int edge, int i, int j, int k, Visit visit) {
  each({0, edge - 1}, {0, edge - 1}, {0, edge - 1}, [&](int x, int y, int z) {
    const Cell label = 1 + (i * edge + x) * Cell{10007} + (j * edge + y) * Cell{101} + (k * edge + z);
    visit(place(edge, x + 1, y + 1, z + 1), label % kPrime);
  });
}

}  // namespace

extern "C" {

void c_initial(int edge, int i, int j, int k, OutputDF& cube) {
  Cell* cells = new_cube(edge, cube);
  each_labelled(edge, i, j, k, [&](int at, Cell label) { cells[at] = label * label % kPrime; });
}

void c_checksum(int edge, int i, int j, int k, const InputDF& cube, int before, OutputDF& after) {
  Cell total = before;
  each_labelled(edge, i, j, k,
                [&](int at, Cell label) { total = (total + label * cube.getData<Cell>()[at]) % kPrime; });
  after.setValue(static_cast<int>(total));
}

void c_gather(int edge, const InputDF& cube, OutputDF& result) {
  const auto* from = cube.getData<Cell>();
  Cell* to = new_cube(edge, result);
  each_pair(edge, [&](int own, int near, int weight) { to[own] = (to[own] + weight * from[near]) % kPrime; });
}

void c_scatter(int edge, const InputDF& cube, OutputDF& result) {
  const auto* from = cube.getData<Cell>();
  Cell* to = new_cube(edge, result);
  each_pair(edge, [&](int own, int near, int weight) { to[near] = (to[near] + weight * from[own]) % kPrime; });
}

void c_cut_inner(int edge, int di, int dj, int dk, const InputDF& cube, OutputDF& layer) {
  cut(places(edge, inner, di, dj, dk), cube, layer);
}

void c_cut_ghost(int edge, int di, int dj, int dk, const InputDF& cube, OutputDF& layer) {
  cut(places(edge, ghost, di, dj, dk), cube, layer);
}

// These two write into their input and hand it on. That is safe because it has no other reader.
void c_set_ghost(int edge, int di, int dj, int dk, const InputDF& layer, InputDF& cube, OutputDF& result) {
  const auto* cells = layer.getData<Cell>();
  for (const int at : places(edge, ghost, di, dj, dk)) cube.getData<Cell>()[at] = *cells++;
  result = cube;
}

void c_add_inner(int edge, int di, int dj, int dk, const InputDF& layer, InputDF& cube, OutputDF& result) {
  const auto* cells = layer.getData<Cell>();
  auto* own = cube.getData<Cell>();
  for (const int at : places(edge, inner, di, dj, dk)) own[at] = (own[at] + *cells++) % kPrime;
  result = cube;
}

void c_clone(const InputDF& in, OutputDF& out) { memcpy(out.create(in.getSize()), in.get_data(), in.getSize()); }
void c_copy(const InputDF& in, OutputDF& out) { out.copy(in); }
void c_set_int(int number, OutputDF& out) { out.setValue(number); }
void c_show(int checksum) { printf("checksum = %d\n", checksum); }
}

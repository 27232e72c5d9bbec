// The code fragments of amr.fa. Each only allocates its outputs and calls a kernel.

#include <algorithm>
#include <cmath>

#include <frag/fragment.hpp>

#include "kernels.hpp"

namespace {

using amr::Box;
using amr::Patch;
using frag::In;
using frag::InOut;
using frag::InSet;
using frag::Out;

template <class T>
void store(const std::vector<T>& elements, Out<T> block) {
  std::ranges::copy(elements, block.allocate(elements.size()).begin());
}

void store_mesh(const std::vector<Patch>& patches, Out<Patch> mesh, Out<long> count) {
  store(patches, mesh);
  count = std::ssize(patches);
}

void first_mesh(int levels, int cells, int steps, Out<Patch> mesh, Out<long> count) {
  store_mesh(amr::first_mesh(levels, cells, steps), mesh, count);
}

void start(In<Patch> mesh, int p, std::size_t cells, Out<double> u) { amr::start(mesh[p], u.allocate(cells * cells)); }

void survey(In<Patch> mesh, int p, Out<int> upwind, Out<Patch> places) {
  const std::vector<int> numbers = amr::upwind_of(mesh, mesh[p]);
  store(numbers, upwind);
  store(amr::places_of(mesh, p, numbers), places);
}

void outflow(In<Patch> places, In<double> u, Out<double> rim) {
  amr::outflow(places[0], u, rim.allocate(2 * static_cast<std::size_t>(std::sqrt(u.size()))));
}

void advance(In<Patch> places, InSet<double> rims, InOut<double> u, Out<double> rim) {
  const std::size_t cells = rims[0].size() / 2;
  amr::Inflow inflow(places[0], cells);
  for (std::size_t k = 0; k < rims.size(); ++k) inflow.add(places[k + 1], rims[k]);
  inflow.advance(u, rim.allocate(2 * cells));
}

void find_steep(In<Patch> places, In<double> u, Out<Box> box) { box = amr::find_steep(places[0], u); }

void regrid(int levels, int cells, int steps, InSet<Box> boxes, Out<Patch> mesh, Out<long> count) {
  std::vector<Box> all;
  for (const In<Box> box : boxes) all.push_back(box.value());
  store_mesh(amr::next_mesh(levels, cells, steps, std::move(all)), mesh, count);
}

void find_sources(In<Patch> old_mesh, In<Patch> mesh, int p, Out<int> sources) {
  store(amr::overlapping(old_mesh, mesh[p]), sources);
}

void remake(In<Patch> old_mesh, In<Patch> mesh, int p, In<int> sources, InSet<double> old, Out<double> u) {
  if (old_mesh[sources[0]] == mesh[p]) return u.share(old[0]);
  const std::span<double> values = u.allocate(old[0].size());
  std::ranges::fill(values, 0);
  for (std::size_t k = 0; k < old.size(); ++k) amr::add_overlap(old_mesh[sources[k]], old[k], mesh[p], values);
}

void measure(In<Patch> mesh, int p, long steps, In<double> u, Out<double> mass, Out<double> error) {
  const amr::Integrals integrals = amr::measure(mesh[p], steps, u);
  mass = integrals.mass;
  error = integrals.error;
}

}  // namespace

FRAG_REGISTER(first_mesh);
FRAG_REGISTER(start);
FRAG_REGISTER(survey);
FRAG_REGISTER(outflow);
FRAG_REGISTER(advance);
FRAG_REGISTER(find_steep);
FRAG_REGISTER(regrid);
FRAG_REGISTER(find_sources);
FRAG_REGISTER(remake);
FRAG_REGISTER(measure);

// The code fragments of nbody.fa. Each only allocates its outputs and calls a kernel.

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <frag/fragment.hpp>

#include "bodies.hpp"
#include "kernels.hpp"

namespace {

using frag::In;
using frag::InOut;
using frag::Out;
using nbody::kColumns;
using nbody::PointMass;
using nbody::PulledMass;
using nbody::Vector;

void publish(std::span<const double> numbers, Out<double> block) {
  std::ranges::copy(numbers, block.allocate(numbers.size()).begin());
}

void read_text_table(const std::string& path, Out<double> table, Out<std::size_t> rows) {
  const std::vector<double> numbers = nbody::read_text_table(path);
  publish(numbers, table);
  rows = numbers.size() / kColumns;
}

void named_table(std::string_view name, Out<double> table) {
  publish(name == "planets" ? nbody::planets() : nbody::figure_eight(), table);
}

void cut_rows(In<double> table, std::size_t first, std::size_t end, Out<double> rows) {
  publish(table.subspan(kColumns * first, kColumns * (end - first)), rows);
}

void make_cloud(std::size_t count, std::size_t first, std::size_t end, Out<double> rows) {
  nbody::make_cloud(count, first, rows.allocate(kColumns * (end - first)));
}

void unpack(std::size_t first, In<double> rows, Out<PointMass> x, Out<Vector> v) {
  nbody::unpack(first, rows, x.allocate(rows.size() / kColumns), v.allocate(rows.size() / kColumns));
}

void pack(In<PointMass> x, In<Vector> v, Out<double> rows) { nbody::pack(x, v, rows.allocate(kColumns * x.size())); }

void first_x(In<PointMass> x, Out<double> coordinate) { coordinate = x.front().position.x; }

void start_pulls(In<PointMass> x, Out<PulledMass> pulled) { nbody::start_pulls(x, pulled.allocate(x.size())); }

void attract(double softening, int half, int diagonal, InOut<PulledMass> hosts, InOut<PulledMass> guests) {
  nbody::attract({softening, half != 0, diagonal != 0}, hosts, guests);
}

void join_pulls(In<PulledMass> as_hosts, In<PulledMass> as_guests, Out<Vector> a) {
  nbody::join_pulls(as_hosts, as_guests, a.allocate(as_hosts.size()));
}

void kick(double dt, In<Vector> a, InOut<Vector> v) { nbody::kick(dt, a, v); }

void drift(double dt, In<Vector> v, InOut<PointMass> x) { nbody::drift(dt, v, x); }

void kinetic_energy(In<PointMass> x, In<Vector> v, Out<double> energy) { energy = nbody::kinetic_energy(x, v); }

void potential_energy(double softening, int half, int diagonal, In<PointMass> hosts, In<PointMass> guests,
                      Out<double> energy) {
  energy = nbody::potential_energy({softening, half != 0, diagonal != 0}, hosts, guests);
}

}  // namespace

FRAG_REGISTER_IMPURE(read_text_table);
FRAG_REGISTER(named_table);
FRAG_REGISTER(cut_rows);
FRAG_REGISTER(make_cloud);
FRAG_REGISTER(unpack);
FRAG_REGISTER(pack);
FRAG_REGISTER(first_x);
FRAG_REGISTER(start_pulls);
FRAG_REGISTER(attract);
FRAG_REGISTER(join_pulls);
FRAG_REGISTER(kick);
FRAG_REGISTER(drift);
FRAG_REGISTER(kinetic_energy);
FRAG_REGISTER(potential_energy);

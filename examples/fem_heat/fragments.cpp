// The code fragments of fem_heat.fa. Each only allocates its outputs and calls a kernel.

#include <malloc.h>

#include <algorithm>
#include <cmath>

#include <frag/fragment.hpp>

#include "kernels.hpp"

namespace {

using fem::Index;
using fem::Node;
using fem::Triangle;
using frag::In;
using frag::InOut;
using frag::Out;
using frag::OutSet;

template <class T>
void store(const std::vector<T>& elements, Out<T> block) {
  std::ranges::copy(elements, block.allocate(elements.size()).begin());
}

void make_mesh(std::size_t n, Out<Node> nodes, Out<Triangle> triangles) {
  fem::make_mesh(static_cast<Index>(n), nodes.allocate((n + 1) * (n + 1)), triangles.allocate(2 * n * n));
}

void partition(In<Node> nodes, In<Triangle> triangles, OutSet<Node> nodes_of, OutSet<Triangle> triangles_of,
               OutSet<Index> rows) {
  const auto count = static_cast<Index>(rows.size());
  {
    fem::Partition parts(nodes, triangles, count);
    for (Index j = 0; j < count; ++j) {
      const fem::Piece piece = parts.piece(j);
      store(piece.nodes, nodes_of[j]);
      store(piece.triangles, triangles_of[j]);
      rows[j] = piece.rows;
    }
  }
  // METIS leaves more free memory in the heap than the mesh takes, and large blocks do not come from there.
  malloc_trim(0);
}

void assemble(In<Node> nodes, In<Triangle> triangles, std::size_t rows, Out<Index> starts, Out<Index> columns,
              Out<double> stiffness, Out<double> mass, Out<double> w) {
  const std::span<Index> row_starts = starts.allocate(rows + 1);
  const std::vector<Index> found = fem::find_pattern(nodes, triangles, row_starts);
  store(found, columns);
  fem::assemble(nodes, triangles, row_starts, found, stiffness.allocate(found.size()), mass.allocate(found.size()));
  fem::mode(nodes, w.allocate(rows));
}

void stationary_source(In<double> w, Out<double> s) { fem::stationary_source(w, s.allocate(w.size())); }

void implicit_matrix(double dt, In<double> mass, InOut<double> stiffness) { fem::implicit_matrix(dt, mass, stiffness); }

void explicit_terms(double time, double dt, In<double> w, In<double> u, Out<double> v) {
  fem::explicit_terms(time, dt, w, u, v.allocate(u.size()));
}

void deviation(double time, In<double> w, In<double> u, Out<double> e) {
  fem::deviation(time, w, u, e.allocate(u.size()));
}

void root(double square, Out<double> length) { length = std::sqrt(square); }

}  // namespace

FRAG_REGISTER(make_mesh);
FRAG_REGISTER_IMPURE(partition);  // METIS has global state.
FRAG_REGISTER(assemble);
FRAG_REGISTER(stationary_source);
FRAG_REGISTER(implicit_matrix);
FRAG_REGISTER(explicit_terms);
FRAG_REGISTER(deviation);
FRAG_REGISTER(root);

// The code fragments of modules/vector.fa.
#include <cinttypes>

#include <frag/fragment.hpp>

#include "fragments/vector/kernels.hpp"

namespace frag::vector {
namespace {

void check_lengths(std::span<const double> x, std::span<const double> y) {
  if (x.size() != y.size()) rt::fail("the block of `x` has %zu numbers, but that of `y` has %zu", x.size(), y.size());
}

void frag_vector_constant(rt::Int length, double entry, Out<double> block) {
  if (length < 0) rt::fail("a block cannot have %" PRId64 " elements", length);
  for (double& element : block.allocate(length)) element = entry;
}

void frag_vector_scale(double a, InOut<double> x) { scale(a, x); }

void frag_vector_axpy(double a, In<double> x, InOut<double> y) {
  check_lengths(x, y);
  axpy(a, x, y);
}

void frag_vector_subtract(InOut<double> x, In<double> y) {
  check_lengths(x, y);
  axpy(-1, y, x);
}

void frag_vector_dot(In<double> x, In<double> y, Out<double> part) {
  check_lengths(x, y);
  part = dot(x, y);
}

void frag_vector_square(In<double> x, Out<Squares> part) { part = squares(x); }

void frag_vector_add_squares(InOut<Squares> left, In<Squares> right) {
  left.value().small += right.value().small;
  left.value().plain += right.value().plain;
  left.value().large += right.value().large;
}

void frag_vector_root(In<Squares> sum, Out<double> norm) { norm = root(sum.value()); }

void frag_vector_max_norm(In<double> x, Out<double> part) { part = max_norm(x); }

}  // namespace

FRAG_REGISTER(frag_vector_constant);
FRAG_REGISTER(frag_vector_scale);
FRAG_REGISTER(frag_vector_axpy);
FRAG_REGISTER(frag_vector_subtract);
FRAG_REGISTER(frag_vector_dot);
FRAG_REGISTER(frag_vector_square);
FRAG_REGISTER(frag_vector_add_squares);
FRAG_REGISTER(frag_vector_root);
FRAG_REGISTER(frag_vector_max_norm);

}  // namespace frag::vector

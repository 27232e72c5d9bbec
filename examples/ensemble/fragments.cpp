// The code fragments of ensemble.fa.

#include <algorithm>

#include <frag/fragment.hpp>

#include "kernels.hpp"

namespace {

void start(std::size_t n, frag::Out<double> u) { std::ranges::fill(u.allocate(ensemble::size_of(n)), 0); }

void sweep(std::size_t n, double lambda, frag::InOut<double> u, frag::Out<double> change) {
  change = ensemble::sweep(n, lambda, u);
}

void hottest(frag::In<double> u, frag::Out<double> peak) { peak = *std::max_element(u.begin(), u.end()); }

}  // namespace

FRAG_REGISTER(start);
FRAG_REGISTER(sweep);
FRAG_REGISTER(hottest);

#include <frag/fragment.hpp>
#include <numeric>

// every.c has another function of this name.
void multiply(frag::In<double> x, frag::Out<double> sum) { sum = std::accumulate(x.begin(), x.end(), 0.0); }
FRAG_REGISTER(multiply);

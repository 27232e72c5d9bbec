#include <complex>
#include <frag/fragment.hpp>

void digits(frag::InSet<long> numbers, frag::Out<long> word) {
  long joined = 0;
  for (const frag::In<long> number : numbers) joined = 10 * joined + number.value();
  word = joined;
}
FRAG_REGISTER(digits);

void count_up(frag::OutSet<long> numbers) {
  for (std::size_t k = 0; k < numbers.size(); ++k) numbers[k] = static_cast<long>(k) + 1;
}
FRAG_REGISTER(count_up);

void gaussian(double real, frag::Out<std::complex<double>> z) { z = std::complex(real, 1.0); }
FRAG_REGISTER(gaussian);

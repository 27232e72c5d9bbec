#include <numeric>

#include <frag/fragment.hpp>

namespace {

void count_from(int first, int count, frag::Out<float> floats, frag::Out<long> longs, frag::Out<double> doubles) {
  const auto fill = [&](auto numbers) { std::iota(numbers.begin(), numbers.end(), first); };
  fill(floats.allocate(count));
  fill(longs.allocate(count));
  fill(doubles.allocate(count));
}

}  // namespace

FRAG_REGISTER(count_from);

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <numeric>
#include <stdexcept>
#include <thread>

#include <frag/fragment.hpp>

namespace {

using Int = std::int64_t;

void step(frag::In<Int> x, frag::Out<Int> next) { next = x.value() + 1; }
FRAG_REGISTER(step);

void fill(Int count, Int value, frag::Out<Int> block) { std::ranges::fill(block.allocate(count), value); }
FRAG_REGISTER(fill);

void bump(frag::InOut<Int> block) {
  for (Int& element : block) ++element;
}
FRAG_REGISTER(bump);

void bump_slowly(Int microseconds, frag::InOut<Int> block) {
  std::this_thread::sleep_for(std::chrono::microseconds(microseconds));
  bump(block);
}
FRAG_REGISTER(bump_slowly);

void peek(frag::In<Int> block, frag::Out<Int> first) { first = block.present() ? block.front() : 0; }
FRAG_REGISTER(peek);

/// Adds the last element of a block to a total, after a pause.
void absorb(Int microseconds, frag::In<Int> block, frag::In<Int> total, frag::Out<Int> next) {
  std::this_thread::sleep_for(std::chrono::microseconds(microseconds));
  next = total.value() + block.back();
}
FRAG_REGISTER(absorb);

void throw_at(Int bad, Int k, frag::Out<Int> result) {
  if (k == bad) throw std::domain_error("no such thing");
  result = k;
}
FRAG_REGISTER(throw_at);

void signal_at(Int signal, Int bad, Int k, frag::Out<Int> result) {
  if (k == bad) std::raise(static_cast<int>(signal));
  result = k;
}
FRAG_REGISTER(signal_at);

void forget(frag::Out<Int> /*result*/) {}
FRAG_REGISTER(forget);

}  // namespace

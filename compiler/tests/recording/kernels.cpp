#include <algorithm>
#include <chrono>
#include <cstdint>
#include <stdexcept>
#include <thread>

#include <frag/fragment.hpp>

#include "probes.hpp"

namespace {

using Int = std::int64_t;
using In = frag::In<Int>;
using Out = frag::Out<Int>;

void fill(Int length, Int value, Out block) { std::ranges::fill(block.allocate(length), value); }

/// Each element becomes one more than the greatest of itself and the edges.
void climb(In left, frag::InOut<Int> block, In right) {
  const Int edge = std::max(left.present() ? left.value() : 0, right.present() ? right.value() : 0);
  for (Int& element : block) element = std::max(element, edge) + 1;
}

/// Adds the edge to a copy of the block. Or by `fault`: it throws, leaves its output unset, or makes that too short.
void stumble(Int fault, In block, In edge, Out next) {
  if (fault == 1) throw std::runtime_error("stumbled");
  if (fault != 2) fill(fault == 3 ? 1 : std::ssize(block), (block.front() + edge.value()) % 1000, next);
}

void count_step(Int is_past_limit, In count, Out next) {
  ++frag::probes::counted_steps;
  frag::probes::steps_past_limit += is_past_limit;
  next = count.value() + 1;
}

void add_first(Int microseconds, In block, In total, Out next) {
  std::this_thread::sleep_for(std::chrono::microseconds(microseconds));
  next = total.value() + block.front();
}

}  // namespace

FRAG_REGISTER(fill);
FRAG_REGISTER(climb);
FRAG_REGISTER(stumble);
FRAG_REGISTER(count_step);
FRAG_REGISTER(add_first);

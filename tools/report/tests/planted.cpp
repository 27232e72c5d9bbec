#include <chrono>
#include <cstdint>
#include <thread>

#include <frag/fragment.hpp>

void next_number(frag::In<std::int64_t> before, frag::Out<std::int64_t> after) { after = before.value() + 1; }
FRAG_REGISTER(next_number);

void sleep_then_count(int milliseconds, frag::In<std::int64_t> before, frag::Out<std::int64_t> after) {
  std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
  next_number(before, after);
}
FRAG_REGISTER(sleep_then_count);

void make_block(std::int64_t bytes, frag::Out<std::int64_t> block) { block.allocate(bytes / 8).front() = 0; }
FRAG_REGISTER(make_block);

void count_in_block(frag::InOut<std::int64_t> block, frag::Out<std::int64_t> count) {
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
  count = ++block[0];
}
FRAG_REGISTER(count_in_block);

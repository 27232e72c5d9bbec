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

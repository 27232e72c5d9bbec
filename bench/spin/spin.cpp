#include <chrono>
#include <cstdint>

#include <frag/fragment.hpp>

namespace {

using In = frag::In<std::int64_t>;

void spin(double microseconds, In /*left*/, In x, In /*right*/, frag::Out<std::int64_t> next) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double, std::micro>(microseconds);
  while (std::chrono::steady_clock::now() < end) {
  }
  next = x.value() + 1;
}
FRAG_REGISTER(spin);

}  // namespace

// The arithmetic of the random programs' code fragments: every result depends on every input, and on their order.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace frag::oracle {

/// If a thread sets it, each code fragment that runs there adds its first argument. So a test learns where they ran.
inline thread_local std::vector<std::int64_t>* salts_seen = nullptr;

class Hash {
 public:
  explicit Hash(std::int64_t salt) { add(salt); }

  /// An input that is left out differs from one that is empty.
  Hash& add(std::span<const std::int64_t> numbers, bool present) {
    add(present ? std::ssize(numbers) : -1);
    for (const std::int64_t number : numbers) add(number);
    return *this;
  }

  /// Never negative, and small enough for .fa expressions to multiply without overflow.
  std::int64_t next() {
    add(0);
    return static_cast<std::int64_t>(state_ >> 40);
  }

  void fill(std::span<std::int64_t> numbers) {
    for (std::int64_t& number : numbers) number = next();
  }

 private:
  void add(std::int64_t number) {
    constexpr std::uint64_t kOddMultiplier = 0x9e3779b97f4a7c15;  // 2^64 over the golden ratio.
    state_ = ((state_ ^ (state_ >> 29)) + static_cast<std::uint64_t>(number) + 1) * kOddMultiplier;
  }

  std::uint64_t state_ = 0;
};

}  // namespace frag::oracle

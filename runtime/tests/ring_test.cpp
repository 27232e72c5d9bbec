#include "runtime/transport/ring.hpp"

#include <algorithm>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

namespace frag::rt {
namespace {

constexpr std::size_t kLongestHead = 500;

class RingMemory {
 public:
  Ring view() { return {reinterpret_cast<std::byte*>(lines_.data()), kLongestHead}; }

 private:
  struct alignas(128) Lines {
    std::byte bytes[128];
  };
  std::vector<Lines> lines_{Ring::bytes_for(kLongestHead) / sizeof(Lines)};
};

TEST(Ring, KeepsEachWritersOrderThroughManyRounds) {
  constexpr int kWriters = 3;
  constexpr int kHeads = 5000;
  const auto bytes_of = [](int writer, int number) {
    return std::vector(1 + (number * 37 + writer) % kLongestHead, static_cast<std::byte>(number + writer));
  };
  RingMemory memory;
  std::vector<std::jthread> writers;
  for (int writer = 0; writer < kWriters; ++writer) {
    writers.emplace_back([&, writer, ring = memory.view()]() mutable {
      for (int number = 0; number < kHeads; ++number) {
        while (!ring.try_push({writer, bytes_of(writer, number)})) std::this_thread::yield();
      }
    });
  }
  Ring ring = memory.view();
  std::vector<int> taken(kWriters);
  for (int count = 0; count < kWriters * kHeads; ++count) {
    std::optional<Head> head;
    while (!(head = ring.take())) std::this_thread::yield();
    EXPECT_TRUE(std::ranges::equal(head->bytes, bytes_of(head->source, taken.at(head->source)++)));
  }
  EXPECT_FALSE(ring.take());
}

// A ring of this size has at most 128 cells, so one of these numbers is what the reader expects in the next round.
TEST(Ring, TakesNoOldBytesForAHead) {
  for (std::uint64_t number = 1; number < 140; ++number) {
    RingMemory memory;
    Ring writer = memory.view();
    Ring reader = memory.view();
    const std::vector words(kLongestHead / sizeof number, number);
    for (std::size_t round = 0; round < 140; ++round) {
      ASSERT_TRUE(writer.try_push({0, std::as_bytes(std::span(words)).first(round == 0 ? 8 * words.size() : 1)}));
      ASSERT_TRUE(reader.take());
      ASSERT_FALSE(reader.take()) << number;
    }
  }
}

}  // namespace
}  // namespace frag::rt

#include <barrier>
#include <cstring>
#include <mutex>
#include <optional>
#include <random>
#include <set>
#include <thread>

#include <gtest/gtest.h>

#include "runtime/memory/heap.hpp"
#include "runtime/tests/helpers.hpp"

namespace frag::rt {
namespace {

constexpr std::size_t kMiB = std::size_t{1} << 20;

Value bytes(std::size_t count) { return Value::block(count, {}); }
std::uintptr_t address(const Value& block) { return reinterpret_cast<std::uintptr_t>(block.buffer().data()); }

TEST(Memory, EachSizeGetsTheTightestClass) {
  for (std::size_t size = 1; size <= kMiB; ++size) {
    const std::size_t index = size_class(size);
    if (class_bytes(index) < size || class_bytes(index - 1) >= size || class_bytes(index) > size + 63 + size / 16) {
      FAIL() << size;
    }
  }
}

TEST(Memory, ReusesWhatWasFreedLast) {
  if (!kReusesMemory) GTEST_SKIP();
  BufferPool pool({});
  const Heap heap(pool);
  for (const std::size_t size : {0, 8, 5000, 61440, 61441, 65536, 300'000, 5'000'000}) {
    Value first = bytes(size);
    Value second = bytes(size);
    const std::uintptr_t last_freed = address(first);
    second.reset();
    first.reset();
    EXPECT_EQ(address(bytes(size)), last_freed) << size;

    void* const record = Heap::allocate_record(size % kMiB);
    Heap::free_record(record, size % kMiB);
    EXPECT_EQ(Heap::allocate_record(size % kMiB), record) << size;
    Heap::free_record(record, size % kMiB);
  }
}

TEST(Memory, CountsThePeakOfRecords) {
  constexpr std::size_t kRecordBytes = 256;
  BufferPool pool({});
  const Heap heap(pool);
  for (int round = 0; round < 3; ++round) {
    std::vector<void*> records(4 * kMiB / kRecordBytes);
    for (void*& record : records) record = Heap::allocate_record(kRecordBytes);
    for (void* const record : records) Heap::free_record(record, kRecordBytes);
    EXPECT_LE(pool.peak_record_bytes(), 4 * kMiB);
    EXPECT_GE(pool.peak_record_bytes(), 4 * kMiB - kMiB / 16);
  }
}

// As in a replay, under Valgrind.
TEST(Memory, ABlockHasNothingToSpareOutsideARun) {
  for (const std::size_t size : {8, 5000, 300'000}) EXPECT_EQ(bytes(size).buffer().capacity, size);
}

TEST(Memory, KeepsAWholeRoundOfSmallBuffersOnceRoundsRepeat) {
  if (!kReusesMemory) GTEST_SKIP();
  BufferPool pool({});
  const Heap heap(pool);
  std::vector<std::uintptr_t> previous;
  for (int round = 0; round < 4; ++round) {
    std::vector<Value> blocks;
    std::vector<std::uintptr_t> addresses;
    for (int count = 0; count < 200; ++count) addresses.push_back(address(blocks.emplace_back(bytes(32768))));
    for (Value& block : blocks) block.reset();
    EXPECT_TRUE(round < 2 || std::equal(addresses.begin(), addresses.end(), previous.rbegin())) << round;
    previous = addresses;
  }
}

TEST(Memory, EqualLargeBlocksStartInDifferentCacheSets) {
  if (!kReusesMemory) GTEST_SKIP();
  BufferPool pool({});
  const Heap heap(pool);
  std::vector<Value> blocks;
  std::set<std::uintptr_t> offsets;
  for (int count = 0; count < 16; ++count) offsets.insert(address(blocks.emplace_back(bytes(kMiB))) % 4096);
  EXPECT_EQ(offsets.size(), blocks.size());
}

TEST(Memory, IdleBuffersStayBoundedWhenSizesKeepChanging) {
  BufferPool pool({});
  const Heap heap(pool);
  for (std::size_t size = 100'000; size < 64 * kMiB; size += size / 20) {
    bytes(size);
    ASSERT_LE(pool.idle_bytes(), pool.peak_live_bytes() * 5 / 4 + 9 * kMiB);
  }
}

TEST(Memory, ABufferIsReusedInItsOwnNumaNode) {
  if (!kReusesMemory) GTEST_SKIP();
  for (const std::size_t size : {std::size_t{100'000}, 5 * kMiB}) {
    BufferPool pool({});
    const Heap first_node(pool, 0);
    Value block = bytes(size);
    const std::uintptr_t on_first = address(block);
    {
      const Heap second_node(pool, 1);
      block.reset();
      EXPECT_NE(address(bytes(size)), on_first);
    }
    EXPECT_EQ(address(bytes(size)), on_first);
  }
}

TEST(Memory, ThreadsThatReuseTheirOwnBuffersShareNothing) {
  if (!kReusesMemory) GTEST_SKIP();
  constexpr int kThreads = 64;
  BufferPool pool({});
  std::barrier all(kThreads);
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < kThreads; ++thread) {
    threads.emplace_back([&] {
      const Heap heap(pool);
      all.arrive_and_wait();
      const auto round = [] { const Value three[] = {bytes(100'000), bytes(100'000), bytes(kMiB)}; };
      round();
      const std::uint64_t at_first = heap.shared_accesses();
      for (int count = 0; count < 1000; ++count) round();
      EXPECT_EQ(heap.shared_accesses(), at_first);
      all.arrive_and_wait();
    });
  }
  threads.clear();
  EXPECT_EQ(pool.live_bytes(), 0);
}

TEST(Memory, CountsThePeakOfLiveBytes) {
  BufferPool pool({});
  const Heap heap(pool);
  for (int round = 0; round < 100; ++round) {
    const Value two[] = {bytes(1024), bytes(128)};
  }
  EXPECT_EQ(pool.peak_live_bytes(), 1024 + 128 + 2 * sizeof(Buffer));
  for (int round = 0; round < 100; ++round) {
    const Value two[] = {bytes(kMiB), bytes(2 * kMiB)};
  }
  EXPECT_NEAR(static_cast<double>(pool.peak_live_bytes()), 3.0 * kMiB, 0.05 * kMiB);
}

TEST(Memory, RepaysADebtOnceWhenTheLastHolderLetsGo) {
  std::vector<std::pair<int, std::size_t>> repaid;
  BufferPool pool([&](const Buffer& buffer) { repaid.emplace_back(buffer.debtor_account, buffer.size); });
  const Heap heap(pool);
  for (const std::size_t size : {std::size_t{10}, kMiB}) {
    repaid.clear();
    Value block = bytes(size);
    block.buffer().debtor_account = 3;
    Value other_holder = block;
    block.reset();
    EXPECT_TRUE(repaid.empty());
    other_holder.reset();
    EXPECT_EQ(bytes(size).buffer().debtor_account, -1);
    EXPECT_EQ(repaid, (decltype(repaid){{3, size}}));
  }
}

TEST(Memory, ARefusalByTheSystemNamesTheSize) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "A sanitizer ends the process itself.";
#endif
  EXPECT_EQ(failure_of([] { bytes(std::size_t{1} << 55); }), "out of memory: cannot allocate 36028797018963968 bytes");
  EXPECT_THROW(Heap::allocate_record(std::size_t{1} << 55), Failure);
}

// Threads with and without heaps swap filled blocks and records, and what is left outlives the pool.
TEST(Memory, AnyThreadMayFreeAnything) {
  struct Item {
    Value block;
    void* record = nullptr;
  };
  const auto check_and_free = [](const Item& item) {
    if (item.record == nullptr) return;
    const Buffer& buffer = item.block.buffer();
    EXPECT_EQ(address(item.block) % 64, 0U);
    EXPECT_EQ(std::memcmp(item.block.buffer().data(), item.record, buffer.size), 0);
    Heap::free_record(item.record, buffer.size);
  };
  std::vector<Item> shelf(64);
  std::mutex mutex;
  const auto churn = [&](BufferPool& pool, int seed) {
    std::optional<Heap> heap;
    if (seed != 0) heap.emplace(pool);
    std::mt19937 random(seed);
    for (int round = 0; round < 3000; ++round) {
      const std::size_t size = random() % (std::size_t{2} << (random() % 19));
      Item item{bytes(size), Heap::allocate_record(size)};
      std::memset(item.block.buffer().data(), round, size);
      std::memset(item.record, round, size);
      {
        const std::scoped_lock lock(mutex);
        std::swap(item, shelf[random() % shelf.size()]);
      }
      check_and_free(item);
    }
  };
  {
    BufferPool pool({});
    std::vector<std::jthread> threads;
    for (int seed = 0; seed < 3; ++seed) threads.emplace_back(churn, std::ref(pool), seed);
  }
  for (const Item& item : shelf) check_and_free(item);
}

}  // namespace
}  // namespace frag::rt

#include "runtime/regions/reader_tables.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <memory>
#include <span>

#include "runtime/regions/element.hpp"
#include "runtime/values/copies.hpp"
#include "runtime/values/elements.hpp"

namespace frag::rt {

/// A view of a block: the counts, the constants, room for so many runs, and the newest run of as many buckets.
class ReaderTable {
 public:
  explicit ReaderTable(Value& block) : block_(block) {}

  static Value make(const Inspection& inspection, Context& context) {
    const auto counters = static_cast<std::uint64_t>(std::clamp<Int>(size_of(inspection.counters), 1, 1 << 20));
    Value block = empty(inspection.constants, static_cast<Int>(std::bit_ceil(counters)));
    ReaderTable table(block);
    inspection.fill(table, inspection.closure);
    context.offers += table.added_;
    context.table_entries += table.added_;
    return block;
  }

  [[nodiscard]] bool is_for(const Inspection& inspection) const {
    return block_.has_buffer() && std::ranges::equal(inspection.constants, constants());
  }

  void add(Int key, Int counter) {
    ++added_;
    Int newest = bucket_of(key);
    while (newest != kNoRun && runs()[newest].key != key) newest = runs()[newest].older;
    if (newest != kNoRun) {
      Run& run = runs()[newest];
      if (counter == run.last()) return;
      if (counter == run.last() + 1 && run.others < INT32_MAX) return static_cast<void>(++run.others);
    }
    if (counts().runs == counts().room) grow();
    append({key, counter});
  }

  void find(Int key, Ranges& found) const {
    const int before = found.size();
    for (Int run = bucket_of(key); run != kNoRun; run = runs()[run].older) {
      if (runs()[run].key == key) found.add({runs()[run].first, runs()[run].last()});
    }
    std::reverse(found.begin() + before, found.end());
  }

 private:
  struct Counts {
    Int constants, room, runs;
  };
  /// Consecutive counter values that ask for one key.
  struct Run {
    Int key, first;
    int others = 0;
    int older = kNoRun;  ///< In its bucket.

    [[nodiscard]] Int last() const { return first + others; }
  };
  static constexpr int kNoRun = -1;

  static Value empty(std::span<const Int> constants, Int room) {
    if (room > INT32_MAX) fail("a loop may have at most 2^30 reads whose indices must be listed");
    const std::size_t bytes = sizeof(Counts) + constants.size_bytes() + room * (sizeof(Run) + sizeof(int));
    Value block = Value::block(bytes, {});
    const ReaderTable table(block);
    table.counts() = {std::ssize(constants), room, 0};
    std::ranges::copy(constants, table.constants().begin());
    std::fill_n(table.buckets(), room, kNoRun);
    return block;
  }

  [[nodiscard]] Counts& counts() const { return *reinterpret_cast<Counts*>(block_.buffer().data()); }
  [[nodiscard]] std::span<Int> constants() const {
    return {reinterpret_cast<Int*>(&counts() + 1), static_cast<std::size_t>(counts().constants)};
  }
  [[nodiscard]] Run* runs() const { return reinterpret_cast<Run*>(constants().data() + constants().size()); }
  [[nodiscard]] int* buckets() const { return reinterpret_cast<int*>(runs() + counts().room); }

  [[nodiscard]] int& bucket_of(Int key) const { return buckets()[bucket_for(key, counts().room)]; }

  void append(Run run) const {
    run.older = std::exchange(bucket_of(run.key), static_cast<int>(counts().runs));
    runs()[counts().runs++] = run;
  }

  void grow() {
    Value larger = empty(constants(), 2 * counts().room);
    for (const Run& run : std::span(runs(), counts().runs)) ReaderTable(larger).append(run);
    block_ = std::move(larger);
  }

  Value& block_;
  std::uint64_t added_ = 0;
};

void add_reader(ReaderTable& table, Int key, Int counter) { table.add(key, counter); }

Value SharedTables::get(const Inspection& inspection, Context& context) {
  const std::lock_guard lock(mutex_);
  auto& latest = latest_[inspection.fill];
  auto* const found = std::find_if(latest.begin(), latest.end() - 1,
                                   [&](Value& table) { return ReaderTable(table).is_for(inspection); });
  if (!ReaderTable(*found).is_for(inspection)) *found = ReaderTable::make(inspection, context);
  std::rotate(latest.begin(), found, found + 1);
  return latest.front();
}

void look_up_readers(Context& context, SharedTables& shared, const Inspection& inspection, Int key, Ranges& found) {
  const ReaderTable table(inspection.slot);
  if (!table.is_for(inspection)) [[unlikely]]
    inspection.slot = inspection.is_shared ? shared.get(inspection, context) : ReaderTable::make(inspection, context);
  table.find(key, found);
}

// Serial numbers start far from any integer that a program has a use for.
Int identity_of(const Value& value) {
  if (!value.has_buffer()) return lenient::to_integer(value);
  static std::atomic<Int> last_serial{INT64_MIN};
  // Relaxed: the number publishes nothing, and whichever thread comes first sets it.
  const std::atomic_ref serial(original_of(value).buffer().serial);
  if (Int none = 0; serial.load(std::memory_order_relaxed) == 0)
    serial.compare_exchange_strong(none, ++last_serial, std::memory_order_relaxed);
  return serial.load(std::memory_order_relaxed);
}

void Ranges::grow() {
  capacity_ *= 4;
  Value larger = Value::block(capacity_, {ElementKind::structure, sizeof(Range)});
  data_ = std::uninitialized_copy_n(data_, size_, elements_of<Range>(larger).data()) - size_;
  many_ = std::move(larger);
}

}  // namespace frag::rt

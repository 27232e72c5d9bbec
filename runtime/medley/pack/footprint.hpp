// The bytes that an operation touches, to find those that two operations share.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include <frag/detail/value.hpp>

#include "runtime/memory/heap.hpp"

namespace frag::rt::medley {

/// `count` times `width` bytes, `stride` apart from address `first` on. None of the four is negative, and only `first`
/// and `stride` may be 0.
struct StridedRun {
  Int first;
  Int width;
  Int stride;
  Int count;
  const char* variable;

  [[nodiscard]] Int end() const { return first + (count - 1) * stride + width; }
};

/// Takes from the worker's heap, since every exchange makes a few short vectors.
template <class T>
struct RecordAllocator {
  using value_type = T;  // NOLINT(readability-identifier-naming): the name is the standard's.

  RecordAllocator() = default;
  template <class Other>
  explicit RecordAllocator(RecordAllocator<Other> /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(Heap::allocate_record(count * sizeof(T))); }
  void deallocate(T* items, std::size_t count) noexcept { Heap::free_record(items, count * sizeof(T)); }
  bool operator==(const RecordAllocator&) const = default;
};

template <class T>
using Records = std::vector<T, RecordAllocator<T>>;
template <class Key, class T>
using RecordMap = std::map<Key, T, std::less<Key>, RecordAllocator<std::pair<const Key, T>>>;

/// A row, a column or a rectangle is one.
using StridedRuns = Records<StridedRun>;

/// Both questions are answered exactly, with the name of a variable or null. For rows and columns they take a time that
/// does not depend on the lengths.
class Footprint {
 public:
  Footprint() = default;
  explicit Footprint(StridedRuns runs);

  [[nodiscard]] bool empty() const { return runs_.empty(); }
  [[nodiscard]] const StridedRuns& runs() const { return runs_; }
  /// Where it has a byte twice.
  [[nodiscard]] const char* repeated() const;
  [[nodiscard]] const char* shared_with(const Footprint& other) const;

 private:
  StridedRuns runs_;  ///< By `first`.
};

/// The footprints of numbered owners. It finds those that another meets without looking at those that lie elsewhere.
class Claims {
 public:
  /// Counts there the runs that it looks at.
  explicit Claims(std::uint64_t& compared) : compared_(compared) {}

  /// The footprint must stay as it is until it is removed.
  void add(const Footprint& footprint, Int owner);
  void remove(const Footprint& footprint);

  [[nodiscard]] bool empty() const { return owners_.empty(); }
  /// The lowest owner that shares a byte with it, or `kNobody`.
  [[nodiscard]] Int first_to_meet(const Footprint& footprint) const;
  static constexpr Int kNobody = INT64_MAX;

 private:
  /// A run's scale, its first address, and where the run itself lies. It spans less than 2 to the scale, which bounds
  /// how far before an address those that reach it can begin.
  using Key = std::tuple<int, Int, std::uintptr_t>;
  static Key key_of(const StridedRun& run);

  std::uint64_t& compared_;
  RecordMap<Key, Int> owners_;
};

}  // namespace frag::rt::medley

// Finds the readers of an element where algebra cannot: their indices are evaluated once, into a table.
#pragma once

#include <initializer_list>

#include <frag/detail/parameters.hpp>
#include <frag/detail/range.hpp>

namespace frag::rt {

/// Any number of ranges, for `offer`.
class Ranges {
 public:
  Ranges() {}  // NOLINT(modernize-use-equals-default): it leaves the room unset.
  Ranges(const Ranges&) = delete;
  Ranges& operator=(const Ranges&) = delete;
  ~Ranges() = default;

  void add(Range range) {
    if (size_ == capacity_) grow();
    if (!range.empty()) data_[size_++] = range;
  }
  /// Adds the range if it has at most `most` members, and says so.
  bool add_if_few(Range range, Int most) {
    using Bits = std::uint64_t;
    const Bits width = static_cast<Bits>(range.last) - static_cast<Bits>(range.first);
    if (!range.empty() && width != 0 && width / static_cast<Bits>(range.step) >= static_cast<Bits>(most)) return false;
    add(range);
    return true;
  }
  [[nodiscard]] Range* begin() const { return data_; }
  [[nodiscard]] Range* end() const { return data_ + size_; }
  [[nodiscard]] int size() const { return size_; }

 private:
  static constexpr int kFew = 8;

  void grow();

  union {
    Range few[kFew];
  };
  Value many_;
  Range* data_ = few;
  int size_ = 0;
  int capacity_ = kFew;
};

/// From `first` to `last`, which may be the largest Int.
struct Counters {
  struct Cursor {
    Int counter, last;
    bool is_over;

    Int operator*() const { return counter; }
    void operator++() { is_over = counter++ == last; }
    bool operator!=(std::nullptr_t) const { return !is_over; }
  };

  [[nodiscard]] Cursor begin() const { return {first, last, first > last}; }
  [[nodiscard]] static std::nullptr_t end() { return nullptr; }

  Int first, last;
};

/// One number for some indices. Two elements may share one, since a reader compares the indices itself.
inline Int key_of_indices(Int index) { return index; }
template <class... Rest>
Int key_of_indices(Int first, Int second, Rest... rest) {
  using Bits = std::uint64_t;
  return key_of_indices(static_cast<Int>(static_cast<Bits>(first) * 0x9E3779B97F4A7C15 + static_cast<Bits>(second)),
                        rest...);
}

/// Equal for two values only if indices see the same in them.
Int identity_of(const Value& value);

/// A table in the making.
class ReaderTable;
/// Counter values must not fall from one call to the next.
void add_reader(ReaderTable& table, Int key, Int counter);

struct Inspection {
  Value& slot;                           ///< Of a region, which keeps the table from one element to the next.
  std::initializer_list<Int> constants;  ///< All that the table depends on, apart from the parameters.
  Range counters;
  bool is_shared;  ///< Other regions and workers are likely to need the same table.
  void (*fill)(ReaderTable& table, const void* closure);
  const void* closure;
};

/// Adds the counter values that ask for `key`, without repeats.
void find_readers(Context& context, const Inspection& inspection, Int key, Ranges& found);

template <class Fill>
void find_readers(Context& context, Value& slot, std::initializer_list<Int> constants, Range counters, bool is_shared,
                  Int key, Ranges& found, const Fill& fill) {
  const auto call = [](ReaderTable& table, const void* closure) { (*static_cast<const Fill*>(closure))(table); };
  find_readers(context, {slot, constants, counters, is_shared, call, &fill}, key, found);
}

}  // namespace frag::rt

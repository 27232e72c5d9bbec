// Writes messages into a packet and reads them back. All ranks run one executable, so the layout is the machine's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>
#include <type_traits>
#include <vector>

#include <frag/detail/value.hpp>

#include "runtime/transport/transport.hpp"

namespace frag::rt {

/// A larger string or block travels as an attachment.
inline constexpr std::size_t kInlineValueBytes = 1024;

/// Appends to a packet. It has no state of its own, so each message may make a new one.
class WireWriter {
 public:
  explicit WireWriter(Packet& packet) : packet_(packet) {}

  template <class T>
  void put(const T& item) {
    put_array(&item, 1);
  }

  /// The count is not written.
  template <class T>
  void put_array(const T* items, std::size_t count) {
    static_assert(std::is_trivially_copyable_v<T>);
    append(reinterpret_cast<const std::byte*>(items), count * sizeof(T));
  }

  void put_text(std::string_view text) {
    put(text.size());
    put_array(text.data(), text.size());
  }

  /// A buffer is attached to a packet once, however often it is put.
  void put_value(const Value& value) {
    put(value.kind());
    if (value.kind() == Value::Kind::integer) {
      put(value.integer());
    } else if (value.kind() == Value::Kind::real) {
      put(value.real());
    } else if (value.has_buffer()) {
      put_buffer(value);
    }
  }

 private:
  /// Once the compiler knows that there is room, the insertion of a small item is a store and an addition.
  __attribute__((flatten)) void append(const std::byte* first, std::size_t count) {
    std::vector<std::byte>& bytes = packet_.bytes;
    const auto room = [&] {
      return static_cast<std::size_t>(bytes.data() + bytes.capacity() - std::to_address(bytes.end()));
    };
    if (room() < count) [[unlikely]]
      grow(bytes, count);
    if (room() < count) __builtin_unreachable();
    bytes.insert(bytes.end(), first, first + count);
  }
  static void grow(std::vector<std::byte>& bytes, std::size_t count);
  void put_buffer(const Value& value);

  Packet& packet_;
};

/// Reads what a WireWriter wrote, in the same order and with the same types. Fails past the end of the packet.
class WireReader {
 public:
  explicit WireReader(const Packet& packet)
      : packet_(packet), next_(packet.bytes.data()), end_(next_ + packet.bytes.size()) {}

  template <class T>
  T get() {
    T item;
    get_array(&item, 1);
    return item;
  }

  template <class T>
  void get_array(T* items, std::size_t count) {
    static_assert(std::is_trivially_copyable_v<T>);
    if (count != 0) std::memcpy(items, take(count * sizeof(T)), count * sizeof(T));
  }

  /// Points into the packet.
  std::string_view get_text() {
    const auto length = get<std::size_t>();
    return {reinterpret_cast<const char*>(take(length)), length};
  }

  /// An attachment stays shared with the packet: drop that before the value is taken over.
  Value get_value() {
    switch (const auto kind = get<Value::Kind>()) {
      case Value::Kind::unset:
        return {};
      case Value::Kind::absent:
        return Value::absent();
      case Value::Kind::integer:
        return Value(get<Int>());
      case Value::Kind::real:
        return Value(get<double>());
      default:
        return get_buffer(kind);
    }
  }

  [[nodiscard]] bool at_end() const { return next_ == end_; }

 private:
  const std::byte* take(std::size_t bytes) {
    if (bytes > static_cast<std::size_t>(end_ - next_)) fail("internal error: a message is cut short");
    const std::byte* const first = next_;
    next_ += bytes;
    return first;
  }
  Value get_buffer(Value::Kind kind);

  const Packet& packet_;
  const std::byte* next_;
  const std::byte* end_;
};

}  // namespace frag::rt

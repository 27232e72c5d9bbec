// Values that hold a C++ object of the user's. Internal: user code reaches them through <frag/fragment.hpp>.
#pragma once

#include <cstddef>

#include <frag/detail/value.hpp>

namespace frag::rt {

/// Where a hook writes an object's bytes, or reads them.
struct Stream {
  std::byte* next;
  std::byte* end;
  Value* growing;  ///< The block that is written. Null while loading.

  [[nodiscard]] std::size_t left() const { return static_cast<std::size_t>(end - next); }

  /// The next `count` bytes, valid until the next call.
  std::byte* take(std::size_t count) {
    if (count > left()) overrun(count);
    next += count;
    return next - count;
  }

  /// Makes room while saving, and fails while loading.
  [[gnu::cold]] void overrun(std::size_t count);
};

/// What the runtime can do with the objects of one C++ type.
struct ObjectType {
  const char* name;  ///< The same on every rank, and not zero-ended.
  std::size_t name_length;
  void* (*create)();                  ///< For loading. Null if the objects can be read only where they were made.
  void* (*copy)(const void* object);  ///< Null if there is no copy constructor.
  void (*destroy)(void* object);
  void (*serialize)(Stream& stream, void* object);
  std::size_t (*weigh)(const void* object);  ///< The bytes that it takes, with all that it owns.
};

/// Takes `object` over, even if it fails.
Value make_object(const ObjectType& type, void* object);

/// The object in a value of that kind, or null if it has another type. If it has come from another process, the first
/// call loads it, and fails if that cannot be done. Any thread may call it.
void* open_object(const Value& value, const ObjectType& type);

/// For after a code fragment that may have changed the value. Does nothing unless it is an object with no other holder.
void note_change(Value& value);

}  // namespace frag::rt

// Ways for several holders to have one block.
#pragma once

#include <atomic>
#include <new>

#include "runtime/memory/heap.hpp"

namespace frag::rt {

/// The block itself, or the one that it is a proxy of.
inline const Value& original_of(const Value& value) {
  // Relaxed: the bit never changes.
  const bool is_proxy =
      value.has_buffer() && (__atomic_load_n(&value.buffer().holders, __ATOMIC_RELAXED) & Buffer::kIsProxy) != 0;
  return is_proxy ? *reinterpret_cast<const Value*>(&value.buffer() + 1) : value;
}

/// Holds a block once, and counts its own holders apart. So the cores that read one constant do not all change one
/// count. A proxy always counts as shared.
inline Value proxy_of(const Value& block) {
  const Value& original = original_of(block);
  Value proxy = Value::uninitialised(Value::Kind::block, sizeof(Value), original.buffer().element);
  Buffer& buffer = proxy.buffer();
  new (buffer.data()) Value(original);
  buffer.holders |= Buffer::kIsProxy;
  buffer.size = original.buffer().size;
  buffer.start = original.buffer().start;
  return proxy;
}

/// Gives `value` a buffer that is its own to change. Counts a copy atomically.
inline void unshare(Value& value, std::uint64_t& bytes_copied) {
  if (value.is_shared()) {
    std::atomic_ref(bytes_copied) += value.buffer().size;
    value = duplicate(value);
  } else if (value.has_buffer()) {
    value.buffer().serial = 0;
  }
}

}  // namespace frag::rt

// The runtime's value inside a DF.
#pragma once

#include <ucenv.h>

#include <frag/detail/value.hpp>

// A control program passes the address of a Value, whether the parameter is a reference to a DF or a DF. The second
// works because the ABI passes a class with a non-trivial copy constructor by address, and has the caller destroy it.
static_assert(sizeof(DF) == sizeof(frag::rt::Value));
static_assert(alignof(DF) == alignof(frag::rt::Value));
static_assert(!std::is_trivially_copy_constructible_v<DF>);

namespace luna::detail {

struct Access {
  static void* storage(const DF& df) { return const_cast<unsigned char*>(df.storage_); }
};

inline frag::rt::Value& value_of(DF& df) { return *std::launder(static_cast<frag::rt::Value*>(Access::storage(df))); }
inline const frag::rt::Value& value_of(const DF& df) { return value_of(const_cast<DF&>(df)); }

/// The buffer in which the object of `DF::set` lies. Fails for any other object, and for one from another rank.
frag::rt::Buffer& storage_of_object(const frag::rt::Value& value);

}  // namespace luna::detail

// C++ objects with destructors in buffers, for `DF::set`.
//
// The runtime frees buffers as plain bytes. So a table keeps a share in each, and destroys those whose share is the
// last.
#include "fragments/luna/access.hpp"

namespace rt = frag::rt;
using luna::detail::value_of;

namespace {

struct Object {
  rt::Value holder;
  void (*destroy)(void*);
};

struct Objects {
  std::mutex mutex;
  std::unordered_map<const void*, Object> by_address;  ///< Under `mutex`.
  std::size_t next_sweep = 0;                          ///< Under `mutex`: the size at which to look for unused ones.
};

/// Never destroyed, since a global DF may be used later.
Objects& table() {
  static auto* const objects = new Objects;
  return *objects;
}

}  // namespace

void DF::adopt(std::size_t object_size, void (*destroy)(void*)) {
  rt::Buffer& buffer = value_of(*this).buffer();
  // What tells it from a buffer of `create`, which holds such types as bytes.
  buffer.element = {rt::ElementKind::structure, static_cast<std::uint32_t>(object_size)};

  std::vector<Object> unused;
  {
    Objects& objects = table();
    const std::scoped_lock lock(objects.mutex);
    objects.by_address.emplace(buffer.data(), Object{value_of(*this), destroy});
    if (objects.by_address.size() < objects.next_sweep) return;
    for (auto entry = objects.by_address.begin(); entry != objects.by_address.end();) {
      const auto current = entry++;
      if (!current->second.holder.is_shared())
        unused.push_back(std::move(objects.by_address.extract(current).mapped()));
    }
    objects.next_sweep = 2 * objects.by_address.size();
  }
  for (const Object& object : unused) object.destroy(object.holder.buffer().data());  // The user's code: no lock.
}

void* DF::objects(std::size_t object_size) const {
  void* const address = elements(object_size);
  if (value_of(*this).buffer().element.kind != rt::ElementKind::structure) return address;
  const std::scoped_lock lock(table().mutex);
  if (!table().by_address.contains(address)) {
    rt::fail("the C++ function reads an object with a destructor, which can be read only on the rank that set it");
  }
  return address;
}

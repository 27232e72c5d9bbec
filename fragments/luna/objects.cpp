// C++ objects with destructors, for `DF::set`. They are the runtime's objects, of one type that cannot be loaded.
#include "runtime/values/objects.hpp"

#include <string_view>

#include "fragments/luna/access.hpp"

namespace rt = frag::rt;
using luna::detail::value_of;

namespace {

struct LunaObject {
  rt::Value block;  ///< The user's object lies in it.
  void (*destroy)(void*);
};

rt::Buffer& storage_of(const void* object) { return static_cast<const LunaObject*>(object)->block.buffer(); }

void destroy_with_storage(void* object) {
  const std::unique_ptr<LunaObject> owned(static_cast<LunaObject*>(object));
  owned->destroy(storage_of(object).data());
}

/// They are of no use elsewhere, but let --check-races see a change.
void save_own_bytes(rt::Stream& stream, void* object) {
  rt::Buffer& storage = storage_of(object);
  std::memcpy(stream.take(storage.size), storage.data(), storage.size);
}

constexpr std::string_view kName = "DF";
constexpr rt::ObjectType kLunaType{.name = kName.data(),
                                   .name_length = kName.size(),
                                   .destroy = destroy_with_storage,
                                   .serialize = save_own_bytes,
                                   .weigh = [](const void* object) { return storage_of(object).size; }};

}  // namespace

rt::Buffer& luna::detail::storage_of_object(const rt::Value& value) {
  if (const void* const object = rt::open_object(value, kLunaType)) return storage_of(object);
  if (rt::type_name_of(value) == kName)
    rt::fail("the C++ function reads an object with a destructor, which can be read only on the rank that set it");
  rt::fail("a DF holds %s, which only frag::In and frag::InOut can read", rt::describe(value));
}

void DF::adopt(void (*destroy)(void*)) {
  value_of(*this) = rt::make_object(kLunaType, new LunaObject{value_of(*this), destroy});
}

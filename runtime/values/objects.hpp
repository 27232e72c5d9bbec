// What the runtime does with a value that holds an object. Each function requires that kind.
//
// An object that leaves its process is saved as an image. It arrives as that image, and stays one until a code fragment
// reads it. So the runtime keeps no table of types, a rank that only passes it on runs no hook, and whatever has gone
// wrong is reported at a statement.
#pragma once

#include <string>

#include <frag/detail/object.hpp>

namespace frag::rt {

/// The object keeps it until it changes, so that one save serves every destination.
Value image_of(const Value& object);

/// An object that is still to be loaded. Its weight is that of the original, as the sender's credit expects.
Value object_from(Value image);

std::string type_name_of(const Value& object);

/// Whether no copy of it can be read: see `ObjectType::create`.
bool is_irreplaceable(const Value& object);

// For `duplicate`, `is_same` and the last holder.
Value duplicate_object(const Value& object);
bool is_same_object(const Value& a, const Value& b);
void destroy_object(Buffer& buffer) noexcept;

}  // namespace frag::rt

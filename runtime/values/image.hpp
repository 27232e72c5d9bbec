// An image is an object as bytes: the block in which it travels between ranks. It is never changed.
#pragma once

#include <cstddef>
#include <string_view>

#include <frag/detail/object.hpp>

namespace frag::rt {

/// It points into the image.
struct ImageParts {
  std::string_view type;
  std::size_t weight = 0;  ///< Of the object.
  std::string_view bytes;  ///< What the hook has written, or else why it has failed.
  bool has_failed = false;
};

Value make_image(const ImageParts& parts);

/// Fails if the block is no image.
ImageParts parts_of(const Value& image);

/// If the hook throws, the image holds the cause. Its reader reports that, since a sender may have no statement to
/// blame.
Value save(const ObjectType& type, void* object, std::size_t weight);

/// Like `parts_of`, but fails if the hook has.
ImageParts whole_parts_of(const Value& image);

/// A new object, which the caller owns. Fails unless the hook reads just what was saved.
void* load(const ObjectType& type, const Value& image);

inline std::string_view name_of(const ObjectType& type) { return {type.name, type.name_length}; }

}  // namespace frag::rt

// From one type of numbers to another, where that changes no value.
#pragma once

#include <string>

#include <frag/detail/value.hpp>

namespace frag::rt {

inline bool is_number(ElementType element) { return element.kind > ElementKind::structure; }

struct Conversion {
  Value block;          ///< Unset if an element has no equal in the other type.
  std::string refusal;  ///< Then: "element 3 is 0.1".
};

/// Both types are real or complex numbers. A NaN equals a NaN.
Conversion convert_exactly(const Value& block, ElementType wanted);

}  // namespace frag::rt

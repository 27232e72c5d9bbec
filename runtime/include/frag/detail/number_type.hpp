#pragma once

#include <type_traits>

#include <frag/detail/value.hpp>

namespace frag::rt {

template <class T>
inline constexpr ElementType kNumberType{std::is_floating_point_v<T> ? ElementKind::floating
                                         : std::is_signed_v<T>       ? ElementKind::signed_integer
                                                                     : ElementKind::unsigned_integer,
                                         sizeof(T)};

}  // namespace frag::rt

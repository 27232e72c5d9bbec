// The text that names what a cell or a particle holds, such as "h v(2) _ id:int64". docs/fields.md is its manual.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <frag/detail/value.hpp>

namespace frag::fields {

struct Member {
  std::string name;                     ///< `_` for one that is left out of the file.
  std::optional<std::size_t> count;     ///< Of its components, if it is an array.
  std::optional<rt::ElementType> type;  ///< If the text gives it.
  std::size_t field = 0;

  // Set by `lay_out`.
  rt::ElementType element;
  std::size_t offset = 0;

  [[nodiscard]] bool is_saved() const { return name != "_"; }
  [[nodiscard]] std::size_t components() const { return count.value_or(1); }
  [[nodiscard]] std::size_t bytes() const { return components() * element.size; }
  /// The type of a complex number's two parts, or else `element`.
  [[nodiscard]] rt::ElementType part() const {
    return element.kind == rt::ElementKind::complex ? rt::ElementType{rt::ElementKind::floating, element.size / 2}
                                                    : element;
  }
  [[nodiscard]] std::size_t alignment() const { return part().size; }
};

inline std::size_t rounded_up(std::size_t size, std::size_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

/// Of so many `fields`, in their order. Fails on a mistake.
std::vector<Member> parse_members(std::string_view text, std::size_t fields);

/// Places the members of one field as a C++ structure would, and returns the type of its elements. Fails if that is not
/// the `actual` one. A lone member of a field of numbers has their type by default, and any other is a double.
rt::ElementType lay_out(std::span<Member> members, std::size_t field, std::optional<rt::ElementType> actual);

/// Copies `count` runs of so many bytes.
void copy_strided(std::byte* to, std::size_t to_stride, const std::byte* from, std::size_t from_stride,
                  std::size_t bytes, std::size_t count);

}  // namespace frag::fields

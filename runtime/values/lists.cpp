#include <frag/detail/lists.hpp>

#include <cinttypes>
#include <optional>

#include "runtime/values/elements.hpp"

namespace frag::rt {
namespace {

using Kind = Value::Kind;

std::optional<Int> size_of_list(const Value& list) {
  if (list.kind() == Kind::block) return static_cast<Int>(element_count(list));
  return list.kind() == Kind::integer || list.kind() == Kind::real ? std::optional<Int>(1) : std::nullopt;
}

bool holds_integers(const Value& list) {
  if (list.kind() != Kind::block) return list.kind() == Kind::integer;
  const ElementKind kind = list.buffer().element.kind;
  return kind == ElementKind::signed_integer || kind == ElementKind::unsigned_integer;
}

std::optional<Int> element_of_list(const Value& list, Int position) {
  if (!holds_integers(list) || position < 0 || position >= size_of_list(list)) return std::nullopt;
  if (list.kind() == Kind::integer) return list.integer();
  if (list.buffer().element == kNumberType<Int>) return elements_of<Int>(list)[position];
  Int element = 0;
  visit_numbers(list, [&](auto elements) { element = static_cast<Int>(+elements[position]); });
  return element;
}

}  // namespace

Int list_size(const Value& list) {
  const std::optional<Int> size = size_of_list(list);
  if (!size) fail("%s is not a list", describe(list));
  return *size;
}

Int list_at(const Value& list, Int position) {
  if (const std::optional<Int> element = element_of_list(list, position)) return *element;
  if (!holds_integers(list)) fail("%s is not a list of integers", describe(list));
  fail("a list of %" PRId64 " has no position %" PRId64, list_size(list), position);
}

Int lenient::size_of_any_list(const Value& list) { return size_of_list(list).value_or(0); }

Int lenient::at_of_any_list(const Value& list, Int position) { return element_of_list(list, position).value_or(0); }

}  // namespace frag::rt

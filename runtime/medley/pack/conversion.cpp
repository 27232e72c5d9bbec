#include "runtime/medley/pack/conversion.hpp"

#include <cinttypes>
#include <cstring>
#include <utility>

#include "runtime/values/elements.hpp"

namespace frag::rt::medley {
namespace {

/// False if the scalar is no value of the block's type.
bool store(const Value& scalar, const Value& block) {
  bool stored = false;
  visit_numbers(block, [&]<class T>(std::span<T> elements) {
    if constexpr (std::is_floating_point_v<T>) {
      elements[0] = static_cast<T>(to_real(scalar));
      stored = true;
    } else if (scalar.kind() == Value::Kind::integer && std::in_range<T>(scalar.integer())) {
      elements[0] = static_cast<T>(scalar.integer());
      stored = true;
    }
  });
  return stored;
}

[[gnu::noinline]] void convert(Value& value, const VariableInfo& variable) {
  const ElementType wanted = variable.element;
  Value block;
  if (!value.has_buffer()) {
    block = Value::block(1, wanted);
    if (!store(value, block)) block.reset();
  } else if ((value.buffer().element.kind == ElementKind::bytes && value.buffer().size % wanted.size == 0) ||
             (is_complex(value) && wanted == ElementType{ElementKind::structure, value.buffer().element.size})) {
    block = Value::block(value.buffer().size / wanted.size, wanted);
    std::memcpy(block.buffer().data(), value.buffer().data(), value.buffer().size);
  }
  if (!block.has_buffer() && value.kind() == Value::Kind::integer)
    fail("`%s` is declared `%s`, which cannot hold %" PRId64, variable.name, variable.type, value.integer());
  if (!block.has_buffer())
    fail("`%s` is declared `%s`, but is given %s", variable.name, variable.type, describe(value));
  value = std::move(block);
}

}  // namespace

void to_block(Value& value, const VariableInfo& variable) {
  if (value.kind() != Value::Kind::block || value.buffer().element != variable.element) convert(value, variable);
}

void to_scalar(Value& block) {
  visit_numbers(Value(block), [&]<class T>(std::span<T> elements) {
    if constexpr (std::is_floating_point_v<T>) {
      block = Value(static_cast<double>(elements[0]));
    } else if (std::in_range<Int>(elements[0])) {
      block = Value(static_cast<Int>(elements[0]));
    }
  });
}

}  // namespace frag::rt::medley

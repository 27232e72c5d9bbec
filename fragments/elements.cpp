// The rare cases and the messages of <frag/detail/elements.hpp>, kept out of users' compile time.
#include <cinttypes>
#include <string>

#include <frag/detail/elements.hpp>

#include "runtime/values/conversion.hpp"
#include "runtime/values/failure.hpp"
#include "runtime/values/known_parameters.hpp"

namespace frag::detail {
namespace {

using rt::ElementKind;
using Kind = rt::Value::Kind;

std::string place(Source source) {
  if (source.argument == 0) return "the input";
  const std::string argument = "argument " + std::to_string(source.argument);
  return source.member < 0 ? argument : "member " + std::to_string(source.member) + " of " + argument;
}

std::string spelling(rt::ElementType type) {
  switch (type.kind) {
    case ElementKind::bytes:
      return "std::byte";
    case ElementKind::structure:
      return "a structure of " + std::to_string(type.size) + " bytes";
    case ElementKind::signed_integer:
      return "int" + std::to_string(8 * type.size) + "_t";
    case ElementKind::unsigned_integer:
      return "uint" + std::to_string(8 * type.size) + "_t";
    case ElementKind::complex:
      return "std::complex<" + spelling({ElementKind::floating, type.size / 2}) + '>';
    case ElementKind::floating:
      break;
  }
  return type.size == sizeof(float) ? "float" : "double";
}

}  // namespace

std::span<std::byte> untyped_bytes(Source source, rt::ElementType wanted, bool wants_text) {
  const rt::Value& value = *source.value;
  const bool wants_bytes = wanted.kind == ElementKind::bytes;
  if (value.kind() == Kind::absent) return {};
  if (is_scalar(value) && wants_bytes) {
    // Both kinds of scalar lie at this address. Only an InOut writes through the result, and it owns its slot.
    return std::as_writable_bytes(std::span(const_cast<rt::Int*>(&value.integer()), 1));
  }
  if (value.kind() == Kind::string && (wants_bytes || wants_text)) {
    return {value.buffer().data(), value.buffer().size - 1};
  }
  if (value.kind() == Kind::block) {
    rt::Buffer& buffer = value.buffer();
    // An empty block has no type either: the standard modules cannot always know that of the vector's other blocks.
    const bool is_untyped = buffer.element.kind == ElementKind::bytes || buffer.size == 0;
    if (wants_bytes || (is_untyped && buffer.size % wanted.size == 0)) return {buffer.data(), buffer.size};
    const auto is_record = [](rt::ElementType type) {
      return type.kind == ElementKind::structure || type.kind == ElementKind::complex;
    };
    if (is_record(wanted) && is_record(buffer.element) && wanted.size == buffer.element.size)
      return {buffer.data(), buffer.size};
  }
  fail_type(source, wanted);
}

std::span<std::byte> converted_bytes(Source source, rt::ElementType wanted, bool wants_text, rt::Value& converted) {
  const rt::Value& value = *source.value;
  if (value.kind() != Kind::block || !rt::is_number(value.buffer().element) || value.buffer().size == 0)
    return untyped_bytes(source, wanted, wants_text);
  rt::Conversion conversion = rt::convert_exactly(value, wanted);
  if (!conversion.refusal.empty()) {
    rt::fail("%s holds %s, but the C++ function reads it as %s, and %s", place(source).c_str(), rt::describe(value),
             spelling(wanted).c_str(), conversion.refusal.c_str());
  }
  converted = std::move(conversion.block);
  return {converted.buffer().data(), converted.buffer().size};
}

const rt::Value& parameter_value(const char* name, bool wants_text) {
  const rt::Value& value = rt::parameter_named(name);
  if ((value.kind() == Kind::string) == wants_text) return value;
  rt::fail("the parameter `%s` is %s, but the C++ reads it as %s", name, rt::describe(value),
           wants_text ? "a string" : "a number");
}

void* object_in(Source source, const rt::ObjectType& wanted) {
  const rt::Value& value = *source.value;
  if (value.kind() == Kind::absent) return nullptr;
  try {
    if (void* const object = value.kind() == Kind::object ? rt::open_object(value, wanted) : nullptr) return object;
  } catch (const rt::Failure& failure) {
    rt::fail("%s cannot be read: %s", place(source).c_str(), failure.what());
  }
  rt::fail("%s holds %s, but the C++ function reads it as an object of type `%.*s`", place(source).c_str(),
           rt::describe(value), static_cast<int>(wanted.name_length), wanted.name);
}

void fail_type(Source source, rt::ElementType wanted) {
  rt::fail("%s holds %s, but the C++ function reads it as %s", place(source).c_str(), rt::describe(*source.value),
           spelling(wanted).c_str());
}

void fail_range(Source source, rt::ElementType wanted) {
  rt::fail("%s is %" PRId64 ", which does not fit the C++ function's %s", place(source).c_str(),
           source.value->integer(), spelling(wanted).c_str());
}

void fail_not_single(Source source, std::size_t count) {
  if (source.value == nullptr || source.value->kind() == Kind::absent) fail_absent(source);
  rt::fail("%s has %zu elements, but value() needs exactly one", place(source).c_str(), count);
}

void fail_absent(Source source) {
  rt::fail("%s is left out, but the C++ function uses it without asking present()", place(source).c_str());
}

void fail_no_member(int argument, std::size_t member, std::size_t count) {
  // Signed, because a huge position is nearly always a negative one.
  rt::fail("argument %d is a set of %zu, but the C++ function asks for member %td", argument, count,
           static_cast<std::ptrdiff_t>(member));
}

void fail_too_large(std::uint64_t result) {
  rt::fail("the result %" PRIu64 " does not fit a signed 64-bit integer", result);
}

}  // namespace frag::detail

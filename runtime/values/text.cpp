// Values as text, for results and for messages.
#include <frag/detail/operations.hpp>

#include <cmath>
#include <iterator>
#include <string>
#include <utility>

#include <fmt/format.h>

#include <frag/detail/number_format.hpp>

#include "runtime/values/elements.hpp"
#include "runtime/values/objects.hpp"

namespace frag::rt {
namespace {

using Kind = Value::Kind;

/// Processors differ in the sign that they give to a NaN.
double without_nan_sign(double number) { return std::isnan(number) ? std::fabs(number) : number; }

std::string real_text(double number) {
  const double millionths = std::fabs(number) * 1e6;
  if (std::fabs(std::round(millionths) - millionths) * 100 > millionths) return fmt::format("{:g}", number);
  return fmt::format("{:f}", without_nan_sign(number));
}

template <class T>
requires std::is_arithmetic_v<T>
void append(std::string& line, T number) {
  if constexpr (std::is_floating_point_v<T>) {
    fmt::format_to(std::back_inserter(line), "{:.17g}", without_nan_sign(static_cast<double>(number)));
  } else {
    line += std::to_string(number);
  }
}

void append(std::string& line, const Value& item) {
  const auto append_all = [&](auto elements) {
    const char* separator = "";
    for (const auto& element : elements) append(line += std::exchange(separator, " "), element);
  };
  const auto append_complex = [&](auto parts) {
    for (std::size_t k = 0; k < parts.size(); k += 2) {
      append(line += k == 0 ? "" : " ", parts[k]);
      fmt::format_to(std::back_inserter(line), "{:+.17g}j", without_nan_sign(static_cast<double>(parts[k + 1])));
    }
  };
  switch (item.kind()) {
    case Kind::integer:
      return append(line, item.integer());
    case Kind::real:
      return append(line, item.real());
    case Kind::string:
      line += text_of(item);
      return;
    case Kind::set:
      return append_all(elements_of<Value>(item));
    default:
      if (!visit_numbers(item, append_all) && !visit_complex_parts(item, append_complex))
        fail("cannot print %s", describe(item));
  }
}

std::string element_noun(ElementType element) {
  const std::size_t bits = std::size_t{8} * element.size;
  switch (element.kind) {
    case ElementKind::structure:
      return fmt::format("{}-byte structure", element.size);
    case ElementKind::signed_integer:
      return fmt::format("{}-bit integer", bits);
    case ElementKind::unsigned_integer:
      return fmt::format("unsigned {}-bit integer", bits);
    case ElementKind::floating:
      if (element.size == sizeof(float)) return "float";
      return element.size == sizeof(double) ? "double" : "long double";
    case ElementKind::complex:
      return "complex " + element_noun({ElementKind::floating, element.size / 2});
    case ElementKind::bytes:
      break;
  }
  return "byte";
}

const char* kept_for_thread(std::string description) {
  thread_local std::string text;
  text = std::move(description);
  return text.c_str();
}

const char* describe_collection(std::string_view collection, std::size_t count, std::string_view noun) {
  return kept_for_thread(fmt::format("a {} of {} {}{}", collection, count, noun, count == 1 ? "" : "s"));
}

}  // namespace

Value to_string(const Value& a) {
  if (a.kind() == Kind::string) return a;
  const Value number = as_number(a);
  return string_value(number.kind() == Kind::integer ? std::to_string(number.integer()) : real_text(number.real()));
}

Value format_number(const Value& number, const Value& text) {
  std::string_view form = text_of(text);
  if (!is_number_format(form)) fail("cannot format with \"%s\": %s", text.text(), kNumberFormatAdvice);
  form.remove_prefix(form.starts_with('%') ? 1 : 0);
  const std::string field = fmt::format("{{:{}}}", form);
  return string_value(form.ends_with('d') ? fmt::format(fmt::runtime(field), to_whole(number))
                                          : fmt::format(fmt::runtime(field), without_nan_sign(to_real(number))));
}

Value join(const Value* items, int count) {
  std::string line;
  for (const Value& item : std::span(items, count)) append(line, item);
  return string_value(line);
}

const char* describe(const Value& value) {
  switch (value.kind()) {
    case Kind::absent:
      return "an absent input";
    case Kind::integer:
      return "an integer";
    case Kind::real:
      return "a real";
    case Kind::string:
      return "a string";
    case Kind::block:
      return describe_collection("block", element_count(value), element_noun(value.buffer().element));
    case Kind::set:
      return describe_collection("set", value.member_count(), "value");
    case Kind::object:
      return kept_for_thread("an object of type `" + type_name_of(value) + '`');
    case Kind::unset:
      break;
  }
  return "nothing";
}

}  // namespace frag::rt

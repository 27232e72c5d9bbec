#include <ucenv.h>

#include <charconv>
#include <cinttypes>

#include <frag/detail/operations.hpp>

namespace rt = frag::rt;

namespace {

[[noreturn]] void fail_holds(const rt::Value& value, const char* wanted) {
  rt::fail("a DF holds %s, but the C++ function reads it as %s", rt::describe(value), wanted);
}

/// The number that a string is, from its first character to its last.
template <class T>
T parse(const rt::Value& string, const char* wanted) {
  const char* end = string.text() + string.buffer().size - 1;
  T number{};
  const auto [stop, error] = std::from_chars(string.text(), end, number);
  if (error != std::errc() || stop != end) rt::fail("a DF holds \"%s\", which is not %s", string.text(), wanted);
  return number;
}

}  // namespace

DF::DF(const char* text) : value_(rt::Value::string(text, std::strlen(text))) {}

DF::DF(const std::string& text) : value_(rt::Value::string(text.data(), text.size())) {}

DF::DF(const void* bytes, std::size_t size) {
  std::copy_n(static_cast<const std::byte*>(bytes), size, create<std::byte>(size));
}

std::size_t DF::getSize() const {
  if (value_.has_buffer()) return value_.buffer().size;
  if (is_unset()) rt::fail("the C++ function asks for the size of a DF that is not set");
  return value_.kind() == Kind::integer && frag::detail::fits<int>(value_.integer()) ? sizeof(int) : sizeof(double);
}

std::string DF::get_string() const {
  expect(Kind::string);
  return {value_.text(), value_.buffer().size - 1};
}

std::size_t DF::get_size() const {
  expect(Kind::block);
  return value_.buffer().size;
}

int DF::cast_int() const {
  return DF(value_.kind() == Kind::string ? parse<rt::Int>(value_, "an integer") : rt::to_integer(value_)).get_int();
}

double DF::cast_real() const {
  return value_.kind() == Kind::string ? parse<double>(value_, "a real") : rt::to_real(value_);
}

std::string DF::cast_string() const { return DF(rt::to_string(value_)).get_string(); }

ValueType DF::get_type() const {
  switch (value_.kind()) {
    case Kind::integer:
      return TYPE_INT;
    case Kind::real:
      return TYPE_REAL;
    case Kind::string:
      return TYPE_STRING;
    case Kind::block:
      return TYPE_VALUE;
    default:
      return TYPE_UNDEFINED;
  }
}

std::string DF::to_string() const {
  return is_unset() || get_type() == TYPE_VALUE ? rt::describe(value_) : cast_string();
}

void DF::expect(Kind kind) const {
  if (value_.kind() == kind) return;
  if (kind == Kind::integer) fail_holds(value_, "an integer");
  if (kind == Kind::real) fail_holds(value_, "a real");
  fail_holds(value_, kind == Kind::string ? "a string" : "a buffer");
}

void* DF::elements(std::size_t element_size) const {
  if (value_.kind() != Kind::string) expect(Kind::block);
  rt::Buffer& buffer = value_.buffer();
  if (buffer.size % element_size != 0) {
    rt::fail("a DF holds %zu bytes, but the C++ function reads it in elements of %zu", buffer.size, element_size);
  }
  return buffer.data();
}

void DF::fail_range(rt::Int number, std::size_t size, bool is_signed) {
  rt::fail("a DF holds %" PRId64 ", which does not fit the C++ function's %sint%zu_t", number, is_signed ? "" : "u",
           8 * size);
}

DF operator-(const DF& a) { return DF(rt::negate(a.value_)); }
DF operator+(const DF& a, const DF& b) { return DF(rt::add(a.value_, b.value_)); }
DF operator-(const DF& a, const DF& b) { return DF(rt::subtract(a.value_, b.value_)); }
DF operator*(const DF& a, const DF& b) { return DF(rt::multiply(a.value_, b.value_)); }
DF operator/(const DF& a, const DF& b) { return DF(rt::divide(a.value_, b.value_)); }
DF operator%(const DF& a, const DF& b) { return {rt::remainder(rt::as_integer(a.value_), rt::as_integer(b.value_))}; }
bool operator==(const DF& a, const DF& b) { return rt::equal(a.value_, b.value_); }
bool operator<(const DF& a, const DF& b) { return rt::less(a.value_, b.value_); }
bool operator<=(const DF& a, const DF& b) { return rt::less_equal(a.value_, b.value_); }

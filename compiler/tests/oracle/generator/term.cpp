#include "compiler/tests/oracle/generator/term.hpp"

#include <algorithm>
#include <bit>
#include <string_view>

#include <fmt/format.h>

namespace frag::oracle {
namespace {

std::string grouped(const Term& term) {
  return term.text.find_first_of(" -") == std::string::npos ? term.text : "(" + term.text + ")";
}

Term infix(const Term& a, std::string_view sign, const Term& b, Int low, Int high) {
  return {fmt::format("{} {} {}", grouped(a), sign, grouped(b)), low, high};
}

}  // namespace

Term literal(Int value) { return {std::to_string(value), value, value}; }

Term operator+(const Term& a, const Term& b) { return infix(a, "+", b, a.low + b.low, a.high + b.high); }
Term operator-(const Term& a, const Term& b) { return infix(a, "-", b, a.low - b.high, a.high - b.low); }
Term operator-(const Term& a, Int b) { return a + -b; }

Term operator+(const Term& a, Int b) {
  if (b == 0) return a;
  return b > 0 ? a + literal(b) : a - literal(-b);
}

Term operator*(const Term& a, const Term& b) {
  const auto [low, high] = std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  return infix(a, "*", b, low, high);
}

Term min(const Term& a, const Term& b) {
  return {fmt::format("min({}, {})", a.text, b.text), std::min(a.low, b.low), std::min(a.high, b.high)};
}

Term max(const Term& a, const Term& b) {
  return {fmt::format("max({}, {})", a.text, b.text), std::max(a.low, b.low), std::max(a.high, b.high)};
}

Term abs(const Term& a) {
  return {"abs(" + a.text + ")", std::max({Int{0}, a.low, -a.high}), std::max(-a.low, a.high)};
}

Term either(const std::string& condition, const Term& a, const Term& b) {
  return {fmt::format("({} ? {} : {})", condition, grouped(a), grouped(b)), std::min(a.low, b.low),
          std::max(a.high, b.high)};
}

Term scaled(const Term& a, double factor) {
  const auto scale = [&](Int end) { return static_cast<Int>(static_cast<double>(end) * factor); };
  return {fmt::format("int({} * {})", grouped(a), factor), scale(a.low), scale(a.high)};
}

Term operator/(const Term& a, const Term& b) { return infix(a, "/", b, a.low / b.low, a.high / b.low); }
Term operator<<(const Term& a, const Term& b) { return infix(a, "<<", b, a.low << b.low, a.high << b.low); }
Term operator>>(const Term& a, const Term& b) { return infix(a, ">>", b, a.low >> b.low, a.high >> b.low); }

Term operator%(const Term& a, const Term& b) {
  return infix(a, "%", b, std::clamp(a.low, 1 - b.low, Int{0}), std::clamp(a.high, Int{0}, b.low - 1));
}

Term operator^(const Term& a, const Term& b) {
  const auto bits = std::bit_width(static_cast<std::uint64_t>(a.high | b.high));
  return infix(a, "^", b, 0, (Int{1} << bits) - 1);
}

Term operator&(const Term& a, const Term& b) { return infix(a, "&", b, 0, std::min(a.high, b.high)); }
Term power_of_two(const Term& a) { return infix(literal(1), "<<", a, Int{1} << a.low, Int{1} << a.high); }

}  // namespace frag::oracle

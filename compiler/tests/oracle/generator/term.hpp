// Integer expressions as text, with the interval that their values lie in.
#pragma once

#include <cstdint>
#include <string>

namespace frag::oracle {

using Int = std::int64_t;

struct Term {
  std::string text;  ///< Empty for a whole range: every integer of the interval.
  Int low = 0;
  Int high = 0;

  [[nodiscard]] bool is_range() const { return text.empty(); }
  [[nodiscard]] Int size() const { return high - low + 1; }
  [[nodiscard]] bool lies_in(const Term& range) const { return range.low <= low && high <= range.high; }
};

inline Term range(Int low, Int high) { return {"", low, high}; }
Term literal(Int value);

Term operator+(const Term& a, const Term& b);
Term operator+(const Term& a, Int b);
Term operator-(const Term& a, const Term& b);
Term operator-(const Term& a, Int b);
Term operator*(const Term& a, const Term& b);
Term min(const Term& a, const Term& b);
Term max(const Term& a, const Term& b);
Term abs(const Term& a);
Term either(const std::string& condition, const Term& a, const Term& b);
/// Truncated. The factor is positive.
Term scaled(const Term& a, double factor);

// For these, `b` has one value, which is positive.
Term operator/(const Term& a, const Term& b);
Term operator%(const Term& a, const Term& b);
Term operator<<(const Term& a, const Term& b);
Term operator>>(const Term& a, const Term& b);

// Of terms that are never negative.
Term operator^(const Term& a, const Term& b);
Term operator&(const Term& a, const Term& b);
Term power_of_two(const Term& a);

}  // namespace frag::oracle

// The tables that a control program would have for:
//
//   param int M = 1000 in 1..4000000000;            // Unknowns.
//   tunable int m = min(64, M / workers) in 1..M;   // Subdomains.
//   param real lambda = 1;
//   param string data = "sine" in "sine", "parabola";
//   require lambda <= 2, "lambda is ", lambda, ", above 2";
#pragma once

#include <frag/detail/operations.hpp>
#include <frag/detail/parameters.hpp>

namespace frag::rt::sample {

template <Int kNumber>
Value constant(const Context&) {
  return Value(kNumber);
}
inline Value unknowns(const Context& context) { return context.parameters[0]; }
inline Value subdomains(const Context& context) {
  return Value(min(64, divide(context.parameters[0].integer(), context.workers)));
}
inline Value sine(const Context&) { return Value::string("sine", 4); }
inline Value complaint(const Context& context) {
  const Value items[] = {Value::string("lambda is ", 10), context.parameters[2], Value::string(", above 2", 9)};
  return context.parameters[2].real() <= 2 ? Value() : join(items, 3);
}

using Kind = Value::Kind;
using Role = ParameterInfo::Role;

inline constexpr const char* kChoices[] = {"sine", "parabola"};
inline constexpr ParameterInfo kParameters[] = {
    {"M",
     Kind::integer,
     Role::named,
     {"heat.fa", 1, 11},
     "Unknowns.",
     "1000",
     constant<1000>,
     constant<1>,
     constant<4000000000>},
    {"m",
     Kind::integer,
     Role::tunable,
     {"heat.fa", 2, 13},
     "Subdomains.",
     "min(64, M / workers)",
     subdomains,
     constant<1>,
     unknowns},
    {"lambda", Kind::real, Role::named, {"heat.fa", 3, 12}, "", "1", constant<1>},
    {"data", Kind::string, Role::named, {"heat.fa", 4, 14}, "", "\"sine\"", sine, nullptr, nullptr, {kChoices, 2}},
};
inline constexpr RequirementInfo kRequirements[] = {{{"heat.fa", 5, 1}, complaint}};
inline constexpr ParameterTables kTables{{kParameters, 4}, {kRequirements, 1}};

}  // namespace frag::rt::sample

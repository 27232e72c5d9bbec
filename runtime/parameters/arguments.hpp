// From the words of a command line to the values of a program's parameters.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <frag/detail/parameters.hpp>
#include <frag/detail/range.hpp>

namespace frag::rt {

inline constexpr Int kMostThreads = 4096;

/// Wrong usage, for which a program exits with status 2. Its text is the cause, without a place or a line end.
class UsageError : public std::runtime_error {
 public:
  explicit UsageError(const std::string& cause, std::optional<Location> place = {})
      : std::runtime_error(cause), location(place) {}

  std::optional<Location> location;  ///< Empty if the fault lies in the command line alone.
  int parameter = -1;                ///< Whose given value is at fault, if any.
};

/// The value of each parameter, in the order of the table, with all ranges, choices and requirements checked.
///
/// A word is `name=value`, where the last for one name wins, or a bare word for the next parameter of `main` that has
/// no value yet. After the word `--` all are bare. `machine.parameters` is not read. Throws UsageError.
std::vector<Value> bind_parameters(const ParameterTables& tables, const std::vector<std::string>& words,
                                   Context machine, std::vector<std::string>& warnings);

/// The complaint about a name that no parameter has. It names the nearest if that is near, or if asked to.
std::string unknown_parameter(Table<ParameterInfo> parameters, std::string_view name, bool names_any_nearest = false);

/// By parameter, whether a word sets it. Throws UsageError.
std::vector<bool> given_parameters(Table<ParameterInfo> parameters, const std::vector<std::string>& words);

/// For --help: as many of the first parameters as can be bound.
std::vector<Value> bind_leading_parameters(const ParameterTables& tables, const std::vector<std::string>& words,
                                           Context machine);

/// `formula`'s result as a value of the parameter's type. Throws UsageError.
Value evaluate(const ParameterInfo& parameter, Formula formula, const Context& context);

/// Decimal, and also `4e6` or `2.5e3` where that is a whole number.
std::optional<Int> parse_integer(std::string_view text);
/// `5`, or a rising range such as `5..8`.
std::optional<Range> parse_range(std::string_view text);
/// Finite numbers only.
std::optional<double> parse_real(std::string_view text);

// As messages and --help show them.
std::string spell(const Value& value);
std::string spell_choices(const ParameterInfo& parameter);
const char* spell_type(const ParameterInfo& parameter);

}  // namespace frag::rt

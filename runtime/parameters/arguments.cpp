#include "runtime/parameters/arguments.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include <frag/detail/operations.hpp>

#include "runtime/values/elements.hpp"
#include "runtime/values/failure.hpp"

namespace frag::rt {
namespace {

using Kind = Value::Kind;
using GivenTexts = std::vector<std::optional<std::string_view>>;

template <class Number>
std::optional<Number> parse(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

/// The fewest insertions, deletions, replacements and swaps of neighbours from one to the other, case aside.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); };
  std::vector distance(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  std::iota(distance[0].begin(), distance[0].end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    distance[i][0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      distance[i][j] = std::min({distance[i - 1][j] + 1, distance[i][j - 1] + 1,
                                 distance[i - 1][j - 1] + (same(a[i - 1], b[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1])) {
        distance[i][j] = std::min(distance[i][j], distance[i - 2][j - 2] + 1);
      }
    }
  }
  return distance[a.size()][b.size()];
}

std::size_t find_parameter(Table<ParameterInfo> parameters, std::string_view name, std::string_view text) {
  const auto* const found = std::ranges::find(parameters, name, &ParameterInfo::name);
  if (found != parameters.end()) return found - parameters.begin();

  if (name == "threads" || name == "stats" || name == "trace" || name == "tuned" || name == "max_open") {
    throw UsageError(fmt::format("`{}` is an option, not a parameter; write --{} {}", name,
                                 name == "max_open" ? "max-open" : name, text));
  }
  throw UsageError(unknown_parameter(parameters, name));
}

/// The part before the `=` of a word that looks like `name=value`; otherwise empty.
std::string_view name_in(std::string_view word) {
  const std::size_t equals = word.find('=');
  if (equals == std::string_view::npos) return {};
  const std::string_view name = word.substr(0, equals);
  const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.'; };
  return std::ranges::all_of(name, in_name) ? name : std::string_view{};
}

bool is_positional(const ParameterInfo& parameter) { return parameter.role == ParameterInfo::Role::positional; }

/// A program in LuNA's style has only `main`'s parameters, and its strings may contain `=`.
bool is_text_for_main(Table<ParameterInfo> parameters, std::string_view name, std::size_t position) {
  return std::ranges::all_of(parameters, is_positional) && std::cmp_less(position, parameters.count) &&
         parameters[static_cast<int>(position)].type == Kind::string &&
         std::ranges::find(parameters, name, &ParameterInfo::name) == parameters.end();
}

GivenTexts assign_words(Table<ParameterInfo> parameters, const std::vector<std::string>& words) {
  GivenTexts given(parameters.count);
  std::vector<std::string_view> bare;
  bool only_bare = false;
  for (const std::string_view word : words) {
    if (!only_bare && word == "--") {
      only_bare = true;
    } else if (const std::string_view name = name_in(word);
               !only_bare && !name.empty() && !is_text_for_main(parameters, name, bare.size())) {
      const std::string_view text = word.substr(name.size() + 1);
      given[find_parameter(parameters, name, text)] = text;
    } else {
      bare.push_back(word);
    }
  }

  auto next = bare.begin();
  for (int index = 0; index < parameters.count; ++index) {
    if (is_positional(parameters[index]) && !given[index] && next != bare.end()) given[index] = *next++;
  }
  // LuNA ignores the words that `main` has no parameter for, and its programs' scripts rely on that.
  if (parameters.count > 0 && std::ranges::none_of(parameters, is_positional) && !bare.empty()) {
    throw UsageError(fmt::format("unexpected argument `{}`: parameters are written name=value", bare.front()));
  }
  return given;
}

/// As in LuNA, a parameter of `main` takes the number that a word begins with: `12abc` is 12.
std::string_view without_junk(const ParameterInfo& parameter, std::string_view text) {
  const bool is_integer = parameter.type == Kind::integer;
  if (!is_positional(parameter) || (is_integer && parse_integer(text))) return text;
  const char* const start = text.data() + (text.starts_with('+') ? 1 : 0);
  const char* const end = text.data() + text.size();
  Int integer = 0;
  double real = 0;
  const char* const stop =
      is_integer ? std::from_chars(start, end, integer).ptr : std::from_chars(start, end, real).ptr;
  return stop == start ? text : std::string_view(text.data(), stop);
}

Value parse_value(const ParameterInfo& parameter, std::string_view word, std::vector<std::string>& warnings) {
  if (parameter.type == Kind::string) return string_value(word);
  const std::string_view text = without_junk(parameter, word);
  if (text != word)
    warnings.push_back(fmt::format("`{}` is given as `{}`, and taken as {}", parameter.name, word, text));
  if (parameter.type == Kind::integer) {
    if (const std::optional<Int> number = parse_integer(text)) return Value(*number);
    throw UsageError(fmt::format("`{}` must be a 64-bit integer, but is `{}`", parameter.name, word));
  }
  if (const std::optional<double> number = parse_real(text)) return Value(*number);
  throw UsageError(fmt::format("`{}` must be a finite real number, but is `{}`", parameter.name, word));
}

/// What the value must be, if it is not; otherwise empty.
std::string unmet_condition(const ParameterInfo& parameter, const Value& value, const Context& context) {
  if (parameter.lowest != nullptr) {
    const Value lowest = evaluate(parameter, parameter.lowest, context);
    const Value highest = evaluate(parameter, parameter.highest, context);
    if (!less_equal(lowest, value) || !less_equal(value, highest)) {
      return fmt::format("in {}..{}", spell(lowest), spell(highest));
    }
  }
  const auto is_chosen = [&](const char* choice) { return text_of(value) == choice; };
  if (parameter.choices.count != 0 && std::ranges::none_of(parameter.choices, is_chosen)) {
    return "one of " + spell_choices(parameter);
  }
  return {};
}

Value bind_one(const ParameterInfo& parameter, std::optional<std::string_view> given, const Context& context,
               std::vector<std::string>& warnings) {
  if (given && parameter.role == ParameterInfo::Role::constant)
    throw UsageError(
        fmt::format("`{}` cannot be set, since it is the constant `{}`", parameter.name, parameter.default_text));
  if (!given && parameter.default_value == nullptr) {
    throw UsageError(fmt::format("`{0}` needs a value: write {0}=<{1}>", parameter.name, spell_type(parameter)));
  }
  Value value =
      given ? parse_value(parameter, *given, warnings) : evaluate(parameter, parameter.default_value, context);
  const std::string condition = unmet_condition(parameter, value, context);
  if (condition.empty()) return value;
  if (given) throw UsageError(fmt::format("`{}` must be {}, but is {}", parameter.name, condition, spell(value)));
  throw UsageError(fmt::format("`{}` must be {}, but its default is {}", parameter.name, condition, spell(value)),
                   parameter.location);
}

/// Appends to `values`, so that those bound so far outlive an error.
void bind_in_order(Table<ParameterInfo> parameters, const GivenTexts& given, Context context,
                   std::vector<Value>& values, std::vector<std::string>& warnings) {
  for (int index = 0; index < parameters.count; ++index) {
    context.parameters = values.data();
    try {
      values.push_back(bind_one(parameters[index], given[index], context, warnings));
    } catch (UsageError& error) {
      if (!error.location) error.parameter = index;
      throw;
    }
  }
}

void check(const RequirementInfo& requirement, const Context& context) {
  try {
    const Value complaint = requirement.complaint(context);
    if (complaint.kind() != Kind::unset) throw UsageError(std::string(text_of(complaint)), requirement.location);
  } catch (const Failure& failure) {
    throw UsageError(failure.what(), requirement.location);
  }
}

}  // namespace

std::vector<Value> bind_parameters(const ParameterTables& tables, const std::vector<std::string>& words,
                                   Context machine, std::vector<std::string>& warnings) {
  std::vector<Value> values;
  bind_in_order(tables.parameters, assign_words(tables.parameters, words), machine, values, warnings);
  machine.parameters = values.data();
  for (const RequirementInfo& requirement : tables.requirements) check(requirement, machine);
  return values;
}

std::string unknown_parameter(Table<ParameterInfo> parameters, std::string_view name, bool names_any_nearest) {
  const auto distance = [&](const ParameterInfo& parameter) { return edit_distance(name, parameter.name); };
  const auto* const nearest = std::ranges::min_element(parameters, {}, distance);
  if (nearest != parameters.end() && distance(*nearest) <= (name.size() + 1) / 3)
    return fmt::format("unknown parameter `{}`; did you mean `{}`?", name, nearest->name);
  if (nearest != parameters.end() && names_any_nearest)
    return fmt::format("unknown parameter `{}`; the nearest is `{}`, and --help lists them all", name, nearest->name);
  return fmt::format("unknown parameter `{}`; --help lists the parameters", name);
}

std::vector<bool> given_parameters(Table<ParameterInfo> parameters, const std::vector<std::string>& words) {
  std::vector<bool> is_given;
  for (const auto& text : assign_words(parameters, words)) is_given.push_back(text.has_value());
  return is_given;
}

std::vector<Value> bind_leading_parameters(const ParameterTables& tables, const std::vector<std::string>& words,
                                           Context machine) {
  std::vector<Value> values;
  std::vector<std::string> warnings;
  try {
    bind_in_order(tables.parameters, assign_words(tables.parameters, words), machine, values, warnings);
  } catch (const UsageError&) {
    // Help is most wanted when the command line is wrong.
  }
  return values;
}

Value evaluate(const ParameterInfo& parameter, Formula formula, const Context& context) {
  try {
    const Value value = formula(context);
    if (parameter.type == Kind::integer) return Value(as_integer(value));
    return parameter.type == Kind::real ? Value(to_real(value)) : to_string(value);
  } catch (const Failure& failure) {
    throw UsageError(fmt::format("in the declaration of `{}`: {}", parameter.name, failure.what()), parameter.location);
  }
}

std::optional<Int> parse_integer(std::string_view text) {
  if (text.find_first_of(".eE") == std::string_view::npos) return parse<Int>(text);
  const std::optional<long double> number = parse<long double>(text);  // Wide enough for every Int.
  if (!number || *number != std::trunc(*number) || std::fabs(*number) >= 0x1p63L) return std::nullopt;
  return static_cast<Int>(*number);
}

std::optional<Range> parse_range(std::string_view text) {
  const std::size_t dots = text.find("..");
  const std::optional<Int> first = parse_integer(text.substr(0, dots));
  const std::optional<Int> last = dots == std::string_view::npos ? first : parse_integer(text.substr(dots + 2));
  if (!first || !last || *first > *last) return std::nullopt;
  return Range{*first, *last};
}

std::optional<double> parse_real(std::string_view text) {
  const std::optional<double> number = parse<double>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::string spell(const Value& value) {
  if (value.kind() == Kind::string) return fmt::format("\"{}\"", text_of(value));
  return value.kind() == Kind::integer ? std::to_string(value.integer()) : fmt::format("{}", value.real());
}

std::string spell_choices(const ParameterInfo& parameter) {
  std::string text;
  for (const char* choice : parameter.choices) text += fmt::format("{}\"{}\"", text.empty() ? "" : ", ", choice);
  return text;
}

const char* spell_type(const ParameterInfo& parameter) {
  if (parameter.type == Kind::string) return "string";
  return parameter.type == Kind::integer ? "int" : "real";
}

}  // namespace frag::rt

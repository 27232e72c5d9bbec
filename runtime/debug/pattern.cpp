#include "runtime/debug/pattern.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "runtime/parameters/arguments.hpp"

namespace frag::rt {
namespace {

constexpr std::string_view kForms = "a pattern is like x[3][*], x[2..5] or relax(t=3,j=0..1)";

/// Removes the text up to the first of `ends`, and that too.
std::string_view take_until(std::string_view& rest, std::string_view ends) {
  const std::string_view taken = rest.substr(0, rest.find_first_of(ends));
  rest.remove_prefix(std::min(taken.size() + 1, rest.size()));
  return taken;
}

}  // namespace

Pattern::Pattern(std::string_view option, std::string text, const Program& program)
    : program_(program), text_(fmt::format("{} `{}`", option, text)) {
  std::erase(text, ' ');
  parse(text);
  check_names();
}

void Pattern::refuse(std::string_view cause) const { throw UsageError(fmt::format("{}: {}", text_, cause)); }

void Pattern::parse(std::string_view rest) {
  name_ = rest.substr(0, rest.find_first_of("[("));
  rest.remove_prefix(name_.size());
  if (name_.empty() || (!rest.empty() && rest.back() != (rest.front() == '(' ? ')' : ']'))) refuse(kForms);
  if (rest.starts_with('(')) {
    for (rest = rest.substr(1, rest.size() - 2); !rest.empty();) {
      std::string_view item = take_until(rest, ",");
      const std::string_view counter = take_until(item, "=");
      counters_.emplace_back(counter, parse_range(item));
    }
  }
  while (!rest.empty()) {
    if (!take_until(rest, "[").empty()) refuse(kForms);
    indices_.push_back(parse_range(take_until(rest, "]")));
  }
}

Range Pattern::parse_range(std::string_view text) const {
  if (text == "*") return {INT64_MIN, INT64_MAX};
  const std::optional<Range> range = rt::parse_range(text);
  if (!range) refuse(kForms);
  return *range;
}

void Pattern::check_names() const {
  std::set<std::string_view> known;
  if (counters_.empty()) {
    for (const NameInfo& name : program_.names) known.insert(name.spelling);
  }
  for (const NodeInfo& node : program_.nodes) {
    if (indices_.empty() && node.function != nullptr) known.insert(node.label);
  }
  known.erase("");
  if (!known.contains(name_)) {
    refuse(fmt::format("the program has no {} `{}`; it has {}",
                       !counters_.empty()  ? "code fragment"
                       : !indices_.empty() ? "name"
                                           : "name or code fragment",
                       name_, known.empty() ? "none" : fmt::to_string(fmt::join(known, ", "))));
  }
  const std::set<std::string_view> variables(program_.variables.begin(), program_.variables.end());
  for (const auto& [counter, range] : counters_) {
    if (!variables.contains(counter)) refuse(fmt::format("the program has no counter `{}`", counter));
  }
}

bool Pattern::matches(const Element& element) const {
  const NameInfo& name = program_.names[element.name->id];
  const std::span<const Int> indices = element.indices().subspan(name.is_by_level ? 1 : 0);
  return counters_.empty() && name_ == name.spelling && indices_.size() <= indices.size() &&
         std::equal(indices_.begin(), indices_.end(), indices.begin(), range::contains);
}

bool Pattern::matches(const NodeState& node) const {
  if (!indices_.empty() || node.plan->function == nullptr || name_ != node.plan->label) return false;
  return std::ranges::all_of(counters_, [&](const std::pair<std::string, Range>& counter) {
    for (const Region* region = node.region; region != nullptr; region = region->up()) {
      for (int k = 0; k < region->block->variable_count; ++k) {
        if (counter.first != program_.variables[region->block->first_variable + k]) continue;
        return region->slots[k].kind() == Value::Kind::integer &&
               range::contains(counter.second, region->slots[k].integer());
      }
    }
    return false;
  });
}

}  // namespace frag::rt

#include "fragments/fields/selection.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <vector>

#include <frag/detail/value.hpp>

namespace frag::fields {
namespace {

std::vector<std::string_view> parts_of(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos; text.remove_prefix(end + 1))
    parts.push_back(text.substr(0, end));
  parts.push_back(text);
  return parts;
}

/// An index or a slice, as NumPy has them. Empty if it is neither, or has no cell.
std::optional<Pick> pick_of(std::string_view text, Int cells) {
  const std::vector<std::string_view> parts = parts_of(text, ':');
  std::array<Int, 3> numbers{0, cells, 1};
  if (text.empty() || parts.size() > numbers.size()) return std::nullopt;
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const auto [end, error] = std::from_chars(parts[k].begin(), parts[k].end(), numbers[k]);
    if (!parts[k].empty() && (error != std::errc() || end != parts[k].end())) return std::nullopt;
    if (k < 2 && numbers[k] < 0) numbers[k] += cells;
  }
  if (parts.size() == 1) return numbers[0] >= 0 && numbers[0] < cells ? std::optional(Pick{numbers[0]}) : std::nullopt;
  const Int first = std::clamp<Int>(numbers[0], 0, cells);
  const Int end = std::clamp<Int>(numbers[1], 0, cells);
  const Int step = std::min(numbers[2], cells);
  if (step < 1 || end <= first) return std::nullopt;
  return Pick{first, step, (end - first + step - 1) / step, /*is_kept=*/true};
}

}  // namespace

std::pair<Int, Int> Pick::within(const GridAxis& axis) const {
  const auto before = [&](Int cell) { return std::clamp<Int>((cell - first + step - 1) / step, 0, count); };
  return {before(axis.first), before(axis.end)};
}

std::pair<std::string_view, std::string_view> split_names(std::string_view text) {
  const std::size_t open = std::min(text.find('['), text.size());
  return {text.substr(0, open), text.substr(open)};
}

Selection parse_selection(std::string_view text, const GridDomain& domain) {
  std::string inside(text);
  std::erase(inside, ' ');
  if (inside.empty()) inside = "[:]";
  const std::vector<std::string_view> items = parts_of(std::string_view(inside).substr(1, inside.size() - 2), ',');
  if (!inside.ends_with(']') || std::ssize(items) > domain.dimensions) {
    rt::fail(
        "the part `%s` must end the names, and have at most %ld indices or slices. A member with components is "
        "written as v(3)",
        std::string(text).c_str(), domain.dimensions);
  }
  Selection selection;
  for (Int axis = 0; axis < domain.dimensions; ++axis) {
    const Int cells = (domain.*grid::kDomainAxes[axis]).cells;
    const std::optional<Pick> pick = pick_of(axis < std::ssize(items) ? items[axis] : ":", cells);
    if (!pick) {
      rt::fail("the part `%s` selects none of the %ld cells along %c; write an index, or a slice such as 0:8 or ::2",
               std::string(text).c_str(), cells, "xyz"[axis]);
    }
    selection[axis] = *pick;
  }
  return selection;
}

}  // namespace frag::fields

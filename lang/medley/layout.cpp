#include "lang/medley/layout.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace frag::lang::medley {
namespace {

/// Every alignment divides it.
constexpr int kWidest = 8;

/// Whether a slice is one stretch of memory, and where that ends if the call has no say in it.
struct Stretch {
  bool is_dense = true;
  std::optional<Size> end;
};

Stretch stretch_of(const Slice& slice, Sizes& sizes) {
  std::optional<Size> length = 1;
  for (std::size_t k = slice.axes.size(); k-- > 0;) {
    const auto& axis = slice.axes[k];
    if (axis.stride != length) return {false, std::nullopt};
    length = axis.count && !axis.range ? std::optional(sizes.product(*length, *axis.count)) : std::nullopt;
  }
  return {true, length ? std::optional(sizes.sum(slice.first, *length)) : std::nullopt};
}

/// The sums of two sets of remainders.
unsigned added(unsigned a, unsigned b) {
  unsigned sums = 0;
  for (unsigned r = 0; r < kWidest; ++r) sums |= (b >> r & 1U) * (a << r);
  return (sums | sums >> kWidest) & 0xFFU;
}

unsigned multiples_of(int step) {
  unsigned remainders = 0;
  for (int r = 0; r < kWidest; r += step) remainders |= 1U << r;
  return remainders;
}

}  // namespace

void Layout::add(std::string_view name, const std::optional<Size>& elements, const DataType& type) {
  Item item{name, elements, sizes_.product(elements.value_or(0), type.bytes), type.alignment, 1};
  for (const auto& [atoms, coefficient] : item.bytes.terms) {
    const auto remainder = static_cast<int>(coefficient & (kWidest - 1));
    item.remainders =
        added(item.remainders, atoms.empty() ? 1U << remainder : multiples_of(std::gcd(remainder, kWidest)));
  }
  items_.push_back(std::move(item));
}

int Layout::head(int variable) const {
  while (items_[variable].previous) variable = *items_[variable].previous;
  return variable;
}

/// The least start, modulo `kWidest`, at which every variable of a run is aligned for all parameters.
std::optional<int> Layout::lead(int first) const {
  for (int start = 0; start < kWidest; ++start) {
    unsigned offsets = 1U << start;
    std::optional<int> at = first;
    for (; at && (offsets & ~multiples_of(items_[*at].alignment)) == 0; at = items_[*at].next) {
      sizes_.charge(1);
      offsets = added(offsets, items_[*at].remainders);
    }
    if (!at) return start;
  }
  return std::nullopt;
}

std::optional<std::string> Layout::link(int left, int right) {
  Item& before = items_[left];
  Item& after = items_[right];
  if (before.next) return fmt::format("`{}` is followed by `{}`", before.name, items_[*before.next].name);
  if (after.previous) return fmt::format("`{}` follows `{}`", after.name, items_[*after.previous].name);
  if (head(left) == right) return fmt::format("`{}` lies before `{}`", after.name, before.name);
  before.next = right;
  after.previous = left;
  return std::nullopt;
}

std::optional<std::string> Layout::join(std::span<const Slice> slices) {
  std::vector<int> linked;
  const auto undone = [&](std::string reason) {
    for (const int left : linked) items_[*std::exchange(items_[left].next, std::nullopt)].previous.reset();
    return reason;
  };
  std::optional<Size> end;
  for (std::size_t i = 0; i < slices.size(); ++i) {
    const Slice& slice = slices[i];
    const Item& item = items_[slice.variable];
    const Stretch stretch = stretch_of(slice, sizes_);
    const bool is_given =
        std::ranges::any_of(slice.axes, [](const Slice::Axis& axis) { return axis.range.has_value(); });
    if (is_given && (!stretch.is_dense || slices.size() > 1)) {
      return undone(fmt::format("the call's ranges of `{}` may leave gaps", item.name));
    }
    if (!stretch.is_dense) return undone(fmt::format("`{}` is taken with a stride", item.name));
    const std::optional<Size> previous_end = std::exchange(end, stretch.end);
    if (i == 0) continue;
    const int left = slices[i - 1].variable;
    const Item& before = items_[left];
    if (left == slice.variable) {
      if (previous_end != slice.first)
        return undone(fmt::format("the parts of `{}` do not follow each other", item.name));
    } else if (!before.elements || !item.elements) {
      return undone(fmt::format("`{}` is allocated by itself", item.elements ? before.name : item.name));
    } else if (previous_end != before.elements || slice.first != 0) {
      return undone(fmt::format("the rest of `{}` lies in between", slice.first != 0 ? item.name : before.name));
    } else if (before.next != slice.variable) {
      if (const std::optional<std::string> reason = link(left, slice.variable)) return undone(*reason);
      linked.push_back(left);
    }
  }
  if (!linked.empty() && !lead(head(linked.front()))) return undone("alignment needs padding between its variables");
  return std::nullopt;
}

std::vector<Run> Layout::runs(Span span) {
  std::vector<Run> runs;
  for (int first = 0; first < static_cast<int>(items_.size()); ++first) {
    if (items_[first].previous || !items_[first].elements) continue;
    Run run{.lead = *lead(first)};
    Size offset;
    for (std::optional<int> at = first; at; at = items_[*at].next) {
      run.variables.push_back(*at);
      run.offsets.push_back(sizes_.expr(offset, span));
      run.alignment = std::max(run.alignment, items_[*at].alignment);
      offset = sizes_.sum(offset, items_[*at].bytes);
    }
    run.offsets.push_back(sizes_.expr(offset, span));
    runs.push_back(std::move(run));
  }
  return runs;
}

}  // namespace frag::lang::medley

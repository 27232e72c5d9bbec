#include "runtime/records/wavefront.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_set>

namespace frag::rt {
namespace {

/// With a shallower band, a larger cache or a narrower front is the better choice.
constexpr Int kDeepEnough = 8;

bool is_root(const Operation& operation) {
  return std::none_of(operation.inputs, operation.inputs_end,
                      [](const Input& input) { return input.distance == 0 && input.supply->use_count > 0; });
}

Int live_bytes(const Record& record, std::span<const Value> imports) {
  constexpr Int kBytesOfAnOperation = 256;
  Int bytes = kBytesOfAnOperation * std::ssize(record.operations);
  std::unordered_set<const Buffer*> seen;
  for (const Value& value : imports) {
    if (value.has_buffer() && seen.insert(&value.buffer()).second) bytes += bytes_of(value);
  }
  return bytes;
}

/// How many columns lie between a typical one and its farthest neighbour. The few arcs of a periodic boundary or of a
/// reduction do not count.
Int typical_reach(const Record& record, const std::map<Column, Int>& numbers) {
  const auto number_of = [&](const Operation* operation) {
    const auto entry = numbers.find(record.columns[operation - record.operations.data()]);
    return entry == numbers.end() ? -1 : entry->second;
  };
  std::vector<Int> reaches(numbers.size(), 1);
  for (const Outlet& outlet : record.outlets) {
    const Int writer = number_of(outlet.writer);
    if (writer < 0 || outlet.writer->node->plan->has(NodeInfo::kBuiltIn)) continue;
    const auto add_readers = [&](const Supply& supply) {
      for (const Use& use : std::span(supply.uses, supply.use_count)) {
        if (const Int reader = number_of(use.reader); reader >= 0)
          reaches[writer] = std::max(reaches[writer], std::abs(reader - writer));
      }
    };
    add_readers(record.supplies[&outlet - record.outlets.data()]);
    for (const Tap& tap : outlet.taps) {
      if (tap.supply >= 0) add_readers(record.supplies[tap.supply]);
    }
  }
  const auto middle = reaches.begin() + std::ssize(reaches) / 3;
  std::ranges::nth_element(reaches, middle);
  return *middle;
}

/// How many of their counters differ between columns.
int count_dimensions(const std::map<Column, Int>& numbers) {
  const Column& last = numbers.rbegin()->first;
  int dimensions = 0;
  for (int k = 0; k < last.count; ++k) {
    const auto differs = [&](const auto& entry) {
      return entry.first.count == last.count && entry.first.counters[k] != last.counters[k];
    };
    dimensions += std::ranges::any_of(numbers, differs) ? 1 : 0;
  }
  return dimensions;
}

struct Front {
  Int band;
  Int width = INT64_MAX;  ///< Of its panels, in all dimensions but the first.
};

/// For a cache that has room for so many columns. A front holds `band` layers of them, and each layer of a panel is
/// wider by the skew.
Front fit_front(Int room, Int reach, int dimensions) {
  const Front whole{room / reach - 1};
  if (whole.band >= kDeepEnough || dimensions < 2) return whole;
  const auto side = static_cast<Int>(dimensions == 2 ? std::sqrt(room / 2) : std::cbrt(room / 4));
  return side > 2 * whole.band && side > 1 ? Front{side, side} : whole;
}

}  // namespace

void plan_wavefront(Record& record, std::span<const Value> imports, const WavefrontChoices& choices) {
  const auto column_of = [&](const Operation* root) -> const Column& {
    return record.columns[root - record.operations.data()];
  };
  std::map<Column, Int> numbers;
  for (Operation& operation : record.operations) {
    if (&operation == record.test || !is_root(operation)) continue;
    record.roots.push_back(&operation);
    numbers.try_emplace(column_of(&operation), numbers.size());
  }
  record.band = choices.deepest;
  record.column_count = std::ranges::count_if(numbers, [](const auto& entry) { return entry.first.count > 0; });
  if (numbers.empty()) return;

  const Int bytes_of_a_column = live_bytes(record, imports) / std::ssize(numbers);
  const Int reach = record.period() * typical_reach(record, numbers);
  const int dimensions = count_dimensions(numbers);
  Front front = fit_front(choices.own_cache_bytes / bytes_of_a_column, reach, dimensions);
  if (front.band < kDeepEnough) front = fit_front(choices.cache_bytes / bytes_of_a_column, reach, dimensions);
  record.band = static_cast<int>(std::clamp<Int>(front.band, 1, choices.deepest));

  record.turns = bytes_of_a_column * std::ssize(numbers) > choices.own_cache_bytes;

  const auto order = [&](const Operation* root) {
    const auto& [first, second, third] = column_of(root).counters;
    return std::array{second / front.width, third / front.width, first, second, third};
  };
  if (choices.descends) {
    std::ranges::stable_sort(record.roots, std::greater(), order);
  } else {
    std::ranges::stable_sort(record.roots, {}, order);
  }
  record.columns = {};
}

}  // namespace frag::rt

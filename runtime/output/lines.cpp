#include "runtime/output/lines.hpp"

namespace frag::rt {
namespace {

/// Sets the path to the steps from the start of the region's chapter, and then `last`. Returns that start: the root, or
/// the region of a recursive call.
const Region& lead_from_start(const Region& region, std::initializer_list<Int> last, Path& path) {
  const Region* start = &region;
  std::size_t size = 0;
  for (; start->owner != nullptr && start->owner->plan->kind != NodeKind::recursive_call; start = start->up())
    size += 2;
  path.resize(size + last.size());
  std::ranges::copy(last, path.data() + size);
  for (const Region* level = &region; level != start; level = level->up()) {
    path[--size] = level->owner->plan->is_loop() ? level->counter() : 0;
    path[--size] = level->owner->plan->number;
  }
  return *start;
}

}  // namespace

Lines::Chapter& Lines::chapter_of(const Region& start) {
  std::vector<std::pair<Int, Path>> missing;
  const Region* level = &start;
  while (level->owner != nullptr && !chapters_.contains(level->position)) {
    Path& path = missing.emplace_back(level->position, Path()).second;
    level = &lead_from_start(*level->up(), {level->owner->plan->number, 0}, path);
  }
  Chapter* outer = level->owner == nullptr ? &book_ : &chapters_.at(level->position);
  for (; !missing.empty(); missing.pop_back()) {
    auto& [call, path] = missing.back();
    Chapter& inner = chapters_[call];
    inner.call = call;
    inner.depth = outer->depth + path.size();
    inner.place = {outer, outer->entries.emplace(std::move(path), Entry{.chapter = &inner}).first};
    outer = &inner;
  }
  return *outer;
}

std::size_t Lines::add(const NodeState& print, std::string text, Int arrival, bool is_row) {
  Path path;
  Chapter& chapter = chapter_of(lead_from_start(*print.region, {print.plan->number}, path));
  const auto line = chapter.entries.emplace_hint(chapter.entries.end(), std::move(path),
                                                 Entry{std::move(text), arrival, is_row ? path_of(print) : Path()});
  return chapter.depth + line->first.size();
}

Lines::Place Lines::find(std::span<const Int> path) {
  Place place{&book_, book_.entries.lower_bound(path)};
  while (place.entry != place.chapter->entries.begin()) {
    const auto& [start, before] = *std::prev(place.entry);
    if (before.chapter == nullptr || !is_inside(path, start)) break;
    path = path.subspan(start.size());
    place = {before.chapter, before.chapter->entries.lower_bound(path)};
  }
  while (place.entry == place.chapter->entries.end()) {
    place = place.chapter->place;
    if (place.chapter == nullptr) return place;
    ++place.entry;
  }
  while (Chapter* const inner = place.entry->second.chapter) place = {inner, inner->entries.begin()};
  return place;
}

Int Lines::first_arrival() const {
  const Entry* first = &book_.entries.begin()->second;
  while (first->chapter != nullptr) first = &first->chapter->entries.begin()->second;
  return first->arrival;
}

std::optional<Lines::Found> Lines::first_from(std::span<const Int> path) {
  Place place = find(path);
  if (place.chapter == nullptr) return std::nullopt;
  Found found{Path(place.chapter->depth + place.entry->first.size()), place.entry->second.arrival,
              place.entry->second.text, !place.entry->second.row.empty()};
  for (; place.chapter != nullptr; place = place.chapter->place)
    std::ranges::copy(place.entry->first, found.path.data() + place.chapter->depth);
  return found;
}

std::string Lines::take_before(std::span<const Int> path,
                               const std::function<bool(std::string_view row, const Path& statement)>& take_row) {
  const Place end = find(path);
  std::string text;
  for (Chapter* chapter = &book_; !empty();) {
    const auto first = chapter->entries.begin();
    if (first == chapter->entries.end()) {
      const Place place = chapter->place;
      chapters_.erase(Int{chapter->call});
      chapter = place.chapter;
      chapter->entries.erase(place.entry);
    } else if (first->second.chapter != nullptr) {
      chapter = first->second.chapter;
    } else if (chapter == end.chapter && first == end.entry) {
      break;
    } else {
      const Entry& entry = first->second;
      if (entry.row.empty()) {
        text.append(entry.text).push_back('\n');
      } else if (!take_row(entry.text, entry.row)) {
        break;
      }
      chapter->entries.erase(first);
    }
  }
  return text;
}

}  // namespace frag::rt

// The lines, and the rows of series, that wait for their turn, in the order of their paths.
//
// A path is as long as its recursion is deep. So the lines under each recursive call form a chapter, in which a path
// starts at that call. Adding a line, and taking one of many, then costs the same at any depth.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "runtime/regions/paths.hpp"

namespace frag::rt {

class Lines {
 public:
  struct Found {
    Path path;
    Int arrival;
    std::string_view text;
    bool is_row;
  };

  [[nodiscard]] bool empty() const { return book_.entries.empty(); }
  /// Returns the size of its path.
  std::size_t add(const NodeState& print, std::string text, Int arrival, bool is_row);
  /// For a line whose statement is in no recursion that this run opens.
  void add(const Path& path, std::string text, Int arrival, bool is_row) {
    book_.entries.emplace(path, Entry{std::move(text), arrival, is_row ? path : Path()});
  }
  /// The first whose path is not before this one.
  [[nodiscard]] std::optional<Found> first_from(std::span<const Int> path = {});
  /// Of the first line, which must exist.
  [[nodiscard]] Int first_arrival() const;
  /// Removes those before the path, and returns the text of the lines. It stops at a row that `take_row` refuses.
  std::string take_before(std::span<const Int> path,
                          const std::function<bool(std::string_view row, const Path& statement)>& take_row);

 private:
  struct Chapter;
  struct Entry {
    std::string text;
    Int arrival = 0;
    Path row;                    ///< Of a row: its whole path.
    Chapter* chapter = nullptr;  ///< If it is no line.
  };
  struct ByPath {
    using is_transparent = void;  // NOLINT(readability-identifier-naming): the library's name.
    bool operator()(std::span<const Int> a, std::span<const Int> b) const {
      return std::ranges::lexicographical_compare(a, b);
    }
  };
  using Entries = std::map<Path, Entry, ByPath>;
  struct Place {
    Chapter* chapter = nullptr;
    Entries::iterator entry;
  };
  /// Only the book may be empty.
  struct Chapter {
    Entries entries;
    Place place;            ///< In the chapter around it.
    Int call = 0;           ///< The `position` of its region.
    std::size_t depth = 0;  ///< The size of that region's path.
  };

  Chapter& chapter_of(const Region& start);
  /// Of the first line that is not before the path. Its chapter is null if there is none.
  Place find(std::span<const Int> path);

  Chapter book_;
  std::unordered_map<Int, Chapter> chapters_;  ///< By `call`.
};

/// The least path that comes after this one.
inline Path just_after(Path path) {
  path.push_back(INT64_MIN);
  return path;
}

}  // namespace frag::rt

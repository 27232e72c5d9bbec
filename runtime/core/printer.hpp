#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "runtime/core/region.hpp"

namespace frag::rt {

/// Puts the lines of `print` in text and index order. Only worker 0 prints, and it opens every region that does.
class Printer {
 public:
  void add(const NodeState& print, const Value& line);
  [[nodiscard]] bool has_lines() const { return !lines_.empty(); }

  /// Writes the lines that no unfinished `print` can come before.
  void flush(Region& root, const std::function<void(std::string_view)>& write);

 private:
  std::map<Path, std::string> lines_;
};

}  // namespace frag::rt

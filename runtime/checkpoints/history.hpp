#pragma once

#include <deque>

#include "runtime/checkpoints/chunks.hpp"

namespace frag::rt::checkpoints {

/// The numbers that a loop's iterations have written for statements outside it. There may be millions, and they are
/// held to the end of the run, so each takes only some 20 bytes.
class History {
 public:
  [[nodiscard]] static bool takes(const Value& value) {
    return value.kind() == Value::Kind::integer || value.kind() == Value::Kind::real;
  }

  /// `position` is that of the writer's iteration.
  void add(Int position, const SavedElement& element);
  void for_each(const std::function<void(Int position, const SavedElement&)>& visit) const;

 private:
  std::deque<std::vector<std::byte>> pages_;
};

}  // namespace frag::rt::checkpoints

// Blocks of integers as lists of indices.
#pragma once

#include <frag/detail/value.hpp>

namespace frag::rt {

// A number is a list of one. The size of any block is known, but only one of integers has elements to give.
Int list_size(const Value& list);
Int list_at(const Value& list, Int position);

/// A member of a set. For a position that it lacks, the result is the set, in which lenient code sees nothing.
inline const Value& value_at(const Value& set, Int position) {
  return static_cast<std::size_t>(position) < set.member_count() ? set.members()[position] : set;
}

namespace lenient {

Int list_size(const Value& list);
Int list_at(const Value& list, Int position);

}  // namespace lenient

}  // namespace frag::rt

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

Int size_of_any_list(const Value& list);
Int at_of_any_list(const Value& list, Int position);

// Routes call these for each arc, so blocks of `int` and `long` take a shorter way.
template <class T>
bool is_block_of(const Value& list) {
  return list.kind() == Value::Kind::block &&
         list.buffer().element == ElementType{ElementKind::signed_integer, sizeof(T)};
}

inline Int list_size(const Value& list) {
  if (is_block_of<int>(list)) return static_cast<Int>(list.buffer().size / sizeof(int));
  return is_block_of<Int>(list) ? static_cast<Int>(list.buffer().size / sizeof(Int)) : size_of_any_list(list);
}

inline Int list_at(const Value& list, Int position) {
  if (position < 0 || position >= lenient::list_size(list)) return 0;
  if (is_block_of<int>(list)) return reinterpret_cast<const int*>(list.buffer().data())[position];
  return is_block_of<Int>(list) ? reinterpret_cast<const Int*>(list.buffer().data())[position]
                                : at_of_any_list(list, position);
}

}  // namespace lenient

}  // namespace frag::rt

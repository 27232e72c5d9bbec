// A program's parameters, as its control program describes them.
#pragma once

#include <frag/detail/value.hpp>

namespace frag::rt {

/// An array in a control program. Unlike std::span, it costs nothing to compile.
template <class T>
struct Table {
  const T* items = nullptr;
  int count = 0;

  [[nodiscard]] const T* begin() const { return items; }
  [[nodiscard]] const T* end() const { return items + count; }
  const T& operator[](int index) const { return items[index]; }
};

/// A place in the user's source.
struct Location {
  const char* file;
  int line;
  int column;
};

/// What every expression may use. It is the same on all ranks.
struct Context {
  const Value* parameters = nullptr;  ///< In the order of `ParameterTables::parameters`.
  Int ranks = 1;
  Int workers = 1;      ///< Of one rank.
  Int cache_bytes = 0;  ///< Of the largest cache that a core has to itself.
  Int run_start = 0;    ///< Tells the runs of one thread apart.
  /// A fragment only puts its function's arguments in its slots. A call in a recorded loop sets those that do not fail.
  bool stops_before_call = false;
  /// A worker's own: how many iterations and members of sets its routes have tried, or put
  /// into tables. A step whose index has just one solution is left out, so that a plain fragment pays nothing.
  std::uint64_t offers = 0;
  std::uint64_t table_entries = 0;  ///< Of those.
  std::uint64_t members_tried = 0;  ///< Likewise.
};

/// Reads only the parameters before the one that it belongs to. May call fail().
using Formula = Value (*)(const Context&);

struct ParameterInfo {
  /// A positional parameter belongs to `main`: bare words fill those in order, and `name=value` works too. A
  /// constant cannot be set.
  enum class Role : std::uint8_t { named, tunable, positional, constant };

  const char* name;
  Value::Kind type;  ///< integer, real or string.
  Role role;
  Location location;
  const char* help;
  const char* default_text;
  Formula default_value;  ///< Null if the command line must give a value.
  Formula lowest;         ///< Both null if there is no range.
  Formula highest;
  Table<const char*> choices;
};

/// A top-level `require`.
struct RequirementInfo {
  Location location;
  Formula complaint;  ///< Unset if the requirement holds; otherwise the message.
};

struct ParameterTables {
  Table<ParameterInfo> parameters;
  Table<RequirementInfo> requirements;
};

}  // namespace frag::rt

// Turns the ranks' records into Trace Event objects.
#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include <frag/detail/control.hpp>

#include "runtime/trace/records.hpp"

namespace frag::rt::trace {

/// The program's texts as JSON strings, with their quotes.
struct Spellings {
  std::vector<std::string> labels;     ///< By statement,
  std::vector<std::string> places;     ///< and likewise.
  std::vector<std::string> variables;  ///< From `kPiece` on.
};

/// What a size limit and a window have cost.
struct Loss {
  Int events = 0;
  Int since = 0;  ///< Nanoseconds from the run's start.
  bool kept_no_step = false;
};

/// Writes the elements of `traceEvents` in the order of time, for as long as every thread has kept its records and
/// `room` bytes last.
Loss write_events(std::FILE* file, const std::vector<RankTrace>& ranks, const Spellings& spellings, std::size_t room);

}  // namespace frag::rt::trace

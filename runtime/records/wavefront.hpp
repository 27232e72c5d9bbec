// The order of a replay, which keeps it within the cache.
//
// A root is an operation that reads nothing of its own iteration. A replay lets the roots run for a band of iterations,
// column by column, and does all that this makes ready before it turns to the next column. The arcs then hold each
// later iteration a little behind the one before, so the band advances as a wavefront, and no skew has to be computed.
//
// If the data outgrow the cache, bands of one iteration go to and fro, so that each begins with what is still there.
// Deeper ones would gain little by that, and would lose their time to hide the messages at a border.
#pragma once

#include <span>

#include "runtime/records/record.hpp"

namespace frag::rt {

struct WavefrontChoices {
  Int own_cache_bytes;
  Int cache_bytes;  ///< With the worker's part of a shared one.
  int deepest;
  /// Neighbours that go opposite ways come to their common border at the same time.
  bool descends;
};

/// Sets the record's `roots`, `column_count`, `band` and `turns`. The `imports` tell how large its columns are.
void plan_wavefront(Record& record, std::span<const Value> imports, const WavefrontChoices& choices);

}  // namespace frag::rt

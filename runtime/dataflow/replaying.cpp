// What the unfolder does for the loops that are recorded and replayed.
#include "runtime/dataflow/fast_paths.hpp"

namespace frag::rt {

void Unfolder::skip_to(Loop& loop, Int position) {
  for (; loop.kept < loop.cursor; ++loop.kept) {
    if (Region* const old = loop.at(loop.kept)) recycle(loop, *old);
  }
  loop.kept = loop.oldest = loop.cursor = position;
}

/// The observed iterations are the first of their loop's ring, and leave it in their order. Those inside them stay.
void Unfolder::retire_observed(Loop& loop, Region& iteration) {
  iteration.retired = true;
  while (loop.oldest < loop.cursor && (loop.at(loop.oldest) == nullptr || loop.at(loop.oldest)->retired)) ++loop.oldest;
  for (; !loop.region->is_observed && loop.kept < loop.oldest; ++loop.kept) {
    Region* const finished = loop.at(loop.kept);
    if (finished == nullptr) continue;
    if (!finished->is_observed) break;
    loop.at(loop.kept) = nullptr;
    replayer->adopt(loop, *finished);
  }
  count_finished(loop);
}

void Unfolder::end_replayed_while(Loop& loop, Int position) {
  loop.allowed = loop.end = loop.replayed = position + 1;
  skip_to(loop, loop.end);
  ++loop.region->pending;
  end_while(loop);
}

}  // namespace frag::rt

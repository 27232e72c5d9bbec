// What the unfolder does for the loops that are recorded and replayed.
#include "runtime/dataflow/fast_paths.hpp"

namespace frag::rt {

void Unfolder::skip_to(Loop& loop, Int position) {
  for (; loop.kept < loop.cursor; ++loop.kept) {
    if (Region* const old = loop.at(loop.kept)) recycle(loop, *old);
  }
  loop.kept = loop.oldest = loop.cursor = position;
}

/// Inside the observed iteration, it stays in its loop's ring.
void Unfolder::retire_observed(Loop& loop, Region& iteration) {
  const bool is_inner = loop.region->is_observed;
  iteration.retired = true;
  if (!is_inner) loop.at(iteration.position) = nullptr;
  while (loop.oldest < loop.cursor && (loop.at(loop.oldest) == nullptr || loop.at(loop.oldest)->retired)) ++loop.oldest;
  if (!is_inner) {
    loop.kept = std::max(loop.kept, loop.is_private ? loop.oldest : iteration.position + 1);
    replayer->adopt(loop, iteration);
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

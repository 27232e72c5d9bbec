#include "runtime/records/frames.hpp"

#include "runtime/regions/element.hpp"

namespace frag::rt {

void Frames::update(const Context& context, Region& region) const {
  if (&region == &iteration_) return;
  update(context, *region.up());
  if (!region.block->is_sub) return;
  region.owner->plan->evaluate(context, *region.up(), region.slots);
  release_names(region);
  bind_names(context, *region.owner, region);
}

}  // namespace frag::rt

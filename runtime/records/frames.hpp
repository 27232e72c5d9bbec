#pragma once

#include "runtime/regions/region.hpp"

namespace frag::rt {

/// The finished regions of an observed iteration, which can be made to look like those of any iteration with the same
/// graph. It owns them. A gate's inputs are those of whichever iteration last used them, so a call's values that come
/// from data are right only for the operation that has just set those.
class Frames {
 public:
  explicit Frames(Region& iteration) : iteration_(iteration) {}
  Frames(const Frames&) = delete;
  Frames& operator=(const Frames&) = delete;
  ~Frames() { destroy(&iteration_); }

  [[nodiscard]] Region& iteration() const { return iteration_; }

  /// Puts them under that loop, to stand for the iteration at `position` and for each `period`th from there. What the
  /// calls inside were given stays as it was.
  void attach(Loop& loop, Int position, int period) {
    iteration_.parent = loop.region;
    iteration_.owner = &loop;
    first_position_ = position;
    first_counter_ = loop.counter_at(position);
    period_ = period;
  }
  // These count from 0, among the iterations that they stand for.
  [[nodiscard]] Int position_of(int iteration) const { return first_position_ + period_ * iteration; }
  void turn_to(int iteration) const { new (iteration_.own_slots()) Value(first_counter_ + period_ * iteration); }

  // These go from the iteration down to `region`, and may fail as a call does.
  /// Gives the calls their values anew.
  void update_values(const Context& context, Region& region) const {
    if (&region == &iteration_) return;
    update_values(context, *region.up());
    if (region.block->is_sub) region.owner->plan->evaluate(context, *region.up(), region.slots);
  }
  /// And their names.
  void update(const Context& context, Region& region) const;

 private:
  Region& iteration_;
  Int first_position_ = 0;
  Int first_counter_ = 0;
  Int period_ = 1;
};

}  // namespace frag::rt

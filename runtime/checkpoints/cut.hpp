// How far the cut loops have come on all workers together, in a run that stands still.
#pragma once

#include "runtime/checkpoints/halting.hpp"
#include "runtime/schedule/rank.hpp"

namespace frag::rt::checkpoints {

inline Halting& halting_of(Worker& worker) { return *worker.services().find<Halting>(); }

/// All ranks make it together, and have the same.
class Cut {
 public:
  /// `resumed` are the loops of the checkpoint that the run has resumed from, while that is the newest.
  Cut(Rank& rank, std::span<const checkpoint::CutLoop> resumed);

  /// Whether the workers hold all that the unfinished iterations need.
  [[nodiscard]] bool is_sound() const;
  /// The outermost loop on the way to a node or region, if a finished iteration of it holds that. Otherwise null.
  [[nodiscard]] const Path* skipper_of(std::span<const Int> path) const;
  [[nodiscard]] const Path* skipper_of(const Step& step) const;
  [[nodiscard]] bool has_loop(const Path& path) const { return finished_.contains(path); }
  /// Those with finished iterations, but not those inside such an iteration.
  [[nodiscard]] std::vector<checkpoint::CutLoop> loops(const Program& program) const;

  /// Tells the workers to finish what keeps it from being sound, and if `further` is not 0, so many iterations beyond
  /// those that are over. Returns whether any has not been told so before.
  bool set_goals(Rank& rank, Int further) const;

 private:
  struct Progress {
    Int origin = 0;
    bool is_resumed = false;
    Int let_go = -1;
    std::vector<Range> unfinished;  ///< Positions; in the end sorted and apart. The last reaches to INT64_MAX.

    /// On all workers of its team.
    [[nodiscard]] bool has_begun() const { return !unfinished.empty() && finished() >= 0; }
    [[nodiscard]] Int finished() const { return unfinished.front().first; }
  };

  static void add_unfinished(Halting& worker, const Path& path, std::vector<Range>& unfinished);

  std::map<Path, Progress> loops_;
  std::map<Path, checkpoint::CutLoop> finished_;
};

}  // namespace frag::rt::checkpoints

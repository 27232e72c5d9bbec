// An ensemble is a spread loop whose iterations are runs of their own, with their own loops over time. The calls or
// gates that hold those are its members. Only one that has not begun can move to another worker, so a worker begins
// them one at a time, and the others wait for their turn.
#pragma once

#include <list>
#include <vector>

#include "runtime/regions/work_queues.hpp"

namespace frag::rt {

/// The members of one statement that a worker has in one step of the loops over time around them.
struct Ensemble {
  Ensemble(const Region* around, int of_members) : step(around), statement(of_members) {}

  const Region* step;
  int statement;
  Int open = 0;
  Int cost = -1;  ///< In nanoseconds, since one of them last finished. Negative until any has worked.
  ControlList waiting;
};

class Ensembles {
 public:
  Ensembles(const Plan& plan, const Tuning& tuning, ControlList& unfoldable);

  /// Until then no member waits, since none could move.
  void enable() { is_enabled_ = true; }

  /// For a movable branch that could begin. Returns false if it must wait; it is made unfoldable when its turn comes.
  bool admit(Branch& member);
  /// For one that has an `ensemble`, and has finished here.
  void leave(Branch& member);

  /// Of the innermost member around the fragment that has had its turn here, or null.
  static Ensemble* around(const NodeState& fragment);
  static void add_cost(const NodeState& fragment, Int nanoseconds);
  /// That of the member at work or of the one before it, whichever is more; or 0 if none is at work.
  [[nodiscard]] Int cost_of(const Ensemble& ensemble) const;
  /// The oldest first.
  [[nodiscard]] const std::list<Ensemble>& all() const { return ensembles_; }
  /// Grows whenever a member comes or goes.
  [[nodiscard]] Int changes() const { return changes_; }
  /// For a waiting member that goes to another worker.
  void remove(Branch& member);

  /// For an idle worker: lets one more begin if such members have been too short to move. Returns whether it has.
  bool begin_a_short_one();
  /// Members may wait for each other, so at a stall twice as many may be open.
  void widen();

 private:
  struct Statement {
    Int room = 1;
    Int last_cost = -1;
  };

  void begin_next(Ensemble& ensemble);

  const Tuning& tuning_;
  ControlList& unfoldable_;
  std::vector<Statement> statements_;
  std::list<Ensemble> ensembles_;
  Int changes_ = 0;
  bool is_enabled_ = false;
};

}  // namespace frag::rt

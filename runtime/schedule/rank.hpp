// One rank's workers during one run, and what they share.
#pragma once

#include <deque>
#include <vector>

#include "runtime/machine/clock.hpp"
#include "runtime/regions/blame.hpp"
#include "runtime/regions/reader_tables.hpp"
#include "runtime/schedule/activity.hpp"
#include "runtime/schedule/worker.hpp"

namespace frag::rt {

/// Locks are taken in this order: workers' by number, then the endpoint's, then a shared variable's.
class Rank {
 public:
  Rank(const Program& running, const Context& facts, const Settings& chosen, Transport& transport);

  const Program& program;
  const Context& context;
  const Settings& settings;
  const Plan plan;
  const Int start = now_in_nanoseconds();

  [[nodiscard]] Int elapsed() const { return now_in_nanoseconds() - start; }
  Endpoint& endpoint() { return endpoint_; }
  BufferPool& pool() { return pool_; }
  SharedTables& tables() { return tables_; }
  std::deque<Worker>& workers() { return workers_; }
  /// Of its threads; null before they start and after they end.
  std::span<std::atomic<const Activity*>> activities() { return activities_; }

  /// While no thread works.
  RankStats stats();

 private:
  BufferPool pool_;
  Endpoint endpoint_;
  SharedTables tables_;
  std::deque<Worker> workers_;
  std::vector<std::atomic<const Activity*>> activities_;
};

/// Runs `action`, and turns an exception into the end of the run and the result true. The caller holds the lock of
/// whatever the action changes, so nobody sees what it left half done.
template <class Action>
bool guarded(Rank& rank, const Action& action) {
  try {
    return action();
  } catch (const std::exception& error) {
    rank.endpoint().abort(diagnostic_of(error));
  }
  return true;
}

}  // namespace frag::rt

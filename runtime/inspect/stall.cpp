#include "runtime/inspect/stall.hpp"

#include <algorithm>
#include <set>

#include "runtime/inspect/diagnosis.hpp"
#include "runtime/output/agreement.hpp"
#include "runtime/output/sequencer.hpp"
#include "runtime/transport/exchange.hpp"

namespace frag::rt {
namespace {

using Kind = Vertex::Kind;

/// What a run that cannot succeed may still spend on a limit that no effect is waiting for.
constexpr Int kBytesForAFailingRun = Int{4} << 20;

Limits& limits_of(Worker& worker) { return worker.unfolder().limits(); }

class Stall {
 public:
  explicit Stall(Rank& rank)
      : rank_(rank),
        transport_(rank.endpoint().transport()),
        waits_(rank),
        graph_(waits_, transport_, first_budget()) {}

  std::optional<std::string> resolve() {
    const Fault fault = first_fault(rank_);
    is_audit_ = on_any_worker([](Worker& worker) { return limits_of(worker).is_auditing(); });
    for (Worker& worker : rank_.workers()) limits_of(worker).end_audit(rank_.elapsed() - start_);
    // Nothing can hold a replay up but a buffer or a failure.
    if (tell_replayers(&Replayer::allow_copies) || (fault.exists() && tell_replayers(&Replayer::wind_down)))
      return std::nullopt;
    std::vector<int> limits;
    do {
      if (fault.exists() || graph_.has_doomed_vertex()) {
        if (finish_output_before(fault.path)) return std::nullopt;
        return fault.exists() ? "" : explain_stuck_run(graph_, waits_, transport_);
      }
      if (is_audit_ || release_awaited_file(end_of_program())) return std::nullopt;
      limits = limits_behind([&](const WaitGraph::Root& root) { return is_wait(root); });
    } while (limits.empty() && look_further());
    if (relax(limits.empty() ? all_limits() : limits)) return std::nullopt;
    return explain_stop_at_limit(graph_, waits_, rank_.settings.options.max_open, transport_);
  }

 private:
  /// False if there is no more to see. Also after a few times: where writers are hard to tell apart, following a long
  /// chain would cost more than relaxing a limit for nothing.
  bool look_further() {
    constexpr int kExplorations = 4;
    if (graph_.is_complete() || explorations_ == kExplorations) return false;
    ++explorations_;
    graph_.explore_further();
    return true;
  }

  /// A small share of what opening the regions has cost.
  [[nodiscard]] Int first_budget() const {
    Int budget = 4096;
    for (Worker& worker : rank_.workers()) budget += worker.unfolder().open_regions() / 64;
    return budget;
  }

  /// Calls every one, on all ranks. Returns whether any has said yes.
  template <class... Arguments>
  bool tell_replayers(bool (Replayer::*tell)(Arguments...), Arguments... arguments) {
    bool yes = false;
    for (Worker& worker : rank_.workers()) {
      if (Replayer* const replayer = worker.unfolder().replayer) yes |= (replayer->*tell)(arguments...);
    }
    return on_any_rank(transport_, yes);
  }

  /// All workers have a `replayer`, or none.
  void move_horizons(const std::set<int>& statements) {
    if (rank_.workers().front().unfolder().replayer == nullptr) return;
    for (const int statement : statements) {
      if (rank_.program.nodes[statement].time_loop == nullptr) continue;
      // A replay starts from a whole step's values, which may be more than their writers' credit. And a loop at its
      // horizon does not say what it waits for, so a credit with turns left is the likelier obstacle.
      const bool has_more = tell_replayers(&Replayer::has_gathered_more, statement);
      if (on_any_worker([&](Worker& worker) {
            const Credit& credit = limits_of(worker).credit;
            return has_more ? credit.is_holding() : credit.has_turns_left();
          })) {
        for (Worker& worker : rank_.workers()) limits_of(worker).credit.extend([](int) { return true; });
        continue;
      }
      const bool for_good =
          on_any_worker([&](Worker& worker) { return worker.unfolder().replayer->is_hopeless(statement); });
      for (Worker& worker : rank_.workers()) worker.unfolder().replayer->give_way(statement, for_good);
    }
  }

  template <class Predicate>
  bool on_any_worker(const Predicate& holds) {
    return on_any_rank(transport_, std::ranges::any_of(rank_.workers(), holds));
  }

  [[nodiscard]] bool is_wait(const WaitGraph::Root& root) const { return graph_[root.vertex].kind == Kind::wait; }

  /// A file is no limit, unless `release_awaited_file` says so.
  template <class Predicate>
  [[nodiscard]] std::vector<int> limits_behind(const Predicate& is_chosen) const {
    std::vector<int> starts;
    for (const WaitGraph::Root& root : graph_.roots()) {
      if (is_chosen(root)) starts.push_back(root.vertex);
    }
    std::vector<int> limits = graph_.limits_behind(starts);
    std::erase_if(limits, [&](int limit) { return graph_[limit].kind == Kind::file; });
    return limits;
  }

  [[nodiscard]] std::vector<int> all_limits() const {
    std::vector<int> limits;
    for (int vertex = 0; vertex < graph_.size(); ++vertex) {
      if (graph_[vertex].is_limit() && graph_[vertex].kind != Kind::file) limits.push_back(vertex);
    }
    return limits;
  }

  /// False if it waits for later iterations of a loop in which an earlier one is doomed. Then it most likely is too.
  [[nodiscard]] bool has_hope(const WaitGraph::Root& root) const {
    return !graph_.is_doomed(root.vertex) && std::ranges::none_of(graph_.limits_behind({root.vertex}), [&](int limit) {
      return std::ranges::any_of(graph_.successors(limit), [&](int next) { return graph_.is_doomed(next); });
    });
  }

  /// For a run that cannot succeed. Returns whether it goes on, for the sake of output that can still come.
  bool finish_output_before(const Path& failure) {
    Path end = failure;
    Path end_of_files = failure;
    for (const WaitGraph::Root& root : graph_.roots()) {
      if (!graph_.is_doomed(root.vertex)) continue;
      end = std::min(end, root.gap);
      end_of_files = std::min(end_of_files, root.path);
    }
    const auto is_due_before = [&](const Path& gap) {
      return on_any_worker([&](Worker& worker) {
        return sequencer_of(worker).has_files_before(end_of_files) || gap_in_effects(*worker.unfolder().root()) < gap;
      });
    };
    if (!is_due_before(end)) return false;
    if (is_audit_) {
      if (!on_any_rank(transport_, rank_.elapsed() >= rank_.settings.tuning.before_overtaking)) return true;
      sequencer_of(rank_.workers().front()).let_loops_overtake();
      // What comes after a doomed statement would wait for all other work. Only the loop in which the run ends goes on.
      const std::span<const Int> loop = outermost_loop(rank_.program, end);
      return is_due_before(end_of_files) || std::ranges::any_of(graph_.roots(), [&](const auto& root) {
               return !loop.empty() && root.gap < end && is_inside(root.path, loop);
             });
    }
    if (release_awaited_file(end_of_files)) return true;
    std::vector<int> limits =
        limits_behind([&](const auto& root) { return root.path < end && root.is_effect && has_hope(root); });
    if (limits.empty()) {
      if (look_further())
        return finish_output_before(failure);  // A chain may end at a limit that has not been reached.
      limits = graph_.is_complete() ? limits_behind([&](const auto& root) { return root.path < end; }) : all_limits();
      const auto dear = std::erase_if(limits, [&](int limit) { return graph_[limit].cost > kBytesForAFailingRun; });
      if (limits.empty() && dear > 0)
        return on_any_worker([](Worker& worker) { return sequencer_of(worker).let_loops_overtake(); });
    }
    return !limits.empty() && relax(limits);
  }

  /// A statement may wait for the signal of a save that comes after it. Once nothing else before that save can happen,
  /// the file goes first.
  bool release_awaited_file(const Path& end) {
    if (std::ranges::none_of(graph_.roots(), [&](const auto& root) { return graph_[root.vertex].kind == Kind::file; }))
      return false;
    while (!graph_.is_complete()) graph_.explore_further();
    const Path file = first_awaited_file();
    const auto is_before = [&](const WaitGraph::Root& root) { return root.path < file; };
    if (file >= end) return false;
    if (const std::vector<int> limits = limits_behind(is_before); !limits.empty()) return relax(limits);
    const Fault second_write = find_second_write(rank_);
    if (transport_.rank() != 0) return true;
    Worker& first = rank_.workers().front();
    if (second_write.path <= file) {
      first.unfolder().faults().report(second_write);
    } else {
      sequencer_of(first).release_files_up_to(file);
    }
    return true;
  }

  /// The path of the first file that the chain from the first root ends at, or `end_of_program`.
  Path first_awaited_file() {
    Path first = end_of_program();
    for (const int limit : graph_.limits_behind({graph_.roots().front().vertex})) {
      const Wait* const wait = graph_[limit].kind == Kind::file ? waits_.find(graph_[limit].id) : nullptr;
      if (wait != nullptr) first = std::min(first, path_of(*wait->node));
    }
    return least_path(transport_, first);
  }

  /// Relaxes the cheapest, and those that cost about as much. Returns false if none can be.
  bool relax(std::vector<int> limits) {
    if (on_any_worker([](Worker& worker) { return !limits_of(worker).take_overs.deferred().empty(); })) {
      const bool has_turns = on_any_worker([](Worker& worker) { return limits_of(worker).credit.has_turns_left(); });
      for (Worker& worker : rank_.workers()) limits_of(worker).relax_for_take_overs(has_turns);
      return true;
    }
    std::erase_if(limits, [&](int limit) { return graph_[limit].is_capped; });
    if (limits.empty()) return false;
    const auto cost = [&](int limit) { return graph_[limit].cost; };
    const Int least = cost(std::ranges::min(limits, {}, cost));
    Relaxation chosen;
    for (const int limit : limits) {
      const Vertex& vertex = graph_[limit];
      if (vertex.cost / 2 > least) continue;
      if (vertex.kind == Kind::window) chosen.windows.insert(vertex.statement);
      if (vertex.kind == Kind::credit) chosen.credits.insert(vertex.statement);
      chosen.lookahead |= vertex.kind == Kind::pause;
    }
    for (Worker& worker : rank_.workers()) limits_of(worker).relax(chosen, worker.unfolder().open_regions());
    move_horizons(chosen.windows);
    return true;
  }

  Rank& rank_;
  Transport& transport_;
  const Int start_ = rank_.elapsed();
  Waits waits_;
  WaitGraph graph_;
  int explorations_ = 1;
  bool is_audit_ = false;  ///< Then no limit need be in the way.
};

}  // namespace

std::optional<std::string> resolve_stall(Rank& rank) { return Stall(rank).resolve(); }

}  // namespace frag::rt

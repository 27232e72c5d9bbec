#include "tools/report/analysis/time_loops.hpp"

#include <map>
#include <optional>
#include <set>
#include <unordered_set>

namespace frag::tools {
namespace {

constexpr double kManyIterations = 10;  // The first few are never replayed.
constexpr std::int64_t kMostNeighbours = 27;

class Surveyor {
 public:
  Surveyor(const Trace& trace, const TracedLoop& loop)
      : trace_(trace), events_(trace.events), loop_(loop), is_inside_(trace.statements.size()) {
    for (const int statement : loop.inside) is_inside_[statement] = true;
    for (const std::vector<std::string>& names : events_.index_names)
      counter_positions_.push_back(std::ranges::find(names, loop.counter) - names.begin());
  }

  /// `scales` tell, by statement, for how many fragments a recorded one stands. Takes its own out of `is_free`.
  std::optional<TimeLoop> run(const std::vector<double>& scales, std::vector<bool>& is_free) {
    TimeLoop found{&loop_};
    std::vector<int> own;
    std::vector<double> seconds(trace_.statements.size());
    bool is_chain = false;
    for (const FragmentEvent& event : events_.fragments) {
      if (!is_member(event)) continue;
      is_chain = is_chain || follows_other_iteration(event);
      if (!is_free[event.id] || kind_of(event) == Kind::gate) continue;
      own.push_back(event.id);
      const TracedStatement& statement = trace_.statements[event.statement];
      const double scale = scales[event.statement];
      seconds[event.statement] += event.seconds;
      found.seconds += scale * event.seconds;
      found.fragments += scale;
      if (scale > 0)
        found.replayed += scale * static_cast<double>(statement.replayed) / static_cast<double>(statement.count);
    }
    if (!is_chain || own.empty()) return std::nullopt;

    const auto weight = [&](int id) {
      return std::pair(kind_of(event_of(id)) == Kind::code, seconds[event_of(id).statement]);
    };
    found.heaviest = event_of(std::ranges::max(own, {}, weight)).statement;
    std::vector<int> heaviest = own;
    std::erase_if(heaviest, [&](int id) { return event_of(id).statement != found.heaviest; });
    count_iterations(found, heaviest, scales[found.heaviest]);
    if (found.iterations < kManyIterations) return std::nullopt;

    const FragmentEvent& typical = event_of(heaviest[heaviest.size() / 2]);
    follow_needs(found, typical);
    found.live_bytes = live_bytes_at(typical) / trace_.workers;
    found.share_of_idling = share_of_idling_before_tests();
    for (const int id : own) is_free[id] = false;
    return found;
  }

 private:
  using Kind = TracedStatement::Kind;

  [[nodiscard]] const FragmentEvent& event_of(int id) const { return events_.fragments[id]; }
  [[nodiscard]] Kind kind_of(const FragmentEvent& event) const { return trace_.statements[event.statement].kind; }
  [[nodiscard]] bool is_test(const FragmentEvent& event) const {
    return loop_.test && event.statement == loop_.test->statement;
  }
  [[nodiscard]] bool is_member(const FragmentEvent& event) const {
    return is_inside_[event.statement] && counter_positions_[event.index_names] < events_.indices(event).size();
  }
  /// A member's indices, down to the loop's counter.
  [[nodiscard]] std::span<const std::int64_t> iteration_of(const FragmentEvent& event) const {
    return events_.indices(event).first(counter_positions_[event.index_names] + 1);
  }

  [[nodiscard]] bool follows_other_iteration(const FragmentEvent& event) const {
    return std::ranges::any_of(events_.after(event), [&](int cause) {
      return is_member(event_of(cause)) && iteration_of(event_of(cause)).back() != iteration_of(event).back();
    });
  }

  void count_iterations(TimeLoop& found, const std::vector<int>& heaviest, double scale) const {
    std::map<std::vector<std::int64_t>, std::int64_t> widths;
    for (const int id : heaviest) {
      const std::span<const std::int64_t> iteration = iteration_of(event_of(id));
      ++widths[{iteration.begin(), iteration.end()}];
    }
    std::set<std::vector<std::int64_t>> executions;
    for (const auto& [iteration, width] : widths) {
      executions.emplace(iteration.begin(), iteration.end() - 1);
      found.width = std::max(found.width, width);
    }
    const auto recorded = static_cast<double>(widths.size());
    const bool is_cut_short = trace_.range.starts_with(loop_.counter + '=');
    found.iterations = recorded / static_cast<double>(executions.size()) * (is_cut_short ? scale : 1);
    found.step_seconds = scale > 0 ? found.seconds / (recorded * scale) : 0;
    found.has_fixed_width = static_cast<double>(heaviest.size()) >= 0.9 * recorded * static_cast<double>(found.width);
  }

  /// The assignments and reductions whose values the tests read, also through copies.
  [[nodiscard]] std::unordered_set<int> tested_events() const {
    std::unordered_set<int> tested;
    std::vector<int> open;
    for (const FragmentEvent& event : events_.fragments) {
      if (is_test(event)) open.insert(open.end(), events_.after(event).begin(), events_.after(event).end());
    }
    while (!open.empty()) {
      const FragmentEvent& event = event_of(open.back());
      open.pop_back();
      if (!is_member(event) || kind_of(event) != Kind::builtin || !tested.insert(event.id).second) continue;
      std::vector inputs(events_.after(event).begin(), events_.after(event).end());
      std::erase_if(inputs, [&](int cause) { return kind_of(event_of(cause)) == Kind::gate; });
      if (inputs.size() == 1) open.push_back(inputs[0]);
    }
    return tested;
  }

  /// Goes back from the fragment to the last ones of its own statement, through its iteration and the one before.
  void follow_needs(TimeLoop& found, const FragmentEvent& typical) const {
    const std::unordered_set<int> tested = tested_events();
    std::unordered_set<int> seen;
    std::vector open(events_.after(typical).begin(), events_.after(typical).end());
    const std::int64_t step = iteration_of(typical).back();
    std::int64_t neighbours = 0;
    found.needs_tested_value = loop_.test && loop_.test->is_used_inside;
    while (!open.empty()) {
      const FragmentEvent& event = event_of(open.back());
      open.pop_back();
      if (!is_member(event) || is_test(event) || !seen.insert(event.id).second) continue;
      if (const std::int64_t own = iteration_of(event).back(); own < step && own + 1 < step) continue;
      if (event.statement == found.heaviest) {
        ++neighbours;
        continue;
      }
      found.needs_tested_value |= tested.contains(event.id);
      open.insert(open.end(), events_.after(event).begin(), events_.after(event).end());
    }
    // Of up to three in a row, all may be neighbours.
    found.is_local = neighbours <= kMostNeighbours && (neighbours < found.width || found.width <= 3);
  }

  [[nodiscard]] double live_bytes_at(const Moment& moment) const {
    const auto later =
        std::ranges::upper_bound(events_.memory, std::pair(moment.rank, moment.start), {},
                                 [](const MemorySample& sample) { return std::pair(sample.rank, sample.time); });
    return later != events_.memory.begin() && later[-1].rank == moment.rank ? static_cast<double>(later[-1].bytes) : 0;
  }

  [[nodiscard]] double share_of_idling_before_tests() const {
    enum class Mark { wait, work, test };
    struct Entry {
      int lane;
      double time;
      Mark mark;
      double seconds = 0;
    };
    if (!loop_.test) return 0;
    std::vector<Entry> entries;
    for (const Slice& wait : events_.waits)
      entries.push_back({trace_.lane(wait), wait.start, Mark::wait, wait.seconds});
    for (const FragmentEvent& event : events_.fragments) {
      if (kind_of(event) != Kind::code && !is_test(event)) continue;
      // The first test waits for what comes before the loop.
      const bool counts = is_test(event) && is_member(event) && follows_other_iteration(event);
      entries.push_back({trace_.lane(event), event.start, counts ? Mark::test : Mark::work});
    }
    std::ranges::sort(entries, {}, [](const Entry& entry) { return std::pair(entry.lane, entry.time); });

    double all = 0;
    double before_tests = 0;
    double since_work = 0;
    for (int lane = 0; const Entry& entry : entries) {
      if (std::exchange(lane, entry.lane) != entry.lane) since_work = 0;
      all += entry.seconds;
      if (entry.mark == Mark::test) before_tests += since_work;
      since_work = entry.mark == Mark::wait ? since_work + entry.seconds : 0;
    }
    return all > 0 ? before_tests / all : 0;
  }

  const Trace& trace_;
  const TraceEvents& events_;
  const TracedLoop& loop_;
  std::vector<bool> is_inside_;                 ///< By statement.
  std::vector<std::size_t> counter_positions_;  ///< By list of index names; its size if the counter is not in it.
};

}  // namespace

std::vector<TimeLoop> find_time_loops(const Trace& trace) {
  std::vector<double> scales(trace.statements.size());
  for (const FragmentEvent& event : trace.events.fragments) ++scales[event.statement];
  for (std::size_t id = 0; id < scales.size(); ++id)
    scales[id] = static_cast<double>(trace.statements[id].count) / std::max(scales[id], 1.0);

  std::vector<const TracedLoop*> innermost_first;
  innermost_first.reserve(trace.loops.size());
  for (const TracedLoop& loop : trace.loops) innermost_first.push_back(&loop);
  std::ranges::stable_sort(innermost_first, {}, [&](const TracedLoop* loop) {
    const auto is_around = [&](const TracedLoop& other) {
      return std::ranges::count(other.inside, loop->statement) > 0;
    };
    // If two share their events, a `while` at least has tests of its own.
    return std::pair(-std::ranges::count_if(trace.loops, is_around), !loop->test);
  });

  std::vector<TimeLoop> found;
  std::vector<bool> is_free(trace.events.fragments.size(), true);
  for (const TracedLoop* const loop : innermost_first) {
    if (const std::optional<TimeLoop> time_loop = Surveyor(trace, *loop).run(scales, is_free))
      found.push_back(*time_loop);
  }
  return found;
}

}  // namespace frag::tools

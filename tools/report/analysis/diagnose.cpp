// Each rule claims a part of the average worker's time, and no two claim the same part, so costs can be compared.
#include <cmath>

#include <fmt/format.h>

#include "tools/report/analysis/analysis.hpp"
#include "tools/report/analysis/cuts.hpp"
#include "tools/report/analysis/recording.hpp"
#include "tools/report/analysis/routing.hpp"
#include "tools/words/words.hpp"

namespace frag::tools {
namespace {

constexpr double kNotableShare = 0.1;       // Of the run, for a fault to be reported.
constexpr double kShortFragment = 50e-6;    // Seconds. Above this, the number of fragments cannot explain overhead.
constexpr double kTracingCost = 0.1e-6;     // Seconds a fragment.
constexpr std::size_t kMostStatements = 3;  // In one diagnosis.

/// The part of the recorded idling during which a message to the idle thread's rank was under way.
double share_of_idling_in_flight(const TraceEvents& events) {
  struct Flight {
    double start;
    double end;
  };
  std::map<int, std::vector<Flight>> flights;  // By the receiving rank: disjoint and in order.
  for (const MessageEvent& message : events.messages) {
    if (message.received.start <= message.sent.start) continue;
    std::vector<Flight>& to_rank = flights[message.received.rank];
    if (to_rank.empty() || to_rank.back().end < message.sent.start) {
      to_rank.push_back({message.sent.start, message.received.start});
    }
    to_rank.back().end = std::max(to_rank.back().end, message.received.start);
  }

  double idle = 0;
  double in_flight = 0;
  for (const Slice& wait : events.waits) {
    idle += wait.seconds;
    const std::vector<Flight>& to_rank = flights[wait.rank];
    auto flight = std::ranges::upper_bound(to_rank, wait.start, {}, &Flight::end);
    for (; flight != to_rank.end() && flight->start < wait.end(); ++flight) {
      in_flight += std::min(flight->end, wait.end()) - std::max(flight->start, wait.start);
    }
  }
  return idle > 0 ? in_flight / idle : 0;
}

class Diagnostician {
 public:
  Diagnostician(const Trace& trace, const Analysis& analysis)
      : trace_(trace),
        analysis_(analysis),
        workers_(static_cast<double>(trace.threads.size())),
        run_((analysis.time.total() - analysis.tracing) / workers_),
        unexplained_idling_(analysis.time.idle / workers_) {}

  std::vector<Diagnosis> run() {
    if (std::ssize(analysis_.ranks) < trace_.ranks)
      return {{Kind::none, 0, "No diagnosis", "It would need the times of all ranks."}};
    if (!trace_.range.empty() && trace_.events.fragments.empty())
      return {{Kind::none, 0, "No diagnosis", "No fragment ran in this range. Trace the run again with another."}};
    check_runtime();
    check_path_and_balance();
    check_time_loops();
    check_guesses();
    check_communication();
    check_idling();
    if (found_.empty()) add_all_clear();
    std::ranges::stable_sort(found_, std::greater(), &Diagnosis::cost);
    return found_;
  }

 private:
  using Kind = Diagnosis::Kind;

  [[nodiscard]] bool notable(double cost) const { return cost > 0 && cost >= kNotableShare * run_; }
  [[nodiscard]] std::string of_run(double cost) const { return words::percent(cost, run_); }
  [[nodiscard]] std::string all_workers() const { return words::counted(std::ssize(trace_.threads), "worker"); }

  /// Returns how much of `cost` is left to explain.
  double claim_idling(double cost) {
    cost = std::clamp(cost, 0.0, unexplained_idling_);
    unexplained_idling_ -= cost;
    return cost;
  }

  /// Those that ran, the longest first.
  [[nodiscard]] std::vector<int> statements_of(TracedStatement::Kind kind) const {
    std::vector<int> ids = analysis_.by_time;
    std::erase_if(ids, [&](int id) { return trace_.statements[id].kind != kind; });
    return ids;
  }

  /// The average worker's time in the runtime, had the run not been traced.
  [[nodiscard]] double runtime_cost() const {
    const double runtime = analysis_.time.runtime - analysis_.tracing;
    return (runtime - std::min(kTracingCost * static_cast<double>(analysis_.fragments), runtime / 2)) / workers_;
  }

  void check_runtime() {
    const double runtime = analysis_.time.runtime - analysis_.tracing;
    const auto fragments = static_cast<double>(analysis_.fragments);
    const double cost = runtime_cost();
    if (!notable(cost)) return;
    if (std::optional<Diagnosis> routing = blame_routing(trace_, analysis_, cost, of_run(runtime / workers_)))
      return found_.push_back(*std::move(routing));

    const std::vector<int> code = statements_of(TracedStatement::Kind::code);
    const std::vector<int> builtins = statements_of(TracedStatement::Kind::builtin);
    const std::vector<int>& judged = code.empty() ? builtins : code;
    const double builtin_seconds = seconds_of(builtins);
    const bool builtins_are_heavy = builtin_seconds > runtime / 2 && mean_of(builtins) >= kShortFragment;
    if (judged.empty() || mean_of(judged) >= kShortFragment || builtins_are_heavy) {
      found_.push_back(
          {Kind::overhead, cost, fmt::format("The runtime takes {} of the time", of_run(runtime / workers_)),
           fmt::format("Assignments, reductions and prints are {} of that. The rest is scheduling, and allocating and "
                       "copying values: --stats counts copied bytes.",
                       words::percent(builtin_seconds, runtime)),
           builtin_seconds > runtime / 4 ? std::vector{builtins.front()} : std::vector<int>()});
      return;
    }

    const int commonest = std::ranges::max(judged, {}, [&](int id) { return trace_.statements[id].count; });
    found_.push_back({Kind::too_fine,
                      cost,
                      fmt::format("Fragments average {}: {}", words::duration(mean_of(judged)),
                                  cut_advice(trace_, commonest, Wanted::fewer_fragments)),
                      fmt::format("The runtime takes {} of the time, or {} for each of {}. {}Fewer "
                                  "and larger fragments do the same work with less of it.",
                                  of_run(runtime / workers_), words::duration(runtime / fragments),
                                  words::counted(analysis_.fragments, "fragment"),
                                  analysis_.tracing > runtime ? "" : "Tracing itself adds 0.1 to 0.2 µs to that. "),
                      {commonest}});
  }

  [[nodiscard]] double seconds_of(const std::vector<int>& statements) const {
    double seconds = 0;
    for (const int id : statements) seconds += trace_.statements[id].seconds;
    return seconds;
  }

  [[nodiscard]] double mean_of(const std::vector<int>& statements) const {
    double count = 0;
    for (const int id : statements) count += static_cast<double>(trace_.statements[id].count);
    return seconds_of(statements) / count;
  }

  /// How many fragments of the path's longest statement there are for each one on the path. The path passes through
  /// one fragment of a parallel loop, and through all of a serial one.
  [[nodiscard]] std::int64_t width_of_path() const {
    const CriticalPath::Share& share = analysis_.path.shares.front();
    const auto recorded = std::ranges::count(trace_.events.fragments, share.statement, &FragmentEvent::statement);
    return std::llround(static_cast<double>(recorded) / static_cast<double>(share.count));
  }

  /// An index with one value may as well be a sub's parameter, so it counts only beside a tunable that is 1.
  [[nodiscard]] bool has_loop_within(int statement, std::int64_t width) const {
    const bool uncut = std::ranges::any_of(trace_.parameters, [](const TracedParameter& parameter) {
      return parameter.tunable && parameter.integer == 1;
    });
    return std::ranges::any_of(distinct_index_values(trace_.events, statement),
                               [&](std::int64_t values) { return values <= width && (values > 1 || uncut); });
  }

  /// Each of the two can cause the other, and the idling goes to the cause. A narrow graph leaves ranks without work,
  /// and in a wide one the path runs through the rank that has too much.
  void check_path_and_balance() {
    const CriticalPath& path = analysis_.path;
    const double work = seconds_of(analysis_.by_time);  // The recorded part's parallelism stands for the whole run's.
    const double path_cost = path.seconds > 0 ? std::max(0.0, work / path.parallelism() - work / workers_) : 0;
    const std::int64_t width = path.shares.empty() ? 0 : width_of_path();
    const bool is_narrow = width < std::ssize(trace_.threads);
    const double cost = claim_idling(is_narrow ? path_cost : path_cost - check_balance(0));
    if (is_narrow) check_balance(cost);
    if (notable(cost) && width > 0) found_.push_back(path_diagnosis(cost, width));
  }

  [[nodiscard]] Diagnosis path_diagnosis(double cost, std::int64_t width) const {
    const CriticalPath& path = analysis_.path;
    const int longest = path.shares.front().statement;
    const std::string& label = trace_.statements[longest].label;
    const std::string busy = fmt::format("work for only {:.1f} of {}", path.parallelism(), all_workers());
    const std::string facts =
        fmt::format("The critical path has {} and takes {}, of {} of work, which allows a parallelism of {:.1f}. ",
                    words::counted(std::ssize(path.fragments), "fragment"), words::duration(path.seconds),
                    words::duration(path.work), path.parallelism());
    if (width >= std::ssize(trace_.threads)) {
      return {Kind::uneven,
              cost,
              fmt::format("Unequal fragments of {} leave {}", label, busy),
              facts + "There are enough fragments, but all wait for the longest: even them out, or cut them finer.",
              {longest}};
    }
    if (has_loop_within(longest, width)) {
      return {Kind::too_few,
              cost,
              fmt::format("Only {} at a time for {}: {}", words::counted(width, "fragment"), all_workers(),
                          cut_advice(trace_, longest, Wanted::more_fragments)),
              facts + "Each worker needs a fragment of its own, and a few each even out their loads.",
              {longest}};
    }
    std::vector<int> lines;
    for (const CriticalPath::Share& share : path.shares) {
      const bool matters = lines.empty() || share.seconds >= kNotableShare * path.seconds;
      if (matters && lines.size() < kMostStatements) lines.push_back(share.statement);
    }
    return {Kind::serial, cost, fmt::format("A serial chain through {} leaves {}", label, busy),
            facts + "More workers cannot help: break the chain, or split its fragments.", lines};
  }

  /// The statement with the most recorded time on the rank, if there is one.
  [[nodiscard]] std::vector<int> longest_on(int rank) const {
    std::vector<double> seconds(trace_.statements.size());
    for (const FragmentEvent& fragment : trace_.events.fragments) {
      if (fragment.rank == rank) seconds[fragment.statement] += fragment.seconds;
    }
    const auto longest = std::ranges::max_element(seconds);
    if (longest == seconds.end() || *longest == 0) return {};
    return {static_cast<int>(longest - seconds.begin())};
  }

  /// Returns the cost.
  double check_balance(double explained) {
    const auto computing = [](const auto& rank) { return rank.second.computing; };
    const auto& [busiest, time] = *std::ranges::max_element(analysis_.ranks, {}, computing);
    const auto ranks = static_cast<double>(analysis_.ranks.size());
    const double total = analysis_.time.computing;
    const double cost = claim_idling((time.computing * ranks - total) / workers_ - explained);
    if (!notable(cost)) return cost;
    const std::string headline =
        ranks <= 4
            ? fmt::format("Rank {} has {} of the work", busiest, words::percent(time.computing, total))
            : fmt::format("Rank {} has {:.1f} times its share of the work", busiest, time.computing * ranks / total);
    found_.push_back(
        {Kind::unbalanced, cost, headline,
         fmt::format("It computes for {} and the average rank for {}, so the others wait for it. Even out the "
                     "fragments' sizes or their locators, or use fewer ranks with more threads, which share work.",
                     words::duration(time.computing), words::duration(total / ranks)),
         longest_on(busiest)});
    return cost;
  }

  void check_time_loops() {
    for (const TimeLoop& loop : find_time_loops(trace_)) {
      std::optional<Diagnosis> advice;
      const double waiting = loop.share_of_idling * unexplained_idling_;
      const double ordinary = (loop.fragments - loop.replayed) / static_cast<double>(analysis_.fragments);
      const bool has_overhead = notable(ordinary * runtime_cost()) && loop.seconds < kShortFragment * loop.fragments;
      if (!has_overhead && !notable(waiting) && !notable(loop.seconds / workers_)) continue;
      if (could_run_ahead(loop)) {
        advice = advise_running_ahead(trace_, loop, notable(waiting) ? claim_idling(waiting) : 0, of_run(waiting));
      } else {
        advice = advise_recording(trace_, loop, has_overhead);
      }
      if (advice) found_.push_back(*std::move(advice));
    }
  }

  /// Undone assignments and reductions are part of the runtime's time.
  void check_guesses() {
    double cost = 0;
    for (const TracedStatement& statement : trace_.statements) {
      if (statement.undone_twin >= 0 && statement.kind == TracedStatement::Kind::code)
        cost += trace_.statements[statement.undone_twin].seconds / workers_;
    }
    if (notable(cost)) found_.push_back(blame_guesses(trace_, cost, of_run(cost)));
  }

  void check_communication() {
    const double transport = analysis_.time.communication / workers_;
    const double waiting = claim_idling(share_of_idling_in_flight(trace_.events) * analysis_.time.idle / workers_);
    const std::int64_t messages = analysis_.messages;
    if (!notable(transport + waiting) || messages == 0) return;
    found_.push_back(
        {Kind::communication, transport + waiting,
         fmt::format("Communication takes {} of the time", of_run(transport + waiting)),
         fmt::format("Workers spend {} in the transport and {} waiting for messages under way. The ranks "
                     "sent {} of {} on average. Send slices in place of whole blocks, give each rank "
                     "more work between exchanges, or use fewer ranks with more threads. Other processes on the "
                     "same CPUs also make ranks wait for messages.",
                     of_run(transport), of_run(waiting), words::counted(messages, "message"),
                     words::bytes(analysis_.message_bytes / static_cast<double>(messages)))});
  }

  void check_idling() {
    if (!notable(unexplained_idling_)) return;
    found_.push_back({Kind::idle, unexplained_idling_,
                      fmt::format("Workers idle for {} of the time with no single cause", of_run(unexplained_idling_)),
                      "The critical path, the ranks' totals and messages do not explain this part. Look in the "
                      "timeline for steps in which all wait for the slowest worker. Other processes on the same CPUs "
                      "have the same effect."});
  }

  void add_all_clear() {
    found_.push_back(
        {Kind::all_clear, 0,
         fmt::format("No bottleneck stands out: workers compute for {} of the time",
                     of_run(analysis_.time.computing / workers_)),
         "No single cause costs a tenth of the run. More speed must come from the code fragments themselves, or from "
         "fragment sizes that suit the cache, which mdl-frag tune finds.",
         analysis_.by_time.empty() ? std::vector<int>() : std::vector{analysis_.by_time.front()}});
  }

  const Trace& trace_;
  const Analysis& analysis_;
  double workers_;
  double run_;  ///< The average worker's seconds, without the tracing of replays.
  double unexplained_idling_;
  std::vector<Diagnosis> found_;
};

}  // namespace

std::vector<Diagnosis> diagnose(const Trace& trace, const Analysis& analysis) {
  return Diagnostician(trace, analysis).run();
}

}  // namespace frag::tools

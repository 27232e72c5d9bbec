// Made-up traces whose right answers are known, and the report of a file as a user gets it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tools/report/analysis/analysis.hpp"

namespace frag::tools::testing {

/// Times are microseconds, and strings go into the JSON as they are. Statement 0 is `relax` at line 2 of heat.fa, 1 is
/// `update` at line 3, 2 is a `sum` and 3 a gate. A thread's time that nothing covers is the runtime's.
class TraceText {
 public:
  struct Fragment {
    int worker = 0;  ///< Counted over all ranks.
    double start = 0;
    double length = 0;
    std::vector<int> after;
    std::string indices;  ///< As `"t":3,"j":1`.
    int statement = 0;
  };

  TraceText(int ranks, int threads, double length);

  /// Returns its id.
  int fragment(const Fragment& fragment);
  /// One that ran in vain.
  void undone(const Fragment& fragment);
  void wait(int worker, double start, double length);
  void communicate(int worker, double start, double length);
  void message(int from_worker, int to_worker, double sent, double received, int bytes);
  void memory(int rank, double time, int bytes);
  void parameter(const std::string& name, int value, bool tunable);
  /// Makes statement 4 a loop over `t` around the others, at line 1. `fields` are the rest of its entry in "loops".
  /// `tracing` is the time that it took to trace each replayed fragment.
  void loop(const std::string& fields, bool is_replayed, double tracing);

  /// Makes each thread idle from the end of its last slice.
  void idle_to_the_end();

  /// The events come last first, since their order must not matter.
  [[nodiscard]] std::string text() const;

 private:
  struct Totals {
    int count = 0;
    double amount = 0;
  };
  struct Worker {
    TimeSplit time;
    double busy_until = 0;
  };

  [[nodiscard]] std::string place(int worker, double time) const;
  [[nodiscard]] std::string totals() const;
  void slice(const std::string& category, int worker, double start, double length, const std::string& args = "");

  int ranks_;
  int threads_;
  double length_;
  int next_id_ = 0;
  std::vector<Worker> workers_;
  std::vector<Totals> statements_;
  std::vector<Totals> undone_;  ///< By statement.
  std::string loop_;
  bool is_replayed_ = false;
  double tracing_ = 0;
  std::map<std::pair<int, int>, Totals> traffic_;
  std::vector<std::string> events_;
  std::vector<std::string> parameters_;
};

/// Two ranks of one thread and 100 µs, with one event of each kind. `relax` (t = 3, j = 1) takes the first 40 µs of
/// rank 0, and `update` waits for it on rank 1.
TraceText small_trace();

/// A sweep of two tunables in two layouts, with a failed point whose reason is `out of memory`.
std::string small_tuning();

/// Markup, a terminal's escape sequences and a byte that is not UTF-8, as the inside of a JSON string.
inline constexpr const char* kAwkwardText =
    R"(</script><!--<script><img src=x onerror=\"fail()\">'&amp;\u001b[2J\u009b\u0007{0})"
    "\xFF";

Analysis analysis_of(const std::string& text);

struct Reported {
  std::string summary;
  std::string page;
};

Reported reported(const std::string& text);

}  // namespace frag::tools::testing

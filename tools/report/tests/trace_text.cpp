#include "tools/report/tests/trace_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "harness/files.hpp"
#include "tools/report/input/read_trace.hpp"
#include "tools/report/report.hpp"

namespace frag::tools::testing {
namespace {

constexpr int kSum = 2;
constexpr int kGate = 3;
constexpr const char* kMachine = R"("machine":{"processor":"Test CPU","cpus":4096,"cache_bytes":1048576})";

}  // namespace

TraceText::TraceText(int ranks, int threads, double length)
    : ranks_(ranks),
      threads_(threads),
      length_(length),
      workers_(std::size_t{1} * ranks * threads),
      statements_(4),
      undone_(4) {
  events_.emplace_back(R"({"ph":"M","name":"process_name","pid":0,"tid":0,"args":{"name":"rank 0"}})");
}

std::string TraceText::place(int worker, double time) const {
  return fmt::format(R"("pid":{},"tid":{},"ts":{})", worker / threads_, worker % threads_, time);
}

void TraceText::slice(const std::string& category, int worker, double start, double length, const std::string& args) {
  events_.push_back(fmt::format(R"({{"ph":"{}","cat":"{}",{},"dur":{},"args":{{{}}}}})", category == "gate" ? 'i' : 'X',
                                category, place(worker, start), length, args));
  workers_[worker].busy_until = std::max(workers_[worker].busy_until, start + length);
}

int TraceText::fragment(const Fragment& fragment) {
  slice(fragment.statement == kGate ? "gate" : "fragment", fragment.worker, fragment.start, fragment.length,
        fmt::format(R"("indices":{{{}}},"statement":{},"id":{},"after":[{}])", fragment.indices, fragment.statement,
                    next_id_, fmt::join(fragment.after, ",")));
  ++statements_[fragment.statement].count;
  statements_[fragment.statement].amount += fragment.length;
  if (fragment.statement < kSum) workers_[fragment.worker].time.computing += fragment.length;
  return next_id_++;
}

void TraceText::undone(const Fragment& fragment) {
  slice("undone", fragment.worker, fragment.start, fragment.length,
        fmt::format(R"("indices":{{{}}},"statement":{})", fragment.indices, fragment.statement));
  for (Totals* const totals : {&statements_[fragment.statement], &undone_[fragment.statement]})
    *totals = {totals->count + 1, totals->amount + fragment.length};
  workers_[fragment.worker].time.computing += fragment.length;
}

void TraceText::loop(const std::string& fields, bool is_replayed, double tracing) {
  loop_ = fmt::format(R"("loops":[{{"statement":4,"counter":"t","inside":[0,1,2,3],{}}}],)", fields);
  is_replayed_ = is_replayed;
  tracing_ = tracing;
}

void TraceText::wait(int worker, double start, double length) {
  slice("wait", worker, start, length);
  workers_[worker].time.idle += length;
}

void TraceText::communicate(int worker, double start, double length) {
  slice("communication", worker, start, length);
  workers_[worker].time.communication += length;
}

void TraceText::message(int from_worker, int to_worker, double sent, double received, int bytes) {
  const std::size_t id = events_.size();
  events_.push_back(fmt::format(R"({{"ph":"s","cat":"message","id":{},{},"args":{{"bytes":{}}}}})", id,
                                place(from_worker, sent), bytes));
  events_.push_back(fmt::format(R"({{"ph":"f","cat":"message","id":{},{}}})", id, place(to_worker, received)));
  Totals& pair = traffic_[{from_worker / threads_, to_worker / threads_}];
  pair = {pair.count + 1, pair.amount + bytes};
}

void TraceText::memory(int rank, double time, int bytes) {
  events_.push_back(fmt::format(R"({{"ph":"C","pid":{},"ts":{},"args":{{"bytes":{}}}}})", rank, time, bytes));
}

void TraceText::parameter(const std::string& name, int value, bool tunable) {
  parameters_.push_back(fmt::format(R"({{"name":"{}","tunable":{},"value":{}}})", name, tunable, value));
}

void TraceText::idle_to_the_end() {
  for (int worker = 0; worker < std::ssize(workers_); ++worker) {
    const double from = workers_[worker].busy_until;
    if (from < length_) wait(worker, from, length_ - from);
  }
}

std::string TraceText::totals() const {
  std::vector<std::string> statements;
  for (const auto& [label, kind] :
       {std::pair{"relax", "code"}, {"update", "code"}, {"sum", "builtin"}, {"if", "gate"}}) {
    const Totals& totals = statements_[statements.size()];
    const Totals& undone = undone_[statements.size()];
    // Without a loop, it has only the fields of the first release.
    const std::string replays =
        loop_.empty() ? ""
                      : fmt::format(R"(,"replayed":{},"tracing_seconds":{},"undone":{},"undone_seconds":{})",
                                    is_replayed_ ? totals.count : 0, tracing_ * totals.count / 1e6, undone.count,
                                    undone.amount / 1e6);
    statements.push_back(fmt::format(R"({{"label":"{}","kind":"{}","source":0,"line":{},"count":{},"seconds":{}{}}})",
                                     label, kind, statements.size() + 2, totals.count, totals.amount / 1e6, replays));
  }
  if (!loop_.empty())
    statements.emplace_back(R"({"label":"while","kind":"gate","source":0,"line":1,"count":0,"seconds":0})");
  std::vector<std::string> threads;
  for (const auto& [time, busy_until] : workers_) {
    threads.push_back(
        fmt::format(R"({{"rank":{},"thread":{},"computing":{},"communication":{},"idle":{},"seconds":{}}})",
                    threads.size() / threads_, threads.size() % threads_, time.computing / 1e6,
                    time.communication / 1e6, time.idle / 1e6, length_ / 1e6));
  }
  std::vector<std::string> messages;
  for (const auto& [pair, totals] : traffic_) {
    messages.push_back(fmt::format(R"({{"from":{},"to":{},"count":{},"bytes":{}}})", pair.first, pair.second,
                                   totals.count, totals.amount));
  }
  return fmt::format(R"({}"statements":[{}],"threads":[{}],"messages":[{}],"peak_live_bytes":[2048])", loop_,
                     fmt::join(statements, ","), fmt::join(threads, ","), fmt::join(messages, ","));
}

std::string TraceText::text() const {
  return fmt::format(R"({{"traceEvents":[
{}
],"otherData":{{"format":"mdl-frag-trace","version":1,"program":"heat",{},"ranks":{},"workers":{},"seconds":{},
"error":"","parameters":[{}],"range":"","dropped":{{"events":0,"after_seconds":0}},"clock_error_seconds":1e-6,
"sources":[{{"path":"heat.fa","text":"sub main() {{\r\n  relax(x);\r\n  update(x);\r\n  s = sum(x);\r\n}}\r\n"}}],
{}}}}})",
                     fmt::join(events_.rbegin(), events_.rend(), ",\n"), kMachine, ranks_, threads_, length_ / 1e6,
                     fmt::join(parameters_, ","), totals());
}

TraceText small_trace() {
  TraceText trace(2, 1, 100);
  trace.parameter("m", 8, true);
  const int relax = trace.fragment({.length = 40, .indices = R"("t":3,"j":1)"});
  trace.communicate(0, 40, 2);
  trace.message(0, 1, 40, 50, 4096);
  trace.wait(1, 0, 50);
  const int gate = trace.fragment({.worker = 1, .start = 50, .after = {relax}, .statement = kGate});
  trace.fragment({1, 56, 44, {gate}, R"("far":-9223372036854775807)", 1});
  trace.memory(0, 0, 1024);
  trace.memory(1, 60, 2048);
  trace.idle_to_the_end();
  return trace;
}

std::string small_tuning() {
  const auto ok = [](double seconds) { return fmt::format(R"({{"outcome":"ok","seconds":{}}})", seconds); };
  std::vector<std::string> points;
  for (const int ranks : {1, 2}) {
    for (const int m : {1, 8, 64}) {
      for (const int depth : {1, 2}) {
        const double seconds = (m == 8 ? 1 : 2) * depth * ranks;
        const std::string trials = m == 64 && depth == 2 && ranks == 1
                                       ? ok(0.1) + R"(,{"outcome":"failed","seconds":0.1,"reason":"out of memory"})"
                                       : ok(0.9 * seconds) + ',' + ok(seconds) + ',' + ok(1.1 * seconds);
        points.push_back(fmt::format(R"({{"values":{{"m":{},"depth":{}}},"ranks":{},"threads":{},"default":{},)"
                                     R"("trials":[{}]}})",
                                     m, depth, ranks, 2 / ranks, m == 1 && depth == 1, trials));
      }
    }
  }
  return fmt::format(R"({{"format":"mdl-frag-tuning","version":1,"program":"heat",{},"parameters":{{"M":1000}},
"tunables":["m","depth"],"mode":"sweep","complete":true,"seconds":60,"points":[{}],"best":[
{{"parameters":{{"M":1000}},"tunables":{{"m":8,"depth":1}},"ranks":1,"threads":2,"seconds":1}},
{{"parameters":{{"M":1000}},"tunables":{{"m":8,"depth":1}},"ranks":2,"threads":1,"seconds":2}}]}})",
                     kMachine, fmt::join(points, ","));
}

Analysis analysis_of(const std::string& text) {
  const harness::ScratchFolder folder;
  return analyse(read_trace(folder.write("trace.json", text)).value());
}

Reported reported(const std::string& text) {
  const harness::ScratchFolder folder;
  ::testing::internal::CaptureStdout();
  EXPECT_NO_THROW(report({folder.write("input.json", text), folder / "page.html"}));
  return {::testing::internal::GetCapturedStdout(), folder.read("page.html")};
}

}  // namespace frag::tools::testing

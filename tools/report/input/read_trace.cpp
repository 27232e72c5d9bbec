// Tells our files from others, reads a trace's totals, and holds its events against them.
#include "tools/report/input/read_trace.hpp"

#include <stdexcept>

#include <fmt/format.h>

#include "tools/report/input/json_file.hpp"

namespace frag::tools {
namespace {

using nlohmann::json;

constexpr int kTraceVersion = 1;
constexpr int kMostRanks = 1 << 24;

/// An object of the file, whose getters throw a message that names the field.
class Fields {
 public:
  Fields(const json& object, std::string path) : object_(&object), path_(std::move(path)) {}

  [[nodiscard]] bool has(const char* name) const { return object_->contains(name); }
  [[nodiscard]] const json& any(const char* name) const { return get(name, &json::is_primitive); }
  [[nodiscard]] std::string text(const char* name) const { return get(name, &json::is_string); }
  [[nodiscard]] bool flag(const char* name) const { return get(name, &json::is_boolean); }
  [[nodiscard]] Fields object(const char* name) const { return {get(name, &json::is_object), path_ + '.' + name}; }

  [[nodiscard]] std::int64_t count(const char* name) const { return checked_count(any(name), name); }
  [[nodiscard]] std::int64_t count_or_zero(const char* name) const { return has(name) ? count(name) : 0; }

  [[nodiscard]] int between(const char* name, std::int64_t lowest, std::int64_t highest = INT32_MAX) const {
    const std::int64_t value = get(name, &json::is_number_integer);
    if (value >= lowest && value <= highest) return static_cast<int>(value);
    throw std::runtime_error(fmt::format("{}.{} is {}, outside {}..{}", path_, name, value, lowest, highest));
  }

  [[nodiscard]] double seconds(const char* name) const {
    const double value = get(name, &json::is_number);
    if (value < 0 || value > 1e15) reject(name);
    return value;
  }

  [[nodiscard]] std::vector<Fields> objects(const char* name) const {
    std::vector<Fields> items;
    for (const json& item : get(name, &json::is_array)) {
      items.emplace_back(item, fmt::format("{}.{}[{}]", path_, name, items.size()));
    }
    return items;
  }

  [[nodiscard]] std::vector<std::int64_t> counts(const char* name) const {
    std::vector<std::int64_t> items;
    for (const json& item : get(name, &json::is_array)) items.push_back(checked_count(item, name));
    return items;
  }

  [[noreturn]] void reject(const char* name) const {
    throw std::runtime_error(fmt::format("{}.{} is missing or not valid", path_, name));
  }

 private:
  const json& get(const char* name, bool (json::*has_type)() const noexcept) const {
    const auto found = object_->find(name);
    if (found == object_->end() || !((*found).*has_type)()) reject(name);
    return *found;
  }

  /// The limit lets counts be added up.
  std::int64_t checked_count(const json& value, const char* name) const {
    if (!value.is_number_integer() || value < 0 || value > (std::int64_t{1} << 53)) reject(name);
    return value;
  }

  const json* object_;
  std::string path_;
};

TracedParameter read_parameter(const Fields& fields) {
  const json& value = fields.any("value");
  return {.name = fields.text("name"),
          .value = value.is_string() ? value.get<std::string>() : value.dump(),
          .integer = value.is_number_integer() ? value.get<std::int64_t>() : 0,
          .tunable = fields.flag("tunable")};
}

TracedStatement read_statement(const Fields& fields, std::int64_t sources) {
  using Kind = TracedStatement::Kind;
  const std::string kind = fields.text("kind");
  if (kind != "code" && kind != "builtin" && kind != "gate") fields.reject("kind");
  return {.label = fields.text("label"),
          .kind = kind == "code" ? Kind::code : (kind == "builtin" ? Kind::builtin : Kind::gate),
          .source = fields.between("source", -1, sources - 1),
          .line = fields.between("line", 0),
          .count = fields.count("count"),
          .seconds = fields.seconds("seconds"),
          .arcs = fields.count_or_zero("arcs"),
          .stored_arcs = fields.count_or_zero("stored_arcs"),
          .offers = fields.count_or_zero("offers"),
          .replayed = fields.count_or_zero("replayed"),
          .tracing_seconds = fields.has("tracing_seconds") ? fields.seconds("tracing_seconds") : 0};
}

/// Adds the twin of a statement that has undone fragments.
void split_off_undone(Trace& trace, int id, const Fields& fields) {
  const std::int64_t count = fields.count_or_zero("undone");
  if (count == 0) return;
  TracedStatement& statement = trace.statements[id];
  const TracedStatement twin{.label = statement.label + " (undone)",
                             .kind = statement.kind,
                             .source = statement.source,
                             .line = statement.line,
                             .count = count,
                             .seconds = fields.seconds("undone_seconds"),
                             .replayed = count};
  // After a crash, the totals of one thread may be a step behind another's.
  statement.count -= std::min(count, statement.count);
  statement.replayed -= std::min(count, statement.replayed);
  statement.seconds -= std::min(twin.seconds, statement.seconds);
  statement.undone_twin = static_cast<int>(trace.statements.size());
  trace.statements.push_back(twin);
}

TracedLoop read_loop(const Fields& fields, std::int64_t statements) {
  TracedLoop loop{.statement = fields.between("statement", 0, statements - 1),
                  .counter = fields.text("counter"),
                  .is_recordable = fields.flag("recordable")};
  for (const std::int64_t statement : fields.counts("inside")) {
    if (statement >= statements) fields.reject("inside");
    loop.inside.push_back(static_cast<int>(statement));
  }
  if (fields.has("test")) {
    const Fields test = fields.object("test");
    loop.test = {test.between("statement", 0, statements - 1), test.flag("is_used_inside"), test.flag("has_run_ahead")};
  }
  return loop;
}

TracedThread read_thread(const Fields& fields, int ranks) {
  TimeSplit time{.computing = fields.seconds("computing"),
                 .communication = fields.seconds("communication"),
                 .idle = fields.seconds("idle")};
  time.runtime = std::max(0.0, fields.seconds("seconds") - time.total());
  return {fields.between("rank", 0, ranks - 1), fields.between("thread", 0), time};
}

Trace read_totals(const Fields& run) {
  Trace trace{.program = run.text("program"),
              .processor = run.object("machine").text("processor"),
              .cpus = run.object("machine").between("cpus", 0),
              .cache_bytes = run.object("machine").count_or_zero("cache_bytes"),
              .ranks = run.between("ranks", 1, kMostRanks),
              .workers = run.between("workers", 1),
              .seconds = run.seconds("seconds"),
              .error = run.text("error"),
              .range = run.text("range"),
              .dropped_events = run.object("dropped").count("events"),
              .dropped_after = run.object("dropped").seconds("after_seconds"),
              .clock_error = run.seconds("clock_error_seconds"),
              .peak_live_bytes = run.counts("peak_live_bytes")};
  for (const Fields& parameter : run.objects("parameters")) trace.parameters.push_back(read_parameter(parameter));
  for (const Fields& source : run.objects("sources")) {
    trace.sources.push_back({source.text("path"), source.text("text")});
  }
  for (const Fields& statement : run.objects("statements")) {
    trace.statements.push_back(read_statement(statement, std::ssize(trace.sources)));
  }
  for (const Fields& loop : run.has("loops") ? run.objects("loops") : std::vector<Fields>())
    trace.loops.push_back(read_loop(loop, std::ssize(trace.statements)));
  for (const Fields& pair : run.objects("messages")) {
    trace.traffic.push_back({pair.between("from", 0, trace.ranks - 1), pair.between("to", 0, trace.ranks - 1),
                             pair.count("count"), pair.count("bytes")});
  }
  for (const Fields& thread : run.objects("threads")) trace.threads.push_back(read_thread(thread, trace.ranks));
  std::ranges::sort(trace.threads, {}, &TracedThread::place);
  const bool repeats = std::ranges::adjacent_find(trace.threads, {}, &TracedThread::place) != trace.threads.end();
  if (trace.threads.empty() || repeats) run.reject("threads");
  return trace;
}

void check_events(const Trace& trace) {
  const auto check_place = [&](const Moment& moment) {
    if (trace.lane(moment) >= 0) return;
    throw std::runtime_error(
        fmt::format("an event is on thread {} of rank {}, which the run does not have", moment.thread, moment.rank));
  };
  const TraceEvents& events = trace.events;
  for (const FragmentEvent& fragment : events.fragments) {
    check_place(fragment);
    if (fragment.statement >= std::ssize(trace.statements)) {
      throw std::runtime_error(fmt::format("the event with id {} names statement {}, which the trace does not have",
                                           fragment.id, fragment.statement));
    }
    for (const int cause : events.after(fragment)) {
      if (cause < std::ssize(events.fragments)) continue;
      throw std::runtime_error(
          fmt::format("the event with id {} comes after id {}, which the trace does not have", fragment.id, cause));
    }
  }
  for (const FragmentEvent& fragment : events.undone) {
    check_place(fragment);
    if (fragment.statement < std::ssize(trace.statements)) continue;
    throw std::runtime_error(
        fmt::format("an undone event names statement {}, which the trace does not have", fragment.statement));
  }
  for (const Slice& wait : events.waits) check_place(wait);
  for (const Slice& communication : events.communications) check_place(communication);
  for (const MessageEvent& message : events.messages) {
    check_place(message.sent);
    check_place(message.received);
  }
  if (!events.memory.empty() && events.memory.back().rank >= trace.ranks) {
    throw std::runtime_error(
        fmt::format("an event is on rank {}, which the run does not have", events.memory.back().rank));
  }
}

bool has_format(const json& object, const char* format) {
  return object.contains("format") && object["format"] == format;
}

const char* what_else(const json& root) {
  if (has_format(root, "mdl-frag-stats")) return "it holds the counters of --stats; a report needs the file of --trace";
  if (root.contains("traceEvents") || (root.is_array() && !root.empty() && root[0].contains("ph"))) {
    return "it is a trace, but not one that an mdl-frag program wrote with --trace";
  }
  return "it is JSON, but neither a trace (PROGRAM --trace FILE) nor a tuning file (mdl-frag tune -o FILE)";
}

}  // namespace

std::optional<Trace> read_trace(const std::string& path) {
  EventReader events;
  const json root = read_json_file(path, events);
  if (has_format(root, "mdl-frag-tuning")) return std::nullopt;
  if (!root.contains("otherData") || !has_format(root["otherData"], "mdl-frag-trace")) {
    throw std::runtime_error(what_else(root));
  }

  const Fields run(root["otherData"], "otherData");
  if (const int version = run.between("version", 1); version > kTraceVersion) {
    throw std::runtime_error(fmt::format(
        "it is a trace of version {}, and this mdl-frag reads version {}; use a newer one", version, kTraceVersion));
  }
  if (!root.contains("traceEvents") || !root["traceEvents"].is_array()) {
    throw std::runtime_error("traceEvents is missing or not valid");
  }
  Trace trace = read_totals(run);
  trace.events = events.finish();
  check_events(trace);
  for (int id = 0; const Fields& statement : run.objects("statements")) split_off_undone(trace, id++, statement);
  for (FragmentEvent& fragment : trace.events.undone)
    fragment.statement = std::max(fragment.statement, trace.statements[fragment.statement].undone_twin);
  return trace;
}

}  // namespace frag::tools

#include "runtime/formats/trace_file.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace frag::rt {
namespace {

constexpr int kTraceVersion = 1;

double seconds_of(Int nanoseconds) { return static_cast<double>(nanoseconds) / 1e9; }

struct TracedStatement {
  const char* label;
  Location location;
  const char* kind;
};

std::vector<TracedStatement> statements_of(const Program& program) {
  std::vector<TracedStatement> all;
  for (const NodeInfo& node : program.nodes) {
    const bool is_code = node.function != nullptr || node.kind == NodeKind::instance;
    all.push_back({node.label, node.location, is_code ? "code" : node.kind <= NodeKind::print ? "builtin" : "gate"});
  }
  for (const StepInfo& step : program.steps)
    all.push_back({step.label, step.location, step.is_users_code ? "code" : "builtin"});
  return all;
}

trace::Spellings spellings_of(const Program& program) {
  trace::Spellings spellings{.variables = {json_text(trace::kPieceName)}};
  for (const TracedStatement& node : statements_of(program)) {
    spellings.labels.push_back(json_text(node.label));
    spellings.places.push_back(json_text(
        fmt::format("{}:{}", std::filesystem::path(node.location.file).filename().string(), node.location.line)));
  }
  for (const char* variable : program.variables) spellings.variables.push_back(json_text(variable));
  return spellings;
}

Json statements_json(const Program& program, const std::vector<trace::RankTrace>& ranks) {
  Json statements = Json::array();
  for (const TracedStatement& node : statements_of(program)) {
    const std::size_t statement = statements.size();
    trace::Sum runs;
    trace::Routing routing;
    trace::Replayed replayed;
    for (const trace::RankTrace& rank : ranks) {
      for (const trace::ThreadTrace& thread : rank.threads) {
        runs.count += thread.statements[statement].count;
        runs.amount += thread.statements[statement].amount;
        routing.arcs += thread.routing[statement].arcs;
        routing.stored_arcs += thread.routing[statement].stored_arcs;
        routing.offers += thread.routing[statement].offers;
        replayed.runs.count += thread.replayed[statement].runs.count;
        replayed.runs.amount += thread.replayed[statement].runs.amount;
        replayed.undone.count += thread.replayed[statement].undone.count;
        replayed.undone.amount += thread.replayed[statement].undone.amount;
      }
    }
    const auto* const source =
        std::ranges::find(program.sources, std::string_view(node.location.file), &SourceInfo::path);
    statements.push_back({{"label", node.label},
                          {"kind", node.kind},
                          {"source", source == program.sources.end() ? -1 : source - program.sources.begin()},
                          {"line", node.location.line},
                          {"column", node.location.column},
                          {"count", runs.count},
                          {"seconds", seconds_of(runs.amount)},
                          {"arcs", routing.arcs},
                          {"stored_arcs", routing.stored_arcs},
                          {"offers", routing.offers},
                          {"replayed", replayed.runs.count},
                          {"tracing_seconds", seconds_of(replayed.runs.amount)},
                          {"undone", replayed.undone.count},
                          {"undone_seconds", seconds_of(replayed.undone.amount)}});
  }
  return statements;
}

/// Also those of the subs that it calls.
std::set<int> statements_inside(const Program& program, const NodeInfo& loop) {
  std::set<int> inside;
  for (std::vector bodies{loop.body}; !bodies.empty();) {
    const BlockInfo& block = program.blocks[bodies.back()];
    bodies.pop_back();
    for (int statement = block.first_node; statement < block.first_node + block.node_count; ++statement) {
      const int body = program.nodes[statement].body;
      if (inside.insert(statement).second && body >= 0) bodies.push_back(body);
    }
  }
  return inside;
}

/// By variable: whether it is an index of some recorded step.
std::vector<bool> find_used_variables(const Program& program, const std::vector<trace::RankTrace>& ranks) {
  std::vector<bool> is_used(program.variables.count);
  for (const trace::RankTrace& rank : ranks) {
    for (const trace::ThreadTrace& thread : rank.threads) {
      for (std::size_t at = 0; at < thread.records.size();) {
        const auto& record = reinterpret_cast<const trace::Record&>(thread.records[at]);
        for (std::size_t k = 0; k < record.index_words; k += 2) {
          if (record.indices()[k] != trace::kPiece) is_used[record.indices()[k]] = true;
        }
        at += trace::kRecordWords + record.word_count;
      }
    }
  }
  return is_used;
}

/// Only those that have run: an event does not tell apart two loops that call one sub, and whose counters have one
/// name.
Json loops_json(const Program& program, const std::vector<trace::RankTrace>& ranks) {
  const std::vector<bool> is_used = find_used_variables(program, ranks);
  Json loops = Json::array();
  for (const NodeInfo& node : program.nodes) {
    if (node.kind < NodeKind::for_loop || node.spread != Spread::none ||
        (node.flags & (NodeInfo::kDescending | NodeInfo::kLinksLevels)) != 0)
      continue;
    const BlockInfo& body = program.blocks[node.body];
    if (!is_used[body.first_variable]) continue;
    Json loop = {{"statement", &node - program.nodes.begin()},
                 {"counter", program.variables[body.first_variable]},
                 {"inside", statements_inside(program, node)},
                 {"recordable", node.time_loop != nullptr}};
    if (node.kind == NodeKind::while_loop && node.time_loop != nullptr) {
      loop["test"] = {{"statement", body.first_node},
                      {"is_used_inside", (program.nodes[body.first_node].flags & NodeInfo::kVaries) != 0},
                      {"has_run_ahead", node.time_loop->runs_ahead != nullptr}};
    }
    loops.push_back(std::move(loop));
  }
  return loops;
}

void add_totals(Json& data, const trace::RankTrace& rank) {
  std::vector<trace::Sum> sent(rank.threads.front().sent.size());
  for (std::size_t number = 0; number < rank.threads.size(); ++number) {
    const trace::ThreadTrace& thread = rank.threads[number];
    Int fragments = 0;
    for (const trace::Sum& runs : thread.statements) fragments += runs.count;
    data["threads"].push_back({{"rank", rank.rank},
                               {"thread", number},
                               {"fragments", fragments},
                               {"computing", seconds_of(std::max<Int>(0, thread.totals.computing))},
                               {"communication", seconds_of(thread.totals.communication)},
                               {"idle", seconds_of(thread.totals.idle)},
                               {"seconds", seconds_of(rank.end.own - rank.start.own)}});
    for (std::size_t to = 0; to < sent.size(); ++to) {
      sent[to].count += thread.sent[to].count;
      sent[to].amount += thread.sent[to].amount;
    }
  }
  for (std::size_t to = 0; to < sent.size(); ++to) {
    if (sent[to].count > 0)
      data["messages"].push_back(
          {{"from", rank.rank}, {"to", to}, {"count", sent[to].count}, {"bytes", sent[to].amount}});
  }
  data["peak_live_bytes"][rank.rank] = rank.peak_live_bytes;
}

Json other_data(const Program& program, const Description& description, const TracedRun& run) {
  Int first = INT64_MAX;
  Int last = INT64_MIN;
  Int clock_error = 0;
  for (const trace::RankTrace& rank : run.ranks) {
    first = std::min(first, rank.start.common);
    last = std::max(last, rank.end.common);
    clock_error = std::max({clock_error, rank.start.error, rank.end.error});
  }
  Json data = description_json(description, "mdl-frag-trace", kTraceVersion);
  data["seconds"] = seconds_of(last - first);
  data["error"] = run.error;
  data["range"] = run.range;
  data["clock_error_seconds"] = seconds_of(clock_error);
  for (const char* list : {"sources", "threads", "messages"}) data[list] = Json::array();
  for (const SourceInfo& source : program.sources)
    data["sources"].push_back({{"path", source.path}, {"text", source.text}});
  data["statements"] = statements_json(program, run.ranks);
  data["loops"] = loops_json(program, run.ranks);
  data["peak_live_bytes"] = std::vector<int>(description.context.ranks);
  for (const trace::RankTrace& rank : run.ranks) add_totals(data, rank);
  return data;
}

}  // namespace

// Some versions of Perfetto stop reading at a key that they do not know, so the events come first.
trace::Loss write_trace(std::FILE* file, const Program& program, const Description& description, const TracedRun& run,
                        std::size_t limit_bytes) {
  constexpr std::size_t kFrameBytes = 256;  // For the keys below.
  Json data = other_data(program, description, run);
  const std::size_t room = limit_bytes - std::min(limit_bytes, json_text(data).size() + kFrameBytes);
  std::fputs("{\"traceEvents\":[\n", file);
  const trace::Loss loss = trace::write_events(file, run.ranks, spellings_of(program), room);
  data["dropped"] = {{"events", loss.events}, {"after_seconds", seconds_of(loss.since)}};
  std::fprintf(file, "\n],\n\"displayTimeUnit\":\"ns\",\n\"otherData\":%s}\n", json_text(data).c_str());
  return loss;
}

}  // namespace frag::rt

// What the passes decided, in a few lines whatever the size of the program.
#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compiler/views/name_flow.hpp"
#include "compiler/views/node_text.hpp"
#include "compiler/views/views.hpp"

namespace frag::compiler {
namespace {

/// Items in the order of their first mention, of which it shows a few.
class Topic {
 public:
  void add(std::string item) {
    if (known_.insert(item).second) items_.push_back(std::move(item));
  }

  [[nodiscard]] std::string text(std::string_view title, std::string_view separator = ", ") const {
    constexpr std::size_t kMostShown = 5;
    if (items_.empty()) return "";
    const std::span<const std::string> shown = std::span(items_).first(std::min(kMostShown, items_.size()));
    const std::size_t rest = items_.size() - shown.size();
    return fmt::format("{}{}{}\n", title, fmt::join(shown, separator),
                       rest == 0 ? "" : fmt::format("{}and {} more", separator, rest));
  }

 private:
  std::set<std::string> known_;
  std::vector<std::string> items_;
};

/// Without the folder, which is long for a standard module.
std::string short_line(const lang::Sources& sources, Span span) {
  const std::string line = line_text(sources, span);
  return line.substr(line.rfind('/') + 1);
}

std::string outline_loops(const Graph& graph, const lang::Sources& sources) {
  Topic spread;
  Topic together;
  Topic alone;
  Topic recorded;
  Topic unrecorded;
  for (const Node& loop : graph.nodes) {
    if (!loop.is_loop() || loop.role == LoopRole::ranks) continue;
    const bool is_shared = loop.share == Share::team || loop.share == Share::located_rank;
    (loop.spread != Spread::none ? spread : is_shared ? together : alone).add(short_line(sources, loop.span));
    if (const std::optional<TimeLoop>& facts = loop.time_loop; facts && facts->is_recorded()) {
      const std::string if_periodic = fmt::format(" (if it repeats within {} iterations)", rt::kLongestPeriod);
      recorded.add(short_line(sources, loop.span) + (facts->has_cycles ? if_periodic : "") +
                   (loop.runs_ahead != kNone ? " (may run ahead)" : ""));
    } else if (facts) {
      unrecorded.add(fmt::format("{}{}: at {}, {}", short_line(sources, loop.span),
                                 loop.runs_ahead != kNone ? " (so it cannot run ahead)" : "",
                                 short_line(sources, facts->span), facts->obstacle));
    }
  }
  return spread.text("Loops spread over the workers: ") + together.text("Loops that they go through together: ") +
         alone.text("Loops on one worker: ") + recorded.text("Time loops that are recorded: ") +
         unrecorded.text("Time loops that are not:\n  ", "\n  ");
}

std::string outline_cuts(const Graph& graph, const lang::Sources& sources) {
  if (const std::optional<Obstacle>& obstacle = graph.why_uncut) {
    return fmt::format("No checkpoints: {}{}\n",
                       obstacle->span ? "at " + short_line(sources, *obstacle->span) + ", " : "", obstacle->why);
  }
  Topic cut;
  for (const Node& loop : graph.nodes) {
    if (loop.cut.is_cut) cut.add(short_line(sources, loop.span) + ", " + cut_text(graph, loop));
  }
  return cut.text("Checkpoints cut these loops:\n  ", "\n  ");
}

std::string outline_names(const Graph& graph, const lang::Sources& sources) {
  Topic stored;
  Topic sliced;
  Topic checked;
  Topic tied;
  bool can_distribute = false;
  for (const Node& node : graph.nodes) {
    for (const auto* accesses : {&node.inputs, &node.outputs}) {
      for (const Access& access : *accesses) {
        if (graph.names[access.name].spelling.empty()) continue;
        const auto subject = [&] { return access_text(graph, access) + " at " + short_line(sources, access.span); };
        if (!access.why_stored.empty()) stored.add(subject() + ": " + access.why_stored);
        if (is_cut_at_reader(graph, access)) sliced.add(subject());
      }
    }
    if (node.function == kNone || graph.functions[node.function].is_pure) continue;
    const Function& function = graph.functions[node.function];
    tied.add(function.declaration.spelling);
    can_distribute |= function.is_plain && function.takes(lang::Passing::output);
  }
  for (const Name& name : graph.names) {
    if (name.parameter == kNone && name.rivalry.check != WriteCheck::none && !name.spelling.empty())
      checked.add(name.spelling + " at " + short_line(sources, name.span));
  }
  return stored.text("On the general path:\n  ", "\n  ") + sliced.text("Slices whose whole block travels: ") +
         checked.text("Names that the run checks for second writes: ") +
         tied.text("Functions on rank 0, unless a locator says otherwise: ") +
         (can_distribute ? "  --distribute lets the plain ones with outputs run anywhere.\n" : "");
}

}  // namespace

std::string outline(const Graph& graph, const lang::Sources& sources) {
  return outline_loops(graph, sources) + outline_cuts(graph, sources) + outline_names(graph, sources) +
         "--explain-all goes through each loop and name.\n" + path_totals(graph);
}

}  // namespace frag::compiler

#include "tools/report/analysis/routing.hpp"

#include <fmt/format.h>

#include "tools/words/words.hpp"

namespace frag::tools {
namespace {

// Rough prices, in seconds. Only their ratios matter, but for the last test below.
constexpr double kFragment = 40e-9;
constexpr double kArc = 10e-9;
constexpr double kOffer = 5e-9;
constexpr double kStoredArc = 150e-9;
constexpr double kLeastShare = 0.05;  // Of the runtime's time. Below it, something else is slow.

using Count = std::int64_t TracedStatement::*;

double total_of(const Trace& trace, Count count) {
  double total = 0;
  for (const TracedStatement& statement : trace.statements) total += static_cast<double>(statement.*count);
  return total;
}

}  // namespace

std::optional<Diagnosis> blame_routing(const Trace& trace, const Analysis& analysis, double cost,
                                       const std::string& share) {
  const double arcs = total_of(trace, &TracedStatement::arcs);
  const double plain = kFragment * static_cast<double>(analysis.fragments) + kArc * arcs;
  const double searching = kOffer * std::max(0.0, total_of(trace, &TracedStatement::offers) - arcs);
  const double storing = kStoredArc * total_of(trace, &TracedStatement::stored_arcs);
  if (searching + storing <= std::max(plain, kLeastShare * analysis.time.runtime)) return std::nullopt;

  const bool searches = searching > storing;
  const auto worst = std::ranges::max_element(trace.statements, {},
                                              searches ? &TracedStatement::offers : &TracedStatement::stored_arcs);
  const std::string label = worst->label == "=" ? "an assignment" : worst->label;
  const std::string headline =
      fmt::format("The runtime takes {} of the time, {} {}", share,
                  searches ? "searching for the readers of" : "fetching the stored inputs of", label);
  const std::string explanation =
      searches ? fmt::format(
                     "Its outputs took {} to place, in a run of {}. The cause is the index at which they are "
                     "read, and not the size of the fragments: read them at a loop's counter plus an offset, "
                     "or through a list.",
                     words::counted(worst->offers, "offer"), words::counted(static_cast<std::int64_t>(arcs), "arc"))
               : fmt::format(
                     "It took {} from the store, and each costs as much as several fragments. The cause is an "
                     "index on the general path: mdl-fragc --explain names it, and gives the reason.",
                     words::counted(worst->stored_arcs, "value"));
  return Diagnosis{
      Diagnosis::Kind::routing, cost, headline, explanation, {static_cast<int>(worst - trace.statements.begin())}};
}

}  // namespace frag::tools

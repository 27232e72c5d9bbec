#include "tools/report/analysis/critical_path.hpp"

#include <map>
#include <stdexcept>

namespace frag::tools {
namespace {

/// The seconds of the longest chain that ends in each event. Chains are too long for recursion.
std::vector<double> chain_lengths(const TraceEvents& events) {
  constexpr double kUnseen = -1;
  constexpr double kOpen = -2;
  struct Visit {
    int id;
    std::size_t causes_done = 0;
    double longest_cause = 0;
  };

  std::vector<double> lengths(events.fragments.size(), kUnseen);
  std::vector<Visit> stack;
  for (int root = 0; root < std::ssize(lengths); ++root) {
    if (lengths[root] == kUnseen) stack.push_back({root});
    while (!stack.empty()) {
      Visit& visit = stack.back();
      const std::span<const int> causes = events.after(events.fragments[visit.id]);
      if (visit.causes_done == causes.size()) {
        lengths[visit.id] = visit.longest_cause + events.fragments[visit.id].seconds;
        stack.pop_back();
        continue;
      }
      lengths[visit.id] = kOpen;
      const int cause = causes[visit.causes_done];
      if (lengths[cause] == kOpen) {
        throw std::runtime_error("its events wait for each other in a cycle, through id " + std::to_string(cause));
      }
      if (lengths[cause] == kUnseen) {
        stack.push_back({cause});
      } else {
        visit.longest_cause = std::max(visit.longest_cause, lengths[cause]);
        ++visit.causes_done;
      }
    }
  }
  return lengths;
}

std::vector<CriticalPath::Share> shares_of(const std::vector<int>& path, const TraceEvents& events) {
  std::map<int, CriticalPath::Share> by_statement;
  for (const int id : path) {
    const FragmentEvent& fragment = events.fragments[id];
    CriticalPath::Share& share = by_statement[fragment.statement];
    share = {fragment.statement, share.count + 1, share.seconds + fragment.seconds};
  }
  std::vector<CriticalPath::Share> shares;
  for (const auto& [statement, share] : by_statement) shares.push_back(share);
  std::ranges::stable_sort(shares, std::greater(), &CriticalPath::Share::seconds);
  return shares;
}

}  // namespace

CriticalPath find_critical_path(const Trace& trace) {
  const TraceEvents& events = trace.events;
  if (events.fragments.empty()) return {};
  const std::vector<double> lengths = chain_lengths(events);

  CriticalPath path;
  int id = static_cast<int>(std::ranges::max_element(lengths) - lengths.begin());
  path.seconds = lengths[id];
  while (true) {
    const FragmentEvent& fragment = events.fragments[id];
    if (trace.statements[fragment.statement].kind != TracedStatement::Kind::gate) path.fragments.push_back(id);
    if (fragment.cause_count == 0) break;
    id = std::ranges::max(events.after(fragment), {}, [&](int cause) { return lengths[cause]; });
  }
  std::ranges::reverse(path.fragments);
  path.shares = shares_of(path.fragments, events);
  for (const FragmentEvent& fragment : events.fragments) path.work += fragment.seconds;
  return path;
}

}  // namespace frag::tools

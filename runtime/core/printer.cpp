#include "runtime/core/printer.hpp"

#include <optional>

#include "runtime/core/walk.hpp"

namespace frag::rt {
namespace {

/// Where the first line that is not known yet would go.
std::optional<Path> first_gap(Region& root) {
  std::optional<Path> gap;
  walk_unfinished(root, [&](NodeState& node, bool unopened) {
    if ((node.plan->flags & NodeInfo::kPrints) == 0) return Visit::skip;
    if (!unopened && !node.plan->is_fragment() && node.phase == Phase::active) return Visit::descend;
    gap = path_of(node);
    if (const auto* loop = unopened ? &static_cast<Loop&>(node) : nullptr; loop != nullptr && !loop->descends()) {
      gap->push_back(loop->counter_at(loop->cursor));
    }
    return Visit::stop;
  });
  return gap;
}

}  // namespace

void Printer::add(const NodeState& print, const Value& line) {
  lines_.emplace(path_of(print), std::string(line.text(), line.buffer().size - 1));
}

void Printer::flush(Region& root, const std::function<void(std::string_view)>& write) {
  const std::optional<Path> gap = first_gap(root);
  const auto end = gap ? lines_.lower_bound(*gap) : lines_.end();
  std::string text;
  for (auto line = lines_.begin(); line != end; ++line) text.append(line->second).push_back('\n');
  lines_.erase(lines_.begin(), end);
  if (!text.empty()) write(text);
}

}  // namespace frag::rt

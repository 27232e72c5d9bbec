#pragma once

#include <functional>

#include "runtime/core/region.hpp"

namespace frag::rt {

enum class Visit : std::uint8_t { skip, descend, stop };

/// Visits the unfinished nodes of a worker's regions in text and index order, without recursion.
///
/// `visit` is called with `unopened` false for the node itself. If it descends into a loop with iterations still to
/// open, it is called again with `unopened` true, at their place in the order.
void walk_unfinished(Region& root, const std::function<Visit(NodeState& node, bool unopened)>& visit);

}  // namespace frag::rt

// What the evaluator has done, and from that the least that any run of the program must do.
#pragma once

#include <bitset>
#include <optional>
#include <unordered_map>
#include <vector>

#include "compiler/tests/oracle/evaluator/arithmetic.hpp"

namespace frag::oracle {

struct History {
  struct Arc {
    int value;
    Int first;  ///< Of a slice.
    Int bytes;
  };
  /// A fragment, gate, call or loop, when it has its inputs.
  struct Step {
    int activation;
    bool is_control;
    int opener;               ///< The step that has opened its activation, or -1.
    std::optional<Int> salt;  ///< The first argument of a code fragment.
    std::vector<Arc> arcs;
  };
  struct Value {
    int writer;  ///< Into `steps`.
    Int bytes;
  };

  std::vector<int> parents = {0};  ///< By activation of a block: the one that has opened it, which is earlier.
  std::vector<Step> steps;
  std::vector<Value> values;
};

using Ranks = std::bitset<64>;
/// Where a run has called the code fragments with each salt.
using RanksOfSalts = std::unordered_map<Int, Ranks>;

/// Its bytes include this for each value and each copy of one.
inline constexpr Int kBytesOfAHeader = 64;

struct Demand {
  Int arcs = 0;
  Int remote_bytes = 0;  ///< Each value or slice counts once for each rank that reads it and has not written it.
  /// A value and those copies are live from its writer to its last reader. The steps go in the evaluator's order, or
  /// each as early as it can, whichever needs less.
  Int peak_bytes = 0;
};

/// A step that has no salt is taken to be with the code fragments around it. If those are on several ranks, control is
/// on them all, and a fragment is on one that has none of its inputs.
Demand demand_of(const History& history, const RanksOfSalts& placement);

}  // namespace frag::oracle

// What a program means: a sequential evaluator of the graph form, too plain to be wrong in the runtime's ways.
#pragma once

#include <exception>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "compiler/graph/graph.hpp"
#include "compiler/tests/oracle/evaluator/arithmetic.hpp"
#include "compiler/tests/oracle/evaluator/history.hpp"

namespace frag::oracle {

/// An argument of a code fragment. An output set arrives with its members unset.
struct Slot {
  Datum value;
  std::vector<Datum> members;
};

/// By C++ symbol. Each gets one slot a parameter.
using CodeFragments = std::map<std::string, std::function<void(std::vector<Slot>&)>>;

/// The program has opened so many blocks that it may never end.
struct TooLong : std::exception {};
inline constexpr int kMostActivations = 40'000;

/// What a run leaves behind.
struct Legacy {
  std::string output;
  std::map<std::string, Numbers> files;  ///< By path.
  std::string error;                     ///< Why it has failed or is stuck. Empty on success.
  History history;
};

/// Runs all that can run, and then keeps the lines and files that the manual's order of output allows. Parameters keep
/// their defaults unless `settings` names them.
///
/// It uses only what `lower` sets. A code fragment is impure if its symbol begins with `impure_`. `npy.save` is run as
/// its module has it, with the file's functions in `code`; the one that publishes leaves the numbers in its second
/// slot.
Legacy run_sequentially(const compiler::Graph& graph, const CodeFragments& code,
                        const std::map<std::string, Datum>& settings = {}, int most_activations = kMostActivations);

/// What the program prints. Throws if it fails, writes a data fragment twice, or gets stuck.
std::string evaluate(const compiler::Graph& graph, const CodeFragments& code,
                     const std::map<std::string, Datum>& settings = {});

}  // namespace frag::oracle

// Finds readers like `x[steps]`, which want only the version at which a `while` ends. Each test that passes then
// releases one version, which would otherwise wait until the loop's result is known.
#pragma once

#include <map>
#include <optional>

#include "compiler/patterns.hpp"

namespace frag::compiler {

struct ExitRead {
  int loop = kNone;
  std::vector<int> through;  ///< The gates and calls from the reader's block down to the loop.
  Pattern pattern;           ///< One index is the loop's counter plus a constant; the others are anything.
};

class ExitFinder {
 public:
  explicit ExitFinder(Graph& graph) : graph_(graph) {}

  /// For a reader at or under `node`, which asks for `patterns` as that node's block sees them.
  std::optional<ExitRead> find(int node, const Patterns& patterns);

 private:
  /// A `while` that a block runs at most once, and the element that it writes.
  struct Result {
    int loop;
    std::vector<int> through;
    int name;
    Pattern indices;
  };

  const std::vector<Result>& results_in(int block);
  Pattern in_terms_of_counter(const Pattern& pattern, const Result& result);

  Graph& graph_;
  std::map<int, std::vector<Result>> results_;  // By block.
};

}  // namespace frag::compiler

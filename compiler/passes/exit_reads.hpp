// Finds readers like `x[steps]`, which want only the version at which a `while` ends. Each test that passes then
// releases one version, which would otherwise wait until the loop's result is known. The result may reach the
// index through subs, and through copies that add a constant.
#pragma once

#include <map>
#include <optional>

#include "compiler/graph/patterns.hpp"

namespace frag::compiler {

struct ExitRead {
  NodeId loop = kNone;
  std::vector<NodeId> through;  ///< The gates and calls from the reader's block down to the loop.
  Pattern pattern;              ///< One index is the loop's counter plus a constant; the others are anything.
};

class ExitFinder {
 public:
  explicit ExitFinder(Graph& graph) : graph_(graph) {}

  /// For a reader at or under `node`, which asks for `patterns` as that node's block sees them.
  std::optional<ExitRead> find(NodeId node, const Patterns& patterns);

 private:
  /// A `while` that a block runs at most once, and an element that then holds its result plus `amount`.
  struct Result {
    NodeId loop;
    std::vector<NodeId> through;
    Element element;
    std::int64_t amount = 0;
  };

  /// An element that every region of a block sets to a variable or another element, plus a constant.
  struct Copy {
    Element target;
    ExprId value;
  };

  struct Summary {
    std::vector<Result> results;
    std::vector<Copy> copies;
  };

  const Summary& summary_of(BlockId block);
  void add_copies(const Node& fragment, Summary& summary);
  void add_inner(NodeId id, Summary& summary);
  void follow_copies(Summary& summary) const;
  Pattern in_terms_of_counter(const Pattern& pattern, const Result& result);

  Graph& graph_;
  std::map<BlockId, Summary> summaries_;
};

/// Finds readers like `x[last]`, where `last` comes from the result of a `while` in a way that `ExitFinder` cannot
/// follow. No test can release a version, so on the fast path all of them would wait for the loop's end, even those
/// that the user's hints give up.
class ComputedResults {
 public:
  explicit ComputedResults(const Graph& graph);

  /// Whether `pattern` is such a read of `name`, and there are hints that could free the name's other versions.
  [[nodiscard]] bool needs_hints(NameId name, const Pattern& pattern) const;
  [[nodiscard]] bool has_hints(NameId name) const { return hinted_[name]; }

 private:
  const Expressions& e_;
  // These look through subs.
  ByName<bool> computed_;
  ByName<bool> hinted_;
};

}  // namespace frag::compiler

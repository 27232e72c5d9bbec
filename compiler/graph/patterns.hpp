// How an access looks from the blocks above it, and which of its indices can be worked backwards.
#pragma once

#include <set>

#include "compiler/graph/graph.hpp"

namespace frag::compiler {

using Patterns = std::set<Pattern>;

/// A sub's summary keeps at most this many patterns of a name, so that analysis stays linear in the source.
inline constexpr std::size_t kMaxPatterns = 64;

/// Whether the `any`s of a pattern remember which of them stand for the same counter.
enum class Anys : std::uint8_t { anonymous, numbered };

/// The access as its own block sees it: the counter of a set is any of its values.
Pattern pattern_of(Graph& graph, const Access& access, Anys anys = Anys::anonymous);

/// From the body of `owner`, a gate or a loop, to the block around it.
Pattern lift(Graph& graph, Pattern pattern, const Node& owner, Anys anys = Anys::anonymous);

/// From the body of the sub that `call` calls, where the pattern extends `argument`, to the caller's block. A read
/// of a fragment that a gate around the call has bound becomes that gate's variable.
Pattern lift_through_call(Graph& graph, const Pattern& pattern, const Node& call, const Access& argument);

/// One data fragment, as some block names it.
struct Element {
  NameId name;
  Pattern indices;

  friend auto operator<=>(const Element&, const Element&) = default;  // NOLINT(modernize-use-nullptr)
};

/// From the body of `owner`, which may be a call, to the block around it. Empty if that block cannot name the element
/// by exact indices.
std::optional<Element> lift_element(Graph& graph, const Element& element, const Node& owner);

/// Merges patterns into ones that ask for more, until there are at most `kMaxPatterns` or nothing is left to merge.
/// The first indices, which tend to be those of time, keep their precision longest.
void widen(Expressions& expressions, Patterns& patterns);

bool has_read(const Expressions& expressions, ExprId id);

/// Also those in the bounds of others.
std::set<ExprId> anys_in(const Expressions& expressions, ExprId id);

/// Whether a route can tell nothing of the index: it is computed from data, or from more than integers. The bounds of
/// an `any` do not count.
bool is_opaque(const Expressions& expressions, ExprId id);

/// Whether the index is a data fragment's value, as opposed to a counter with such a bound.
bool is_data_index(const Expressions& expressions, ExprId id);

/// Whether a route can compute the expression at any time, without failing: it is exact integer arithmetic.
bool is_computable(const Expressions& expressions, ExprId id);

/// Whether a route can list its values: it is computable once each `any` has a value, and those are numbered.
bool is_inspectable(const Expressions& expressions, ExprId id);
/// Whether the node is a loop whose counter values a route can list.
bool is_inspectable(const Graph& graph, const Node& node);

/// The operand of `id` through which a route can get from the expression's value towards the values of `counter`
/// that give it, or kNone if there is none. For `any` and `?:`, whose operands all take part, it is the first that can.
int operand_towards(const Expressions& expressions, ExprId id, VariableId counter);

/// Whether following `operand_towards` ends at the counter.
bool is_invertible(const Expressions& expressions, ExprId id, VariableId counter);

}  // namespace frag::compiler

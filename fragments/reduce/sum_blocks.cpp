// The code fragments of `reduce.sum_blocks`: a reduce-scatter by recursive halving, for any number of terms.
#include <algorithm>
#include <cinttypes>
#include <numeric>
#include <span>

#include <frag/detail/operations.hpp>
#include <frag/fragment.hpp>

#include "fragments/untyped.hpp"
#include "runtime/values/conversion.hpp"
#include "runtime/values/elements.hpp"

namespace frag::reduce {
namespace {

using rt::Int;
using rt::Value;

/// The terms `first` to `end - 1`. Each holds an even share of their sum.
struct Group {
  Int first;
  Int end;

  [[nodiscard]] Int size() const { return end - first; }
  /// Where term j's share of n elements starts.
  [[nodiscard]] Int start(Int j, Int n) const { return (j - first) * n / size(); }

  /// The terms of `other` whose shares may overlap that of j. The relation is mutual, and does not depend on n.
  [[nodiscard]] Group meeting(Int j, Group other) const {
    return {other.first + start(j, other.size()), other.first + ((j + 1 - first) * other.size() + size() - 1) / size()};
  }
};

/// The subtree of up to 2^level terms that holds term j. As in <frag/detail/patterns.hpp>, they count from the last.
Group subtree_of(Int blocks, Int level, Int j) {
  const Int end = blocks - ((blocks - 1 - j) >> level << level);
  return {std::max<Int>(end - (Int{1} << level), 0), end};
}

/// What term j does at one level, where two subtrees become one. The left one may be short, or empty.
struct Step {
  Step(Int blocks, Int level, Int j) : own(subtree_of(blocks, level, j)), both(subtree_of(blocks, level + 1, j)) {
    const Group right = subtree_of(blocks, level, both.end - 1);
    targets = own.meeting(j, both);
    left_sources = both.meeting(j, {both.first, right.first});
    right_sources = both.meeting(j, right);
  }

  Group own;
  Group both;
  Group targets{};
  Group left_sources{};
  Group right_sources{};
};

Value joined(std::span<const Value> pieces) {
  if (pieces.size() == 1) return pieces.front();
  std::size_t bytes = 0;
  for (const Value& piece : pieces) bytes += piece.buffer().size;
  Value whole = Value::uninitialised(Value::Kind::block, bytes, pieces.front().buffer().element);
  std::byte* next = whole.buffer().data();
  for (const Value& piece : pieces) next = std::copy_n(piece.buffer().data(), piece.buffer().size, next);
  return whole;
}

void frag_reduce_check_term(Int n, Int j, AnyIn x, AnyOut share) {
  if (x.value.kind() != Value::Kind::block || !rt::is_number(x.value.buffer().element) ||
      static_cast<Int>(rt::element_count(x.value)) != n) {
    rt::fail("expected a block of %" PRId64 " numbers, but block %" PRId64 " is %s", n, j, rt::describe(x.value));
  }
  share.value = x.value;
}

void frag_reduce_match(Int blocks, Int level, Int j, Out<Int> targets, Out<Int> sources) {
  const Step step(blocks, level, j);
  const auto count_from = [](Int first, std::span<Int> list) { std::iota(list.begin(), list.end(), first); };
  count_from(step.targets.first, targets.allocate(step.targets.size()));
  const std::span list = sources.allocate(step.left_sources.size() + step.right_sources.size());
  count_from(step.left_sources.first, list.first(step.left_sources.size()));
  count_from(step.right_sources.first, list.last(step.right_sources.size()));
}

void frag_reduce_cut_share(Int blocks, Int level, Int j, Int n, AnyIn share, AnyOutSet pieces) {
  const Step step(blocks, level, j);
  const Int first = step.own.start(j, n);
  const Int end = step.own.start(j + 1, n);
  const auto position = [&](Int target) { return std::clamp(step.both.start(target, n), first, end) - first; };
  Int target = step.targets.first;
  for (Value& piece : members_of(pieces)) {
    const Int from = position(target);
    const Int to = position(++target);
    piece = from == to ? Value::block(0, share.value.buffer().element) : rt::slice(share.value, from, to - 1);
  }
}

void frag_reduce_add_pieces(Int blocks, Int level, Int j, AnyInSet pieces, AnyOut share) {
  const std::size_t from_left = Step(blocks, level, j).left_sources.size();
  Value right = joined(members_of(pieces).subspan(from_left));
  if (from_left == 0) {
    share.value = std::move(right);
  } else {
    share.value = joined(members_of(pieces).first(from_left));
    rt::combine(rt::Combiner::sum, share.value, right);
  }
}

}  // namespace

FRAG_REGISTER(frag_reduce_check_term);
FRAG_REGISTER(frag_reduce_match);
FRAG_REGISTER(frag_reduce_cut_share);
FRAG_REGISTER(frag_reduce_add_pieces);

}  // namespace frag::reduce

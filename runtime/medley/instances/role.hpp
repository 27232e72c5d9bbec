// What one member does in a collective's `Pattern`, which is the same in each use with the same members.
#pragma once

#include <algorithm>
#include <vector>

#include "runtime/medley/instances/request.hpp"
#include "runtime/medley/pack/known_place.hpp"

namespace frag::rt::medley {

class Home;

/// For `Envelope::operation`.
const CollectiveInfo& info_of(const Specification& specification, int operation);

/// The instances that take part, numbered from 0: those of each part's task in turn, or a sorted subset of one task's.
class Members {
 public:
  Members(const Instance& caller, const CollectiveInfo& info, MDL_Ranks given);

  [[nodiscard]] Int count() const { return count_; }
  [[nodiscard]] const std::vector<int>& subset() const { return subset_; }

  /// Negative for an instance outside the subset.
  [[nodiscard]] Int number_of(Address address) const;
  Address operator[](Int number) const;

  /// Calls `visit(task, ranks)` for ranges that hold each of some members once.
  template <class Visit>
  void for_each_range(Range numbers, const Visit& visit) const {
    while (!numbers.empty()) {
      const auto [task, rank] = (*this)[numbers.first];
      const Int last = is_subset_ ? rank : std::min<Int>(count_of(task) - 1, rank + numbers.last - numbers.first);
      visit(task, Range{rank, last});
      numbers.first += last - rank + 1;
    }
  }

 private:
  [[nodiscard]] int task_of(int part) const { return parts_.count == 0 ? own_task_ : parts_[part].task; }
  [[nodiscard]] int count_of(int task) const;

  const Home& home_;
  Table<PartInfo> parts_;
  int own_task_;
  bool is_subset_;
  std::vector<int> subset_;
  Int count_ = 0;
};

/// Where all get the result of a reduction, the last step of its tree is taken twice: the top and its last child swap
/// their subtrees, and each serves the members of its own. That gives the same bits one message sooner.
struct Role : InHeap {
  Role(const Instance& member, int collective, MDL_Ranks subset);

  [[nodiscard]] Int top() const { return members.count() - 1; }
  [[nodiscard]] Range those(Who who) const {
    return who == Who::all ? Range{0, top()} : range::point(who == Who::root ? root : top());
  }

  const int operation;
  const CollectiveInfo& info;
  const Pattern pattern;
  const PartInfo& part;
  const int steps;  ///< Into `Program::steps`.
  const Members members;
  const Int own;  ///< If it is negative, the instance takes no part.
  Int root = -1;
  bool gives = false;
  bool gets = false;

  // If the pattern combines.
  patterns::TreePlace<Int> place{};  ///< Of the two that swap, the parent is the other.
  Int lower_top = -1;                ///< The top's last child, if the two swap.
  bool swaps = false;
  Peer parent{};

  bool has_fixed_lengths = false;  ///< Its operands are whole contents, or as long as a formula says.
  KnownPlace source;
  KnownPlace landing;
};

}  // namespace frag::rt::medley

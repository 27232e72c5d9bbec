// One member's fragments of a collective's `Pattern`. Where an exchange has an arc, the writer here sends a message.
#include <algorithm>

#include <fmt/format.h>

#include "runtime/medley/instances/instance.hpp"
#include "runtime/medley/pack/conversion.hpp"
#include "runtime/medley/pack/operands.hpp"

namespace frag::rt::medley {
namespace {

using Kind = Envelope::Kind;

constexpr CollectiveInfo kBarrierInfo{"MDL_BARRIER", form_of(patterns::Operation::barrier)};
constexpr CollectiveInfo kSubsetBarrierInfo{"MDL_SBARRIER", form_of(patterns::Operation::subset_barrier)};
constexpr PartInfo kNoOperands{};

const CollectiveInfo& info_of(const Specification& specification, int operation) {
  if (operation >= 0) return specification.collectives[operation];
  return operation == kBarrier ? kBarrierInfo : kSubsetBarrierInfo;
}

/// The instances that take part, numbered from 0: those of each part's task in turn, or a sorted subset of one task's.
class Members {
 public:
  Members(const Instance& caller, const CollectiveInfo& info, MDL_Ranks given)
      : home_(caller.home), parts_(info.parts), own_task_(caller.address.task), is_subset_(info.form.has_subset) {
    for (int part = 0; part < std::max(parts_.count, 1); ++part) count_ += home_.count(task_of(part));
    if (!is_subset_) return;
    const auto include = [&](Int rank) { subset_.push_back(home_.check_rank(own_task_, rank)); };
    for (const Formula member : info.subset) include(member(home_.unfolder).integer());
    for (const int rank : std::span(given.first, std::max<Int>(given.size, 0))) include(rank);
    if (info.root != nullptr) include(info.root(home_.unfolder).integer());
    std::ranges::sort(subset_);
    subset_.erase(std::unique(subset_.begin(), subset_.end()), subset_.end());
    count_ = std::ssize(subset_);
  }

  [[nodiscard]] Int count() const { return count_; }
  [[nodiscard]] const std::vector<int>& subset() const { return subset_; }

  /// Negative for an instance outside the subset.
  [[nodiscard]] Int number_of(Address address) const {
    if (is_subset_) {
      const auto found = std::ranges::find(subset_, address.rank);
      return found == subset_.end() ? -1 : found - subset_.begin();
    }
    Int number = address.rank;
    for (int part = 0; task_of(part) != address.task; ++part) number += home_.count(task_of(part));
    return number;
  }

  Address operator[](Int number) const {
    if (is_subset_) return {own_task_, subset_[number]};
    int part = 0;
    while (number >= home_.count(task_of(part))) number -= home_.count(task_of(part++));
    return {task_of(part), static_cast<int>(number)};
  }

  /// Calls `visit(task, ranks)` for ranges that hold each of some members once.
  template <class Visit>
  void for_each_range(Range numbers, const Visit& visit) const {
    while (!numbers.empty()) {
      const auto [task, rank] = (*this)[numbers.first];
      const Int last = is_subset_ ? rank : std::min<Int>(home_.count(task) - 1, rank + numbers.last - numbers.first);
      visit(task, Range{rank, last});
      numbers.first += last - rank + 1;
    }
  }

 private:
  [[nodiscard]] int task_of(int part) const { return parts_.count == 0 ? own_task_ : parts_[part].task; }

  const Home& home_;
  Table<PartInfo> parts_;
  int own_task_;
  bool is_subset_;
  std::vector<int> subset_;
  Int count_ = 0;
};

class Collective final : public Request {
 public:
  Collective(Instance& instance, const Call& call, Site place, int operation, const PartInfo& part)
      : Request(instance, call, part.ranges, place),
        operation_(operation),
        info_(info_of(instance.home.specification, operation)),
        pattern_(info_.form.pattern),
        part_(part),
        members_(instance, info_, call.subset),
        own_(members_.number_of(instance.address)) {
    if (info_.root == nullptr) return;
    root_ = members_.number_of({info_.root_task, static_cast<int>(scope()(info_.root))});
  }

  void start() override {
    is_done = own_ < 0;
    if (is_done) return;
    turn_ = owner.next_turn(operation_, members_.subset());
    channels.push_back(Channel::of_collective(operation_, turn_));
    const bool gives = range::contains(those(pattern_.givers), own_);
    // A broadcast would unpack at its root just what that has packed.
    gets_ = range::contains(those(pattern_.getters), own_) &&
            !(gives && info_.form.family == patterns::OperationForm::broadcast);
    if (gives) {
      const Step step(*this, step_of(kPack));
      slots_[0] = contribute(turn());
    }
    if (gets_ && has_company()) claim(landing_of(turn(), slots_[0]));
    if (pattern_.combines) return enter_tree();
    if (gets_ && pattern_.joins()) expect(members_.count());
    if (gives) serve(those(pattern_.getters));
  }

  void take(const Delivery& delivery, Value value) override {
    const Envelope& heard = delivery.envelope;
    if (heard.kind == Kind::half) {
      other_half_ = {std::move(value), heard.cause};
      if (missing_ == 0) join_halves();
      return;
    }
    follow(heard.cause);
    if (heard.kind == Kind::value) return get(heard.position, std::move(value));
    if (collect(heard.position, std::move(value))) climb();
  }

  [[nodiscard]] std::string text() const override {
    const std::string name = collective_text(owner.home.specification, operation_);
    return operation_ < 0 ? name : fmt::format("{} ({}:{})", name, part_.location.file, part_.location.line);
  }

  [[nodiscard]] std::optional<Need> need() const override {
    Int first = 0;  // Of the set that it collects.
    while (missing_ > 0 && slots_[1].members()[first].kind() != Value::Kind::unset) ++first;
    if (!pattern_.combines) {
      const Int sender = those(pattern_.senders()).first + first;
      const std::string segment = pattern_.splits ? fmt::format("[{}]", own_) : "";
      return Need{members_[sender], step_of(kUnpack), fmt::format("{}[{}]{}", info_.name, sender, segment)};
    }
    if (missing_ > 0 || has_half()) {
      const Int writer = missing_ > 0 ? patterns::child_in_tree(own_, first) : partner();
      return Need{members_[writer], step_of(kFold), "<partial result>"};
    }
    return Need{members_[own_ < lower_top_ ? lower_top_ : top()], step_of(kUnpack),
                fmt::format("{}_result", info_.name)};
  }

 private:
  enum Stage : std::uint8_t { kPack, kUnpack, kFold };

  [[nodiscard]] int step_of(Stage stage) const {
    return (operation_ < 0 ? owner.task.barrier_steps : part_.steps) + stage;
  }
  Turn turn() { return {scope(), info_, part_, own_, members_.count()}; }
  [[nodiscard]] Int top() const { return members_.count() - 1; }
  [[nodiscard]] Range those(Who who) const {
    return who == Who::all ? Range{0, top()} : range::point(who == Who::root ? root_ : top());
  }

  void expect(Int count) {
    missing_ = count;
    if (count > 0) slots_[1] = Value::set(count);
  }
  /// Returns whether the set is complete.
  bool collect(Int position, Value value) {
    slots_[1].members()[position] = std::move(value);
    return --missing_ == 0;
  }

  void send(Range members, Kind kind, Int position, const Value& value) {
    if (members.first == own_ && members.last == own_) return;
    const Envelope envelope{
        .kind = kind, .spares_source = true, .operation = operation_, .position = position, .turn = turn_};
    members_.for_each_range(members, [&](int task, Range ranks) { owner.post(task, ranks, envelope, value); });
  }

  /// Gives its value to some getters. Those are all of them, or its half.
  void serve(Range getters) {
    Value value = std::move(slots_[0]);
    if (pattern_.splits) {
      for (Int getter = getters.first; getter <= getters.last; ++getter)
        send(range::point(getter), Kind::value, own_, value.members()[getter]);
      value = Value(std::move(value.members()[own_]));
    } else {
      send(getters, Kind::value, own_, value);
    }
    is_done = !gets_;
    if (gets_) get(own_, std::move(value));
  }

  void get(Int sender, Value value) {
    if (pattern_.joins()) {
      if (!collect(sender, std::move(value))) return;
      value = std::move(slots_[1]);
    }
    const Step step(*this, step_of(kUnpack));
    accept(turn(), value);
    is_done = true;
  }

  // The tree. Where all get the result, its last step is taken twice: the top and its last child swap their subtrees,
  // and each serves the members of its own. That gives the same bits one message sooner.

  [[nodiscard]] bool has_half() const { return lower_top_ >= 0 && (own_ == top() || own_ == lower_top_); }
  [[nodiscard]] Int partner() const { return own_ == top() ? lower_top_ : top(); }

  void enter_tree() {
    const auto place_of = [&](Int member) { return patterns::place_in_tree<Int>(member, 0, top()); };
    place_ = place_of(own_);
    if (pattern_.getters == Who::all && top() > 0) {
      lower_top_ = patterns::child_in_tree(top(), place_of(top()).children - 1);
      if (own_ == top()) --place_.children;
    }
    expect(place_.children);
    if (missing_ == 0) climb();
  }

  void fold_subtrees() {
    const Step step(*this, step_of(kFold));
    if (info_.combine == nullptr || !slots_[1].has_buffer()) return;
    fold(owner.home.unfolder, slots_.data(), {.function = info_.combine, .in_place = info_.combines_in_place});
    to_block(slots_[0], owner.task.variables[part_.send[0].variable]);
  }

  /// With the subtrees of all its children here.
  void climb() {
    fold_subtrees();
    if (has_half()) {
      send(range::point(partner()), Kind::half, 0, slots_[0]);
      if (other_half_.value.kind() != Value::Kind::unset) join_halves();
    } else if (own_ == top()) {
      serve(those(pattern_.getters));
    } else {
      send(range::point(place_.parent), Kind::subtree, place_.level, std::exchange(slots_[0], {}));
      is_done = !gets_;
      if (gets_) causes.clear();  // It unpacks the result alone.
    }
  }

  void join_halves() {
    if (info_.combine != nullptr) {
      slots_[1] = Value::set(1);
      if (own_ == lower_top_) std::swap(slots_[0], other_half_.value);
      slots_[1].members()[0] = std::move(other_half_.value);
    }
    follow(other_half_.cause);
    fold_subtrees();
    serve({own_ == top() ? lower_top_ + 1 : 0, own_ - 1});
  }

  struct Half {
    Value value;
    Int cause = 0;
  };

  int operation_;
  const CollectiveInfo& info_;
  const Pattern& pattern_;
  const PartInfo& part_;
  Members members_;
  Int own_;
  Int root_ = -1;
  std::uint64_t turn_ = 0;
  bool gets_ = false;
  std::array<Value, 2> slots_;  ///< As for `fold`: its own value, and the set of those that it collects.
  Int missing_ = 0;
  patterns::TreePlace<Int> place_{};
  Int lower_top_ = -1;  ///< The top's last child, if the two swap their subtrees.
  Half other_half_;
};

}  // namespace

std::unique_ptr<Request> make_collective(Instance& owner, const Call& call, Site site) {
  if (call.kind != Call::Kind::collective) {
    return std::make_unique<Collective>(owner, call, site, call.kind == Call::Kind::barrier ? kBarrier : kSubsetBarrier,
                                        kNoOperands);
  }
  const Table<PartInfo> parts = owner.home.specification.collectives[call.operation].parts;
  return std::make_unique<Collective>(owner, call, site, call.operation,
                                      *std::ranges::find(parts, owner.address.task, &PartInfo::task));
}

std::string collective_text(const Specification& specification, int operation) {
  const CollectiveInfo& info = info_of(specification, operation);
  return operation < 0 ? info.name : fmt::format("the {} `{}`", info.form.spelling, info.name);
}

}  // namespace frag::rt::medley

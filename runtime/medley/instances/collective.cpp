// One member's fragments in one use of a collective. Where an exchange has an arc, the writer here sends a message.
#include <fmt/format.h>

#include "runtime/medley/instances/instance.hpp"
#include "runtime/medley/pack/conversion.hpp"
#include "runtime/medley/pack/operands.hpp"

namespace frag::rt::medley {
namespace {

using Kind = Envelope::Kind;

class Collective final : public Request {
 public:
  /// A role among a subset is its own, and any other is the instance's.
  Collective(Instance& instance, const Call& call, Site place, Role& role, std::unique_ptr<Role> own_role)
      : Request(instance, call, role.part.ranges, place), role_(role), own_role_(std::move(own_role)) {}

  [[gnu::flatten]] void start() override {
    is_done = role_.own < 0;
    if (is_done) return;
    turn_ = owner.next_turn(role_.operation, role_.members.subset());
    if (role_.gives) pack_operand();
    if (role_.gets && has_company()) claim_landing();
    if (role_.pattern.combines) {
      expect(role_.place.children);
      if (missing_ == 0) climb();
    } else {
      if (role_.gets && role_.pattern.joins()) expect(role_.members.count());
      if (role_.gives) serve(role_.those(role_.pattern.getters));
    }
    if (!is_done) channels = Records<Channel>(1, Channel::of_collective(role_.operation, turn_));
  }

  [[gnu::flatten]] void take(const Delivery& delivery, Value value) override {
    const Envelope& heard = delivery.envelope;
    if (heard.kind == Kind::half) {
      other_half_ = std::move(value);
      cause_of_half_ = heard.cause;
      if (missing_ == 0) join_halves();
      return;
    }
    follow(heard.cause);
    if (heard.kind == Kind::value) return get(heard.position, std::move(value));
    if (collect(heard.position, std::move(value))) climb();
  }

  [[nodiscard]] std::string text() const override {
    const std::string name = collective_text(owner.home.specification, role_.operation);
    const Location& at = role_.part.location;
    return role_.operation < 0 ? name : fmt::format("{} ({}:{})", name, at.file, at.line);
  }

  [[nodiscard]] std::optional<Need> need() const override {
    const Members& members = role_.members;
    Int first = 0;  // Of the set that it collects.
    while (missing_ > 0 && slots_[1].members()[first].kind() != Value::Kind::unset) ++first;
    if (!role_.pattern.combines) {
      const Int sender = role_.those(role_.pattern.senders()).first + first;
      const std::string segment = role_.pattern.splits ? fmt::format("[{}]", role_.own) : "";
      return Need{members[sender], step_of(kUnpack), fmt::format("{}[{}]{}", role_.info.name, sender, segment)};
    }
    if (missing_ > 0 || role_.swaps) {
      const Int writer = missing_ > 0 ? patterns::child_in_tree(role_.own, first) : role_.place.parent;
      return Need{members[writer], step_of(kFold), "<partial result>"};
    }
    return Need{members[role_.own < role_.lower_top ? role_.lower_top : role_.top()], step_of(kUnpack),
                fmt::format("{}_result", role_.info.name)};
  }

 private:
  enum Stage : std::uint8_t { kPack, kUnpack, kFold };

  [[nodiscard]] int step_of(Stage stage) const { return role_.steps + stage; }
  Turn turn() { return {scope(), role_.info, role_.part, role_.own, role_.members.count()}; }

  void pack_operand() {
    const Step step(*this, step_of(kPack));
    slots_[0] = role_.source.is_known() ? role_.source.read() : pack_with_checks();
  }
  [[gnu::noinline]] Value pack_with_checks() {
    Value packed = contribute(turn());
    if (learns()) role_.source.learn(scope(), role_.part.send, packed);
    return packed;
  }
  [[gnu::noinline]] void claim_landing() { claim(landing_of(turn(), slots_[0])); }

  void unpack_outcome(Value outcome) {
    const Step step(*this, step_of(kUnpack));
    role_.landing.takes(outcome) ? role_.landing.write(outcome) : unpack_with_checks(outcome);
    role_.source.reuse(std::move(outcome));
    is_done = true;
  }
  [[gnu::noinline]] void unpack_with_checks(const Value& outcome) {
    accept(turn(), outcome);
    if (learns()) role_.landing.learn(scope(), role_.part.receive, outcome);
  }

  [[nodiscard]] bool learns() const { return role_.has_fixed_lengths && !own_role_; }

  void expect(Int count) {
    missing_ = count;
    if (count > 0) slots_[1] = Value::set(count);
  }
  /// Returns whether the set is complete.
  bool collect(Int position, Value value) {
    slots_[1].members()[position] = std::move(value);
    return --missing_ == 0;
  }

  [[nodiscard]] Envelope envelope_of(Kind kind, Int position) const {
    return {.kind = kind, .operation = role_.operation, .position = position, .turn = turn_};
  }

  void send(Range getters, const Value& value) {
    role_.members.for_each_range(getters, [&](int task, Range ranks) {
      const bool is_own = task == owner.address.task && ranks.first == ranks.last && ranks.first == owner.address.rank;
      if (!is_own) owner.post(task, ranks, envelope_of(Kind::value, role_.own), value);
    });
  }

  /// Gives its value to some getters. Those are all of them, or its half.
  [[gnu::noinline]] void serve(Range getters) {
    Value value = std::move(slots_[0]);
    if (role_.pattern.splits) {
      for (Int getter = getters.first; getter <= getters.last; ++getter)
        send(range::point(getter), value.members()[getter]);
      value = Value(std::move(value.members()[role_.own]));
    } else {
      send(getters, value);
    }
    is_done = !role_.gets;
    if (role_.gets) get(role_.own, std::move(value));
  }

  void get(Int sender, Value value) {
    if (!role_.pattern.joins()) return unpack_outcome(std::move(value));
    if (collect(sender, std::move(value))) unpack_outcome(std::exchange(slots_[1], {}));
  }

  // The tree.

  [[nodiscard]] rt::Operator combiner() const {
    return {.function = role_.info.combine, .in_place = role_.info.combines_in_place};
  }
  void conform() { to_block(slots_[0], owner.task.variables[role_.part.send[0].variable]); }

  /// With the subtrees of all its children here.
  void climb() {
    if (const Step step(*this, step_of(kFold)); role_.info.combine != nullptr && slots_[1].has_buffer()) {
      fold(owner.home.unfolder, slots_.data(), combiner());
      conform();
    }
    if (role_.swaps) {
      owner.post(role_.parent, envelope_of(Kind::half, 0), slots_[0]);
      if (other_half_.kind() != Value::Kind::unset) join_halves();
    } else if (role_.own == role_.top()) {
      serve(role_.those(role_.pattern.getters));
    } else {
      owner.post(role_.parent, envelope_of(Kind::subtree, role_.place.level), std::exchange(slots_[0], {}));
      is_done = !role_.gets;
      if (role_.gets) causes.clear();  // It unpacks the result alone.
    }
  }

  /// The lower half is the left operand, as the top's last child would be in `fold`.
  void join_halves() {
    const bool is_top = role_.own == role_.top();
    follow(cause_of_half_);
    if (const Step step(*this, step_of(kFold)); role_.info.combine != nullptr) {
      if (is_top) std::swap(slots_[0], other_half_);
      if (role_.info.combines_in_place) owner.home.unfolder.unshare(slots_[0]);
      rt::combine(combiner(), slots_[0], std::move(other_half_));
      conform();
    }
    send({is_top ? role_.lower_top + 1 : 0, role_.own - 1}, slots_[0]);
    unpack_outcome(std::move(slots_[0]));
  }

  Role& role_;
  std::unique_ptr<Role> own_role_;
  std::uint64_t turn_ = 0;
  std::array<Value, 2> slots_;  ///< As for `fold`: its own value, and the set of those that it collects.
  Int missing_ = 0;
  Value other_half_;
  Int cause_of_half_ = 0;
};

}  // namespace

[[gnu::flatten]] std::unique_ptr<Request> make_collective(Instance& owner, const Call& call, Site site) {
  const int operation = call.kind == Call::Kind::collective ? call.operation
                        : call.kind == Call::Kind::barrier  ? kBarrier
                                                            : kSubsetBarrier;
  std::unique_ptr<Role>& kept = owner.role_in(operation);
  if (kept) return std::make_unique<Collective>(owner, call, site, *kept, nullptr);
  auto made = std::make_unique<Role>(owner, operation, call.subset);
  Role& role = *made;
  if (!role.info.form.has_subset) std::swap(kept, made);
  return std::make_unique<Collective>(owner, call, site, role, std::move(made));
}

std::string collective_text(const Specification& specification, int operation) {
  const CollectiveInfo& info = info_of(specification, operation);
  return operation < 0 ? info.name : fmt::format("the {} `{}`", info.form.spelling, info.name);
}

}  // namespace frag::rt::medley

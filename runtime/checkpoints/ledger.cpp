#include "runtime/checkpoints/ledger.hpp"

#include <algorithm>

#include "runtime/machine/clock.hpp"

namespace frag::rt::checkpoints {
namespace {

void let_go_of(const Step& step) { step.stage->let_go = std::max(step.stage->let_go, step.position); }

std::size_t bytes_of(const Holding& holding) {
  const bool has_buffer = holding.element && holding.element->value.has_buffer();
  return sizeof holding + (has_buffer ? holding.element->value.buffer().size : 0);
}

/// Whether each statement on the way down to the region is there once, at a place that does not depend on the workers.
bool is_on_cut_way(const Region& region) {
  for (const Region* level = &region; level->owner != nullptr; level = level->up()) {
    const NodePlan& owner = *level->owner->plan;
    if (owner.is_loop()) return static_cast<const Loop*>(level->owner)->stage != 0 && owner.cut->nests;
    if (owner.kind == NodeKind::recursive_call || owner.is_member() || owner.map != nullptr || level->is_replica)
      return false;
  }
  return true;
}

}  // namespace

Int Stage::oldest() const {
  if (loop == nullptr) return count;
  return is_while() ? std::min(loop->oldest, loop->end - 1) : loop->oldest;
}

void Stage::release(Needs& needs, Int end) {
  const auto kept = needs.lower_bound(end);
  if (kept != needs.begin()) let_go = std::max(let_go, std::prev(kept)->first);
  needs.erase(needs.begin(), kept);
}

Ledger::Ledger(Unfolder& unfolder, Int long_step) : unfolder_(unfolder), long_step_(long_step) { stages_[0] = root_; }

// A holding and the stage that needs it own each other.
Ledger::~Ledger() {
  for (const auto& [id, stage] : stages_) stage->brief = stage->lasting = stage->foreign = {};
}

std::shared_ptr<Stage> Ledger::stage_of(const Loop& loop) const {
  const auto entry = loop.stage == 0 ? stages_.end() : stages_.find(loop.stage);
  return entry == stages_.end() ? nullptr : entry->second;
}

// A finished loop is around a writer only in a record, where it stands for many.
Step Ledger::step_of(const Region& region) const {
  for (const Region* level = &region; level->owner != nullptr; level = level->up()) {
    if (level->owner->plan->cut == nullptr || level->owner->is_over()) continue;
    if (std::shared_ptr<Stage> stage = stage_of(*static_cast<const Loop*>(level->owner))) {
      const Int position = level->counter() - stage->origin;
      return {std::move(stage), position};
    }
  }
  return {root_};
}

std::shared_ptr<Stage> Ledger::add_stage(Loop& loop) {
  if (!is_on_cut_way(*loop.region)) return nullptr;
  loop.stage = ++last_id_;
  return stages_[loop.stage] = std::make_shared<Stage>(Stage{.path = path_of(loop),
                                                             .around = step_of(*loop.region),
                                                             .plan = loop.plan,
                                                             .loop = &loop,
                                                             .origin = loop.origin,
                                                             .count = size_of(loop.counters),
                                                             .passed = loop.cursor,
                                                             .passed_at = now_in_nanoseconds()});
}

bool Ledger::is_kept_for_halt(const Step& step) const {
  return is_halting && step.position > step.stage->let_go && step.position >= step.stage->finish;
}

// That may cost a copy of all that the step starts from, so it is for long steps alone. A loop's first may be one.
bool Ledger::is_kept_for_inner_cut(const Step& step, bool has_begun) const {
  const Stage& stage = *step.stage;
  if (&stage == root_.get()) return true;
  if (!stage.nests() || step.position <= stage.let_go || (is_halting && step.position < stage.finish)) return false;
  return (has_begun && stage.last_step < 0) || stage.last_step >= long_step_ ||
         now_in_nanoseconds() - stage.passed_at >= long_step_;
}

/// The outermost step around this one in which no cut can come, or else itself.
Step Ledger::tracked_part_of(const Step& step) {
  const Step& around = step.stage->around;
  step.stage->has_written = true;
  if (step.stage == root_ || around.stage == root_) return step;
  if (Step outer = tracked_part_of(around); outer != around) return outer;
  if (is_kept_for_halt(around) || is_kept_for_inner_cut(around, /*has_begun=*/true)) return step;
  let_go_of(around);
  return around;
}

/// The step of the stage that the writer is in, or null.
const Step* Ledger::enclosing(const Stage& stage) const {
  const Step* step = &writer_;
  while (step->stage != nullptr && step->stage.get() != &stage) step = &step->stage->around;
  return step->stage != nullptr ? step : nullptr;
}

void Ledger::write(const NodeState& writer, const Element& element, const Value& value) {
  const Step step = step_of(*writer.region);
  if (&writer != caller_) call_ = nullptr;
  if (step.stage != root_ || call_ != nullptr) write(step, call_, element, writer.plan->statement, value);
}

void Ledger::write(const Step& writer, const std::shared_ptr<const Path>& call, const Element& element, int statement,
                   const Value& value) {
  writer_ = tracked_part_of(writer);
  is_from_call_ = call != nullptr && writer_ == writer;
  const int scope_depth = path_size(*element.scope);
  if (!is_from_call_ && scope_depth > std::ssize(writer_.stage->path)) return;
  needs_.clear();
  unfolder_.probe(element, value);

  const auto saved = [&] {
    return SavedElement{
        element.name->id, statement, scope_depth, {element.index, element.index + element.count}, value};
  };
  if (History::takes(value) && !is_from_call_ && writer_.stage->around.stage == root_ &&
      std::ranges::count(needs_, Step{root_}) > 0)
    return writer_.stage->history.add(writer_.position, saved());

  std::shared_ptr<const Holding> holding;
  for (const Step& need : needs_) {
    Stage::Needs* const needs = choose_needs(need);
    if (needs == nullptr) {
      let_go_of(need);
      continue;
    }
    if (holding == nullptr)
      holding = std::make_shared<Holding>(Holding{writer_, is_from_call_ ? call : nullptr, saved(), ++serial_});
    (*needs)[need.position].push_back(holding);
    if (needs == &need.stage->foreign) foreign_bytes_ += bytes_of(*holding);
  }
}

/// Whether it is one of the first steps of the program's first time loop. No cut is worth making before those.
bool Ledger::is_at_start(const Step& need) const {
  const auto is_earlier = [&](const auto& entry) {
    return entry.second != root_ && entry.second->path < need.stage->path;
  };
  return !need.stage->nests() && !need.stage->is_ensemble() && need.position <= kMostStepsBack &&
         need.position < need.stage->count && std::ranges::none_of(stages_, is_earlier);
}

/// Null if the value is not to be held.
Stage::Needs* Ledger::choose_needs(const Step& need) {
  Stage& stage = *need.stage;
  const Step* const own = enclosing(stage);
  if (own == nullptr) return writer_.stage == root_ && is_at_start(need) ? nullptr : &stage.foreign;
  if (is_kept_for_inner_cut(need, /*has_begun=*/need == *own) || need.position - own->position > kMostStepsBack ||
      need.position >= stage.count)
    return &stage.lasting;
  // Any test may be the last, and a later cut then needs what it has left.
  const bool awaits_test = stage.is_while() && stage.loop != nullptr && need.position >= stage.loop->allowed - 1;
  return awaits_test || is_kept_for_halt(need) ? &stage.brief : nullptr;
}

/// A reader in the writer's own iteration, or in an earlier one, is skipped whenever the writer is.
void Ledger::add_need(const Step& need) {
  const Step* const own = enclosing(*need.stage);
  if (own != nullptr && need.stage->is_ensemble() && need != *own) return add_need(need.stage->around);
  if ((need == writer_ && !is_from_call_) || (own != nullptr && need.position < own->position && !is_from_call_))
    return;
  // Of the steps around the reader, the outermost that the writer is not in will do.
  if (const Step& around = need.stage->around; own == nullptr) {
    const Step* const beside = enclosing(*around.stage);
    if (beside == nullptr || *beside != around || (around == writer_ && !is_from_call_)) return add_need(around);
  }
  if (std::ranges::count(needs_, need) == 0) needs_.push_back(need);
}

void Ledger::find_reader(const Region& region) { add_need(step_of(region)); }

// An outermost loop may be resumed with a later end, so it has a step past its last.
void Ledger::find_reader(const Loop& loop, Range counters) {
  const std::shared_ptr<Stage> stage = stage_of(loop);
  if (stage == nullptr) return find_reader(*loop.region);
  const bool is_lost_otherwise = enclosing(*stage) != nullptr || (is_from_call_ && loop.plan->cut->growing.count > 0);
  if (counters.last > loop.counters.last && stage->around.stage == root_ && is_lost_otherwise)
    add_need({stage, stage->count});
  range::narrow(counters, loop.counters.first, loop.counters.last);
  if (counters.empty()) return;
  // Members end in any order.
  if (stage->is_ensemble() && counters.first != counters.last) return find_reader(*loop.region);
  add_need({stage, counters.last - stage->origin});
}

std::shared_ptr<const Path> Ledger::note_call(const NodeState& fragment, bool always) {
  caller_ = nullptr;
  const Step step = step_of(*fragment.region);
  if (tracked_part_of(step) != step || step.stage->is_ensemble()) return nullptr;
  if (!always && !is_kept_for_inner_cut(step, /*has_begun=*/true)) return let_go_of(step), nullptr;
  caller_ = &fragment;
  call_ = std::make_shared<Path>(path_of(fragment));
  step.stage->lasting[step.position].push_back(std::make_shared<Holding>(Holding{step, call_, {}, ++serial_}));
  return call_;
}

void Ledger::note_change(const NodeState& fragment) {
  if (const Step step = step_of(*fragment.region); step.stage != root_) let_go_of(tracked_part_of(step));
}

void Ledger::drop_foreign(const std::function<bool(const Step&)>& is_over) {
  foreign_bytes_ = 0;
  for (const auto& entry : stages_) {
    std::erase_if(entry.second->foreign, [&](const auto& needs) { return is_over({entry.second, needs.first}); });
    for (const auto& [position, holdings] : entry.second->foreign) {
      for (const auto& holding : holdings) foreign_bytes_ += bytes_of(*holding);
    }
  }
  foreign_limit_ = 2 * foreign_bytes_ + kFewForeignBytes;
}

void Ledger::catch_up() {
  for (auto entry = std::next(stages_.begin()); entry != stages_.end();) {
    Stage& stage = *entry->second;
    // Of a spread loop, the iterations after this worker's share are still to come.
    if (const Int passed = stage.loop != nullptr ? stage.oldest() : stage.passed; passed > stage.passed) {
      const Int now = now_in_nanoseconds();
      stage.last_step = (now - stage.passed_at) / (passed - stage.passed);
      stage.passed = passed;
      stage.passed_at = now;
    }
    stage.release(stage.brief, stage.passed);
    stage.release(stage.lasting, stage.passed);
    if (stage.loop != nullptr || stage.around.position >= stage.around.stage->passed) {
      ++entry;
      continue;
    }
    if (stage.has_written || !stage.foreign.empty()) {
      stage.around.stage->has_written = true;
      let_go_of(stage.around);
    }
    stage.brief = stage.lasting = stage.foreign = {};
    entry = stages_.erase(entry);
  }
}

}  // namespace frag::rt::checkpoints

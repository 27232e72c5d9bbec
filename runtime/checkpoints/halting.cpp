#include "runtime/checkpoints/halting.hpp"

#include <algorithm>

#include "runtime/dataflow/fast_paths.hpp"
#include "runtime/machine/clock.hpp"
#include "runtime/regions/blame.hpp"
#include "runtime/regions/paths.hpp"

namespace frag::rt::checkpoints {
namespace {

/// To worker 0, and from there to all.
struct Halt {};
/// To itself, since a loop starts before the statements around it have.
struct Restore {
  Word<Loop*> loop;
};
using HaltMessages = Protocol<ServiceId::checkpoints, 0, Halt, Restore>;

bool must_finish(const Step& step) {
  return step.position < step.stage->finish || (step.stage->plan != nullptr && must_finish(step.stage->around));
}

Int long_step_for(const CheckpointOptions& options, const Tuning& tuning) {
  return std::clamp(options.period.value_or(INT64_MAX), tuning.shortest_cut_inside, tuning.always_cut_inside);
}

}  // namespace

void Alarm::set(Int earliest, Int due) {
  due_ = due;
  earliest_ = earliest;
}

bool Alarm::rings() {
  const Int now = now_in_nanoseconds();
  return now >= earliest_ && (now >= due_ || is_asked_to_stop()) && earliest_.exchange(INT64_MAX) != INT64_MAX;
}

Halting::Halting(Worker& worker, const CheckpointOptions& options, Alarm& alarm, SharedVariables& variables)
    : unfolder_(worker.unfolder()),
      mailbox_(worker.mailbox()),
      options_(options),
      alarm_(alarm),
      shared_(variables),
      ledger_(unfolder_, long_step_for(options, unfolder_.settings.tuning)) {
  unfolder_.checkpointer = this;
}

std::span<const checkpoint::Chunk> Halting::chunks_of(const Path& owner) const {
  if (!options_.resumed) return {};
  const std::vector<checkpoint::Chunk>& chunks = options_.resumed->manifest.chunks;
  return {std::ranges::lower_bound(chunks, owner, {}, &checkpoint::Chunk::owner),
          std::ranges::upper_bound(chunks, owner, {}, &checkpoint::Chunk::owner)};
}

const checkpoint::CutLoop* Halting::saved_loop(const Path& path) const {
  if (!options_.resumed) return nullptr;
  const std::vector<checkpoint::CutLoop>& loops = options_.resumed->manifest.loops;
  const auto found = std::ranges::lower_bound(loops, path, {}, &checkpoint::CutLoop::path);
  return found != loops.end() && found->path == path ? &*found : nullptr;
}

Checkpointer::Start Halting::begin(Loop& loop) {
  const std::shared_ptr<Stage> stage = ledger_.add_stage(loop);
  if (stage == nullptr) return {};
  set_stop(*stage);
  if (!options_.resumed) return {};

  Start start;
  for (const checkpoint::CutLoop& inner : options_.resumed->manifest.loops) {
    if (inner.path.size() > stage->path.size() && is_inside(inner.path, stage->path))
      start.first_recorded = inner.path[stage->path.size()] - loop.origin + 1;
  }
  if (const checkpoint::CutLoop* const saved = saved_loop(stage->path)) {
    start.first = saved->finished;
    stage->passed = std::clamp(start.first, loop.cursor, loop.end);
    start.first_recorded = std::max(start.first_recorded, start.first);
    loop.skips = !saved->also_finished.empty();
    ++loop.region->pending;
    mailbox_.send(HaltMessages::make(Restore{&loop}), unfolder_.id);
  }
  return start;
}

bool Halting::is_finished(const Loop& loop, Int position) const {
  return saved_loop(ledger_.stage_of(loop)->path)->has_finished(position);
}

void Halting::read(const checkpoint::Chunk& chunk, const std::function<void(const SavedElement&)>& take) const {
  read_chunk(options_.folder.whole(options_.resumed->number), chunk, take);  // NOLINT(*-unchecked-optional-access)
}

void Halting::restore(const SavedElement& saved, Region& inside, const Step& writer,
                      const std::shared_ptr<const Path>& call) {
  const Element element{&ancestor_of(inside, (path_size(inside) - saved.scope_depth) / 2),
                        &unfolder_.plan.name(saved.name), saved.indices.data(), static_cast<int>(saved.indices.size())};
  ledger_.write(writer, call, element, saved.statement, saved.value);
  unfolder_.restore(element, saved.value, saved.statement);
}

// The loop may have finished meanwhile, but its region stays, and so does its stage.
void Halting::restore_loop(Loop& loop) {
  const std::shared_ptr<Stage> stage = ledger_.stage_of(loop);
  const Step writer{stage, saved_loop(stage->path)->finished - 1};
  const std::span<const checkpoint::Chunk> chunks = chunks_of(writer.stage->path);
  const Team core = loop.team.core();
  const std::vector<int> readers = checkpoint::deal(chunks, core.size);
  blaming(unfolder_.program, loop, [&] {
    for (std::size_t k = 0; k < chunks.size(); ++k) {
      if (core.first + readers[k] == unfolder_.id)
        read(chunks[k], [&](const SavedElement& saved) { restore(saved, *loop.region, writer, nullptr); });
    }
  });
  unfolder_.release(*loop.region);
}

bool Halting::restore_call(NodeState& fragment) {
  const std::span<const checkpoint::Chunk> chunks = chunks_of(path_of(fragment));
  if (chunks.empty()) return false;
  ++taken_up_;
  const std::shared_ptr<const Path> call = ledger_.note_call(fragment, /*always=*/true);
  ledger_.end_call();
  const Step step = ledger_.step_of(*fragment.region);
  read(chunks.front(), [&](const SavedElement& saved) { restore(saved, *fragment.region, step, call); });
  unfolder_.skip(fragment);
  return true;
}

void Halting::restore_variable(const NodeState& opener, Int handle) {
  const Path path = path_of(opener);
  handles_[path] = handle;
  const std::span<const checkpoint::Chunk> chunks = chunks_of(path);
  taken_up_ += chunks.empty() ? 0 : 1;
  for (const checkpoint::Chunk& chunk : chunks)
    read(chunk, [&](const SavedElement& term) { shared_.restore_term(handle, term.value); });
}

void Halting::pass_test(Loop& loop, Int position) {
  if (const std::shared_ptr<Stage> stage = ledger_.stage_of(loop)) stage->release(stage->brief, position + 1);
}

void Halting::end(Loop& loop) {
  const std::shared_ptr<Stage> stage = ledger_.stage_of(loop);
  stage->passed = stage->is_while() ? stage->count = loop.end - 1 : loop.end;
  stage->loop = nullptr;
}

void Halting::write(const NodeState& writer, const Element& element, const Value& value) {
  if (writer.plan->has(NodeInfo::kAroundCut) && writer.plan->input_count > 0) restore_variable(writer, value.integer());
  ledger_.write(writer, element, value);
}

void Halting::begin_outputs(const NodeState& fragment, bool is_repeatable) {
  if (fragment.plan->has(NodeInfo::kAccumulates)) ledger_.note_change(fragment);
  if (fragment.plan->is_not_repeated && !is_repeatable) ledger_.note_call(fragment, /*always=*/false);
}

bool Halting::intercept(NodeState& fragment) {
  if (fragment.plan->is_not_repeated && restore_call(fragment)) return true;
  if (!ledger_.is_halting) return false;
  const Step step = ledger_.step_of(*fragment.region);
  if (step.position < step.stage->admit || must_finish(step)) return false;
  parked_.push_back(&fragment);
  return true;
}

Int Halting::time_to_spare() const {
  return std::min(alarm_.due() - now_in_nanoseconds(), unfolder_.settings.tuning.longest_before_halt);
}

void Halting::receive(MessagePtr message) {
  HaltMessages::visit(
      *message, [&](const Halt&) { halt(); }, [&](const Restore& body) { restore_loop(**body.loop); });
}

// A worker that has finished must stay silent, since the run may be ending.
void Halting::tick(Int work) {
  if (work != 0 && (until_attention_ -= work) >= 0) return;
  until_attention_ = unfolder_.settings.tuning.attention_period;
  ledger_.catch_up();
  if (!ledger_.is_halting && unfolder_.open_regions() > 0 && (alarm_.rings() || ledger_.asks_for_survey()))
    mailbox_.send(HaltMessages::make(Halt{}), 0);
}

void Halting::halt() {
  if (std::exchange(ledger_.is_halting, true)) return;
  if (unfolder_.id == 0 && unfolder_.everyone().size > 1) {
    unfolder_.multicast(HaltMessages::make(Halt{}), unfolder_.everyone());
    mailbox_.clock().hurry();
  }
  for (const auto& [id, stage] : ledger_.stages()) set_stop(*stage);
}

void Halting::set_stop(const Stage& stage) {
  if (stage.loop == nullptr) return;
  stage.loop->stop = !ledger_.is_halting || must_finish(stage.around) ? INT64_MAX : stage.admit;
  if (stage.loop->is_blocked) unfolder_.limits().windows.unblock(*stage.loop);
}

void Halting::go_on() {
  for (const auto& [id, stage] : ledger_.stages()) {
    if (!ledger_.is_halting) stage->finish = stage->admit = 0;
    set_stop(*stage);
    if (!stage->is_while()) {
      stage->release(stage->brief, ledger_.is_halting ? stage->finish : INT64_MAX);
    } else if (!ledger_.is_halting && stage->loop != nullptr) {
      stage->release(stage->brief, stage->loop->allowed - 1);
    }
  }
  for (; !parked_.empty(); parked_.pop_back()) {
    parked_.back()->phase = Phase::kept;
    unfolder_.queues().ready.push(*parked_.back());
  }
  unfolder_.limits().lookahead.note_work();
}

}  // namespace frag::rt::checkpoints

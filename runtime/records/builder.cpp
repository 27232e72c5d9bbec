#include "runtime/records/builder.hpp"

#include <algorithm>
#include <bit>

#include "runtime/dataflow/fast_paths.hpp"

namespace frag::rt {
namespace {

constexpr std::size_t kWordsOfAQuestion = 4;
constexpr std::size_t kWordsOfAnAnswer = kWordsOfAQuestion + 2;

bool is_gate(const NodeState& node) { return node.plan->kind == NodeKind::gate; }

/// The name that a loop writes, as a region and a name there.
std::pair<const Region*, int> target_of(const Loop& loop, const WrittenName& written) {
  const Region* const holder = &ancestor_of(*loop.region, written.up);
  if (!written.is_parameter) return {holder, written.name};
  return {holder->names()[written.name].scope, holder->names()[written.name].name->id};
}

/// Whether the constant can stay in its slot from one iteration to the next.
bool may_stay(const Program& program, const NodeState& node, int access) {
  return node.plan->has(NodeInfo::kFixedArguments) && !program.changes_inputs &&
         (node.plan->accesses[access].flags & AccessInfo::kInPlace) == 0;
}

}  // namespace

RecordBuilder::RecordBuilder(Unfolder& unfolder, Timings& timings, Loop& loop,
                             std::vector<std::unique_ptr<Frames>> frames)
    : unfolder_(unfolder), timings_(timings), loop_(loop), record_(std::make_shared<Record>()) {
  record_->frames = std::move(frames);
  record_->attach(loop, record_->frames.front()->iteration().position);
  const int period = record_->period();
  record_->depth = (loop.plan->time_loop->depth + period - 1) / period;
  try {
    for (int phase = 0; phase < period; ++phase) {
      give_keys_from_root(record_->frames[phase]->iteration());
      survey(record_->frames[phase]->iteration(), {phase});
    }
    // The last pass leaves the frames as they were.
    for (int distance = record_->depth; distance >= 0 && is_sound_; --distance) find_elements(distance);
    supply_count_ = static_cast<int>(record_->outlets.size());
    if (is_sound_) match_reads();
  } catch (const std::runtime_error&) {  // An index has no value in an earlier iteration.
    is_sound_ = false;
  }
}

void RecordBuilder::survey(Region& region, const Place& place) {
  give_keys(region);
  is_sound_ &= !region.block->is_stored_scope && !region.sees_stored;
  for (int number = 0; number < region.block->node_count; ++number) {
    NodeState& node = region.state(number);
    if (node.phase == Phase::elsewhere) continue;
    if (node.plan->is_fragment()) {
      count_inputs(unfolder_, node);  // For the slots of sets, and of what is absent.
      add_step(node, add_reads(node, place.phase), place);
    } else if (!node.plan->is_loop()) {
      survey_branch(static_cast<Branch&>(node), place);
    } else {
      const auto& loop = static_cast<Loop&>(node);
      for (Int position = loop.kept; position < loop.cursor; ++position) {
        Place inner = place;
        Column& column = inner.column;
        if (column.count < Column::kMostCounters) column.counters[column.count++] = loop.counter_at(position);
        survey(*loop.at(position), inner);
      }
    }
  }
}

void RecordBuilder::survey_branch(Branch& branch, Place place) {
  const std::vector<int> reads = add_reads(branch, place.phase);
  if (branch.plan->kind == NodeKind::test) add_step(branch, reads, place);
  if (branch.child == nullptr) return;
  if (is_gate(branch) || branch.plan->has(NodeInfo::kVaries))
    place.gate_reads.insert(place.gate_reads.end(), reads.begin(), reads.end());
  place.is_under_varying_call |= branch.plan->is_call() && branch.plan->has(NodeInfo::kVaries);
  survey(*branch.child, place);
}

std::vector<int> RecordBuilder::add_reads(NodeState& node, int phase) {
  std::vector<int> added;
  for (int access = 0; access < node.plan->input_count; ++access) {
    for (Int member = 0, count = size_of(members_of(unfolder_, node, access)); member < count; ++member) {
      added.push_back(static_cast<int>(reads_.size()));
      reads_.push_back({&node, phase, access, member});
    }
  }
  return added;
}

void RecordBuilder::add_step(NodeState& node, std::vector<int> reads, const Place& place) {
  std::vector<Outlet>& outlets = record_->outlets;
  const int first_output = static_cast<int>(outlets.size());
  for (const AccessPlan& output : std::span(node.plan->outputs, node.plan->outputs_end)) {
    const Range members = members_of(unfolder_, node, output.number);
    if ((output.flags & AccessInfo::kSet) != 0)
      make_set(node.region->slots[output.slot], members.first, members.last, /*is_users=*/true);
    for (Int k = 0; k < size_of(members); ++k) outlets.push_back({nullptr, output.number, members.first + k, 0});
  }
  reads.insert(reads.end(), place.gate_reads.begin(), place.gate_reads.end());
  steps_.push_back({&node, place.phase, std::move(reads), first_output, static_cast<int>(outlets.size()),
                    place.is_under_varying_call, place.column});
}

int RecordBuilder::steps_needed(const Element& element, int phase) const {
  if (element.name->stored || element.name->check == WriteCheck::elements) return kEveryStep;
  int steps = 0;
  for (const WrittenName& written : loop_.plan->time_loop->written) {
    if (target_of(loop_, written) != std::pair<const Region*, int>(element.scope, element.name->id)) continue;
    if (written.steps == kEveryStep) return kEveryStep;
    steps = std::max(steps, written.steps);
  }
  return (steps + phase) / record_->period();
}

/// As they were so many periods ago.
void RecordBuilder::find_elements(int distance) {
  for (const std::unique_ptr<Frames>& frames : record_->frames) frames->turn_to(-distance);
  IndexBuffer buffer;
  const Region* updated = nullptr;
  const auto find = [&](NodeState& node, int phase, int access, Int member) {
    if (std::exchange(updated, node.region) != node.region)
      record_->frames[phase]->update(unfolder_.stopping(), *node.region);
    return find_element(unfolder_, node, node.plan->accesses[access], member, buffer);
  };
  const auto key = [](const Element& element) {
    return key_of_element(element.scope->keys.own, element.name->id, element.indices());
  };

  for (const Step& step : steps_) {
    for (int output = step.first_output; output < step.end_of_outputs; ++output) {
      Outlet& outlet = record_->outlets[output];
      const Element element = find(*step.node, step.phase, outlet.access, outlet.member);
      if (distance == 0 || !element.scope->is_observed) writers_[key(element)] = {output, distance};
      if (distance == 0 && !element.scope->is_observed) outlet.steps = steps_needed(element, step.phase);
    }
  }
  if (distance > 1) return;
  for (Read& read : reads_) {
    const Int first = members_of(unfolder_, *read.node, read.access).first;
    const Element element = find(*read.node, read.phase, read.access, first + read.member);
    read.is_constant = std::exchange(read.element, key(element)) == key(element) && !element.scope->is_observed;
  }
}

RecordBuilder::Question RecordBuilder::question_of(const Read& read) const {
  const int cut = read.node->plan->accesses[read.access].cut;
  if (cut < 0) return {read.element, 0, 0, 0};
  const Range bounds = unfolder_.program.cuts[cut](unfolder_, *read.node->region);
  return {read.element, 1, bounds.first, bounds.last};
}

Tap& RecordBuilder::tap_of(int output, const Question& question) {
  std::vector<Tap>& taps = record_->outlets[output].taps;
  const auto [entry, is_new] = taps_.try_emplace({output, question.is_cut, question.first, question.last}, taps.size());
  return is_new ? taps.emplace_back(Tap{question.is_cut != 0, {question.first, question.last}}) : taps[entry->second];
}

void RecordBuilder::match_reads() {
  std::vector<bool> is_used(reads_.size());
  for (const Step& step : steps_) {
    for (const int read : step.reads) is_used[read] = true;
  }
  for (int number = 0; number < std::ssize(reads_); ++number) {
    Read& read = reads_[number];
    // A gate's slot outlasts the iteration, so it must not keep a block from being taken over.
    if (Value& slot = slot_of(*read.node, read.access, read.member); slot.has_buffer()) slot = duplicate(slot);
    if (read.is_constant || !is_used[number]) continue;
    const Question question = question_of(read);
    const auto writer = writers_.find(read.element);
    if (writer == writers_.end()) {
      unanswered_[question].push_back(number);
      continue;
    }
    read.distance = writer->second.distance;
    read.supply = writer->second.output;
    if (question.is_cut == 0) continue;
    Tap& tap = tap_of(read.supply, question);
    if (tap.supply < 0) tap.supply = supply_count_++;
    read.supply = tap.supply;
  }
}

std::vector<Int> RecordBuilder::questions() const {
  std::vector<Int> words;
  for (const auto& [question, reads] : unanswered_)
    words.insert(words.end(), {question.element, question.is_cut, question.first, question.last});
  return words;
}

std::vector<Int> RecordBuilder::answer(int asker, std::span<const Int> questions) {
  std::vector<Int> answers;
  for (; !questions.empty(); questions = questions.subspan(kWordsOfAQuestion)) {
    const auto writer = writers_.find(questions[0]);
    if (writer == writers_.end()) continue;
    const auto [output, distance] = writer->second;
    Tap& tap = tap_of(output, {questions[0], questions[1], questions[2], questions[3]});
    if (tap.channel < 0) tap.channel = channel_count_++;
    tap.least_distance = std::min(tap.least_distance, distance);
    if (const auto place = std::ranges::lower_bound(tap.subscribers, asker);
        place == tap.subscribers.end() || *place != asker)
      tap.subscribers.insert(place, asker);
    answers.insert(answers.end(), questions.begin(), questions.begin() + kWordsOfAQuestion);
    answers.insert(answers.end(), {tap.channel, distance});
  }
  return answers;
}

void RecordBuilder::take_answers(int writer, std::span<const Int> answers) {
  for (; !answers.empty(); answers = answers.subspan(kWordsOfAnAnswer)) {
    const auto asked = unanswered_.extract({answers[0], answers[1], answers[2], answers[3]});
    if (asked.empty()) continue;  // It is written twice, which the run finds by itself.
    const auto [channel, is_new] =
        record_->channels.try_emplace(Record::key_of_channel(writer, static_cast<int>(answers[4])), supply_count_);
    supply_count_ += is_new ? 1 : 0;
    for (const int number : asked.mapped()) {
      reads_[number].supply = channel->second;
      reads_[number].distance = static_cast<int>(answers[5]);
    }
  }
}

void RecordBuilder::add_inlets() {
  using enum Inlet::Kind;
  std::vector<Inlet>& inlets = record_->inlets;
  for (Read& read : reads_) {
    Inlet::Kind kind = arc;
    if (read.is_constant) {
      const bool steers = is_gate(*read.node) || read.node->plan->has(NodeInfo::kVaries);
      kind = steers ? steering : may_stay(unfolder_.program, *read.node, read.access) ? bound : constant;
    }
    if (kind == constant) read.supply = supply_count_++;
    if (kind == arc && read.distance == 0) continue;
    inlets.push_back({read.node, read.access, read.member, kind, read.supply, read.distance, record_->import_count});
    record_->import_count += inlets.back().import_count();
  }
  std::ranges::stable_sort(inlets, {}, &Inlet::node);
}

void RecordBuilder::add_operation(const Step& step, std::vector<std::vector<Use>>& uses) {
  Record& record = *record_;
  const NodePlan& plan = *step.node->plan;
  Operation& operation = record.operations.emplace_back();
  operation.node = step.node;
  operation.frames = record.frames[step.phase].get();
  operation.slots = step.node->region->slots + plan.first_slot;
  operation.timing = &timings_[plan];
  operation.may_wait = plan.takes_over || plan.kind == NodeKind::test;
  operation.needs_frames = step.is_under_varying_call;
  operation.inputs = operation.arguments_end = record.inputs.data() + record.inputs.size();
  for (const int number : step.reads) {
    const Read& read = reads_[number];
    if (read.supply < 0) continue;
    const bool is_taken_over = (read.node->plan->accesses[read.access].flags & AccessInfo::kInPlace) != 0;
    record.inputs.push_back(
        {&record.supplies[read.supply], &slot_of(*read.node, read.access, read.member), read.distance, is_taken_over});
    if (!read.is_constant) uses[read.supply].push_back({&operation, read.distance});
    if (read.node->plan->is_fragment()) ++operation.arguments_end;
    operation.needs_frames |= read.node != step.node;
  }
  operation.inputs_end = record.inputs.data() + record.inputs.size();
  operation.outputs = record.supplies.data() + step.first_output;
  operation.outputs_end = record.supplies.data() + step.end_of_outputs;
  for (int output = step.first_output; output < step.end_of_outputs; ++output) {
    Outlet& outlet = record.outlets[output];
    outlet.writer = &operation;
    const Int first = members_of(unfolder_, *step.node, outlet.access).first;
    record.supplies[output].slot = &slot_of(*step.node, outlet.access, outlet.member - first);
  }
  if (plan.kind == NodeKind::test) record.test = &operation;
  record.columns.push_back(step.column);
}

void RecordBuilder::add_supplies(const std::vector<std::vector<Use>>& uses) {
  Record& record = *record_;
  std::size_t cells = 0;
  for (std::size_t k = 0; k < uses.size(); ++k) {
    Supply& supply = record.supplies[k];
    supply.use_count = static_cast<int>(uses[k].size());
    const int farthest = uses[k].empty() ? 0 : std::ranges::max(uses[k], {}, &Use::distance).distance;
    supply.mask = static_cast<int>(std::bit_ceil(farthest + 1U)) - 1;
    cells += supply.mask + 1;
    // The readers of an output are made ready last first, so that they run in their order.
    record.uses.insert(record.uses.end(), uses[k].rbegin(), uses[k].rend());
  }
  RingCell* ring = record.rings.emplace_back(cells).data();
  const Use* first_use = record.uses.data();
  for (Supply& supply : record.supplies) {
    supply.ring = std::exchange(ring, ring + supply.mask + 1);
    supply.uses = std::exchange(first_use, first_use + supply.use_count);
  }
}

std::shared_ptr<Record> RecordBuilder::finish() {
  if (!unanswered_.empty()) return nullptr;
  add_inlets();
  // So that a column's operations are neighbours in memory.
  std::ranges::stable_sort(steps_, {}, &Step::column);
  std::size_t inputs = 0;
  for (const Step& step : steps_) inputs += step.reads.size();
  record_->operations.reserve(steps_.size());
  record_->inputs.reserve(inputs);
  record_->supplies.resize(supply_count_);
  std::vector<std::vector<Use>> uses(supply_count_);
  for (const Step& step : steps_) add_operation(step, uses);
  add_supplies(uses);
  steps_ = {};
  reads_ = {};
  const bool lacks_test = loop_.plan->kind == NodeKind::while_loop && record_->test == nullptr;
  return lacks_test ? nullptr : record_;
}

}  // namespace frag::rt

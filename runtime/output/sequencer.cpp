#include "runtime/output/sequencer.hpp"

#include <algorithm>

#include "runtime/machine/clock.hpp"
#include "runtime/regions/blame.hpp"
#include "runtime/regions/element.hpp"

namespace frag::rt {
namespace {

/// The first statement of `main` in which another worker than the first has a share.
Path first_shared_statement(Region& root) {
  for (int number = 0; number < root.block->node_count; ++number) {
    if (!root.state(number).team.has_members_of(Team::of_one(0))) return {number};
  }
  return end_of_program();
}

}  // namespace

Sequencer::Sequencer(Worker& worker, Drafts& drafts)
    : unfolder_(worker.unfolder()),
      mailbox_(worker.mailbox()),
      filing_(unfolder_, mailbox_, drafts),
      in_order_(unfolder_, mailbox_, 0),
      overtaking_(unfolder_, mailbox_, 1),
      wind_down_(worker.rank()) {}

void Sequencer::take(NodeState& fragment) {
  if (fragment.plan->kind != NodeKind::print) return filing_.take(fragment);
  if (resumes_ && path_of(fragment) < lines_out_) return unfolder_.complete(fragment);
  const Int time = now_in_nanoseconds();
  const Value& line = slots_of(fragment).front();
  const bool is_row = line.kind() == Value::Kind::block;
  depth_ = std::max(depth_, lines_.add(fragment, {line.text(), line.buffer().size - (is_row ? 0 : 1)}, time, is_row));
  if ((!std::exchange(has_noted_a_line_, true) || delay_for_depth() == 0) && is_held_up(time))
    note_arrival(path_of(fragment), time);
  unfolder_.complete(fragment);
}

void Sequencer::add_file(const FileMade& made, const Message& message) {
  const Int time = now_in_nanoseconds();
  const Path path(message.path().begin(), message.path().end());
  files_[{path, made.ticket}] = {message.value.text(), message.sender, made, time};
  if (!made.is_awaited) mailbox_.send(FileMessages::make(FileNoted{made.ticket}), message.sender);
  depth_ = std::max(depth_, path.size());
  note_arrival(path, time);
}

Int Sequencer::delay_for_depth() const {
  constexpr std::size_t kShortPath = 128;
  constexpr Int kStepsOfALevel = 64;  // A look misses the cache at each, several times.
  return depth_ <= kShortPath ? 0 : kStepsOfALevel * static_cast<Int>(depth_) * unfolder_.settings.tuning.step_cost;
}

bool Sequencer::is_held_up(Int time) const {
  return !files_.empty() || time - lines_.first_arrival() >= unfolder_.settings.tuning.before_overtaking;
}

void Sequencer::note_arrival(const Path& path, Int time) {
  const auto is_old = [&](Int arrival) { return time - arrival >= unfolder_.settings.tuning.before_overtaking; };
  const std::span<const Int> start = outermost_loop(unfolder_.program, path);
  if (start.empty()) return;
  const Path loop(start.begin(), start.end());
  const auto line = lines_.first_from(loop);
  const auto file = files_.lower_bound({loop, 0});
  if ((line && is_inside(line->path, loop) && is_old(line->arrival)) ||
      (file != files_.end() && is_inside(file->first.first, loop) && is_old(file->second.arrival))) {
    add_overtaker(loop);
  }
}

bool Sequencer::let_loops_overtake() {
  const std::size_t before = overtakers_.size();
  // Returns where the next loop may begin.
  const auto add = [&](const Path& path) {
    const std::span<const Int> start = outermost_loop(unfolder_.program, path);
    if (start.empty() || path >= end_of_output()) return just_after(path);
    Path loop(start.begin(), start.end());
    add_overtaker(loop);
    ++loop.back();
    return loop;
  };
  for (Path line = first_line(); line < end_of_output();) line = first_line(add(line));
  for (const auto& [key, file] : files_) add(key.first);
  return overtakers_.size() > before;
}

void Sequencer::add_overtaker(const Path& loop) { overtakers_.try_emplace(loop, Overtaker{loop, {loop, 0}, {}}); }

void Sequencer::receive(MessagePtr message) {
  if (message->service == ServiceId::roll_calls) {
    RollCallMessages::visit(
        *message, [&](const auto& body) { (body.channel == 0 ? in_order_ : overtaking_).hear(body, *message); });
  } else if (message->service == ServiceId::faults) {
    wind_down_.add({{message->path().begin(), message->path().end()}, message->value.text()}, message->sender,
                   FaultMessages::get<FaultReport>(*message).is_refusal);
  } else {
    FileMessages::visit(
        *message, [&](const FileMade& made) { add_file(made, *message); }, [&](const FileGone&) { --files_under_way_; },
        [&](const FileNoted& noted) { filing_.hear(noted); }, [&](const FileTurn& turn) { filing_.hear(turn); },
        [&](const Heartbeat&) { unfolder_.faults().ask_for_time(); });
  }
  until_attention_ = std::min(until_attention_, delay_for_depth() - 1);
  mailbox_.clock().hurry();
}

void Sequencer::attend() {
  until_attention_ = unfolder_.settings.tuning.attention_period + delay_for_depth();
  has_noted_a_line_ = false;
  if (wind_down_.has_lost_patience()) let_loops_overtake();
  advance();
  if (!wind_down_.fault().exists()) return;
  wind_down_.attend(has_files_before(end_of_output()) || first_line() < end_of_output() ||
                    (wind_down_.has_effects_abroad() && frontier_ < end_of_output()));
}

void Sequencer::while_idle(Int nanoseconds) {
  if (nanoseconds >= delay_for_depth()) attend();
}

void Sequencer::settle() {
  // The run goes on after an audit, which many looks at a deep recursion would make last until the next.
  const bool is_only_pausing = unfolder_.limits().is_auditing() && unfolder_.open_regions() > 0;
  if (delay_for_depth() > 0 && is_only_pausing && !wind_down_.fault().exists()) return;
  next_question_ = 0;
  advance();
  if (wind_down_.fault().exists()) wind_down_.settle();
}

// A question to this worker alone is answered at once.
void Sequencer::advance() {
  if (unfolder_.root() == nullptr) return;
  take_answers();
  if (unfolder_.id != 0) return;
  do {
    release_in_order();
    release_overtakers();
    if (next_question_ != 0 && now_in_nanoseconds() < next_question_) return;
  } while ((static_cast<int>(ask_in_order()) | static_cast<int>(ask_for_overtakers())) != 0 && take_answers());
}

bool Sequencer::take_answers() {
  bool has_answer = false;
  for (RollCall* const call : {&in_order_, &overtaking_}) {
    const Int start = call->is_open() && unfolder_.id == 0 ? now_in_nanoseconds() : 0;
    if (!call->attend()) continue;
    has_answer = true;
    const Answer& answer = call->answer();
    if (!answer.logs.empty()) {
      constexpr Int kShareOfTheTime = 32;
      check_logs(answer.logs);
      next_question_ = start + kShareOfTheTime * (now_in_nanoseconds() - start);
    }
    frontier_ = std::max(frontier_, call == &in_order_ ? std::min(answer.frontier, shared_from_) : answer.frontier);
    if (const auto loop = overtakers_.find(call->question().within); loop != overtakers_.end())
      loop->second.frontier = std::max(loop->second.frontier, answer.frontier_within);
  }
  return has_answer;
}

void Sequencer::check_logs(const std::string& logs) {
  const Fault fault = find_second_write(unfolder_.program, logs);
  if (fault.path >= end_of_output()) return;
  wind_down_.add(fault, unfolder_.id, /*is_refusal=*/false);
  unfolder_.faults().report(fault);
}

Path Sequencer::first_file() const { return files_.empty() ? end_of_program() : files_.begin()->first.first; }

Path Sequencer::first_line(const Path& from) {
  std::optional<Lines::Found> line = lines_.first_from(from);
  return line ? std::move(line->path) : end_of_program();
}

bool Sequencer::try_series(const Path& statement, const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const std::runtime_error& error) {
    const Location& place = node_at(unfolder_.program, statement).location;
    const Fault fault{statement, fmt::format("{}: error: in `append`: {}\n", place_text(place), error.what())};
    wind_down_.add(fault, unfolder_.id, /*is_refusal=*/true);
    unfolder_.faults().report(fault);
    return false;
  }
}

void Sequencer::write_lines(const Path& up_to, const Path& before) {
  Path end = std::min({just_after(up_to), before, end_of_output()});
  // The statement at `up_to` may be a `print` that has yet to run.
  if (unfolder_.checkpointer != nullptr && end > up_to && first_line(up_to) != up_to) end = up_to;
  Path last_row;
  const std::string text = lines_.take_before(end, [&](std::string_view row, const Path& statement) {
    last_row = statement;
    return try_series(statement, [&] {
      series_.add(SeriesRow::decode(row), written_, statement, outermost_loop(unfolder_.program, statement));
    });
  });
  if (lines_.empty() && files_.empty()) depth_ = 0;
  if (text.empty() && last_row.empty()) return;
  if (!last_row.empty()) try_series(last_row, [&] { series_.flush(); });
  if (!text.empty()) unfolder_.settings.hooks.print(text);
  if (end > lines_out_) lines_out_ = std::move(end);
}

bool Sequencer::release_files(const Skips& is_skipped) {
  const auto last =
      std::find_if(files_.rbegin(), files_.rend(), [&](const auto& file) { return is_skipped(file.first.first); });
  if (last == files_.rend()) return false;
  release_files_up_to(Path(last->first.first));
  return true;
}

checkpoint::Output Sequencer::output(const Skips& is_skipped) {
  checkpoint::Output output{.lines_out = lines_out_, .series = series_.state()};
  for (auto line = lines_.first_from(); line; line = lines_.first_from(just_after(line->path))) {
    if (is_skipped(line->path))
      (line->is_row ? output.rows : output.lines).push_back({line->path, std::string(line->text)});
  }
  // Only the earlier run's paths have an even size.
  for (const auto& [target, path] : written_)
    output.saves.push_back({path.size() % 2 == 0 ? path : just_after(path), target});
  return output;
}

void Sequencer::resume(const checkpoint::Output& earlier) {
  resumes_ = true;
  lines_out_ = earlier.lines_out;
  for (const bool is_row : {false, true}) {
    for (const auto& [path, text] : is_row ? earlier.rows : earlier.lines) {
      lines_.add(path, text, now_in_nanoseconds(), is_row);
      depth_ = std::max(depth_, path.size());
    }
  }
  series_.resume(earlier.series);
  for (const auto& [path, target] : earlier.saves) written_[target] = path;
}

void Sequencer::write_lines_up_to(const Path& path) {
  if (files_under_way_ == 0) write_lines(path, first_file());
}

// A file that is under way may yet fail.
void Sequencer::release_in_order() {
  if (files_under_way_ > 0) return;
  if (!lines_.empty()) write_lines(frontier_, first_file());
  if (files_.empty()) return;
  const Path& path = files_.begin()->first.first;
  if ((path <= frontier_ || files_.begin()->second.is_released) && path < end_of_output()) publish(files_.begin());
}

void Sequencer::release_files_up_to(const Path& path) {
  for (auto& [key, file] : files_) file.is_released = key.first <= path;
  advance();
}

void Sequencer::release_overtakers() {
  for (auto entry = overtakers_.begin(); entry != overtakers_.end() && files_under_way_ == 0;) {
    auto& [loop, overtaker] = *entry;
    if (frontier_ > loop && !is_inside(frontier_, loop)) {
      entry = overtakers_.erase(entry);
      continue;
    }
    const auto file = next_file_of(loop, overtaker);
    const Path next = file == files_.end() ? end_of_program() : file->first.first;
    if (is_inside(first_line(), loop)) {
      Path end_of_loop = loop;
      ++end_of_loop.back();
      write_lines(overtaker.frontier,
                  std::min({next, end_of_loop, first_leaf(*unfolder_.root(), {.flags = NodeInfo::kPrints}).path()}));
    }
    if (file != files_.end() && next <= overtaker.frontier && next < end_of_output()) publish(file);
    ++entry;
  }
}

/// Passes those that are ready but must wait for their turn. Of such saves to one path, only the last is kept.
Sequencer::Files::iterator Sequencer::next_file_of(const Path& loop, Overtaker& overtaker) {
  for (auto file = files_.upper_bound(overtaker.withheld); file != files_.end() && is_inside(file->first.first, loop);
       ++file) {
    const auto written = written_.find(file->second.target);
    const bool may_overtake =
        written != written_.end() ? is_inside(written->second, loop) : !file->second.made.replaces_a_file;
    if (may_overtake || file->first.first > overtaker.frontier || file->first.first >= end_of_output()) return file;
    overtaker.withheld = file->first;
    file->second.is_withheld = true;
    if (file->second.made.is_awaited) continue;
    const auto outdated = files_.find(std::exchange(overtaker.last_saves[file->second.target], file->first));
    if (outdated != files_.end()) dismiss(outdated, /*is_discarded=*/true);
  }
  return files_.end();
}

void Sequencer::publish(Files::iterator file) {
  Path& last = written_[file->second.target];
  const bool is_outdated = file->first.first < last;
  if (!is_outdated) last = file->first.first;
  dismiss(file, is_outdated);
}

void Sequencer::dismiss(Files::iterator file, bool is_discarded) {
  mailbox_.send(FileMessages::make(FileTurn{file->first.second, is_discarded}), file->second.worker);
  ++files_under_way_;
  files_.erase(file);
}

/// If nothing is ready, a `print` that is open: the others can then answer before they turn to long fragments.
Path Sequencer::next_in_order() {
  if (!lines_.empty() || !files_.empty()) return std::min(first_line(), first_file());
  if (unfolder_.everyone().size == 1) return end_of_program();
  constexpr std::size_t kDeepestPrint = 64;
  const Leaf leaf = first_leaf(*unfolder_.root(), {.flags = NodeInfo::kPrints, .depth = kDeepestPrint});
  return leaf.node != nullptr && leaf.node->plan->is_fragment() ? leaf.path() : end_of_program();
}

bool Sequencer::ask_in_order() {
  Path next = next_in_order();
  if (next >= end_of_output()) {
    if (!wind_down_.fault().exists() || !wind_down_.has_effects_abroad()) return false;
    next = end_of_output();
  }
  if (next <= frontier_ || (in_order_.is_open() && in_order_.question().until <= next)) return false;
  const std::size_t depth = std::max(depth_, next.size());
  shared_from_ = first_shared_statement(*unfolder_.root());
  const bool is_alone = next < shared_from_;
  if (!is_alone) shared_from_ = end_of_program();
  in_order_.ask({.until = std::move(next), .depth = depth}, is_alone ? 1 : unfolder_.everyone().size);
  return true;
}

bool Sequencer::ask_for_overtakers() {
  for (const auto& [loop, overtaker] : overtakers_) {
    const auto file = files_.upper_bound({overtaker.frontier, INT64_MAX});
    Path next = std::min(first_line(just_after(overtaker.frontier)),
                         file == files_.end() ? end_of_program() : file->first.first);
    if (!is_inside(next, loop) || next >= end_of_output()) continue;
    if (overtaking_.is_open() && overtaking_.question().until <= next) return false;
    overtaking_.ask({std::move(next), loop, depth_}, unfolder_.everyone().size);
    return true;
  }
  return false;
}

bool Sequencer::has_files_before(const Path& path) const {
  const auto first = std::ranges::find_if(files_, [](const auto& file) { return !file.second.is_withheld; });
  return files_under_way_ > 0 || (first != files_.end() && first->first.first < path);
}

}  // namespace frag::rt

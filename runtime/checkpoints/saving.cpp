#include "runtime/checkpoints/saving.hpp"

#include <algorithm>
#include <cstdio>
#include <set>

#include <fmt/format.h>

#include "runtime/output/agreement.hpp"
#include "runtime/output/sequencer.hpp"
#include "runtime/transport/exchange.hpp"
#include "runtime/values/failure.hpp"
#include "runtime/values/known_parameters.hpp"

namespace frag::rt::checkpoints {
namespace {

using checkpoint::Chunk;
using checkpoint::Manifest;

/// Each lets the loops go twice as far as the one before.
constexpr int kMostAttempts = 6;

/// The cause of what the action throws, or nothing.
template <class Action>
std::string failure_of(const Action& action) {
  try {
    action();
  } catch (const std::exception&) {
    return what_was_thrown();
  }
  return {};
}

/// The calls and shared variables.
Int count_others(const Manifest& manifest) {
  std::set<Path> owners;
  for (const Chunk& chunk : manifest.chunks) owners.insert(chunk.owner);
  for (const checkpoint::CutLoop& loop : manifest.loops) owners.erase(loop.path);
  return std::ssize(owners);
}

/// What a worker must save, by owner, and then by `Holding::serial`.
std::map<Path, std::map<Int, const Holding*>> choose(const Ledger& ledger, const Cut& cut) {
  std::map<Path, std::map<Int, const Holding*>> chosen;
  ledger.for_each_need([&](const Step& need, const Holding& holding) {
    if (cut.skipper_of(need) != nullptr) return;
    const Path* const skipper = cut.skipper_of(holding.writer);
    if (const Path* const owner = skipper != nullptr ? skipper : holding.call.get())
      chosen[*owner].emplace(holding.serial, &holding);
  });
  return chosen;
}

/// Adds what `Saver::write_data` has returned.
void add_share(Manifest& manifest, std::map<std::string, checkpoint::SavedName>& names, WireReader& reader) {
  for (auto count = reader.get<std::size_t>(); count > 0; --count) {
    manifest.chunks.push_back({reader.get_vector<Int>(), reader.get<int>(), reader.get<std::uint64_t>(),
                               reader.get<std::uint64_t>(), reader.get<std::uint64_t>()});
  }
  while (!reader.at_end()) {
    const std::string spelling(reader.get_text());
    checkpoint::SavedName& name = names.try_emplace(spelling, checkpoint::SavedName{spelling}).first->second;
    name.elements += reader.get<std::uint64_t>();
    name.bytes += reader.get<std::uint64_t>();
  }
}

std::string share_text(const std::vector<Chunk>& chunks,
                       const std::map<std::string_view, checkpoint::SavedName>& names) {
  return wire_text([&](WireWriter& writer) {
    writer.put(chunks.size());
    for (const Chunk& chunk : chunks) {
      writer.put_vector(chunk.owner);
      writer.put(chunk.rank);
      writer.put(std::array{chunk.offset, chunk.bytes, chunk.checksum});
    }
    for (const auto& [spelling, name] : names) {
      writer.put_text(spelling);
      writer.put(std::array{name.elements, name.bytes});
    }
  });
}

void note_parameters_read(Transport& transport, std::vector<checkpoint::Parameter>& parameters) {
  const KnownParameters* const known = KnownParameters::current;
  std::vector<Int> readers(parameters.size());
  for (std::size_t k = 0; k < readers.size(); ++k) readers[k] = known != nullptr && known->is_read(k) ? 1 : 0;
  transport.reduce(readers, Reduction::sum);
  for (std::size_t k = 0; k < readers.size(); ++k) parameters[k].is_read_by_cpp |= readers[k] > 0;
}

}  // namespace

Saver::Saver(Rank& rank, const CheckpointOptions& options, SharedVariables& variables)
    : rank_(rank),
      transport_(rank.endpoint().transport()),
      options_(options),
      variables_(variables),
      alarm_(rank.settings.hooks.watcher),
      next_number_(options.next_number) {
  for (Worker& worker : rank.workers()) worker.services().add<Halting>(worker, options, alarm_, variables);
  if (on_any_rank(transport_, now_in_nanoseconds() >= stop_due())) {
    for (Worker& worker : rank.workers()) halting_of(worker).ledger().is_halting = true;
  } else {
    alarm_.set(0, next_due());
  }
  if (!options.resumed) return;
  last_number_ = options.resumed->number;
  last_ = options.resumed->manifest.loops;
  if (transport_.rank() == 0) sequencer_of(rank.workers().front()).resume(options.resumed->manifest.output);
}

Int Saver::next_due() const {
  const Tuning& tuning = rank_.settings.tuning;
  const Int period = options_.period.value_or(std::max(tuning.checkpoint_period, tuning.saves_in_a_period * cost_));
  return std::min(now_in_nanoseconds() + period, stop_due());
}

bool Saver::is_halting() { return halting_of(rank_.workers().front()).ledger().is_halting; }

Cut Saver::survey() {
  for (Worker& worker : rank_.workers()) halting_of(worker).ledger().catch_up();
  return {rank_, has_saved_ ? std::span<const checkpoint::CutLoop>() : last_};
}

bool Saver::is_ready(const Cut& cut) {
  if (has_saved_ || !options_.resumed) return cut.is_sound();
  Int taken_up = 0;
  for (Worker& worker : rank_.workers()) taken_up += halting_of(worker).taken_up();
  return reduced(transport_, taken_up, Reduction::sum) == count_others(options_.resumed->manifest) && cut.is_sound();
}

/// A resumed run would not make those of finished iterations again, so they cannot wait for their turn.
bool Saver::release_files(const Cut& cut) {
  const auto is_skipped = [&](const Path& path) { return cut.skipper_of(path) != nullptr; };
  return on_any_rank(transport_,
                     transport_.rank() == 0 && sequencer_of(rank_.workers().front()).release_files(is_skipped));
}

// What waits at a cut may be more than a credit, and may hold a buffer that an earlier step wants.
bool Saver::relax_limits() {
  bool has_relaxed = false;
  for (Worker& worker : rank_.workers()) {
    Limits& limits = worker.unfolder().limits();
    has_relaxed |= limits.credit.is_holding();
    limits.credit.extend([](int) { return true; });
  }
  if (on_any_rank(transport_, has_relaxed)) return true;
  for (Worker& worker : rank_.workers()) {
    TakeOvers& take_overs = worker.unfolder().limits().take_overs;
    has_relaxed |= !take_overs.deferred().empty();
    take_overs.allow_copies();
  }
  return on_any_rank(transport_, has_relaxed);
}

/// Lets the statements outside the cut loops run, which those may be waiting for. Returns whether that is news.
bool Saver::admit_the_rest() {
  bool is_news = false;
  for (Worker& worker : rank_.workers()) {
    is_news |= std::exchange(halting_of(worker).ledger().stages().at(0)->admit, 1) == 0;
    if (is_news) halting_of(worker).go_on();
  }
  return is_news;
}

bool Saver::must_stop() {
  return on_any_rank(transport_, alarm_.is_asked_to_stop() || now_in_nanoseconds() >= stop_due());
}

void Saver::end_halt(Int earliest, Int due) {
  attempts_ = 0;
  alarm_.set(earliest, due);
  let_run_on();
}

void Saver::let_run_on() {
  for (Worker& worker : rank_.workers()) {
    halting_of(worker).ledger().is_halting = false;
    halting_of(worker).go_on();
  }
}

std::optional<std::string> Saver::resolve_halt() {
  bool goes_on = false;
  for (Worker& worker : rank_.workers()) {
    goes_on |= worker.unfolder().limits().is_auditing();
    worker.unfolder().limits().end_audit();
    if (Replayer* const replayer = worker.unfolder().replayer) goes_on |= replayer->allow_copies();
  }
  if (first_fault(rank_).exists()) return end_halt(INT64_MAX, INT64_MAX), std::nullopt;
  if (on_any_rank(transport_, goes_on)) return std::nullopt;

  const Cut cut = survey();
  for (Worker& worker : rank_.workers())
    halting_of(worker).ledger().drop_foreign([&](const Step& need) { return cut.skipper_of(need) != nullptr; });
  if (!on_any_rank(transport_, alarm_.has_rung())) return let_run_on(), std::nullopt;
  Manifest manifest{.identity = options_.identity, .loops = cut.loops(rank_.program)};
  if (!is_ready(cut) || (manifest.loops == last_ && !has_saved_)) {
    if (admit_the_rest() || cut.set_goals(rank_, 0) || relax_limits()) return std::nullopt;
    if (attempts_ < kMostAttempts && cut.set_goals(rank_, Int{1} << attempts_++)) return std::nullopt;
    // Some other limit is in the way, or the run is stuck. Running on will tell.
    constexpr int kLongestWait = 12;
    if (++vain_halts_ == kLongestWait)
      options_.say("warning", "no checkpoint can be made so far, since iterations of a time loop wait for later ones");
    return end_halt(now_in_nanoseconds() + (kMillisecond << std::min(vain_halts_, kLongestWait)), 0), std::nullopt;
  }
  if (find_second_write(rank_).exists()) return end_halt(INT64_MAX, INT64_MAX), std::nullopt;
  if (release_files(cut)) return std::nullopt;

  vain_halts_ = 0;
  if (manifest.loops == last_ && !must_stop()) return end_halt(0, next_due()), std::nullopt;
  const std::string failure = save(cut, std::move(manifest));
  if (must_stop()) {
    has_stopped_ = true;
    return failure.empty() ? "" : fmt::format("error: the run has stopped without a new checkpoint: {}\n", failure);
  }
  if (!failure.empty()) options_.say("warning", fmt::format("the run goes on without a new checkpoint: {}", failure));
  return end_halt(0, next_due()), std::nullopt;
}

void Saver::save_end() {
  const Cut cut = survey();
  const std::string failure =
      is_ready(cut) ? save(cut, {.identity = options_.identity, .is_finished = true, .loops = cut.loops(rank_.program)})
                    : "its last steps are not held";
  if (!failure.empty()) options_.say("warning", fmt::format("the end of the run is not saved: {}", failure));
}

/// The handles of those that are not inside a finished iteration. The others are forgotten.
std::map<Path, Int> Saver::variables_around(const Cut& cut) {
  std::map<Path, Int> around;
  exchange(
      transport_,
      [&](WireWriter& writer) {
        for (Worker& worker : rank_.workers()) {
          for (const auto& [path, handle] : halting_of(worker).variables()) {
            writer.put_vector(path);
            writer.put(handle);
          }
          std::erase_if(halting_of(worker).variables(), [&](const auto& entry) { return cut.skipper_of(entry.first); });
        }
      },
      [&](WireReader& reader) {
        while (!reader.at_end()) {
          Path path = reader.get_vector<Int>();
          const auto handle = reader.get<Int>();
          cut.skipper_of(path) != nullptr ? variables_.forget(handle) : (void)around.emplace(std::move(path), handle);
        }
      });
  return around;
}

/// Returns what rank 0 must know of it.
std::string Saver::write_data(const Cut& cut, const std::map<Path, Int>& variables) {
  const int rank = transport_.rank();
  ChunkWriter writer(checkpoint::Folder::data_file(options_.folder.partial(next_number_), rank), rank);
  std::map<std::string_view, checkpoint::SavedName> names;
  const auto add = [&](std::string_view spelling, const SavedElement& element) {
    ++names[spelling].elements;
    names[spelling].bytes += writer.add(element);
  };
  for (Worker& worker : rank_.workers()) {
    const Ledger& ledger = halting_of(worker).ledger();
    for (const auto& entry : ledger.stages()) {
      const std::shared_ptr<Stage>& stage = entry.second;
      bool has_begun = false;
      stage->history.for_each([&](Int position, const SavedElement& element) {
        if (cut.skipper_of(Step{stage, position}) == nullptr) return;
        if (!std::exchange(has_begun, true)) writer.begin(stage->path, /*may_be_dealt=*/true);
        add(rank_.program.names[element.name].spelling, element);
      });
    }
    for (const auto& [owner, holdings] : choose(ledger, cut)) {
      writer.begin(owner, /*may_be_dealt=*/cut.has_loop(owner));
      for (const auto& [serial, holding] : holdings) {
        if (holding->element) add(rank_.program.names[holding->element->name].spelling, *holding->element);
      }
    }
  }
  for (const auto& [path, handle] : variables) {
    const std::vector<Value> terms =
        variables_.terms_of_steps(handle, [&](const Path& member) { return cut.skipper_of(member) != nullptr; });
    if (!terms.empty()) writer.begin(path, /*may_be_dealt=*/false);
    for (const Value& term : terms) add(node_at(rank_.program, path).label, {.value = term});
  }
  return share_text(writer.finish(), names);
}

std::string Saver::save(const Cut& cut, Manifest manifest) {
  const Int start = now_in_nanoseconds();
  const checkpoint::Folder& folder = options_.folder;
  const bool leads = transport_.rank() == 0;
  std::fflush(nullptr);  // What the finished steps' own C++ has written will not be written again.
  const std::map<Path, Int> variables = variables_around(cut);
  note_parameters_read(transport_, manifest.identity.parameters);
  const auto begin = [&] {
    if (!options_.sync_lines()) throw std::runtime_error("printed lines have been lost");
    sequencer_of(rank_.workers().front()).sync_series();
    folder.begin(next_number_);
  };
  std::string failure = first_text(transport_, leads ? failure_of(begin) : "");
  std::string share;
  if (failure.empty()) failure = first_text(transport_, failure_of([&] { share = write_data(cut, variables); }));
  const auto commit = [&](const std::vector<std::string>& shares) {
    std::map<std::string, checkpoint::SavedName> names;
    for (const std::string& text : shares)
      read_wire_text(text, [&](WireReader& reader) { add_share(manifest, names, reader); });
    for (const auto& [spelling, name] : names) manifest.names.push_back(name);
    std::ranges::stable_sort(manifest.chunks, {}, &Chunk::owner);
    manifest.output =
        sequencer_of(rank_.workers().front()).output([&](const Path& line) { return cut.skipper_of(line) != nullptr; });
    folder.commit(next_number_, manifest);
  };
  if (failure.empty()) {
    const std::vector<std::string> shares = transport_.gather(share, Gathering::to_first);
    failure = first_text(transport_, leads ? failure_of([&] { commit(shares); }) : "");
  }

  if (leads) failure.empty() ? folder.keep_only({last_number_, next_number_}) : folder.remove_partial();
  if (failure.empty()) {
    last_number_ = next_number_;
    last_ = std::move(manifest.loops);
    has_saved_ = true;
  }
  ++next_number_;  // Even a failed one may have got its name.
  cost_ = -reduced(transport_, start - now_in_nanoseconds(), Reduction::least);
  return failure;
}

}  // namespace frag::rt::checkpoints

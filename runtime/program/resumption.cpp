#include "runtime/program/resumption.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "runtime/output/series.hpp"
#include "runtime/regions/paths.hpp"
#include "runtime/transport/exchange.hpp"

namespace frag::rt {
namespace {

/// As on a command line. A real keeps all its bits.
std::string word_for(const Value& value) { return value.kind() == Value::Kind::string ? value.text() : spell(value); }

/// The saved number, rounded down, if the value is greater.
std::optional<Int> floor_if_less(const std::string& saved, const Value& value) {
  if (value.kind() == Value::Kind::string) return std::nullopt;
  if (value.kind() == Value::Kind::integer) {
    const std::optional<Int> number = parse_integer(saved);
    return number && *number < value.integer() ? number : std::nullopt;
  }
  constexpr double kLargest = 0x1p62;
  const std::optional<double> number = parse_real(saved);
  if (!number || !(*number < value.real())) return std::nullopt;
  return static_cast<Int>(std::clamp(std::floor(*number), -kLargest, kLargest));
}

bool leads_through(const Path& path, Table<int> statements) {
  for (std::size_t level = 0; const int statement : statements) {
    if (level >= path.size() || path[level] != statement) return false;
    level += 2;
  }
  return true;
}

/// The cause of what the action throws on any rank, or nothing.
template <class Action>
std::string shared_failure(Transport& transport, bool acts, const Action& action) {
  std::string failure;
  try {
    if (acts) action();
  } catch (const std::runtime_error& error) {
    failure = error.what();
  }
  return first_text(transport, failure);
}

}  // namespace

Resumption::Resumption(const Program& program, const Options& options, Int start, Transport& transport,
                       Console& console)
    : program_(program),
      transport_(transport),
      console_(console),
      options_{.folder = checkpoint::Folder(options.checkpoint_path.value_or("")),
               .period = options.checkpoint_period} {
  if (program.why_uncut != nullptr)
    throw UsageError(fmt::format("this program cannot make checkpoints: {}", program.why_uncut));
  options_.say = [&console](std::string_view severity, std::string_view text) { console.say(severity, text); };
  options_.sync_lines = [&console] { return console.sync(); };
  if (options.time_limit) {
    constexpr Int kShareOfTheLimit = 5;
    options_.deadline = start + *options.time_limit;
    options_.margin = std::clamp(*options.time_limit / kShareOfTheLimit, 10 * kMillisecond, 120 * kSecond);
  }

  std::vector<int> numbers;
  const std::string failure = shared_failure(transport, transport.rank() == 0, [&] {
    lock_ = options_.folder.lock();
    numbers = options_.folder.numbers();
  });
  if (!failure.empty()) throw UsageError(failure);
  read_wire_text(transport.broadcast(wire_text([&](WireWriter& writer) { writer.put_vector(numbers); }), 0),
                 [&](WireReader& reader) { numbers = reader.get_vector<int>(); });
  if (numbers.empty()) return;

  options_.next_number = numbers.front() + 1;
  for (const int number : numbers) {
    const std::string damage = open(number);
    if (damage.empty()) return;
    console.say("warning", fmt::format("checkpoint {} is damaged: {}", number, damage));
  }
  refuse("no checkpoint there is whole");
}

void Resumption::refuse(const std::string& cause) const {
  throw UsageError(fmt::format("cannot resume from `{}`: {}; to start anew, name another folder",
                               options_.folder.path().string(), cause));
}

std::string Resumption::open(int number) {
  const checkpoint::Folder& folder = options_.folder;
  std::string bytes;
  std::string damage =
      shared_failure(transport_, transport_.rank() == 0, [&] { bytes = folder.manifest_bytes(number); });
  if (!damage.empty()) return damage;
  checkpoint::Manifest manifest;
  try {
    manifest = folder.decode(number, transport_.broadcast(bytes, 0));
  } catch (const checkpoint::NewerFormat& error) {
    refuse(error.what());
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  if (manifest.identity.fingerprint != program_.fingerprint)
    refuse(fmt::format("it was saved by `{}`, whose .fa statements, parameters or registrations differ from this one's",
                       manifest.identity.program));
  damage = shared_failure(transport_, /*acts=*/true,
                          [&] { folder.verify(number, manifest, transport_.rank(), transport_.ranks()); });
  if (damage.empty()) options_.resumed = {number, std::move(manifest)};
  return damage;
}

// NOLINTBEGIN(bugprone-unchecked-optional-access): these are for a run that resumes.
const Growth* Resumption::growth_of(int parameter, Int saved) const {
  const auto allows = [&](const checkpoint::CutLoop& loop) {
    Path iteration = loop.path;
    iteration.push_back(0);
    const std::span<const Int> outermost = outermost_loop(program_, iteration);
    return std::ranges::any_of(node_at(program_, {outermost.begin(), outermost.end()}).cut->growing,
                               [&](const GrowingEnd& end) { return end.parameter == parameter && saved >= end.least; });
  };
  const Growth* const growth = std::ranges::find(program_.growths, parameter, &Growth::parameter);
  return growth != program_.growths.end() && std::ranges::all_of(options_.resumed->manifest.loops, allows) ? growth
                                                                                                           : nullptr;
}

/// Outside the finished iterations, all files are written again, and so are the lines from the loop on.
void Resumption::forget_the_end(const Growth& growth, Int saved) {
  checkpoint::Manifest& manifest = options_.resumed->manifest;
  manifest.is_finished = false;
  // The others stand under conditions that the run has not met.
  const auto is_beside_a_saved_one = [&](Table<int> statements) {
    return manifest.loops.empty() || std::ranges::any_of(manifest.loops, [&](const checkpoint::CutLoop& loop) {
             return leads_through(loop.path, {statements.items, statements.count - 1});
           });
  };
  const Table<int>* const first = std::ranges::find_if(growth.loops, is_beside_a_saved_one);
  Path start;
  for (const int statement : first != growth.loops.end() ? *first : growth.loops[0])
    start.insert(start.end(), {statement, 0});
  start.back() = INT64_MIN;
  manifest.output.lines_out = std::min(manifest.output.lines_out, start);
  const auto is_skipped = [&](const Path& path) {
    return std::ranges::any_of(manifest.loops, [&](const checkpoint::CutLoop& loop) {
      return path.size() > loop.path.size() && is_inside(path, loop.path) &&
             loop.has_finished(path[loop.path.size()] - loop.origin);
    });
  };
  for (checkpoint::PathAndText& save : manifest.output.saves) {
    if (save.path != start && !is_skipped(save.path)) save.path = save.path < start ? Path() : start;
  }
  for (checkpoint::Series& series : manifest.output.series) {
    const auto repeated = std::ranges::find_if(series.parts, [&](const checkpoint::Series::Part& part) {
      return part.path >= start && !is_skipped(part.path);
    });
    if (repeated == series.parts.end()) continue;
    series.end = repeated->start;
    series.parts.erase(repeated, series.parts.end());
  }
  std::erase_if(manifest.chunks, [&](const checkpoint::Chunk& chunk) {
    return std::ranges::any_of(growth.followers, [&](const Growth::Follower& follower) {
      return saved < follower.least && leads_through(chunk.owner, follower.statements);
    });
  });
}

std::vector<Value> Resumption::bind(const std::vector<std::string>& words, std::vector<std::string>& warnings) {
  const checkpoint::Identity& saved = options_.resumed->manifest.identity;
  const Table<ParameterInfo> parameters = program_.parameters.parameters;
  std::vector<std::string> all_words;
  for (int k = 0; k < parameters.count; ++k) {
    if (parameters[k].role == ParameterInfo::Role::tunable)
      all_words.push_back(fmt::format("{}={}", parameters[k].name, saved.parameters[k].text));
  }
  std::ranges::copy(words, std::back_inserter(all_words));  // The last word for a name wins.
  std::vector<Value> values =
      bind_parameters(program_.parameters, all_words,
                      {.ranks = saved.ranks, .workers = saved.workers, .cache_bytes = saved.cache_bytes}, warnings);

  std::vector<std::string> differences;
  for (int k = 0; k < parameters.count; ++k) {
    const std::string& before = saved.parameters[k].text;
    if (word_for(values[k]) == before) continue;
    const std::optional<Int> number = floor_if_less(before, values[k]);
    const Growth* const growth = number ? growth_of(k, *number) : nullptr;
    if (growth != nullptr && !saved.parameters[k].is_read_by_cpp) {
      forget_the_end(*growth, *number);
    } else {
      differences.push_back(fmt::format("{}={} (here {}{})", parameters[k].name, before, word_for(values[k]),
                                        growth != nullptr ? ", but C++ has read it" : ""));
    }
  }
  if (!differences.empty()) refuse(fmt::format("it was saved with {}", fmt::join(differences, ", ")));
  return values;
}
// NOLINTEND(bugprone-unchecked-optional-access)

const CheckpointOptions& Resumption::begin(const std::string& name, const Context& context) {
  checkpoint::Identity& identity = options_.identity;
  identity = {name, program_.fingerprint, {}, context.ranks, context.workers, context.cache_bytes};
  if (options_.resumed) {
    checkpoint::Manifest& manifest = options_.resumed->manifest;
    identity = manifest.identity;
    const std::string failure = shared_failure(transport_, transport_.rank() == 0, [&] {
      std::erase_if(manifest.output.series, [&](const checkpoint::Series& series) {
        if (cut_back(series)) return false;
        console_.say("warning", fmt::format("`{}` is gone, so it will have only the rows from here on", series.path));
        return true;
      });
    });
    if (!failure.empty()) refuse(failure);
    console_.say("note", fmt::format("resuming from {}, in `{}`", manifest.position_text(),
                                     options_.folder.whole(options_.resumed->number).string()));
  }
  const Table<ParameterInfo> parameters = program_.parameters.parameters;
  identity.parameters.resize(parameters.count);
  for (int k = 0; k < parameters.count; ++k)
    identity.parameters[k] = {parameters[k].name, word_for(context.parameters[k]),
                              identity.parameters[k].is_read_by_cpp};
  return options_;
}

}  // namespace frag::rt

#include "compiler/tests/oracle/runs.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <chrono>
#include <cstdlib>
#include <deque>
#include <future>
#include <mutex>

#include "compiler/tests/oracle/hash.hpp"
#include "harness/files.hpp"
#include "runtime/checkpoints/checkpoints.hpp"
#include "runtime/machine/clock.hpp"
#include "runtime/run/run.hpp"
#include "runtime/transport/in_process.hpp"

namespace frag::oracle {
namespace {

constexpr std::chrono::seconds kHangsAfter{30};

std::vector<rt::Value> parameters_for(const Choices& choices) {
  std::vector<rt::Value> values;
  for (const rt::ParameterInfo& parameter : rt::control_program().parameters.parameters) {
    const auto choice = choices.find(parameter.name);
    if (choice == choices.end()) {
      values.push_back(parameter.default_value({values.data()}));
    } else if (const auto* const text = std::get_if<std::string>(&choice->second)) {
      values.push_back(rt::Value::string(text->data(), text->size()));
    } else {
      values.emplace_back(integer(choice->second));
    }
  }
  return values;
}

void apply(const Configuration& configuration, rt::Settings& settings) {
  static std::uint64_t runs = 0;
  settings.options.oversubscribed = true;
  settings.options.general_path = configuration.general_path;
  if (settings.options.shuffle == 0) settings.options.shuffle = configuration.delayed ? ++runs : 0;
  settings.tuning.before_overtaking = std::chrono::nanoseconds(kHangsAfter).count();
  settings.tuning.tree_radix = 2;
  settings.tuning.workers_for_proxies = 2;
  if (configuration.delayed) settings.tuning.first_audit = rt::kMillisecond;
  if (configuration.window != 0) {
    settings.tuning.outer_window = settings.tuning.inner_window = configuration.window;
    settings.tuning.credit_bytes = 64;
  }
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Configuration& c) {
  return out << fmt::format("{}_{}x{}{}{}", c.general_path ? "general" : "fast", c.ranks, c.workers,
                            c.delayed ? "_delayed" : "", c.window == 0 ? "" : fmt::format("_window{}", c.window));
}

Int Observation::total(std::uint64_t rt::RankStats::*count) const {
  std::uint64_t sum = 0;
  for (const rt::RankStats& rank : ranks) sum += rank.*count;
  return static_cast<Int>(sum);
}

Observation run_in_process(const Choices& choices, const Configuration& configuration, rt::Settings settings) {
  Observation seen;
  const std::vector<rt::Value> parameters = parameters_for(choices);
  const rt::Context context{parameters.data(), configuration.ranks, configuration.workers, rt::Int{1} << 20};
  apply(configuration, settings);
  settings.hooks.print = [&](std::string_view lines) { seen.output += lines; };

  std::mutex mutex;
  std::deque<std::pair<int, Numbers>> salts_of_threads;  // With their ranks. Added to under `mutex`.
  rt::InProcessNetwork network(configuration.ranks, settings.options.shuffle);
  std::vector<std::future<rt::Outcome>> ranks;
  for (int rank = 0; rank < configuration.ranks; ++rank) {
    settings.hooks.start_worker = [&, rank] {
      const std::scoped_lock lock(mutex);
      salts_seen = &salts_of_threads.emplace_back(rank, Numbers()).second;
    };
    ranks.push_back(std::async(std::launch::async, [&, rank, settings] {
      return rt::run(rt::control_program(), context, settings, network.endpoint(rank));
    }));
  }
  for (const std::future<rt::Outcome>& rank : ranks) {
    if (rank.wait_for(kHangsAfter) == std::future_status::ready) continue;
    ADD_FAILURE() << testing::UnitTest::GetInstance()->current_test_info()->name() << " hangs with "
                  << testing::PrintToString(choices) << " as " << configuration;
    std::abort();  // Nothing else can end its threads.
  }
  rt::Outcome outcome = ranks.front().get();
  seen.error = std::move(outcome.error);
  seen.has_stopped = outcome.stop.has_value();
  seen.ranks = std::move(outcome.ranks);
  for (const auto& [rank, salts] : salts_of_threads) {
    for (const Int salt : salts) seen.ranks_of_salts[salt].set(rank);
  }
  return seen;
}

Observation run_step_by_step(const Choices& choices, std::span<const Configuration> configurations, std::size_t first,
                             rt::Settings settings) {
  const harness::ScratchFolder folder;
  rt::CheckpointOptions options{.folder = checkpoint::Folder(folder.path())};
  options.say = [](std::string_view, std::string_view text) { ADD_FAILURE() << text; };
  settings.options.checkpoints = &options;
  std::string output;
  for (;; ++options.next_number) {
    // By turns, iterations count as long enough to be cut inside.
    settings.tuning.shortest_cut_inside = settings.tuning.always_cut_inside = first % 3 == 0 ? rt::kSecond : 0;
    // Most runs halt from their start, and so get one step further. The others halt while they are under way.
    options.deadline = options.next_number % 8 == 0 ? rt::now_in_nanoseconds() + rt::kMillisecond / 4 : 0;
    Observation seen = run_in_process(choices, configurations[first++ % configurations.size()], settings);
    seen.output = output += seen.output;
    seen.resumptions = options.next_number - 1;
    if (!seen.has_stopped) return seen;
    options.resumed = {options.next_number, options.folder.read_manifest(options.next_number)};
    options.folder.verify(options.next_number, options.resumed->manifest);
  }
}

}  // namespace frag::oracle

#include "compiler/tests/stress/schedule.hpp"

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <iterator>
#include <random>
#include <string_view>

#include <fmt/format.h>

#include "compiler/tests/stress/fragments.hpp"
#include "runtime/transport/in_process.hpp"

namespace frag::stress {
namespace {

constexpr std::chrono::seconds kHangsAfter{120};
constexpr rt::Int kCostlyPause = 70;  // Enough for the balancer to move a fragment.

/// Each with its largest `n`.
constexpr std::pair<const char*, rt::Int> kCases[] = {
    {"token", 40},  {"halves", 64},    {"scatter", 48},       {"lopsided", 96}, {"ring", 30},
    {"urgent", 64}, {"broadcast", 40}, {"sum", 200},          {"thrown", 20},   {"gap", 20},
    {"steps", 24},  {"nest", 6},       {"nest_backwards", 6}, {"members", 16}};

std::vector<rt::Value> parameters_of(const Problem& problem) {
  return {rt::Value::string(problem.name.data(), problem.name.size()),
          rt::Value(problem.n),
          rt::Value(problem.bytes),
          rt::Value(problem.pause),
          rt::Value(problem.px),
          rt::Value(problem.py),
          rt::Value(problem.pz)};
}

Result run_ranks(const std::vector<rt::Transport*>& transports, const Schedule& schedule) {
  Result result{.fragments_run = -fragments_run};
  const std::vector<rt::Value> parameters = parameters_of(schedule.problem);
  const rt::Context context{parameters.data(), transports.front()->ranks(), schedule.workers, rt::Int{1} << 20};
  rt::Settings settings = schedule.settings;
  settings.hooks.print = [&](std::string_view lines) { result.output += lines; };

  std::vector<std::future<rt::Outcome>> ranks;
  for (rt::Transport* const transport : transports) {
    ranks.push_back(std::async(
        std::launch::async, [&, transport] { return rt::run(rt::control_program(), context, settings, *transport); }));
  }
  for (std::future<rt::Outcome>& rank : ranks) {
    if (rank.wait_for(kHangsAfter) != std::future_status::ready) {
      fmt::print(stderr, "this run hangs: {}\n", schedule.label);
      std::abort();  // Nothing else can end its threads.
    }
    rt::Outcome outcome = rank.get();
    result.errors.push_back(std::move(outcome.error));
    if (!outcome.ranks.empty()) result.ranks = std::move(outcome.ranks);
  }
  result.fragments_run += fragments_run;
  return result;
}

}  // namespace

Schedule schedule_of(std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto up_to = [&](rt::Int most) { return 1 + static_cast<int>(random() % most); };
  const auto one_in = [&](int count) { return up_to(count) == 1; };
  constexpr rt::Int kSizes[] = {0,    1,    1023, 1024,
                                1025, 2048, 5000, 70'000};  // Around the pieces of the tests over MPI.

  const auto& [name, largest] = kCases[seed % std::size(kCases)];
  Schedule schedule{.problem = {name, 2 + up_to(largest), kSizes[random() % std::size(kSizes)], kCostlyPause},
                    .ranks = one_in(8) ? up_to(8) : 1 + up_to(3),
                    .workers = one_in(2) ? 1 : up_to(one_in(4) ? 8 : 4),
                    .delays = seed + 1};
  rt::Settings& settings = schedule.settings;
  settings.options.shuffle = one_in(4) ? 0 : seed + 1;
  settings.options.general_path = one_in(8);
  settings.options.balances = !one_in(16);
  // Columns move only in iterations that are not open yet.
  if (one_in(3) || schedule.problem.name == "ring" || schedule.problem.name.starts_with("nest"))
    settings.tuning.outer_window = settings.tuning.inner_window = up_to(3);
  if (one_in(3)) settings.tuning.credit_bytes = 64;
  if (one_in(2)) settings.tuning.first_audit = up_to(3) * rt::kMillisecond;
  if (one_in(2)) settings.tuning.tree_radix = 2;
  settings.has_spare_cpu = one_in(2);
  if (one_in(2)) settings.tuning.workers_for_proxies = 2;
  if (one_in(4) && schedule.ranks * schedule.workers <= 4)
    settings.options.oversubscribed = false;  // One polls for all.
  Problem& problem = schedule.problem;
  for (rt::Int* extent : {&problem.px, &problem.py, &problem.pz}) *extent = up_to(5);
  if (!one_in(4)) settings.tuning.least_lent_member = 1;
  schedule.label = fmt::format("MDLFRAG_SCHEDULE={} (case={} n={} bytes={} px={} py={} pz={})", seed, name, problem.n,
                               problem.bytes, problem.px, problem.py, problem.pz);
  return schedule;
}

Result run_in_process(const Schedule& schedule) {
  rt::InProcessNetwork network(schedule.ranks, schedule.delays);
  std::vector<rt::Transport*> transports;
  for (int rank = 0; rank < schedule.ranks; ++rank) transports.push_back(&network.endpoint(rank));
  Result result = run_ranks(transports, schedule);
  for (rt::Transport* const transport : transports)
    result.packets_left += transport->is_transferring() || transport->poll() ? 1 : 0;
  return result;
}

Result run_on(rt::Transport& transport, const Schedule& schedule) { return run_ranks({&transport}, schedule); }

}  // namespace frag::stress

// bench-compare: every benchmark, from one command.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <system_error>

#include "bench/compare/cases.hpp"
#include "bench/compare/median.hpp"
#include "support/output_file.hpp"

namespace bench {
namespace {

std::vector<Case> all_cases() {
  std::vector<Case> cases = example_cases();
  std::ranges::copy(granularity_cases(), std::back_inserter(cases));
  cases.insert(cases.end(), {{"fragment-cost", measure_fragment_cost},
                             {"library-call", measure_library_call},
                             {"python", measure_python},
                             {"scaling", measure_scaling},
                             {"growth", measure_growth},
                             {"delay", measure_delay},
                             {"balancing", measure_balancing},
                             {"tracing", measure_tracing},
                             {"checkpoints", measure_checkpoints},
                             {"snapshots", measure_snapshots},
                             {"lines", measure_lines},
                             {"compile", measure_compilation}});
  return cases;
}

int run_benchmarks(int argc, char** argv) {
  const std::vector<Case> cases = all_cases();
  std::vector<std::string> names(cases.size());
  std::ranges::transform(cases, names.begin(), &Case::name);

  int rounds = 15;
  std::string json_path;
  std::vector<std::string> chosen = names;
  CLI::App app("Times programs against their peers on two cores, and checks every result.");
  app.add_option("--rounds", rounds, "Runs of each program")->check(CLI::Range(1, 1000))->capture_default_str();
  app.add_option("--json", json_path, "Also write the figures, with every sample, to this file");
  app.add_option("cases", chosen, "By default, all")->check(CLI::IsMember(names));
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  fmt::print("Medians of {} rounds, with their {:.0f}% intervals.\n", rounds,
             100 * median_of(Samples(rounds)).confidence);
  Tables tables;
  for (const std::string& name : chosen) {
    for (const Table& table : std::ranges::find(cases, name, &Case::name)->measure(rounds)) {
      fmt::print("\n{}", table_text(table));
      tables.push_back(table);
    }
    std::fflush(stdout);
    if (json_path.empty()) continue;
    if (const std::error_code error = frag::replace_file(json_path, tables_json(tables)))
      throw std::system_error(error, fmt::format("cannot write `{}`", json_path));
  }
  return 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    return bench::run_benchmarks(argc, argv);
  } catch (const std::exception& error) {
    fmt::print(stderr, "bench-compare: error: {}\n", error.what());
    return 1;
  }
}

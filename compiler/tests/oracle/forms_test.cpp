// Every form of index must give what the sequential evaluator says, and cost about what its arcs cost there.
//
// The build writes a program for each form into one .fa file, and links this file with its control program. The seed
// chooses what is around the forms. To try another:
//
//   cmake build -DMDLFRAG_ORACLE_FIRST_SEED=8
//   cmake --build build --target forms_test && build/tests/forms_test --gtest_brief=1
//
// `build/tests/oracle_generate sized 8 p.fa mirror` writes one program, which `mdl-fragc p.fa kernels.cpp` builds.
// `build/tests/forms_test form=mirror steps=120` runs it as any compiled program, also under mpirun.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <climits>

#include "compiler/tests/oracle/generator/sized.hpp"
#include "compiler/tests/oracle/reference.hpp"
#include "compiler/tests/oracle/runs.hpp"
#include "harness/two_mains.hpp"
#include "runtime/run/run.hpp"

namespace frag::oracle {
namespace {

using Stats = rt::RankStats;

constexpr Int kWindow = 2;
constexpr Int kCredit = 16 << 10;
constexpr Int kBytesToBegin = 1 << 10;  ///< That a rank may get whatever the size.
constexpr Int kBytesOfAnEntry = 80;     ///< In a table that is half full.
constexpr Int kRoundingOfControl = 96 << 10;

struct Size {
  std::string_view name;
  Int steps;
  Choices choices;
};

/// The last two have ten times the cells and ten times the steps.
const Size kSizes[] = {
    {"small", 12, {}},
    {"wide", 12, {{"nx", Int{12}}, {"ny", Int{20}}, {"bits", Int{8}}, {"cx", Int{6}}, {"cy", Int{5}}, {"cz", Int{8}}}},
    {"long", 120, {{"steps", Int{120}}, {"doublings", Int{6}}}}};

/// With the usual ones, all steps of such small programs might be live at once. Balancing would move fragments by the
/// clock.
rt::Settings tight_limits() {
  rt::Settings settings{.options{.balances = false}};
  settings.tuning.outer_window = kWindow;
  settings.tuning.deepest_band = kWindow / 2;  // Two bands of a replay are under way at once.
  settings.tuning.credit_bytes = kCredit;
  settings.tuning.unreported_debt = kCredit / 4;
  return settings;
}

int seed_of_programs() {
  const auto& parameters = rt::control_program().parameters.parameters;
  const auto* const seed = std::ranges::find(parameters, std::string_view("seed"), &rt::ParameterInfo::name);
  return static_cast<int>(seed->default_value({}).integer());
}

struct Bound {
  std::string_view name;
  Int count;
  Int most;
};

class IndexForm : public testing::TestWithParam<std::size_t> {
 protected:
  Legacy evaluate(const Choices& sizes) {
    Legacy legacy = reference_legacy(generate_sized_programs(seed_of_programs(), {&form_, 1}), sizes, INT_MAX);
    EXPECT_EQ(legacy.error, "");
    return legacy;
  }

  Observation run(Choices sizes, const Configuration& configuration, const rt::Settings& settings = {}) {
    sizes["form"] = std::string(form_.name);
    return run_in_process(sizes, configuration, settings);
  }

  [[nodiscard]] bool has_any(std::initializer_list<const char*> traits) const {
    return std::ranges::any_of(traits, [&](const char* trait) { return program_.traits.contains(trait); });
  }

  /// Where no route can know an index. A list that never changes is pushed if the time loop itself reads it.
  [[nodiscard]] bool may_store() const {
    return has_any({"real_scale", "real_set", "next_of_next", "changing_next", "next_from_state", "chosen_row",
                    "remade_compressed_rows", "remade_own_list", "changing_own_list", "own_list_from_state"}) ||
           (has_any(
                {"next", "older_next", "own_list", "own_list_by_position", "own_list_nearby", "own_list_in_plane"}) &&
            has_any({"one_shot", "sub_of_cell", "sub_of_step", "tail_recursion", "branches"}));
  }

  [[nodiscard]] std::vector<Bound> bounds_of(const Observation& seen, const Demand& demand, Int steps) const {
    const Int ranks = std::ssize(seen.ranks);
    const Int entries = seen.total(&Stats::table_entries);
    const Int members = seen.total(&Stats::members_tried);
    const Int bytes_of_tables = kBytesOfAnEntry * std::min(entries, (1 + kWindow) * ranks * demand.arcs / steps);
    const Int live_bytes = seen.total(&Stats::peak_live_bytes);
    const auto bytes_of_steps = [&](Int count) {
      return count * demand.peak_bytes + bytes_of_tables + (ranks > 1 ? ranks * kCredit : 0);
    };
    return {
        {"values_stored", seen.total(&Stats::values_stored), may_store() ? demand.arcs : 0},
        {"offers", seen.total(&Stats::offers) - entries - members, 4 * demand.arcs},
        // A value is compared with each member of a short set, which is quicker than a table.
        {"members_tried", members, 16 * demand.arcs},
        // Each rank makes a table of all the readers, whenever their indices change. A reader may have its own too.
        {"table_entries", entries, 2 * demand.arcs + ranks * demand.arcs / std::min<Int>(steps, program_.steady_steps)},
        {"deliveries", seen.total(&Stats::deliveries), 3 * demand.arcs},
        {"bytes_sent", seen.total(&Stats::bytes_sent), 2 * demand.remote_bytes + (ranks - 1) * kBytesToBegin},
        {"peak_live_bytes", live_bytes, bytes_of_steps(1 + kWindow)},
        // No program is left out of this one, and none that keeps all its steps would meet it.
        {"kept_bytes", live_bytes, bytes_of_steps(16)},
    };
  }

  /// The bounds that some programs are known to miss. docs/testing.md gives the reasons.
  [[nodiscard]] bool is_left_out(std::string_view bound, const Observation& seen) const {
    const bool stores = seen.total(&Stats::values_stored) > 0;
    if (bound == "table_entries") return has_any({"torus_set", "volume_set", "clamp_set", "choice_set"});
    if (bound == "bytes_sent") return has_any({"volume_set", "skew"}) || (stores && has_any({"slice"}));
    return bound == "peak_live_bytes" && seen.ranks.size() > 1 &&
           (stores || (has_any({"mirror"}) && has_any({"in_place"}) && has_any({"sub_of_cell"})));
  }

  const Form& form_ = all_forms()[GetParam()];
  const SizedProgram program_ = write_sized_program(seed_of_programs(), form_);
};

TEST_P(IndexForm, PrintsWhatTheEvaluatorSays) {
  const Legacy expected = evaluate({});
  for (const Configuration& configuration : kConfigurations) {
    const Observation seen = run({}, configuration);
    EXPECT_EQ(seen.output + seen.error, expected.output) << configuration << ' ' << fmt::format("{}", program_.traits);
  }
}

TEST_P(IndexForm, CostsWhatItsArcsCost) {
  Int control_bytes_when_small = 0;
  bool replays_when_small = false;
  for (const Size& size : kSizes) {
    const Legacy expected = evaluate(size.choices);
    for (const int ranks : {1, 6}) {
      const Observation seen = run(size.choices, {ranks, 1}, tight_limits());
      ASSERT_EQ(seen.output + seen.error, expected.output) << size.name << " on " << ranks;
      const Int steps = has_any({"one_shot"}) ? 1 : size.steps;
      std::vector<Bound> bounds = bounds_of(seen, demand_of(expected.history, seen.ranks_of_salts), steps);
      // Between ranks in one process, packets would count as control too.
      if (ranks == 1 && size.name != "wide") {
        const Int control_bytes = seen.total(&Stats::peak_control_bytes);
        const bool replays = seen.total(&Stats::iterations_replayed) > 0;
        if (size.name == "small") {
          control_bytes_when_small = control_bytes;
          replays_when_small = replays;
        }
        // Only a long run repays the record of a whole period.
        const Int steps_kept = replays && !replays_when_small ? rt::kLongestPeriod : 1;
        bounds.push_back(
            {"peak_control_bytes", control_bytes, steps_kept * (control_bytes_when_small + kRoundingOfControl)});
      }
      for (const auto& [name, count, most] : bounds) {
        RecordProperty(fmt::format("{}_{}_{}", name, size.name, ranks), fmt::format("{} of {}", count, most));
        if (count <= most || is_left_out(name, seen)) continue;
        ADD_FAILURE() << fmt::format("{} is {}, over {}: {} on {} ranks, {}", name, count, most, size.name, ranks,
                                     program_.traits);
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Oracle, IndexForm, testing::Range(std::size_t{0}, all_forms().size()),
                         [](const auto& test) { return std::string(all_forms()[test.param].name); });

}  // namespace
}  // namespace frag::oracle

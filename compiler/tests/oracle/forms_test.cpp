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

constexpr Int kWindow = 2;
constexpr Int kCredit = 16 << 10;
constexpr Int kBytesToBegin = 1 << 10;  ///< That a rank may get whatever the size.
constexpr Int kRoundingOfControl = 96 << 10;

/// The last two have ten times the cells and ten times the steps.
const std::pair<std::string_view, Choices> kSizes[] = {
    {"small", {}},
    {"wide", {{"nx", Int{12}}, {"ny", Int{20}}, {"bits", Int{8}}, {"cx", Int{6}}, {"cy", Int{5}}, {"cz", Int{8}}}},
    {"long", {{"steps", Int{120}}, {"doublings", Int{6}}}}};

/// With the usual ones, all steps of such small programs might be live at once. Balancing would move fragments by the
/// clock.
rt::Settings tight_limits() {
  rt::Settings settings{.options{.balances = false}};
  settings.tuning.outer_window = kWindow;
  settings.tuning.credit_bytes = kCredit;
  settings.tuning.unreported_debt = kCredit / 4;
  return settings;
}

int seed_of_programs() {
  const auto& parameters = rt::control_program().parameters.parameters;
  const auto* const seed = std::ranges::find(parameters, std::string_view("seed"), &rt::ParameterInfo::name);
  return static_cast<int>(seed->default_value({}).integer());
}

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

  const Form& form_ = all_forms()[GetParam()];
  const std::set<std::string> traits_ = write_sized_program(seed_of_programs(), form_).traits;
};

TEST_P(IndexForm, PrintsWhatTheEvaluatorSays) {
  const Legacy expected = evaluate({});
  for (const Configuration& configuration : kConfigurations) {
    const Observation seen = run({}, configuration);
    EXPECT_EQ(seen.output + seen.error, expected.output) << configuration << ' ' << fmt::format("{}", traits_);
  }
}

TEST_P(IndexForm, DISABLED_CostsWhatItsArcsCost) {
  Int control_bytes_when_small = 0;
  for (const auto& [size, choices] : kSizes) {
    const Legacy expected = evaluate(choices);
    for (const int ranks : {1, 6}) {
      const Observation seen = run(choices, {ranks, 1}, tight_limits());
      ASSERT_EQ(seen.output + seen.error, expected.output) << size << " on " << ranks;
      const Demand demand = demand_of(expected.history, seen.ranks_of_salts);
      const auto check = [&, size = size](const std::string& name, Int count, Int most) {
        RecordProperty(fmt::format("{}_{}_{}", name, size, ranks), fmt::format("{} of {}", count, most));
        if (count > most)
          ADD_FAILURE() << fmt::format("{} is {}, over {}: {} on {} ranks, {}", name, count, most, size, ranks,
                                       traits_);
      };
      using Stats = rt::RankStats;
      check("offers", seen.total(&Stats::offers), 4 * demand.arcs);
      check("deliveries", seen.total(&Stats::deliveries), 3 * demand.arcs);
      check("bytes_sent", seen.total(&Stats::bytes_sent), 2 * demand.remote_bytes + (ranks - 1) * kBytesToBegin);
      check("peak_live_bytes", seen.total(&Stats::peak_live_bytes),
            (1 + kWindow) * demand.peak_bytes + (ranks > 1 ? ranks * kCredit : 0));

      // Between ranks in one process, packets would count as control too.
      if (ranks > 1 || size == "wide") continue;
      const Int control_bytes = seen.total(&Stats::peak_control_bytes);
      if (size == "small") control_bytes_when_small = control_bytes;
      check("peak_control_bytes", control_bytes, control_bytes_when_small + kRoundingOfControl);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Oracle, IndexForm, testing::Range(std::size_t{0}, all_forms().size()),
                         [](const auto& test) { return std::string(all_forms()[test.param].name); });

}  // namespace
}  // namespace frag::oracle

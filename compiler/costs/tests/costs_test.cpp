#include "compiler/costs/costs.hpp"

#include <gtest/gtest.h>

#include "compiler/checks/tests/checked.hpp"
#include "compiler/passes/passes.hpp"
#include "lang/tests/expectations.hpp"

namespace frag::compiler::test {
namespace {

struct Costed : Checked {
  Costed(std::string text, const std::filesystem::path& path) : Checked(std::move(text), path) {
    if (!program) return;
    run_passes(graph);
    warn_of_costs(graph, diagnostics);
  }
};

TEST(Costs, FilesGiveTheWarningsThatTheyExpect) {
  for (const char* name : {"kept_steps.fa", "copies.fa", "serial_loops.fa"}) {
    const std::filesystem::path path = lang::test::source_root() / "compiler/costs/tests/files" / name;
    const Costed costed(lang::test::without_expectations(harness::read_file(path)), path);
    ASSERT_TRUE(costed.program) << costed.diagnostics.render();
    lang::test::expect_as_annotated(path, costed.sources, costed.diagnostics);
  }
}

}  // namespace
}  // namespace frag::compiler::test

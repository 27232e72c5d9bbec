#include "compiler/tests/oracle/generator/generator.hpp"

#include <string_view>

#include "compiler/tests/oracle/generator/author.hpp"

namespace frag::oracle {
namespace {

/// Implemented in kernels.cpp for the runtime, and in reference.cpp for the evaluator.
constexpr std::string_view kImports = R"(import mix(int, value, value, value, name);
import impure_mix(int, value, value, value, name);
import split(int, value, name, name);
import fill(int, int, value, value, name);
import stir(int, value -> name, value);
import gather(int, value[], name);
import scatter(int, value, name[]);
import blend(int, int, value, value[], name);
import deal(int, int, value, name[]);
import choose(int, int, int, value, name);
import pair(value, value, name);
import impure_pair(value, value, name);
import absorb(value -> name, value);
import trip(int, value, name);
use "npy.fa";
param string folder = "";  // For the files, with its slash. If it is empty, nothing is saved.
param int trap = 0;        // Which one goes off, from 1.
)";

}  // namespace

std::string generate_programs(int first_seed, int count, Family family) {
  std::string text = fmt::format("{}param int seed = {};\n", kImports, first_seed);
  for (Int k = 1; k <= kLargestParameter; ++k) text += fmt::format("param int n{0} = {0};\n", k);
  std::string choices;
  for (int seed = first_seed; seed < first_seed + count; ++seed) {
    text += "\n" + Author(seed, family).write();
    choices += fmt::format("  if seed == {0} p{0}();\n", seed);
  }
  return fmt::format("{}\nsub main() {{\n{}}}\n", text, choices);
}

}  // namespace frag::oracle

#include "harness/large_program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

namespace harness {
namespace {

constexpr int kSubs = 100;
constexpr int kStages = 31;
constexpr int kStagesPerCall = 8;
constexpr int kReach = 5;  ///< A sub calls only the next few.
constexpr int kDepth = 3;  ///< Of the calls that a run makes.
constexpr int kWidth = 4;

constexpr const char* kCode = R"(#include <algorithm>
#include <frag/fragment.hpp>

void advance(int /*label*/, frag::In<long> a, frag::In<long> b, frag::Out<long> next) {
  next = std::max(a.value(), b.value()) + 1;
}
FRAG_REGISTER(advance);

void pass_on(frag::In<long> a, frag::Out<long> same) { same = a.value(); }
FRAG_REGISTER(pass_on);
)";

/// Stage k makes the array `vk` from the one before: by a call, or by a loop that also reads any earlier array.
std::string stage_text(int sub, int stage, std::mt19937& random) {
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  if (stage % kStagesPerCall == 0 && sub + 1 < kSubs) {
    return fmt::format(
        "  if depth > 0 s{0}(n, depth - 1, v{1}, v{2});\n"
        "  if depth == 0\n"
        "    for j = 0..n-1 pass_on(v{1}[j], v{2}[j]);\n",
        sub + 1 + below(std::min(kReach, kSubs - 1 - sub)), stage - 1, stage);
  }
  const std::string earlier = below(2) == 0 ? "a[j]" : fmt::format("v{}[n-1-j]", below(stage));
  return fmt::format(
      "  for j = 0..n-1 {{\n"
      "    advance({0} + j, v{1}[(j+{2})%n], {3}, v{2}[j]);\n"
      "  }}\n",
      sub * kStages + stage, stage - 1, stage, earlier);
}

std::string sub_text(int sub, std::mt19937& random) {
  std::string text = fmt::format("sub s{}(int n, int depth, name a, name b) {{\n  df v0", sub);
  for (int stage = 1; stage <= kStages; ++stage) text += fmt::format(", v{}", stage);
  text += ";\n  for j = 0..n-1 pass_on(a[j], v0[j]);\n";
  for (int stage = 1; stage <= kStages; ++stage) text += stage_text(sub, stage, random);
  return text + fmt::format("  for j = 0..n-1\n    pass_on(v{}[j], b[j]);\n}}\n\n", kStages);
}

/// What a call adds to every element: 1 for each of its own loops, and what its calls add.
int growth(int depth) {
  static_assert(kDepth * kReach < kSubs - 1, "A run must not reach the last sub, which has no calls.");
  constexpr int kCalls = kStages / kStagesPerCall;
  return kStages - kCalls + (depth == 0 ? 0 : kCalls * growth(depth - 1));
}

}  // namespace

SourceProgram large_program() {
  std::mt19937 random(1);
  std::string text = fmt::format(
      "param int m = {};\nimport advance(int, value, value, name);\nimport pass_on(value, name);\n\n", kWidth);
  for (int sub = 0; sub < kSubs; ++sub) text += sub_text(sub, random);
  text += fmt::format(R"(sub main() {{
  df a, b, total;
  for j = 0..m-1 a[j] = 0;
  s0(m, {}, a, b);
  total = sum(b[j] for j = 0..m-1);
  print(total);
}}
)",
                      kDepth);
  return {.fa = text, .cpp = kCode, .output = fmt::format("{}\n", kWidth * growth(kDepth))};
}

}  // namespace harness

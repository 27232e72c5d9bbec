#include "compiler/tests/stress/workloads.hpp"

#include <array>

#include <fmt/format.h>

namespace frag::stress {
namespace {

/// The Laplacian of a graph with scattered edges, plus the identity.
std::string sparse_matrix() {
  constexpr int kRows = 200;
  std::string text = fmt::format("%%MatrixMarket matrix coordinate real general\n{0} {0} {1}\n", kRows, 5 * kRows);
  for (int row = 1; row <= kRows; ++row) {
    text +=
        fmt::format("{0} {0} {0}\n{0} {0} 1\n{0} {1} -1\n{1} {1} 1\n{1} {0} -1\n", row, (row * row + 7) % kRows + 1);
  }
  return text;
}

/// The second differences, on which conjugate gradients take an iteration for every two rows.
std::string chain_matrix() {
  constexpr int kRows = 20000;
  std::string text =
      fmt::format("%%MatrixMarket matrix coordinate real symmetric\n{0} {0} {1}\n1 1 2\n", kRows, 2 * kRows - 1);
  for (int row = 2; row <= kRows; ++row) text += fmt::format("{0} {0} 2\n{0} {1} -1\n", row, row - 1);
  return text;
}

std::string cities() {
  constexpr int kCities = 14;
  std::string text = fmt::format("TYPE: TSP\nDIMENSION: {}\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n", kCities);
  for (int city = 1; city <= kCities; ++city)
    text += fmt::format("{} {} {}\n", city, city * city * 37 % 1009, city * city * city * 11 % 997);
  return text + "EOF\n";
}

/// Of the shortest tour through those cities. Under this limit, the search expands the same nodes in any order.
constexpr int kShortestTour = 3014;

}  // namespace

void write_inputs(const std::filesystem::path& folder) {
  harness::write_file(folder / "matrix.mtx", sparse_matrix());
  harness::write_file(folder / "chain.mtx", chain_matrix());
  harness::write_file(folder / "cities.tsp", cities());
}

std::vector<Workload> draw_examples(std::mt19937_64& random) {
  std::vector<Workload> examples;
  // Each `A..B` in the text becomes a number of that range.
  const auto add = [&](const char* name, const std::string& text, bool is_fa = true) {
    harness::Words arguments = harness::words(text);
    for (std::string& word : arguments) {
      const std::size_t dots = word.find("..");
      if (dots == std::string::npos) continue;
      const std::size_t start = word.find('=') + 1;
      const int least = std::stoi(word.substr(start));
      const int most = std::stoi(word.substr(dots + 2));
      word = word.substr(0, start) + std::to_string(least + random() % (most - least + 1));
    }
    examples.push_back({std::string(PROGRAM_FOLDER "/") + name, arguments, is_fa});
  };
  const std::string save = fmt::format(" save={}", kSavedFile);
  const char* const variant = std::array{"point", "rb", "flex"}[random() % 3];
  add("cg", "file=matrix.mtx blocks=1..20 tolerance=1e-4" + save);
  add("cholesky", "n=40..200 tile=8..40");
  add("fem_heat", "n=4..8 steps=1 blocks=1..7 tolerance=1e-3");
  add("hailstones", "n=100..3000 batches=1..40");
  add("iade", fmt::format("M=100..2000 steps=1 eps=1e-8 m=1..12 variant={}", variant) + save);
  add("luna-gauss", "2..12");
  add("luna-halo", "1..2 1..2 1..3 1..3 1..2");
  add("luna-heat", "40..100 2..6 1..4");
  add("luna-matmul", "1..4 1..30");
  add("luna-tridiagonal", "2..7 2..30 1..8 1..4");
  add("matmul", "n=1..200 ring=1..9 overlap=0..1", false);
  add("md", "n=5..7 steps=1..6 px=1..3 py=1..3 pz=1..3");
  add("nas_cg", "blocks=1..3");
  add("nas_mg", "cycles=1 slabs=1..16");
  add("nbody", "N=20..300 steps=1..4 blocks=1..12" + save);
  add("poisson", "N=8..200 sweeps=1..20 px=1..5 py=1..4");
  add("poisson_spmd", "N=8..200 sweeps=1..20 px=1..5 py=1..4", false);
  add("shallow_water", "n=8..60 dam=round blocks=1..12" + save);
  add("sieve", "n=2..500");
  add("tsp", fmt::format("file=cities.tsp best={} grain=1..40", kShortestTour));
  add("vlasov", "Nx=16 Nv=16..40 steps=100 parts=1..6");
  return examples;
}

std::vector<Workload> long_examples(int length) {
  std::vector<Workload> examples;
  const auto add = [&](const char* name, const std::string& text) {
    examples.push_back({std::string(PROGRAM_FOLDER "/") + name, harness::words(text)});
  };
  add("amr", fmt::format("levels=5 rounds={}", 10 * length));
  add("cg", fmt::format("file=chain.mtx tolerance=0 limit={} save={}", 400 * length, kSavedFile));
  add("ensemble", fmt::format("members={} n=31", 40 * length));
  add("fem_heat", fmt::format("n=40 steps={}", 40 * length));
  add("iade", fmt::format("M=100000 steps={} variant=rb save={}", 40 * length, kSavedFile));
  add("luna-heat", fmt::format("2000 6 {}", 100 * length));
  add("md", fmt::format("n=12 steps={}", 150 * length));
  add("nas_cg", "class=A");
  add("nas_mg", fmt::format("class=W cycles={}", 8 * length));
  add("nbody", fmt::format("N=1000 steps={} save={}", 200 * length, kSavedFile));
  add("poisson", fmt::format("N=512 sweeps={}", 1000 * length));
  add("poisson", fmt::format("N=512 case=cubic eps={}", 1e-3 / length));
  add("shallow_water", fmt::format("n=128 dam=round duration={} save={}", 3 * length, kSavedFile));
  add("vlasov", fmt::format("steps={}", 2500 * length));
  add("wave", fmt::format("n=64 steps={} every=50 save={}", 200 * length, kSavedFile));
  return examples;
}

Workload draw_random_program(std::mt19937_64& random) {
  return {ORACLE_PROGRAM, {fmt::format("seed={}", MDLFRAG_ORACLE_FIRST_SEED + random() % MDLFRAG_ORACLE_COUNT)}};
}

}  // namespace frag::stress

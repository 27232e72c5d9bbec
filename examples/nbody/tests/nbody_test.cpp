// The planets' energies are those of the Computer Language Benchmarks Game, and the eight's period is that of Chenciner
// and Montgomery. The other expected values come from a separate sequential program, or from a closed form.

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <tuple>

#include "examples/tests/support.hpp"

namespace harness {
namespace {

constexpr Example kNbody{"nbody"};

constexpr std::size_t kColumns = 7;

class Nbody : public testing::Test {
 protected:
  /// Returns the argument that names the file.
  std::string write(const std::string& name, const std::string& bytes) { return "file=" + folder.write(name, bytes); }

  std::string write_npy(const std::string& shape, const std::vector<double>& numbers) {
    std::string header = "{'descr': '<f8', 'fortran_order': False, 'shape': " + shape + ", }";
    header.resize(117, ' ');
    const std::string data(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(double));
    return write("bodies.npy", std::string("\x93NUMPY\1\0\x76\0", 10) + header + '\n' + data);
  }

  ScratchFolder folder;
  std::string saved = folder / "saved.npy";
  Words save{"save=" + saved};
};

TEST_F(Nbody, MovesThePlanets) {
  const auto run = kNbody.run({"case=planets"});
  EXPECT_NEAR(run.printed("energy_start"), -0.169075164, 5e-10);
  EXPECT_NEAR(run.printed("energy_end"), -0.169087605, 5e-10);
  EXPECT_NEAR(kNbody.run({"case=planets", "method=leapfrog"}).printed("energy_end"), -0.169075065, 5e-10);
}

TEST_F(Nbody, ClosesTheFigureEightAtSecondOrder) {
  const std::vector<double> start{0.97000436, -0.24308753, 0, -0.97000436, 0.24308753, 0, 0, 0, 0};
  for (const auto& [steps, expected] : {std::pair{"", 6.40e-5}, {"steps=2000", 1.60e-5}, {"steps=10000", 6.7e-7}}) {
    EXPECT_NEAR(kNbody.run(Words{"case=eight"} + words(steps) + save).printed("energy_start"), -1.287141992, 1e-9);
    const std::vector<double> bodies = read_npy(saved, "(3, 7)");
    double error = 0;
    for (std::size_t k = 0; k < start.size(); ++k) {
      error = std::max(error, std::abs(bodies.at(kColumns * (k / 3) + 1 + k % 3) - start[k]));
    }
    EXPECT_NEAR(error, expected, 0.01 * expected) << steps;
  }
}

TEST_F(Nbody, MovesTheCloud) {
  const auto run = kNbody.run(save, 1, 2);
  EXPECT_NEAR(run.printed("energy_start"), -0.347523728847, 1e-9);
  EXPECT_NEAR(run.printed("energy_end"), -0.347522998696, 1e-9);
  const std::vector<double> bodies = read_npy(saved, "(1000, 7)");
  EXPECT_THAT(std::vector(&bodies.at(1), &bodies.at(4)),
              testing::Pointwise(testing::DoubleNear(1e-9), {0.0971141126, 0.1030118615, 0.7005900363}));
  EXPECT_EQ(run.printed("body0_x"), bodies.at(1));
}

// Only one body has mass, so each other's velocity after a step of 1 from rest is a single pull. The heavy body is
// host to some, and guest of others.
TEST_F(Nbody, PullsToTheLastDigitsAtAnyDistance) {
  constexpr std::size_t kBodies = 2000;
  for (const auto& [heavy, least, most] : {std::tuple{0U, -20., 20.}, {1, -20, 20}, {0, -90, 0}, {0, 0, 90}}) {
    std::mt19937 random(1);
    std::vector<double> start(kColumns * kBodies);
    start[kColumns * heavy] = 3;
    for (std::size_t body = 0; body < kBodies; ++body)
      if (body != heavy) start[kColumns * body + 1] = std::exp(std::uniform_real_distribution<>(least, most)(random));
    kNbody.run(Words{write_npy("(2000, 7)", start)} + words("method=kick-drift steps=1 dt=1 blocks=3") + save);
    const std::vector<double> end = read_npy(saved, "(2000, 7)");
    for (std::size_t body = 2; body < kBodies; ++body) {
      const long double x = start[kColumns * body + 1];
      ASSERT_LT(std::abs(end.at(kColumns * body + 4) / (-3 / (x * x)) - 1), 1e-15) << x << " from body " << heavy;
    }
  }
}

TEST_F(Nbody, GivesThePotentialEnergyToTheLastDigits) {
  constexpr std::size_t kBodies = 60;
  std::mt19937 random(1);
  std::vector<double> start(kColumns * kBodies);
  long double energy = 0;
  for (std::size_t body = 0; body < kBodies; ++body) {
    start[kColumns * body] = 1;
    const long double x = start[kColumns * body + 1] = std::uniform_real_distribution<>()(random);
    for (std::size_t other = 0; other < body; ++other) energy -= 1 / std::abs(x - start[kColumns * other + 1]);
  }
  const auto run = kNbody.run(Words{write_npy("(60, 7)", start)} + words("steps=0 blocks=2"));
  EXPECT_LT(std::abs(run.printed("energy_start") / energy - 1), 2e-15);
}

/// The accelerations and the potential energy of a table of bodies, body by body.
struct DirectSum {
  DirectSum(const std::vector<double>& table, long double softening) : accelerations(table.size() / kColumns) {
    for (std::size_t i = 0; i < accelerations.size(); ++i) {
      for (std::size_t k = 0; k < accelerations.size(); ++k) {
        if (k == i) continue;
        const auto way = [&](std::size_t axis) -> long double {
          return table[kColumns * k + 1 + axis] - table[kColumns * i + 1 + axis];
        };
        const long double distance = std::hypot(std::hypot(way(0), way(1), way(2)), softening);
        for (std::size_t axis = 0; axis < 3; ++axis)
          accelerations[i][axis] += table[kColumns * k] * way(axis) / (distance * distance * distance);
        energy -= table[kColumns * i] * table[kColumns * k] / distance / 2;
      }
    }
  }

  std::vector<std::array<long double, 3>> accelerations;
  long double energy = 0;
};

// After a step of 1 from rest, the velocities are the accelerations. The rings are odd and even, and their blocks are
// empty, shorter than a vector, or longer than the kernel's tile.
TEST_F(Nbody, CountsEachPairOnceInAnyRing) {
  constexpr std::size_t kBodies = 601;
  std::mt19937 random(1);
  std::vector<double> start(kColumns * kBodies);
  for (std::size_t body = 0; body < kBodies; ++body)
    std::generate_n(&start[kColumns * body], 4, [&] { return std::uniform_real_distribution<>(1, 100)(random); });
  const Words common = Words{write_npy("(601, 7)", start)} + words("method=kick-drift steps=1 dt=1") + save;
  for (const auto& [blocks, softening, ranks] : {std::tuple{"blocks=1", 0, 1},
                                                 {"blocks=2", 0, 2},
                                                 {"blocks=2 partition=triangular", 2, 3},
                                                 {"blocks=3", 2, 2},
                                                 {"blocks=4 partition=triangular", 0, 3},
                                                 {"blocks=7", 0, 3},
                                                 {"blocks=60 partition=triangular", 0, 2},
                                                 {"blocks=61 partition=triangular", 2, 1}}) {
    SCOPED_TRACE(blocks);
    const DirectSum expected(start, softening);
    const auto run = kNbody.run(common + words(blocks) + Words{"softening=" + std::to_string(softening)}, ranks, 2);
    EXPECT_LT(std::abs(run.printed("energy_start") / expected.energy - 1), 1e-14);
    const std::vector<double> end = read_npy(saved, "(601, 7)");
    for (std::size_t body = 0; body < kBodies; ++body) {
      for (std::size_t axis = 0; axis < 3; ++axis)
        ASSERT_LT(std::abs(end.at(kColumns * body + 4 + axis) - expected.accelerations[body][axis]), 1e-12) << body;
    }
  }
}

TEST_F(Nbody, TakesUnevenAndEmptyBlocks) {
  for (const char* blocks :
       {"blocks=1", "blocks=7", "blocks=7 partition=triangular", "blocks=20 partition=triangular"}) {
    SCOPED_TRACE(blocks);
    const auto run = kNbody.run(Words{"N=100"} + words(blocks), 1, 2);
    EXPECT_NEAR(run.printed("energy_start"), -0.371552839911, 1e-9);
    EXPECT_NEAR(run.printed("energy_end"), -0.371551999311, 1e-9);
    EXPECT_NEAR(run.printed("body0_x"), 0.0832544751, 1e-9);
  }
  const auto run = kNbody.run(words("case=planets blocks=8") + save, 2, 1);
  EXPECT_NEAR(run.printed("energy_end"), -0.169087605, 5e-10);
  EXPECT_EQ(run.printed("body0_x"), read_npy(saved, "(5, 7)").at(1));
}

TEST_F(Nbody, GivesTheSameBytesOnAnyRanksAndThreads) {
  expect_same_bytes_everywhere(kNbody, words("N=500 steps=5 blocks=8"));
  expect_same_lines_everywhere(kNbody, words("N=500 steps=5 blocks=7"));
}

TEST_F(Nbody, ResumesFromItsOwnResult) {
  const Words common = words("N=100 blocks=3 softening=0.05");
  const auto whole = kNbody.run(common + Words{"steps=10", "save=" + folder / "whole.npy"});
  const auto first = kNbody.run(common + Words{"steps=4"} + save);
  const auto second = kNbody.run(common + Words{"steps=6", "file=" + saved} + save, 2, 1);
  EXPECT_EQ(second.printed("energy_start"), first.printed("energy_end"));
  EXPECT_EQ(second.printed("energy_end"), whole.printed("energy_end"));
  EXPECT_EQ(read_npy(saved, "(100, 7)"), read_npy(folder / "whole.npy", "(100, 7)"));
}

// Two masses of 2, one apart, circle each other at a speed of 1 and an angular speed of 2.
TEST_F(Nbody, ReadsTablesAsPeopleSaveThem) {
  const std::vector<std::string> files{
      write("plain.txt", "2 0.5 0 0 0 1 0\n2 -0.5 0 0 0 -1 0"),
      write("sheet.csv", "\xEF\xBB\xBFm,x,y,z,vx,vy,vz\r\n2,0.5,0,0,0,1,0\r\n\"2\",-.5,0,0,0,-1,0\r\n,,,,,,\r\n"),
      write("notes.tsv", "# Двойная звезда\n\n\t2.0e+00\t+5E-1\t0\t0\t0\t1\t0  # A\n2; -0.5; 0; 0; 0; -1; 0\n\n"),
      write_npy("(2, 7)", {2, 0.5, 0, 0, 0, 1, 0, 2, -0.5, 0, 0, 0, -1, 0})};
  for (const std::string& file : files) {
    SCOPED_TRACE(file);
    const auto run = kNbody.run({file, "dt=0.005"});
    EXPECT_DOUBLE_EQ(run.printed("energy_start"), -2);
    EXPECT_NEAR(run.printed("body0_x"), 0.5 * std::cos(1), 1e-5);
  }
}

TEST_F(Nbody, RejectsBadFilesAndKeepsAnEarlierResult) {
  const std::vector<std::pair<std::string, std::string>> tables{
      {"1 0 0 0 0 0 0\n\n1 1 0 0 0 0\n", "bad.txt:3: expected 7 numbers"},
      {"1 0 0 0 0 0 0\n1 1 O 0 0 0 0\n", "bad.txt:2: `O` is not a number"},
      {"1 0 0 0 0 0 0\nm x y z u v w\n", "bad.txt:2: `m` is not a number"},
      {"1,5;0;0;0;0;0\n", "bad.txt:1: `1,5` is not a number; use a decimal point"},
      {"0,5;0,1;0,1;0,1;0,1;0,1;0,1\n", "bad.txt:1: `0,5` is not a number"},
      {"2.0D0 0.5D0 0D0 0D0 0D0 1D0 0D0\n", "bad.txt:1: `2.0D0` is not a number; write an exponent with E"},
      {"#N/A,#N/A,#N/A,#N/A,#N/A,#N/A,#N/A\n", "bad.txt:1: `#N/A` is not a number"},
      {"1,0,0,0,0,0,0\n#DIV/0!,1,0,0,0,0,0\n", "bad.txt:2: `#DIV/0!` is not a number"},
      {"1 0 0 0 0 0 1.#INF\n", "bad.txt:1: `1.#INF` is not a number"},
      {"x y z vx vy vz mass\n1 0 0 0 0 0 1\n", "bad.txt:1: column 1 is headed `x`"},
      {"Mass (kg),X,V_x,Y,V_y,Z,V_z\n", "bad.txt:1: column 3 is headed `V_x`"},
      {"# x y z vx vy vz m\n1 0 0 0 0 0 1\n", "bad.txt:1: column 1 is headed `x`"},
      {"1,0,,0,0,0,0,0\n", "bad.txt:1: a field is empty"},
      {"1 nan 0 0 0 0 0\n", "bad.txt:1: a number is not finite"},
      {"-1 0 0 0 0 0 0\n", "bad.txt:1: the mass is negative"},
      {std::string("\xFF\xFE\x31\0", 4), "bad.txt:1: not ASCII or UTF-8 text"},
      {"# Nothing.\n", "holds no bodies"},
      {"1 0 0 0 0 0 0\n1 0 0 0 0 0 0\n", "two bodies may coincide"}};
  write("saved.npy", "earlier");
  const auto run = [&](const std::string& file) { return kNbody.run(Words{file} + save); };
  for (const auto& [text, message] : tables) expect_failure(run(write("bad.txt", text)), 1, message);
  expect_failure(run(write_npy("(1, 3)", {1, 2, 3})), 1, "must hold an array of N x 7");
  expect_failure(run(write_npy("(7,)", {1, 2, 3, 4, 5, 6, 7})), 1, "must hold an array of N x 7");
  expect_failure(run(write_npy("(1, 7)", {1, 2, 3, NAN, 5, 6, 7})), 1, "body 0: a number is not finite");
  expect_failure(run(write_npy("(2, 7)", {1, 2, 3, 4, 5, 6, 7})), 1, "bodies.npy");
  expect_failure(run("file=" + folder / "missing.txt"), 1, "missing.txt: No such file");
  expect_failure(run("file=" + folder / "missing.npy"), 1, "missing.npy");
  EXPECT_EQ(read_file(saved), "earlier");
}

TEST_F(Nbody, RejectsBadParameters) {
  expect_failure(kNbody.run({"case=planets", "N=9"}), 2, "has 5 bodies");
  expect_failure(kNbody.run({"case=file"}), 2, "needs file=PATH");
  expect_failure(kNbody.run({"case=galaxy"}), 2, "galaxy");
  expect_failure(kNbody.run({"softening=-1"}), 2, "must not be negative");
  expect_failure(kNbody.run({"blocks=0"}), 2, "blocks");
}

}  // namespace
}  // namespace harness

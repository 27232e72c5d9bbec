// Follows the README, the lessons and the cluster page as a reader would, and checks the manual's links.
//
// A listing whose first line is `// NAME`, `# NAME` or `! NAME` is saved under that name. In a `console` listing each
// line after
// `$ ` is a command. It must succeed unless the page shows an error, and print what the page shows below it, if
// anything.
#include "harness/manual.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cctype>
#include <cmath>
#include <cstdlib>
#include <numbers>
#include <sstream>

#include "harness/run.hpp"
#include "harness/text.hpp"

namespace harness {
namespace {

namespace fs = std::filesystem;

const fs::path kRoot = SOURCE_DIR;

/// Stands for mpirun and srun. It keeps the count of ranks and drops the binding, which depends on the machine.
constexpr const char* kLauncher = R"(#!/bin/sh
while [ "${1#./}" = "$1" ] && [ "$1" != python3 ]; do
  case $1 in -np) ranks=$2 ;; --ntasks=*) ranks=${1#*=} ;; esac
  shift
done
exec "$LOCAL_MPIRUN" -q -np "$ranks" "$@"
)";

std::vector<std::string> lines_of(const std::string& text) {
  std::istringstream stream(text);
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

/// Whether the output is what a page shows, where `...` stands for more digits.
bool is_shown(std::string_view output, std::string_view shown) {
  const std::size_t dots = shown.find("...");
  if (dots == std::string_view::npos || output == shown) return output == shown;
  if (!output.starts_with(shown.substr(0, dots))) return false;
  const std::size_t end = output.find_first_not_of("0123456789", dots);
  return end != std::string_view::npos && is_shown(output.substr(end), shown.substr(dots + 3));
}

int status_after(const std::string& shown) {
  if (shown.find("saved and stopped") != std::string::npos) return 75;
  return shown.find("error: ") == std::string::npos ? 0 : 1;
}

class Reader : public testing::Test {
 protected:
  Reader() {
    for (const char* name : {"mpirun", "srun"}) fs::permissions(folder_.write(name, kLauncher), fs::perms::owner_all);
    fs::permissions(folder_.write("scontrol", "#!/bin/sh\necho \"$@\"\n"), fs::perms::owner_all);
    fs::permissions(folder_.write("python3", "#!/bin/sh\nexec '" PYTHON_PROGRAM "' \"$@\"\n"), fs::perms::owner_all);
    fs::permissions(folder_.write("mpif90", "#!/bin/sh\nexec '" MPIF90_PROGRAM "' \"$@\"\n"), fs::perms::owner_all);
  }

  /// Messages count as output, as on a terminal.
  [[nodiscard]] harness::Run type(const std::string& command) const {
    const std::string path = folder_.path().string() + ":" PROGRAM_FOLDER ":" + std::getenv("PATH");
    return run(
        {"env", "PATH=" + path, "LOCAL_MPIRUN=" MPIRUN_PROGRAM, "PKG_CONFIG_PATH=" PROGRAM_FOLDER "/../lib/pkgconfig",
         "XDG_CACHE_HOME=" + folder_ / "cache", "sh", "-c", "exec 2>&1; " + command},
        folder_.path());
  }

  void follow(const std::string& page) const {
    for (const char* language : {"fa", "cpp", "toml", "python", "c", "fortran"}) {
      for (const std::string& listing : listings(page, language)) {
        ASSERT_THAT(listing,
                    testing::AnyOf(testing::StartsWith("// "), testing::StartsWith("# "), testing::StartsWith("! ")));
        folder_.write(lines_of(listing).front().substr(listing.find(' ') + 1), listing);
      }
    }
    const std::vector<std::string> sessions = listings(page, "console");
    ASSERT_FALSE(sessions.empty());
    for (const std::string& session : sessions) {
      const std::vector<std::string> lines = lines_of(session);
      for (auto line = lines.begin(); line != lines.end();) {
        const std::string command = (line++)->substr(2);
        std::string shown;
        for (; line != lines.end() && !line->starts_with("$ "); ++line) shown += *line + '\n';
        const harness::Run typed = type(command);
        ASSERT_EQ(typed.status, status_after(shown)) << command << '\n' << typed.output;
        EXPECT_TRUE(shown.empty() || is_shown(typed.output, shown)) << command << '\n' << typed.output;
      }
    }
  }

  /// The program's `integral` must be the expected one, and all its output the same in each layout.
  void expect_integral(const std::string& command, double expected) const {
    const harness::Run alone = type(command + " --threads 1");
    EXPECT_NEAR(alone.printed("integral"), expected, 1e-10 * expected) << command;
    EXPECT_EQ(type("mpirun -np 3 " + command + " --threads 2").output, alone.output);
  }

  const ScratchFolder folder_;
};

/// The integral of the square of g(A) applied to the lessons' hill. The eigenvectors of the stencil A are products of
/// sines, so this sums over the hill's sine series, and takes no steps.
double integral_by_sines(int n, const auto& g) {
  const double h = 1.0 / (n + 1);
  std::vector<double> coefficients(n + 1);
  std::vector<double> eigenvalues(n + 1);
  for (int k = 1; k <= n; ++k) {
    const double angle = std::numbers::pi * k * h;
    eigenvalues[k] = 2 - 2 * std::cos(angle);
    for (int i = 1; i <= n; ++i) coefficients[k] += 2 * h * std::sin(angle * i) * 4 * (i * h) * (1 - i * h);
  }
  double sum = 0;
  for (int k = 1; k <= n; ++k) {
    for (int l = 1; l <= n; ++l)
      sum += std::pow(coefficients[k] * coefficients[l] * g(eigenvalues[k] + eigenvalues[l]), 2) / 4;
  }
  return sum;
}

double steady_integral(int n) {
  return integral_by_sines(n, [&](double a) { return 1 / (a * (n + 1) * (n + 1)); });
}

std::string lesson(const std::string& name) { return read_file(kRoot / "docs/lessons" / (name + ".md")); }

TEST_F(Reader, RunsTheReadmesProgram) {
  ASSERT_NO_FATAL_FAILURE(follow(read_file(kRoot / "README.md")));
  // The midpoint rule is off by h^2 / 12 for this function.
  EXPECT_NEAR(type("./pi n=1000 m=7").printed("pi"), std::numbers::pi + 1e-6 / 12, 1e-13);
}

// One test, since each lesson uses the files of those before it.
TEST_F(Reader, FollowsTheLessonsOntoACluster) {
  ASSERT_NO_FATAL_FAILURE(follow(lesson("1-first-program")));
  EXPECT_EQ(type("./squares n=77").printed("total"), 77 * 78 * 155 / 6);

  ASSERT_NO_FATAL_FAILURE(follow(lesson("2-code-fragments")));
  expect_integral("./hill n=23 m=5", std::pow(8.0 / 15 * (1 - std::pow(24, -4)), 2));

  ASSERT_NO_FATAL_FAILURE(follow(lesson("3-time-steps")));
  const double cooled = integral_by_sines(23, [](double a) { return std::pow(1 - 0.2 * a, 40); });
  expect_integral("./cooling n=23 m=5 steps=40", cooled);

  ASSERT_NO_FATAL_FAILURE(follow(lesson("4-solver")));
  expect_integral("./steady n=23 m=23", steady_integral(23));

  for (const std::string page :
       {"running", "compiler", "debugging", "tracing", "report", "time-loops", "checkpoints"}) {
    SCOPED_TRACE(page);
    ASSERT_NO_FATAL_FAILURE(follow(read_file(kRoot / "docs" / (page + ".md"))));
  }

  ASSERT_NO_FATAL_FAILURE(follow(lesson("5-mistakes")));

  ASSERT_NO_FATAL_FAILURE(follow(lesson("7-long-runs")));
  folder_.write("cooling.sh",
                replaced(listings(lesson("7-long-runs"), "sh").at(0), "n=20000 steps=1000000", "n=23 m=5 steps=40"));
  EXPECT_NEAR(type("SLURM_NTASKS=2 sh cooling.sh").printed("integral"), cooled, 1e-10 * cooled);

  // The last two pages use sizes that are too slow for a test.
  ASSERT_NO_FATAL_FAILURE(follow(replaced(lesson("6-tuning"), "n=600", "n=4")));
  EXPECT_THAT(folder_.names(), testing::Contains("steady.html"));
  const harness::Run tuned = type("mdl-frag run ./steady n=4 --tuned steady.tuning.json");
  EXPECT_NEAR(tuned.printed("integral"), steady_integral(4), 1e-12);

  const std::string cluster = read_file(kRoot / "docs/cluster.md");
  ASSERT_NO_FATAL_FAILURE(follow(cluster));
  const std::string script = replaced(listings(cluster, "sh").at(0), "n=20000 m=512", "n=23");
  const std::string submit = "SLURM_JOB_ID=7 SLURM_NTASKS=3 SLURM_CPUS_PER_TASK=2 sh steady.sh";
  folder_.write("steady.sh", replaced(script, "limit 30m", "limit 0.001s"));
  EXPECT_THAT(type(submit).output, testing::EndsWith("requeue 7\n"));
  folder_.write("steady.sh", script);
  const harness::Run job = type(submit);
  EXPECT_THAT(job.output, testing::AllOf(testing::HasSubstr("resuming"), testing::Not(testing::HasSubstr("requeue"))));
  EXPECT_NEAR(job.printed("integral"), steady_integral(23), 1e-12);
  EXPECT_THAT(read_statistics(folder_ / "steady-7.json").by_rank.at("fragments"), testing::SizeIs(3));
}

TEST_F(Reader, RunsTheExamplesOfTheReference) {
  for (const std::string page : {"language", "output", "npy", "chare", "sparse", "grids", "particles"}) {
    SCOPED_TRACE(page);
    ASSERT_NO_FATAL_FAILURE(follow(read_file(kRoot / "docs" / (page + ".md"))));
  }
}

TEST_F(Reader, CallsAKernelInFortranFromAnMpiHostInFortran) {
  if (!fs::exists(PROGRAM_FOLDER "/../lib/libmdlfrag_pic.a")) GTEST_SKIP() << "MDLFRAG_SHARED is off";
  const std::string page = read_file(kRoot / "docs/c-and-fortran.md");
  ASSERT_NO_FATAL_FAILURE(follow(page.substr(0, page.find("## A host in C"))));
  for (const int ranks : {1, 3}) {  // A cosine only fades.
    EXPECT_NEAR(type("mpirun -np " + std::to_string(ranks) + " ./host").printed("height"),
                std::pow(std::cos(std::numbers::pi / (100 * ranks)), 2000), 1e-11);
  }
  follow(page.substr(page.find("## A host in C")));
}

TEST_F(Reader, CallsASubFromPython) {
  if (!fs::exists(PROGRAM_FOLDER "/../lib/libmdlfrag_python.a")) GTEST_SKIP() << "MDLFRAG_PYTHON_MODULES is off";
  follow(read_file(kRoot / "docs/python.md"));
}

TEST_F(Reader, GoesFromAnEmptyFolderToTheReadmesPicture) {
  ASSERT_NO_FATAL_FAILURE(follow(lesson("8-a-whole-simulation")));
  fs::copy_file(kRoot / "docs/images/ripples.png", folder_ / "shown.png");
  const std::string compare =
      "from matplotlib.image import imread as r; print('distance =', abs(r('shown.png') - r('ripples.png')).max())";
  EXPECT_LT(type("python3 -c \"" + compare + '"').printed("distance"), 0.03);
}

TEST(Examples, GiveNoWarnings) {
  int programs = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(kRoot / "examples")) {
    const fs::path& path = entry.path();
    if (path.extension() != ".fa" || path.stem() != path.parent_path().filename()) continue;
    Words command{PROGRAM_FOLDER "/mdl-fragc", "--check", path};
    const std::string text = read_file(path);
    const fs::path fragments = path.parent_path() / "fragments.cpp";
    if (text.find("import ") == std::string::npos && fs::exists(fragments)) command.push_back(fragments);
    EXPECT_EQ(run(command).errors, "");
    ++programs;
  }
  EXPECT_GE(programs, 10);
}

/// As GitHub names them.
std::vector<std::string> anchors_of(const fs::path& page) {
  std::vector<std::string> anchors;
  for (const std::string& line : lines_of(read_file(page))) {
    if (!line.starts_with('#')) continue;
    std::string& anchor = anchors.emplace_back();
    for (const unsigned char c : line.substr(line.find(' ') + 1)) {
      if (std::isalnum(c) != 0 || c == '_') anchor += static_cast<char>(std::tolower(c));
      if (c == ' ' || c == '-') anchor += '-';
    }
  }
  return anchors;
}

/// The targets of a page's links, other than those to the web.
std::vector<std::string> links_of(const fs::path& page) {
  std::vector<std::string> links;
  bool is_code = false;
  const std::string text = replaced(read_file(page), "``", "");  // So one mark opens or closes each listing, too.
  for (std::size_t at = 0; at < text.size(); ++at) {
    is_code ^= text[at] == '`';
    if (is_code || text.compare(at, 2, "](") != 0 || text.compare(at + 2, 4, "http") == 0) continue;
    links.push_back(text.substr(at + 2, text.find(')', at) - at - 2));
  }
  return links;
}

TEST(Manual, HasNoBrokenLink) {
  std::vector<fs::path> pages = {kRoot / "README.md"};
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(kRoot / "docs")) {
    if (entry.path().extension() == ".md") pages.push_back(entry.path());
  }
  int links = 0;
  for (const fs::path& page : pages) {
    for (const std::string& link : links_of(page)) {
      SCOPED_TRACE(page.string() + " links to " + link);
      const std::size_t mark = link.find('#');
      const fs::path target = mark == 0 ? page : page.parent_path() / link.substr(0, mark);
      ++links;
      if (mark != std::string::npos && fs::exists(target)) {
        EXPECT_THAT(anchors_of(target), testing::Contains(link.substr(mark + 1)));
      }
      EXPECT_TRUE(fs::exists(target));
    }
  }
  EXPECT_GT(links, 100);
}

}  // namespace
}  // namespace harness

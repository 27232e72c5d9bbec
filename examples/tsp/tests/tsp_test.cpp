// Lengths against Held and Karp's dynamic programme, and node counts against a plain recursion.
#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <random>
#include <sstream>

#include "examples/tests/support.hpp"

namespace harness {
namespace {

constexpr Example kTsp{"tsp"};

using Matrix = std::vector<std::vector<long>>;
constexpr long kEndless = 1L << 40;

Matrix random_matrix(int cities, unsigned seed) {
  std::mt19937 random(seed);
  Matrix d(cities, std::vector<long>(cities));
  for (int i = 0; i < cities; ++i) {
    for (int j = 0; j < i; ++j) d[i][j] = d[j][i] = 1 + static_cast<long>(random() % 1000);
  }
  return d;
}

long optimum(const Matrix& d) {
  const int n = static_cast<int>(d.size());
  Matrix shortest(1 << n, std::vector<long>(n, kEndless));  // By the cities visited, and the last of them.
  shortest[1][0] = 0;
  for (int set = 1; set < 1 << n; set += 2) {
    for (int last = 1; last < n; ++last) {
      for (int before = 0; before < n && (set >> last & 1) != 0; ++before)
        shortest[set][last] = std::min(shortest[set][last], shortest[set ^ 1 << last][before] + d[before][last]);
    }
  }
  long best = kEndless;
  for (int last = 1; last < n; ++last) best = std::min(best, shortest.back()[last] + d[last][0]);
  return best;
}

/// By Kruskal's method.
long tree_weight(const Matrix& d, const std::vector<int>& cities) {
  std::vector<std::tuple<long, int, int>> edges;
  for (const int a : cities) {
    for (const int b : cities) {
      if (a < b) edges.emplace_back(d[a][b], a, b);
    }
  }
  std::ranges::sort(edges);
  std::vector<int> group(d.size());
  std::iota(group.begin(), group.end(), 0);
  long weight = 0;
  for (const auto& [length, a, b] : edges) {
    weight += group[a] == group[b] ? 0 : length;
    std::ranges::replace(group, int{group[a]}, int{group[b]});
  }
  return weight;
}

long nodes_below(const Matrix& d, int end, const std::vector<int>& rest, long allowance) {
  if (rest.empty()) return 0;
  const auto cheapest = [&](int from) {
    return d[from][std::ranges::min(rest, {}, [&](int to) { return d[from][to]; })];
  };
  if (tree_weight(d, rest) + cheapest(end) + cheapest(0) >= allowance) return 0;
  long nodes = 1;
  for (const int next : rest) {
    std::vector<int> others = rest;
    std::erase(others, next);
    nodes += nodes_below(d, next, others, allowance - d[end][next]);
  }
  return nodes;
}

std::string explicit_file(const Matrix& d, const std::string& format = "FULL_MATRIX") {
  std::ostringstream text;
  text << "NAME: test\nTYPE: TSP\nDIMENSION: " << d.size()
       << "\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: " << format << "\nEDGE_WEIGHT_SECTION\n";
  for (std::size_t major = 0; major < d.size(); ++major, text << '\n') {
    for (std::size_t minor = 0; minor < d.size(); ++minor) {
      const auto [row, column] = format.ends_with("COL") ? std::pair(minor, major) : std::pair(major, minor);
      const bool is_listed =
          row == column ? format.find("DIAG") != std::string::npos : (row < column) == format.starts_with("UPPER");
      if (is_listed || format == "FULL_MATRIX") text << ' ' << d[row][column];
    }
  }
  return text.str() + "EOF\n";
}

Run solve(const std::string& text, const std::string& arguments = "", Layout layout = {1, 1}) {
  const ScratchFolder folder;
  return kTsp.run(Words{"file=" + folder.write("a b.tsp", text)} + words(arguments), layout.ranks, layout.threads);
}

void expect_shortest_tour(const Run& result, const Matrix& d) {
  EXPECT_EQ(result.printed("length"), optimum(d));
  std::istringstream line(result.output.substr(result.output.find("tour = ") + 7));
  const std::vector<int> tour{std::istream_iterator<int>(line), {}};
  std::vector<int> all(d.size());
  std::iota(all.begin(), all.end(), 1);
  ASSERT_THAT(tour, testing::UnorderedElementsAreArray(all));
  long length = 0;
  for (std::size_t k = 0; k < tour.size(); ++k) length += d[tour[k] - 1][tour[(k + 1) % tour.size()] - 1];
  EXPECT_EQ(length, result.printed("length"));
}

TEST(Tsp, FindsTheOptimumAndExpandsEachNodeOnce) {
  const Matrix d = random_matrix(15, 4);
  const long best = optimum(d);
  std::vector<int> rest(14);
  std::iota(rest.begin(), rest.end(), 1);
  const long nodes = nodes_below(d, 0, rest, best);
  ASSERT_GT(nodes, 1000);
  for (const Layout layout : {Layout{1, 1}, {1, 3}, {2, 2}, {5, 1}}) {
    for (const std::string grain : {"grain=1", "grain=40"}) {
      expect_shortest_tour(solve(explicit_file(d), grain, layout), d);
      const harness::Run preset = solve(explicit_file(d), grain + " best=" + std::to_string(best), layout);
      EXPECT_EQ(preset.printed("expanded"), nodes) << layout << grain;
      EXPECT_THAT(preset.output, testing::HasSubstr("tour = none"));
    }
  }
  // Best first, it expands no node whose bound is above the optimum.
  EXPECT_LE(solve(explicit_file(d), "grain=1").printed("expanded"), nodes_below(d, 0, rest, best + 1));
}

TEST(Tsp, ReadsEveryMatrixLayout) {
  const Matrix d = random_matrix(7, 1);
  for (const std::string triangle : {"UPPER", "LOWER", "UPPER_DIAG", "LOWER_DIAG"}) {
    for (const char* order : {"_ROW", "_COL"}) expect_shortest_tour(solve(explicit_file(d, triangle + order)), d);
  }
  expect_shortest_tour(solve(explicit_file(random_matrix(2, 1))), random_matrix(2, 1));
}

std::string coordinate_file(const std::string& type, const std::string& cities) {
  return "TYPE : TSP\nDIMENSION : 3\nEDGE_WEIGHT_TYPE : " + type + "\nNODE_COORD_SECTION\n" + cities;
}

TEST(Tsp, RoundsDistancesAsEachTypeSays) {
  EXPECT_EQ(solve(coordinate_file("EUC_2D", "1 0 0\n3 0 2.4e0\n2 1.6 0\n")).printed("length"), 2 + 2 + 3);
  expect_failure(solve(coordinate_file("ATT", "1 0\n2 1 0\n3 0 3\n")), 1, ":5: the line ends before a coordinate");
  EXPECT_EQ(solve(coordinate_file("ATT", "1 0 0\n2 10 0\n3 0 30\n")).printed("length"), 4 + 10 + 10);
  // Along the equator a degree is 111.32 km, and .30 is half of one.
  EXPECT_EQ(solve(coordinate_file("GEO", "1 0 0\n2 0 1.30\n3 0 -0.30\n")).printed("length"), 167 + 56 + 223);
}

TEST(Tsp, ReadsFilesAsPeopleSaveThem) {
  const std::string clean = explicit_file(random_matrix(6, 2));
  for (const std::string line_end : {"\r\n", "\r", " \t\n\n"}) {
    std::string messy =
        "\xEF\xBB\xBF"
        "COMMENT: шесть городов: EOF" +
        line_end;
    for (const char letter : clean.substr(0, clean.size() - 4))
      messy += letter == '\n' ? line_end : std::string(1, letter == ' ' ? '\t' : letter);
    const harness::Run result = solve(messy);
    EXPECT_EQ(result.output + result.errors, solve(clean).output);
  }
}

TEST(Tsp, NamesTheLineOfABadFile) {
  const std::string good = explicit_file({{0, 11, 12}, {11, 0, 13}, {12, 13, 0}});
  const auto with = [&](const std::string& from, const std::string& to) {
    return std::string(good).replace(good.find(from), from.size(), to);
  };
  const std::pair<std::string, std::string> cases[] = {
      {"", "1: the file ends with no EDGE_WEIGHT_SECTION"},
      {std::string(1000, '\0'), "1: this is not a text file"},
      {with("TSP", "ATSP"), "2: TYPE `ATSP` is not supported"},
      {with(": 3", ": 3000000000"), "3: DIMENSION must be an integer from 2 to 255"},
      {with("DIMENSION: 3", ""), "6: DIMENSION and EDGE_WEIGHT_TYPE must come before"},
      {with("EXPLICIT", "XRAY1"), "4: EDGE_WEIGHT_TYPE `XRAY1` is not supported"},
      {with("FULL_MATRIX", "FUNCTION"), "6: EDGE_WEIGHT_SECTION needs"},
      {with("0 13", "0 1x"), "8: expected the distance between cities 2 and 3, but found `1x`"},
      {with("12 13", "12 14"), "9: the matrix is not symmetric"},
      {with(" 12 13 0\nEOF\n", ""), "8: the file ends before the distance between cities 3 and 1"},
      {with("EOF", "7"), "10: there are more numbers than DIMENSION 3 calls for"},
      {with("EOF", "FIXED_EDGES_SECTION"), "10: `FIXED_EDGES_SECTION` is not a supported keyword"},
      {coordinate_file("GEO", "1 0 0\n1 0 1\n"), "6: city 1 is given twice"},
      {coordinate_file("EUC_2D", "1 0 0\n2 0 nan\n"), "6: expected a coordinate of city 2"},
      {coordinate_file("EUC_2D", "1 0 0\n2 0 1e300\n3 1 1"), "7: cities 1 and 2 are more than 2000000000 apart"}};
  for (const auto& [text, message] : cases) expect_failure(solve(text), 1, "a b.tsp:" + message);
  expect_failure(kTsp.run({"file=/"}), 1, "cannot read /");
  expect_failure(kTsp.run({"file=no.tsp"}, 2), 1, "cannot read no.tsp: No such file");
}

}  // namespace
}  // namespace harness

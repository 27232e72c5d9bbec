// The expected checksum comes from a product by three loops, in integers.

#include <cstdint>
#include <tuple>

#include "examples/tests/support.hpp"

namespace harness {
namespace {

constexpr Example kMatmul{"matmul"};

std::string output_for(std::int64_t n) {
  std::uint64_t checksum = 0;
  for (std::int64_t i = 0; i < n; ++i) {
    for (std::int64_t j = 0; j < n; ++j) {
      for (std::int64_t k = 0; k < n; ++k)
        checksum += static_cast<std::uint64_t>((i + 2 * k) * (k - j) * (i * n + j + 1));
    }
  }
  return "error = 0\nchecksum = " + std::to_string(checksum) + "\n";
}

TEST(Matmul, IsExactForAnySizeAndAnyRing) {
  for (const auto& [n, arguments, layout] : {std::tuple{1, "ring=1", Layout{1, 1}},
                                             {3, "ring=7", {2, 1}},
                                             {64, "ring=64 tile=1", {1, 2}},
                                             {151, "ring=4 tile=16", {3, 1}},
                                             {151, "ring=5 overlap=0", {2, 2}}}) {
    const auto actual = run(launch(kMatmul.path(), layout) + words(arguments) + Words{"n=" + std::to_string(n)});
    EXPECT_EQ(actual.output + actual.errors, output_for(n)) << arguments;
  }
}

}  // namespace
}  // namespace harness

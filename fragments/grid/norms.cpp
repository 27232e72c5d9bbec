// The code fragments of modules/grid.fa that reduce a field's own cells.
#include <algorithm>
#include <cmath>
#include <complex>

#include <frag/fragment.hpp>

#include "fragments/grid/cells.hpp"
#include "fragments/untyped.hpp"
#include "fragments/vector/lanes.hpp"

namespace frag::grid {
namespace {

void frag_grid_sum(Int blocks, In<GridBlock> shape, AnyIn u, AnyOut part) {
  check_count(blocks, shape.value());
  visit_cells(shape.value(), u.value, [&](auto numbers, Int width) {
    const std::span<double> sums = detail::allocate<double>(part.value, width);
    std::ranges::fill(sums, 0);
    for_each_row(shape.value(), [&](Int start, Int length) {
      for (Int member = 0; member < width; ++member) {
        vector::Lanes lanes{};
        const auto* const first = &numbers[start * width + member];
        vector::in_lanes<4>(
            length, [&](std::size_t k, std::size_t lane) { lanes[lane] += static_cast<double>(first[k * width]); });
        sums[member] += vector::total(lanes);
      }
    });
    if (rt::is_complex(u.value)) {
      part.value = detail::to_value(std::complex(sums[0], sums[1]));
    } else if (width == 1) {
      part.value = rt::Value(sums[0]);
    }
  });
}

template <class Wide, class T>
Wide sum_of_squares(const GridBlock& block, std::span<T> numbers, Int width) {
  std::array<Wide, 4> lanes{};
  for_each_row(block, [&](Int start, Int length) {
    vector::in_lanes<4>(length * width, [&](std::size_t k, std::size_t lane) {
      const auto number = static_cast<Wide>(numbers[start * width + k]);
      lanes[lane] += number * number;
    });
  });
  return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
}

/// The squares are summed again in a wider type if they have left the range of a double.
void frag_grid_norm(Int blocks, In<GridBlock> shape, AnyIn u, Out<double> part) {
  check_count(blocks, shape.value());
  visit_cells(shape.value(), u.value, [&](auto numbers, Int width) {
    constexpr double kLeastSafe = 1e-280;
    const auto squares = sum_of_squares<double>(shape.value(), numbers, width);
    const auto is_zero = [&] { return std::ranges::all_of(numbers, [](auto number) { return number == 0; }); };
    part = (squares >= kLeastSafe && std::isfinite(squares)) || is_zero()
               ? std::sqrt(squares)
               : static_cast<double>(std::sqrt(sum_of_squares<long double>(shape.value(), numbers, width)));
  });
}

void frag_grid_join_norms(In<double> left, In<double> right, Out<double> norm) {
  norm = std::isnan(left.value() + right.value()) ? NAN : std::hypot(left.value(), right.value());
}

void frag_grid_max_norm(Int blocks, In<GridBlock> shape, AnyIn u, Out<double> part) {
  check_count(blocks, shape.value());
  visit_cells(shape.value(), u.value, [&](auto numbers, Int width) {
    vector::Lanes largest{};
    vector::Lanes total{};  // Of sizes, so it is NaN only if one of them is.
    const auto take = [&](double size, std::size_t lane) {
      largest[lane] = std::max(largest[lane], size);
      total[lane] += size;
    };
    for_each_row(shape.value(), [&](Int start, Int length) {
      const auto at = [first = &numbers[start * width]](std::size_t k) { return static_cast<double>(first[k]); };
      if (rt::is_complex(u.value)) {
        for (Int k = 0; k < length; ++k) take(std::hypot(at(2 * k), at(2 * k + 1)), 0);
      } else {
        vector::in_lanes<4>(length * width, [&](std::size_t k, std::size_t lane) { take(std::abs(at(k)), lane); });
      }
    });
    part = std::isnan(vector::total(total)) ? NAN : std::ranges::max(largest);
  });
}

}  // namespace

FRAG_REGISTER(frag_grid_sum);
FRAG_REGISTER(frag_grid_norm);
FRAG_REGISTER(frag_grid_join_norms);
FRAG_REGISTER(frag_grid_max_norm);

}  // namespace frag::grid

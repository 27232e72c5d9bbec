#include "kernels.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "../nas_random.hpp"

namespace nas_cg {

Problem::Problem(std::string_view size_class) : order(1400), drawn(7), shift(10) {
  if (size_class == "W") order = 7000, drawn = 8, shift = 12;
  if (size_class == "A") order = 14000, drawn = 11, shift = 20;
}

void draw_terms(const Problem& problem, std::span<Term> terms) {
  const double range = std::bit_ceil(static_cast<unsigned>(problem.order));
  nas::Random random(1);
  std::ranges::fill(terms, Term{-1, 0});
  for (int i = 0; i < problem.order; ++i) {
    const std::span<Term> w = terms.subspan(static_cast<std::size_t>(i) * problem.width(), problem.width());
    const auto find = [w](int position) { return std::ranges::find(w, position, &Term::position); };
    for (int kept = 0; kept < problem.drawn;) {
      const double value = random.next();
      const auto position = static_cast<int>(range * random.next());
      if (position < problem.order && find(position) == w.end()) w[kept++] = {position, value};
    }
    *std::min(find(i), w.end() - 1) = {i, 0.5};
  }
}

Rows::Rows(const Problem& problem, std::span<const Term> terms, int first, int end)
    : problem_(problem), terms_(terms), first_(first), terms_at_(end - first) {
  for (int term = 0; term < std::ssize(terms); ++term) {
    const int row = terms[term].position;
    if (row >= first && row < end) terms_at_[row - first].push_back(term);
  }
}

std::span<const Term> Rows::vector_of(int term) const {
  const std::span<const Term> w = terms_.subspan(term - term % problem_.width(), problem_.width());
  return w.back().position < 0 ? w.first(problem_.drawn) : w;
}

void Rows::count(std::span<std::int32_t> starts) const {
  std::vector<int> last_row(problem_.order, -1);
  starts[0] = 0;
  for (int row = 0; row < std::ssize(terms_at_); ++row) {
    int length = 0;
    for (const int term : terms_at_[row]) {
      for (const Term& other : vector_of(term)) length += std::exchange(last_row[other.position], row) != row ? 1 : 0;
    }
    starts[row + 1] = starts[row] + length;
  }
}

void Rows::fill(std::span<std::int32_t> columns, std::span<double> values) const {
  std::vector<int> place(problem_.order, -1);  // Of each column, in the latest row that has it.
  int next = 0;
  for (int row = 0; row < std::ssize(terms_at_); ++row) {
    const int start = next;
    for (const int term : terms_at_[row]) {
      const int i = term / problem_.width();
      const double factor = std::pow(0.1, static_cast<double>(i) / problem_.order) * terms_[term].value;
      for (const auto& [column, value] : vector_of(term)) {
        if (place[column] < start) {
          columns[next] = column;
          values[next] = 0;
          place[column] = next++;
        }
        values[place[column]] += factor * value;
      }
    }
    values[place[first_ + row]] += 0.1 - problem_.shift;
  }
}

}  // namespace nas_cg

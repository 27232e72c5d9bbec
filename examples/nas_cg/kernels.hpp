// The matrix of NAS CG: the sum over i of 0.1^(i/n) w_i w_i^T, plus (0.1 - shift) I, for random sparse vectors w_i.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace nas_cg {

struct Problem {
  /// "S", "W" or "A".
  explicit Problem(std::string_view size_class);

  /// Each vector has room for this many terms.
  [[nodiscard]] int width() const { return drawn + 1; }
  [[nodiscard]] int first_row(int block, int blocks) const { return order * block / blocks; }

  int order;
  int drawn;  ///< Random entries of each vector.
  double shift;
};

/// An entry of a vector w_i. Its position is -1 if the room is unused.
struct Term {
  std::int32_t position;
  double value;
};

/// All `order` vectors. Draws are rejected now and then, so no block can jump to its own.
void draw_terms(const Problem& problem, std::span<Term> terms);

/// Rows `first` to `end - 1` in compressed sparse row form. The problem and the terms must outlive it.
class Rows {
 public:
  Rows(const Problem& problem, std::span<const Term> terms, int first, int end);

  /// Writes one more start than there are rows. The last is the length that fill() needs.
  void count(std::span<std::int32_t> starts) const;
  void fill(std::span<std::int32_t> columns, std::span<double> values) const;

 private:
  [[nodiscard]] std::span<const Term> vector_of(int term) const;

  const Problem& problem_;
  std::span<const Term> terms_;
  int first_;
  std::vector<std::vector<int>> terms_at_;  ///< For each row, the terms that have it as their position.
};

}  // namespace nas_cg

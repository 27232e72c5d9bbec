// The code fragments of nas_cg.fa. Each only allocates its outputs and calls a kernel.

#include <algorithm>
#include <string_view>

#include <frag/fragment.hpp>

#include "kernels.hpp"

namespace {

using frag::Out;
using nas_cg::Problem;
using nas_cg::Term;

void draw_terms(std::string_view size_class, Out<Term> terms, Out<double> shift) {
  const Problem problem(size_class);
  nas_cg::draw_terms(problem, terms.allocate(static_cast<std::size_t>(problem.order) * problem.width()));
  shift = problem.shift;
}

void make_rows(std::string_view size_class, frag::In<Term> terms, int blocks, int j, Out<std::int32_t> starts,
               Out<std::int32_t> columns, Out<double> values, Out<double> ones) {
  const Problem problem(size_class);
  const int first = problem.first_row(j, blocks);
  const int end = problem.first_row(j + 1, blocks);
  const nas_cg::Rows rows(problem, terms, first, end);
  const std::span<std::int32_t> counted = starts.allocate(end - first + 1);
  rows.count(counted);
  rows.fill(columns.allocate(counted.back()), values.allocate(counted.back()));
  std::ranges::fill(ones.allocate(end - first), 1);
}

}  // namespace

FRAG_REGISTER(draw_terms);
FRAG_REGISTER(make_rows);

// The code fragments of vlasov.fa. They read lines straight from the tiles that arrive, and write them straight into
// those that leave, so a transpose copies nothing of its own. A tile holds its stretches of lines along x.

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include <frag/fragment.hpp>

#include "kernels.hpp"

namespace {

using In = frag::In<double>;
using Out = frag::Out<double>;
using InTiles = frag::InSet<double>;
using OutTiles = frag::OutSet<double>;
using vlasov::Int;

/// The cells along one direction, dealt to the parts.
struct Blocks {
  [[nodiscard]] Int first(Int part) const { return std::min(part * size, cells); }
  [[nodiscard]] Int count(Int part) const { return first(part + 1) - first(part); }

  Int cells;
  Int size;
};

struct Part {
  vlasov::Mesh mesh;
  Blocks x;
  Blocks v;
  Int parts;
  Int own;
  double dt;
};

std::vector<double*> allocate(const Part& part, OutTiles tiles) {
  std::vector<double*> starts(part.parts);
  for (Int q = 0; q < part.parts; ++q) starts[q] = tiles[q].allocate(part.v.size * part.x.size).data();
  return starts;
}

void half_shift(const Part& part, Int row, std::span<const double> line, std::span<double> shifted) {
  const double velocity = part.mesh.velocity(part.v.first(part.own) + row);
  vlasov::shift(line, velocity * part.dt / (2 * part.mesh.dx()), true, shifted);
}

/// `make(row, line)` gives each of the part's lines along x, which then goes half a step further.
template <class Make>
void write_x_lines(const Part& part, OutTiles tiles, const Make& make) {
  const std::vector<double*> starts = allocate(part, tiles);
  std::vector<double> line(part.mesh.nx);
  std::vector<double> shifted(part.mesh.nx);
  for (Int row = 0; row < part.v.count(part.own); ++row) {
    make(row, line);
    half_shift(part, row, line, shifted);
    for (Int q = 0; q < part.parts; ++q)
      std::copy_n(shifted.data() + part.x.first(q), part.x.count(q), starts[q] + row * part.x.size);
  }
}

/// Calls `visit(first, count)` for groups of the part's lines along v, each a cache line wide in a tile.
template <class Visit>
void for_each_group(const Part& part, const Visit& visit) {
  constexpr Int kGroup = 8;
  const Int lines = part.x.count(part.own);
  for (Int first = 0; first < lines; first += kGroup) visit(first, std::min(kGroup, lines - first));
}

void describe_part(Int nx, Int nv, Int parts, Int own, double dt, frag::Out<Part> shape) {
  shape = {{nx, nv}, {nx, (nx + parts - 1) / parts}, {nv, (nv + parts - 1) / parts}, parts, own, dt};
}

void start(frag::In<Part> shape, OutTiles tiles) {
  const Part& part = shape.value();
  write_x_lines(part, tiles, [&](Int row, std::span<double> line) {
    vlasov::initial_line(part.mesh, part.v.first(part.own) + row, line);
  });
}

void shift_x(frag::In<Part> shape, InTiles tiles, OutTiles shifted) {
  const Part& part = shape.value();
  std::vector<double> old(part.mesh.nx);
  write_x_lines(part, shifted, [&](Int row, std::span<double> line) {
    for (Int q = 0; q < part.parts; ++q)
      std::copy_n(tiles[q].data() + row * part.x.size, part.x.count(q), old.data() + part.x.first(q));
    half_shift(part, row, old, line);
  });
}

/// Each sum runs in the order of the velocities.
void integrate(frag::In<Part> shape, InTiles tiles, Out density) {
  const Part& part = shape.value();
  const std::span<double> sums = density.allocate(part.x.size);
  std::ranges::fill(sums, 0);
  for (Int q = 0; q < part.parts; ++q) {
    for (Int row = 0; row < part.v.count(q); ++row) {
      const In::iterator stretch = tiles[q].begin() + row * part.x.size;
      std::transform(stretch, stretch + part.x.count(part.own), sums.begin(), sums.begin(), std::plus());
    }
  }
  for (double& sum : sums) sum *= part.mesh.dv();
}

void make_v_lines(frag::In<Part> shape, InTiles tiles, Out lines) {
  const Part& part = shape.value();
  const Int nv = part.mesh.nv;
  const std::span<double> all = lines.allocate(part.x.count(part.own) * nv);
  for_each_group(part, [&](Int first, Int count) {
    for (Int q = 0; q < part.parts; ++q) {
      const double* const tile = tiles[q].data();
      for (Int row = 0; row < part.v.count(q); ++row) {
        for (Int i = first; i < first + count; ++i) all[i * nv + part.v.first(q) + row] = tile[row * part.x.size + i];
      }
    }
  });
}

void solve_field(frag::In<Part> shape, In density, Out field, Out norm) {
  const vlasov::Mesh& mesh = shape.value().mesh;
  norm = vlasov::solve_field(mesh, density.first(mesh.nx), field.allocate(mesh.nx));
}

void shift_v(frag::In<Part> shape, In field, In lines, OutTiles tiles) {
  const Part& part = shape.value();
  const Int nv = part.mesh.nv;
  const std::vector<double*> starts = allocate(part, tiles);
  std::vector<double> shifted;
  for_each_group(part, [&](Int first, Int count) {
    shifted.resize(count * nv);
    for (Int k = 0; k < count; ++k) {
      const double cells = -field[part.x.first(part.own) + first + k] * part.dt / part.mesh.dv();
      vlasov::shift(lines.subspan((first + k) * nv, nv), cells, false, std::span(shifted).subspan(k * nv, nv));
    }
    for (Int q = 0; q < part.parts; ++q) {
      for (Int row = 0; row < part.v.count(q); ++row) {
        for (Int k = 0; k < count; ++k)
          starts[q][row * part.x.size + first + k] = shifted[k * nv + part.v.first(q) + row];
      }
    }
  });
}

void fit_peaks(double dt, frag::InSet<double> norms, Out rate, Out frequency) {
  std::vector<double> values(norms.size());
  std::ranges::transform(norms, values.begin(), &In::value);
  const vlasov::Wave wave = vlasov::fit_peaks(dt, values);
  rate = wave.rate;
  frequency = wave.frequency;
}

}  // namespace

FRAG_REGISTER(describe_part);
FRAG_REGISTER(start);
FRAG_REGISTER(shift_x);
FRAG_REGISTER(integrate);
FRAG_REGISTER(make_v_lines);
FRAG_REGISTER(solve_field);
FRAG_REGISTER(shift_v);
FRAG_REGISTER(fit_peaks);

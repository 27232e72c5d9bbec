// The assembly and the right-hand sides on one piece of the mesh. Its rows are its first nodes.
#pragma once

#include <span>
#include <vector>

#include "mesh.hpp"

namespace fem {

/// Writes the start of each row and the end of the last, and returns the rows' columns.
std::vector<Index> find_pattern(std::span<const Node> nodes, std::span<const Triangle> triangles,
                                std::span<Index> starts);

/// The entries of both matrices in that pattern.
void assemble(std::span<const Node> nodes, std::span<const Triangle> triangles, std::span<const Index> starts,
              std::span<const Index> columns, std::span<double> stiffness, std::span<double> mass);

/// w = sin(pi x) cos(pi y).
void mode(std::span<const Node> nodes, std::span<double> w);

/// The s whose stationary solution is w.
void stationary_source(std::span<const double> w, std::span<double> s);

/// Turns K into M + K dt/2.
void implicit_matrix(double dt, std::span<const double> mass, std::span<double> stiffness);

/// v = 2 u + dt s(time + dt/2), for the s whose solution is exp(-t) w.
void explicit_terms(double time, double dt, std::span<const double> w, std::span<const double> u, std::span<double> v);

/// e = u - exp(-time) w.
void deviation(double time, std::span<const double> w, std::span<const double> u, std::span<double> e);

}  // namespace fem

// Where the bodies come from. A table of bodies has a row of seven numbers for each: mass, position and velocity.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "kernels.hpp"

namespace nbody {

constexpr std::size_t kColumns = 7;

/// Fills a table with bodies `first`, `first + 1`, ... of a random cloud of `count`.
void make_cloud(std::size_t count, std::size_t first, std::span<double> table);

/// The Sun and the four giant planets, in astronomical units and years, from the Computer Language Benchmarks Game.
std::vector<double> planets();

/// Three equal bodies on the figure-eight orbit of Moore, Chenciner and Montgomery.
std::vector<double> figure_eight();

/// Reads a table whose numbers are separated by blanks, by commas or by semicolons. Blank lines, comments after `#` and
/// a line of headings before the first body are skipped. Throws std::runtime_error, naming the file and line.
std::vector<double> read_text_table(const std::string& path);

/// Throws std::runtime_error if a row is no body. `first` is the number of the first row, for the message.
void unpack(std::size_t first, std::span<const double> table, std::span<PointMass> points,
            std::span<Vector> velocities);

void pack(std::span<const PointMass> points, std::span<const Vector> velocities, std::span<double> table);

}  // namespace nbody

#include <sstream>

#include "bench/compare/cases.hpp"
#include "harness/files.hpp"

namespace bench {
namespace {

/// Without blank lines and comments. Both languages are laid out by the same rules, for 120 columns.
double lines_in(const std::string& path) {
  std::istringstream text(harness::read_file(path));
  double count = 0;
  for (std::string line; std::getline(text >> std::ws, line);) count += line.starts_with("//") ? 0 : 1;
  return count;
}

}  // namespace

Tables measure_lines(int /*rounds*/) {
  Table table{"Lines of a program and its code fragments, without the kernels", "the twin and its MPI-IO"};
  for (const std::string name : {"wave", "shallow_water", "md"}) {
    const std::string folder = EXAMPLES_FOLDER "/" + name + '/';
    const double twin = lines_in(TWINS_FOLDER "/" + name + "_mpi.cpp") + lines_in(TWINS_FOLDER "/npy_file.hpp");
    table.add(name, "the twin", {twin});
    table.add(name, "ours", {lines_in(folder + name + ".fa") + lines_in(folder + "fragments.cpp")}, {twin});
  }
  return {table};
}

}  // namespace bench

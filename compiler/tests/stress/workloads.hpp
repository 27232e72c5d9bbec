// Small runs of the examples and the random programs, whose results must not depend on ranks and threads.
#pragma once

#include <filesystem>
#include <random>
#include <string>
#include <vector>

#include "harness/run.hpp"

namespace frag::stress {

struct Workload {
  std::string program;
  harness::Words arguments;  ///< They name files in the current folder.
  bool is_fa = true;         ///< Otherwise it consists of MeDLey instances.
};

/// The file that a workload may save.
inline constexpr const char* kSavedFile = "saved.npy";

/// Writes the files that the workloads read.
void write_inputs(const std::filesystem::path& folder);

/// Each example once, in sizes drawn from `random`.
std::vector<Workload> draw_examples(std::mt19937_64& random);
/// Each example that has a time loop, with work for about so many twentieths of a second.
std::vector<Workload> long_examples(int length);
Workload draw_random_program(std::mt19937_64& random);

}  // namespace frag::stress

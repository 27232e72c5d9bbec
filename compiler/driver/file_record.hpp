// Tells whether the files that something was built from are still what they were.
#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/driver/files.hpp"
#include "compiler/driver/options.hpp"

namespace frag::driver {

using FileClock = std::chrono::system_clock;

inline constexpr std::size_t kHashDigits = 16;
std::string hash(std::string_view bytes);

/// Returns a time that every later change of a file comes after.
FileClock::time_point begin_reading();

/// Of the files that have been `read` since `start`. Empty if what was built may be stale already, because one has
/// changed meanwhile.
std::string record_of(const Options& options, const std::vector<std::string>& read, FileClock::time_point start);

/// False also if there is no such file.
bool is_up_to_date(const fs::path& record_file);

}  // namespace frag::driver

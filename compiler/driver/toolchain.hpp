// The commands that turn C++ into a program, and the files of mdl-frag that they need.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/driver/jobs.hpp"
#include "compiler/driver/options.hpp"

namespace frag::driver {

/// Of the standard modules.
fs::path module_folder();
/// Of the code fragments that the standard modules import.
fs::path fragments_library();

/// Also writes the headers that it reads to `rule_file(object)`, as a make rule for the program.
Command compile_user_code(const Options& options, const fs::path& source, const fs::path& object);
fs::path rule_file(const fs::path& object);

Command compile_control_program(const Options& options, const fs::path& source, const fs::path& object);

Command link_program(const Options& options, const std::vector<fs::path>& objects, const fs::path& executable);

/// Prints the macros that are predefined for the user's code.
Command list_macros(const Options& options);
/// The instruction sets that such macros allow, named as for `__builtin_cpu_supports`.
std::vector<std::string> features_in(std::string_view macros);

/// The files of the `-l` libraries that are in `-L` folders.
std::vector<fs::path> find_libraries(const Options& options);

}  // namespace frag::driver

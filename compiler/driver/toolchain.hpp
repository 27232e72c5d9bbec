// The commands that turn sources into a program or a library, and the files of mdl-frag that they need.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/driver/installation.hpp"
#include "compiler/driver/jobs.hpp"
#include "compiler/driver/options.hpp"

namespace frag::driver {

/// The source of the module `frag_fragment`.
fs::path fortran_interface();
/// The Python that every module carries.
fs::path python_support();

/// The executables and libraries that every build depends on: the compilers' and mdl-frag's.
std::vector<fs::path> tool_files(const Options& options);

/// Whose rules a source is compiled by. LuNA's give the results of `g++ -std=c++11 -O3`.
enum class Dialect : std::uint8_t { native, luna, luna_as_cpp20 };

/// Prints a make rule with the headers that a source includes, apart from the system's.
Command list_headers(const Options& options, const Command& extra, const fs::path& source);
/// The dialect that including this header implies, if any.
std::optional<Dialect> dialect_of(const fs::path& header);

/// With a depfile, also writes the headers that it reads to `rule_file(object)`. `extra` precedes the user's flags.
Command compile_user_code(const Options& options, Dialect dialect, const Command& extra, const fs::path& source,
                          const fs::path& object);
fs::path rule_file(const fs::path& object);
/// From a command of `compile_user_code`, one that writes no object and warns of each parameter that is not used.
Command list_unused_parameters(Command compilation);

Command compile_c(const Options& options, const fs::path& source, const fs::path& object);
/// Its modules go beside the object. Prints the prototypes in C of the procedures with `bind(c)`.
Command compile_fortran(const Options& options, const fs::path& source, const fs::path& object);
/// Afterwards: prints a make rule with the files that it includes.
Command list_fortran_includes(const Options& options, const fs::path& source, const fs::path& object);

Command compile_control_program(const Options& options, const fs::path& source, const fs::path& object);

/// Into a program or a shared library. Prints the files that it reads.
Command link_objects(const Options& options, const std::vector<fs::path>& objects, const fs::path& linked);
/// Those of them that are the archives of `-l` libraries, in whichever folder.
std::vector<std::string> archives_in(const std::string& trace, const Options& options);
/// With the user's own objects and archives. Shared libraries are left to whoever links the result.
Command join_objects(const Options& options, const std::vector<fs::path>& objects, const fs::path& whole);

/// Prints the macros that are predefined for the user's code.
Command list_macros(const Options& options);
/// The instruction sets that such macros allow, named as for `__builtin_cpu_supports`.
std::vector<std::string> features_in(std::string_view macros);

/// The files of the `-l` libraries that are in `-L` folders.
std::vector<fs::path> find_libraries(const Options& options);

}  // namespace frag::driver

// The user's C++ on its way to the linker: the named files, the inline C++, and the files beside the program.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/driver/definitions.hpp"
#include "compiler/driver/files.hpp"
#include "compiler/driver/jobs.hpp"
#include "compiler/driver/options.hpp"
#include "compiler/driver/toolchain.hpp"

namespace frag::driver {

class UserCode {
 public:
  UserCode(const Options& options, const TemporaryFolder& folder, Jobs& jobs);

  /// Starts to compile. `inline_code` may be empty. Every source can include the `headers`, which are by name.
  void start(std::string_view inline_code, const std::map<std::string, std::string>& headers, const Needs& needs);

  // These two wait for every job, and throw if a source that the program needs does not compile.
  /// The functions in the sources, in the other inputs and in the standard library.
  const Definitions& definitions();
  /// For the linker, without the user's own binaries.
  const std::vector<fs::path>& objects();

  /// Sources, headers and libraries. It needs `Options::depfile`, and comes after `objects`.
  [[nodiscard]] std::vector<std::string> files_read() const;

 private:
  /// A file beside the program may belong to another, so it is linked only if needed, and need not compile.
  enum class Origin : std::uint8_t { named, beside, inline_code };

  struct Unit {
    Origin origin;
    fs::path source;
    fs::path object;
    Dialect dialect = Dialect::luna;
    const Attempt* compiled = nullptr;
    Definitions definitions;
  };

  void add_unit(Origin origin, const fs::path& source);
  void choose_dialects();
  const Attempt& compile(const Unit& unit, Dialect dialect, bool with_macros);

  void finish();
  void retry(Dialect dialect, bool with_macros);
  void read_definitions();
  void choose_beside();
  [[nodiscard]] int distance(const Unit& unit) const;
  void report_compilations(bool all_needed) const;

  const Options& options_;
  const TemporaryFolder& folder_;
  Jobs& jobs_;
  Command header_flags_;
  Needs needs_;
  std::vector<Unit> units_;
  Definitions in_libraries_;
  bool finished_ = false;
  Definitions definitions_;
  std::vector<fs::path> objects_;
};

}  // namespace frag::driver

// The user's code on its way to the linker: the named files, the inline C++, and the files beside the program.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/driver/c_kernels.hpp"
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

  /// Before `start`, for a program that calls these `names` without importing them: all that its C++ defines. Throws if
  /// a source that may have one of them does not compile.
  Definitions survey(const std::set<std::string>& names, const std::map<std::string, std::string>& headers);
  [[nodiscard]] bool has_started() const { return has_started_; }

  // These two wait for every job, and throw if a source that the program needs does not compile.
  /// The functions in the sources, in the other inputs and in the standard library.
  const Definitions& definitions();
  /// For the linker, without the user's own binaries.
  const std::vector<fs::path>& objects();

  /// After `objects`: prints the errors of the files beside the program that were left out, and returns their names.
  [[nodiscard]] std::string show_left_out() const;

  /// After `definitions`: whether the C++ compiler finds that the parameter declared at `file:line:column` is never
  /// used. The file has no folder. False if `object` was compiled elsewhere.
  bool never_uses(const fs::path& object, const std::string& parameter);

  /// Sources, headers and libraries. It needs `Options::depfile`, and comes after `objects`.
  [[nodiscard]] std::vector<std::string> files_read() const;

 private:
  /// A file beside the program may belong to another, so it is linked only if needed, and need not compile.
  /// `ours` are those that C and Fortran need.
  enum class Origin : std::uint8_t { named, beside, inline_code, ours };

  struct Unit {
    Origin origin;
    fs::path source;
    fs::path object;
    Language language = Language::cpp;
    Dialect dialect = Dialect::luna;
    const Attempt* compiled = nullptr;
    Definitions definitions;
    bool is_read = false;    ///< Its compilation is over, and `definitions` are known.
    bool is_chosen = false;  ///< Beside the program, and needed for an import.
    const Attempt* unused_parameters = nullptr;
  };

  void start_sources(const std::map<std::string, std::string>& headers, bool with_those_beside);
  void add_unit(Origin origin, const fs::path& source);
  void choose_dialects();
  const Attempt& compile(const Unit& unit, Dialect dialect, bool with_macros);

  void compile_fortran_in_order();

  void finish();
  void retry(Dialect dialect, bool with_macros);
  void read_objects();
  void register_kernels(const std::vector<CKernel>& kernels);
  void take_named();
  void choose_beside();
  [[nodiscard]] int distance(const Unit& unit) const;
  [[nodiscard]] bool may_be_meant(const Unit& broken) const;
  void report_compilations(bool all_needed) const;

  const Options& options_;
  const TemporaryFolder& folder_;
  Jobs& jobs_;
  Command header_flags_;
  Needs needs_;
  std::deque<Unit> units_;
  std::map<const Attempt*, Command> commands_;  ///< Of the compilations.
  Definitions in_libraries_;
  Definitions in_binaries_;
  bool has_started_ = false;
  bool has_read_binaries_ = false;
  bool finished_ = false;
  Definitions definitions_;
  std::vector<fs::path> objects_;
};

}  // namespace frag::driver

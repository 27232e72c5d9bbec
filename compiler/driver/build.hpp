// The C++ side of one run of mdl-fragc.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/driver/definitions.hpp"
#include "compiler/driver/files.hpp"
#include "compiler/driver/jobs.hpp"
#include "compiler/driver/options.hpp"
#include "lang/source.hpp"

namespace frag::driver {

/// Owns the temporary folder and the running commands. However the run ends, neither outlives it.
class Build {
 public:
  explicit Build(const Options& options);

  /// The instruction sets that the user's code may use. Ask first: it waits for whatever has been started.
  std::vector<std::string> cpu_features();
  /// Starts to compile the C++ inputs and the inline C++, which may be empty.
  void start_user_code(std::string_view inline_code);
  /// Waits for what has been started, and finds the functions in it, in the other inputs and in the standard library.
  Definitions definitions();

  /// Compiles the control program, links, and replaces the output and the depfile.
  void finish_program(std::string_view control_program, const lang::Sources& sources);
  /// Replaces the output with a text.
  void finish_text(std::string_view text);

 private:
  void start_compiling(std::string purpose, const fs::path& source);
  [[nodiscard]] std::string make_rules(const lang::Sources& sources) const;

  const Options& options_;
  DeferredSignals signals_;  // First, so that it is the last to go.
  TemporaryFolder folder_;
  Jobs jobs_;
  std::vector<fs::path> user_objects_;
};

}  // namespace frag::driver

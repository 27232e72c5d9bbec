// The C++ side of one run of mdl-fragc.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/driver/files.hpp"
#include "compiler/driver/jobs.hpp"
#include "compiler/driver/options.hpp"
#include "compiler/driver/user_code.hpp"
#include "lang/source/source.hpp"

namespace frag::driver {

/// Owns the temporary folder and the running commands. However the run ends, neither outlives it.
class Build {
 public:
  explicit Build(const Options& options);

  /// The instruction sets that the user's code may use. Ask first: it waits for whatever has been started.
  std::vector<std::string> cpu_features();
  UserCode& user_code() { return user_code_; }

  /// Compiles the control program, links, and replaces the output and the depfile.
  void finish_program(std::string_view control_program, const lang::Sources& sources);
  /// Likewise for a library, and the files beside it, which are by path.
  void finish_library(std::string_view control_program, const std::map<std::string, std::string>& beside,
                      const lang::Sources& sources);
  /// Replaces the output with a text.
  void finish_text(std::string_view text);
  /// Into the folder that is the output.
  void finish_files(const std::map<std::string, std::string>& files);

 private:
  /// Returns every object to link.
  std::vector<fs::path> compile_all(std::string_view control_program);
  /// Each returns the file that it has made in the temporary folder.
  fs::path link(std::string_view control_program, const lang::Sources& sources);
  fs::path archive(std::string_view control_program, const lang::Sources& sources);
  void write_depfile(const lang::Sources& sources, std::vector<std::string> files = {});

  const Options& options_;
  DeferredSignals signals_{SIGHUP, SIGINT, SIGPIPE, SIGTERM};  // First, so that it is the last to go.
  TemporaryFolder folder_;
  Jobs jobs_;
  UserCode user_code_;
};

}  // namespace frag::driver

// The results of earlier runs of the C++ compiler, so that under `--run` an edit of one file costs only that file.
#pragma once

#include <optional>
#include <string>

#include "compiler/driver/files.hpp"
#include "compiler/driver/options.hpp"
#include "support/process.hpp"

namespace frag::driver {

/// What a command makes in the temporary folder.
struct Products {
  fs::path rule;    ///< In make's syntax: the files that it has read.
  fs::path object;  ///< May be empty.
};

/// It keeps one result for each command, in `Options::step_folder`. Without that folder it keeps nothing.
class StepCache {
 public:
  StepCache(const Options& options, const TemporaryFolder& folder) : options_(options), temporary_(folder / "") {}

  /// Puts the products in place if nothing that the command read has changed, and then returns its messages.
  [[nodiscard]] std::optional<std::string> restore(const Command& command, const Products& products) const;
  void keep(const Command& command, const Products& products, const std::string& messages) const;

 private:
  /// Without an extension.
  [[nodiscard]] fs::path place_of(const Command& command) const;

  const Options& options_;
  std::string temporary_;  ///< With a final slash. It differs from build to build.
};

}  // namespace frag::driver

// `mdl-frag report`: explains a trace, a tuning file or a folder of checkpoints.
#pragma once

#include <string>

namespace frag::tools {

struct ReportOptions {
  std::string input;   ///< What `--trace`, `--checkpoint` or `mdl-frag tune -o` wrote.
  std::string output;  ///< The HTML page. Empty for the terminal only.
};

/// Prints the summary on standard output. Throws std::exception on failure, and then leaves an earlier page whole.
void report(const ReportOptions& options);

}  // namespace frag::tools

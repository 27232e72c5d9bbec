#pragma once

#include <string>

namespace frag::tools {

struct CheckpointReport {
  std::string text;
  int damaged = 0;
};

/// Says what each checkpoint in the folder of `--checkpoint` holds, and verifies it. Throws if there is none.
CheckpointReport report_checkpoints(const std::string& folder);

}  // namespace frag::tools

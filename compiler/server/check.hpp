// The work of `mdl-fragc --check` and `--explain-all` on an open document, without a C++ compiler.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>

#include "compiler/driver/definitions.hpp"
#include "compiler/server/channel.hpp"
#include "compiler/server/workspace.hpp"

namespace frag::server {

struct Report {
  bool is_final = true;         ///< Otherwise it is the front end's, and the static checks are still to come.
  std::set<std::string> files;  ///< The keys of all that were read.
  std::map<std::string, Json> diagnostics;     ///< By the key of their file, as the protocol has them.
  std::map<std::string, std::string> remarks;  ///< What `--explain-all` says, by `remark_key`.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Report, is_final, files, diagnostics, remarks)

/// Names the start of a span in a way that any parse of the same texts agrees on.
std::string remark_key(lang::Span span, const lang::Sources& sources);

/// Calls `deliver` once or twice, the last time with a final report. `standard` is from the standard modules' library.
void check(const Workspace& workspace, const std::string& key, const driver::Definitions& standard,
           const std::function<void(const Report&)>& deliver);

/// For a check that did not end as it should.
Report report_of_failure(const std::string& key, const std::string& cause);

}  // namespace frag::server

#include "tools/report/report.hpp"

#include <stdexcept>

namespace frag::tools {

void report(const ReportOptions& options) { throw std::runtime_error(options.input + ": unknown format"); }

}  // namespace frag::tools

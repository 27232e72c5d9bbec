#include "tools/report/report.hpp"

#include <filesystem>
#include <stdexcept>

#include <fmt/format.h>

#include "support/output_file.hpp"
#include "tools/report/analysis/summary.hpp"
#include "tools/report/checkpoints.hpp"
#include "tools/report/input/read_trace.hpp"
#include "tools/report/page/page.hpp"
#include "tools/tune/curve.hpp"
#include "tools/words/words.hpp"

namespace frag::tools {
namespace {

struct Report {
  std::string summary;
  std::string page;
};

void check_written(const std::error_code& error, const std::string& path) {
  if (error) throw std::runtime_error(fmt::format("cannot write {}: {}", path, error.message()));
}

Report make_report(const std::string& input, bool with_page) {
  try {
    if (const std::optional<Trace> trace = read_trace(input)) {
      const Analysis analysis = analyse(*trace);
      return {summary_text(*trace, analysis), with_page ? trace_page(*trace, analysis) : ""};
    }
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("cannot read {}: {}", input, error.what()));
  }
  const tune::Tuning tuning = tune::read_tuning(input);
  return {tune::curve_text(tuning), with_page ? tuning_page(tuning) : ""};
}

void write_checkpoint_report(const ReportOptions& options) {
  const CheckpointReport made = report_checkpoints(options.input);
  if (!options.output.empty()) throw std::runtime_error("a report on checkpoints has no page; leave -o out");
  check_written(write_text(stdout, words::for_terminal(made.text)), "the summary");
  if (made.damaged > 0) throw std::runtime_error(words::counted(made.damaged, "checkpoint") + " cannot be used");
}

void write_report(const ReportOptions& options) {
  if (std::error_code unknown; std::filesystem::is_directory(options.input, unknown))
    return write_checkpoint_report(options);
  const bool with_page = !options.output.empty();
  if (with_page) {
    if (is_same_file(options.output, options.input)) {
      throw std::runtime_error(fmt::format("cannot write {}: the page would replace its own input", options.output));
    }
    check_written(check_replaceable(options.output), options.output);
  }
  const Report made = make_report(options.input, with_page);
  if (with_page) check_written(replace_file(options.output, made.page), options.output);
  check_written(write_text(stdout, words::for_terminal(made.summary)), "the summary");
}

}  // namespace

void report(const ReportOptions& options) {
  try {
    write_report(options);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(words::for_terminal(error.what()));
  }
}

}  // namespace frag::tools

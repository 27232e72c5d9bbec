#include "tools/report/checkpoints.hpp"

#include <fmt/format.h>

#include "support/checkpoint_folder.hpp"
#include "tools/words/words.hpp"

namespace frag::tools {
namespace {

std::string contents_text(const checkpoint::Manifest& manifest) {
  std::string text = fmt::format("  Program     {}", manifest.identity.program);
  for (const checkpoint::Parameter& each : manifest.identity.parameters)
    text += fmt::format(" {}={}", each.name, each.text);
  text += fmt::format("\n  Resumes at  {}{}\n", manifest.position_text(),
                      manifest.is_finished ? ", where the run has finished" : "");
  const char* heading = "Holds";
  for (const auto& [spelling, elements, bytes] : manifest.names) {
    text += fmt::format("  {:<12}{}: {}, {}\n", std::exchange(heading, ""), spelling.empty() ? "(unnamed)" : spelling,
                        words::counted(static_cast<std::int64_t>(elements), "value"),
                        words::bytes(static_cast<double>(bytes)));
  }
  return text;
}

}  // namespace

CheckpointReport report_checkpoints(const std::string& folder) {
  const checkpoint::Folder checkpoints(folder);
  CheckpointReport report;
  for (const int number : checkpoints.numbers()) {
    report.text += checkpoints.whole(number).string();
    try {
      const checkpoint::Manifest manifest = checkpoints.read_manifest(number);
      checkpoints.verify(number, manifest);
      report.text += " is whole.\n" + contents_text(manifest);
    } catch (const std::runtime_error& error) {
      report.text += fmt::format(" cannot be used: {}\n", error.what());
      ++report.damaged;
    }
  }
  if (report.text.empty()) throw std::runtime_error(fmt::format("the folder {} holds no checkpoint", folder));
  return report;
}

}  // namespace frag::tools

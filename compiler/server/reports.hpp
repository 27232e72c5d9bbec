// Keeps the reports of the open documents up to date, one check at a time, and publishes their diagnostics.
#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "compiler/server/check_process.hpp"

namespace frag::server {

class Reports {
 public:
  /// Sends a notification to the editor.
  using Notify = std::function<void(const std::string& method, Json parameters)>;

  Reports(const Workspace& workspace, Notify notify);

  /// The document is checked first, and then those that have read it.
  void text_changed(const std::string& key);
  /// A document has been opened, saved or closed, or something else may have changed on the disk.
  void files_changed();
  void set_tracing(bool is_on) { is_tracing_ = is_on; }

  /// Goes on with the checks until `input` has something to read.
  void work_until_ready(int input);

  /// What `--explain-all` says of the texts as they are now, or nothing. A module has only what its users' checks say.
  [[nodiscard]] std::string remark(const std::string& document, const std::string& remark_key) const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Entry {
    Report report;
    bool is_stale = false;
  };

  void make_stale(const std::string& key);
  void start_next();
  void take(const std::string& key, Report report);
  /// Sends what has changed, and in any case the diagnostics of `checked`.
  void publish(const std::string& checked);

  const Workspace& workspace_;
  Notify notify_;
  driver::Definitions standard_;
  std::map<std::string, Entry> entries_;
  std::deque<std::string> waiting_;  ///< The running one stays here until it is done.
  std::optional<CheckProcess> running_;
  /// The front end's report, held back for a while: it lacks the later warnings, which would flicker.
  std::optional<Report> early_;
  Clock::time_point early_is_due_;
  std::map<std::string, Json> published_;  ///< By URI, unless empty.
  bool is_tracing_ = false;
};

}  // namespace frag::server

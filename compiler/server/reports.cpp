#include "compiler/server/reports.hpp"

#include <poll.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "compiler/driver/installation.hpp"

namespace frag::server {

Reports::Reports(const Workspace& workspace, Notify notify) : workspace_(workspace), notify_(std::move(notify)) {
  standard_.add_registrations(workspace.text_of(driver::fragments_library()));
}

void Reports::make_stale(const std::string& key) {
  entries_[key].is_stale = true;
  if (std::ranges::count(waiting_, key) == 0) waiting_.push_back(key);
  running_.reset();
  early_.reset();
}

void Reports::text_changed(const std::string& key) {
  std::erase(waiting_, key);
  waiting_.push_front(key);
  make_stale(key);
  for (const auto& [other, entry] : entries_) {
    if (entry.report.files.contains(key)) make_stale(other);
  }
}

void Reports::files_changed() {
  const auto is_closed = [&](const std::string& key) { return !workspace_.documents().contains(key); };
  running_.reset();
  early_.reset();
  std::erase_if(waiting_, is_closed);
  std::erase_if(entries_, [&](const auto& entry) { return is_closed(entry.first); });
  for (const auto& [key, document] : workspace_.documents()) make_stale(key);
  if (waiting_.empty()) publish("");
}

void Reports::start_next() {
  constexpr std::chrono::milliseconds kPatience(50);
  early_is_due_ = Clock::now() + kPatience;
  const std::string key = waiting_.front();
  try {
    running_.emplace(workspace_, key, standard_);
  } catch (const std::system_error& error) {
    take(key, report_of_failure(key, error.what()));
  }
}

void Reports::work_until_ready(int input) {
  while (true) {
    // A check begins only when the editor has no more to say, so a burst of edits gets one.
    int timeout = running_ || waiting_.empty() ? -1 : 0;
    if (early_) {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(early_is_due_ - Clock::now());
      timeout = std::max(0, static_cast<int>(left.count()));
    }
    pollfd ready[] = {{input, POLLIN, 0}, {running_ ? running_->descriptor() : -1, POLLIN, 0}};
    if (::poll(ready, 2, timeout) < 0) {
      if (errno == EINTR) continue;
      throw std::system_error(errno, std::generic_category(), "cannot wait for a message");
    }
    if (ready[0].revents != 0) return;
    if (!running_) {
      start_next();
    } else if (ready[1].revents == 0) {
      take(running_->key(), *std::exchange(early_, std::nullopt));
    } else if (std::optional<Report> report = running_->receive(); report && report->is_final) {
      take(std::string(running_->key()), std::move(*report));
    } else if (report) {
      early_ = std::move(report);
    }
  }
}

void Reports::take(const std::string& key, Report report) {
  const bool is_final = report.is_final;
  entries_[key] = {std::move(report)};
  publish(key);
  if (!is_final) return;
  running_.reset();
  early_.reset();
  std::erase(waiting_, key);
  if (!is_tracing_) return;
  const Workspace::Document& document = workspace_.documents().at(key);
  notify_("$/logTrace", {{"message", fmt::format("checked {} at version {}, {} waiting", document.uri, document.version,
                                                 waiting_.size())}});
}

void Reports::publish(const std::string& checked) {
  std::map<std::string, Json> all;
  for (const auto& [uri, diagnostics] : published_) all[uri] = Json::array();
  if (!checked.empty()) all[workspace_.uri_of(checked)] = Json::array();
  for (const auto& [owner, entry] : entries_) {
    for (const auto& [file, diagnostics] : entry.report.diagnostics) {
      if (entry.is_stale && entries_.contains(file)) continue;  // Its places may have moved.
      Json& merged = all.try_emplace(workspace_.uri_of(file), Json::array()).first->second;
      for (const Json& each : diagnostics) {
        if (std::find(merged.begin(), merged.end(), each) == merged.end()) merged.push_back(each);
      }
    }
  }

  for (const auto& [uri, diagnostics] : all) {
    Json parameters = {{"uri", uri}, {"diagnostics", diagnostics}};
    const std::optional<std::string> key = workspace_.key_of(uri);
    if (key && entries_.at(*key).is_stale) continue;  // It keeps what it has until its own check.
    if (key) parameters["version"] = workspace_.documents().at(*key).version;
    if (key == checked || published_[uri] != diagnostics) notify_("textDocument/publishDiagnostics", parameters);
    published_[uri] = diagnostics;
    if (diagnostics.empty()) published_.erase(uri);
  }
}

std::string Reports::remark(const std::string& document, const std::string& remark_key) const {
  std::string text;
  for (const auto& [key, entry] : entries_) {
    const auto found = entry.report.remarks.find(remark_key);
    if (!entry.is_stale && found != entry.report.remarks.end() && (text.empty() || key == document))
      text = found->second;
  }
  return text;
}

}  // namespace frag::server

#include "runtime/output/filing.hpp"

#include <unistd.h>

#include "runtime/output/drafts.hpp"
#include "runtime/output/sequencer.hpp"
#include "runtime/regions/blame.hpp"
#include "support/draft_file.hpp"
#include "support/drafts.hpp"

namespace frag::rt {
namespace {

thread_local bool has_finished_a_draft = false;  // Most fragments with effects need not ask the rank.
thread_local bool has_begun_a_draft = false;

/// Whether anything is written when the fragment, or a statement around it, is over.
bool is_awaited(const NodeState& fragment) {
  if (fragment.plan->output_count > 0) return true;
  for (const Control* node = fragment.region->owner; node != nullptr; node = node->region->owner) {
    if (node->plan->kind == NodeKind::gate && node->plan->output_count > 0) return true;
  }
  return false;
}

}  // namespace

void adopt_draft(const char* draft) {
  if (activity.worker.load(std::memory_order_relaxed) == nullptr) return;
  sequencer_of(served_worker()).drafts().adopt(draft);
  has_begun_a_draft = true;
}

bool publish_in_order(const char* draft, const char* path) {
  const NodeState* const fragment = activity.fragment.load(std::memory_order_relaxed);
  if (fragment == nullptr || fragment->plan->kind != NodeKind::fragment) return false;
  if (fragment->plan->has(NodeInfo::kEffects)) {
    sequencer_of(served_worker()).drafts().finish(*fragment, {draft, path});
    return true;
  }
  if (fragment->plan->function == nullptr || !fragment->plan->function->is_pure) return false;
  discard_draft(draft);
  fail("cannot write `%s` from a pure function; register it with FRAG_REGISTER_IMPURE", path);
}

Drafts::~Drafts() {
  for (const std::string& draft : drafts_) discard_draft(draft);
}

void Drafts::adopt(const char* draft) {
  const std::lock_guard lock(mutex_);
  drafts_.emplace(draft);
}

void Drafts::forget(const std::string& draft) {
  const std::lock_guard lock(mutex_);
  drafts_.erase(draft);
}

void Drafts::finish(const NodeState& fragment, Finished file) {
  const std::lock_guard lock(mutex_);
  drafts_.insert(file.draft);
  finished_[&fragment].push_back(std::move(file));
  has_finished_a_draft = true;
}

std::vector<Drafts::Finished> Drafts::take_finished(const NodeState& fragment) {
  if (!std::exchange(has_finished_a_draft, false)) return {};
  const std::lock_guard lock(mutex_);
  auto files = finished_.extract(&fragment);
  return files ? std::move(files.mapped()) : std::vector<Finished>();
}

void Filing::take(NodeState& fragment) {
  std::vector<Drafts::Finished> finished = drafts.take_finished(fragment);
  const bool is_repeatable = std::exchange(has_begun_a_draft, false);
  if (finished.empty()) return unfolder_.complete(fragment, is_repeatable);
  fragment.phase = Phase::filing;
  const std::string blame = blame_text(unfolder_.program, fragment, {"\0", 1});
  for (Drafts::Finished& made : finished) {
    std::error_code unknown;  // Publishing reports it.
    const std::string target = frag::target_of(made.path, unknown);
    const File& file = files_[++tickets_] = {std::move(made), path_of(fragment), blame, nullptr};
    mailbox_.send(FileMessages::make(FileMade{tickets_, access(target.c_str(), F_OK) == 0, is_awaited(fragment)},
                                     file.position, {}, Value::string(target.data(), target.size())),
                  0);
  }
  files_[tickets_].fragment = &fragment;
}

void Filing::complete(File& file) {
  NodeState* const fragment = std::exchange(file.fragment, nullptr);
  if (fragment == nullptr) return;
  fragment->phase = Phase::active;
  // With outputs, it has waited for its files to be in their places. Otherwise they may yet be lost.
  const bool is_repeatable = fragment->plan->output_count == 0;
  blaming(unfolder_.program, *fragment, [&] { unfolder_.complete(*fragment, is_repeatable); });
}

void Filing::hear(const FileTurn& turn) {
  File file = std::move(files_.extract(turn.ticket).mapped());
  drafts.forget(file.draft);
  if (turn.is_discarded) {
    discard_draft(file.draft);
    complete(file);
  } else if (const std::error_code error = publish_draft(file.draft, file.path)) {
    if (file.fragment != nullptr) file.fragment->phase = Phase::failed;
    const std::string cause = fmt::format("cannot write `{}`: {}", file.path, error.message());
    unfolder_.faults().report({file.position, file.blame.replace(file.blame.find('\0'), 1, cause)});
  } else {
    complete(file);
  }
  mailbox_.send(FileMessages::make(FileGone{}), 0);
}

}  // namespace frag::rt

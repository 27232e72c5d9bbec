#include "support/drafts.hpp"

#include <unistd.h>

#include <map>
#include <mutex>

namespace frag {
namespace {

struct Drafts {
  ~Drafts() { remove_drafts(); }

  std::mutex mutex;
  std::map<std::string, pid_t> owners;  ///< By path, under `mutex`. A forked child inherits its parent's.
} drafts;

}  // namespace

void remember_draft(const std::string& path) {
  const std::lock_guard lock(drafts.mutex);
  drafts.owners[path] = getpid();
}

void forget_draft(const std::string& path) {
  const std::lock_guard lock(drafts.mutex);
  drafts.owners.erase(path);
}

void remove_drafts() {
  const std::unique_lock lock(drafts.mutex, std::try_to_lock);
  if (!lock) return;
  for (const auto& [path, owner] : drafts.owners) {
    if (owner == getpid()) unlink(path.c_str());
  }
}

}  // namespace frag

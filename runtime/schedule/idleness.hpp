// Finds the moments at which a rank's workers are idle, for the waves of messages/termination.hpp.
//
// The workers form a tree. The thread of each inner one looks at itself and its leaves, and adds what its inner
// children have found in the same wave. They need not be idle at one moment, since two equal waves show that none has
// taken a step in between.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "runtime/schedule/rank.hpp"

namespace frag::rt {

/// For all ranks together, each holding the locks of its workers and of its endpoint, when all are idle and work is
/// left. Returns nothing if the run can go on. Otherwise it returns why that is stuck, or an empty text if a fault has
/// been reported.
using StallResolver = std::function<std::optional<std::string>(Rank&)>;

class Idleness {
 public:
  Idleness(Rank& rank, StallResolver resolve_stall);

  /// For the idle thread of any worker but the first. `is_news` the first time after it has worked.
  void take_part(int worker, Traffic& traffic, bool is_news);
  /// For the first thread, if it is idle or the rank is stopping. Returns the verdict that it has carried out, if any.
  std::optional<Verdict> lead(Traffic& traffic);
  /// What the resolver has said, if the run has stalled for good.
  [[nodiscard]] const std::optional<std::string>& stall() const { return stall_; }

 private:
  struct alignas(64) Subtree {
    std::atomic<std::uint64_t> wave{0};  ///< Release: it publishes the report, which stays until `wave_` moves on.
    Report report;
  };

  [[nodiscard]] bool seems_idle(int inner) const;
  void begin_wave();
  void gather(int inner, Traffic& traffic, const std::function<void(const Report&)>& pass_on);
  void carry_out(Verdict verdict, Traffic& traffic);
  bool has_moved();

  Rank& rank_;
  const StallResolver resolve_stall_;
  const Tree tree_;
  std::vector<Subtree> subtrees_;  ///< By worker.
  std::atomic<std::uint64_t> wave_{1};
  // For the first thread.
  std::uint64_t packets_reported_ = 0;  ///< As sent,
  std::uint64_t steps_reported_ = 0;    ///< and as done, in the last wave.
  std::optional<std::string> stall_;
};

}  // namespace frag::rt

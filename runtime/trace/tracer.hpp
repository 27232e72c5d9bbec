#pragma once

#include <deque>
#include <vector>

#include "runtime/trace/recorder.hpp"
#include "runtime/transport/transport.hpp"

namespace frag::rt::trace {

/// The recorders of one rank, for one run. Every rank makes one just before the run, and calls `gather` just after it.
class Tracer {
 public:
  /// The ranks together keep at most `limit_bytes` of records.
  Tracer(const Program& program, Int threads, Window window, std::size_t limit_bytes, Transport& transport);

  Recorder& recorder(int thread) { return recorders_[thread]; }

  /// On rank 0, what all ranks have recorded; elsewhere nothing.
  std::vector<RankTrace> gather(std::uint64_t peak_live_bytes);

  /// What this rank has recorded so far. It needs no other rank, and the threads may still be running.
  [[nodiscard]] RankTrace snapshot(Int time) const;

 private:
  Transport& transport_;
  Allowance allowance_;
  std::deque<Recorder> recorders_;
  Reading start_;
};

}  // namespace frag::rt::trace

// A failure that leaves the worker's state sound does not stop the run at once. The node stays unfinished, so nothing
// after it is output, while the output before it still comes: see output/wind_down.hpp. Any other exception ends the
// run.
#pragma once

#include "runtime/messages/mailbox.hpp"
#include "runtime/messages/protocol.hpp"
#include "runtime/regions/paths.hpp"
#include "runtime/regions/timings.hpp"

namespace frag::rt {

/// For worker 0, with the fault's path, and its text as the value.
struct FaultReport {
  Word<bool> is_refusal;  ///< See `Refusal`.
};
using FaultMessages = Protocol<ServiceId::faults, Header::kUncounted | Header::kAlarm, FaultReport>;

struct CaughtFault {
  Fault fault;
  bool is_refusal = false;
};

/// One worker's. Under its lock.
class Faults {
 public:
  Faults(const Program& program, Mailbox& mailbox, const Timings& timings)
      : program_(program), mailbox_(mailbox), timings_(timings) {}

  /// In the order of output.
  [[nodiscard]] const Fault& first() const { return first_; }
  /// Tells worker 0, unless the worker has had an earlier fault.
  void report(const Fault& fault, bool is_refusal = false);
  /// At the node, or at one of its accesses. The node stays as it is.
  void report(const NodeState& node, std::string_view cause, int access);
  /// Lets the failed run seem to stand still for as long as a few of this worker's fragments take.
  void ask_for_time() const;

  /// Inside a `catch`, for a node that has not begun, or whose outputs are still to write. Lack of memory is thrown on.
  void fail_node(NodeState& node);
  /// Its two halves, which leave the node as it is.
  [[nodiscard]] CaughtFault catch_fault(const NodeState& node) const;
  void report_caught(const CaughtFault& caught) { report(caught.fault, caught.is_refusal); }
  /// Returns whether `action` has succeeded. Otherwise the node has failed.
  template <class Action>
  [[gnu::always_inline]] bool attempt(NodeState& node, const Action& action) {
    try {
      action();
      return true;
    } catch (...) {
      fail_node(node);
      return false;
    }
  }

 private:
  const Program& program_;
  Mailbox& mailbox_;
  const Timings& timings_;
  Fault first_;
};

}  // namespace frag::rt

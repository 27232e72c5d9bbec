#include "runtime/dataflow/faults.hpp"

#include "runtime/memory/shortage.hpp"
#include "runtime/regions/blame.hpp"
#include "runtime/values/failure.hpp"

namespace frag::rt {

void Faults::ask_for_time() const {
  constexpr Int kFragmentsInARow = 3;
  if (Watcher* const watcher = mailbox_.endpoint().settings.hooks.watcher)
    watcher->grant_time(kFragmentsInARow * timings_.longest());
}

void Faults::report(const Fault& fault, bool is_refusal) {
  if (!first_.take_in(fault)) return;
  mailbox_.endpoint().ending.note_fault(fault.message);
  ask_for_time();
  mailbox_.send(FaultMessages::make(FaultReport{is_refusal}, fault.path, {},
                                    Value::string(fault.message.data(), fault.message.size())),
                0);
}

void Faults::report(const NodeState& node, std::string_view cause, int access) {
  report({path_of(node), blame_text(program_, node, cause, access)});
}

CaughtFault Faults::catch_fault(const NodeState& node) const {
  bool is_refusal = false;
  try {
    throw;
  } catch (const std::bad_alloc&) {
    blame_for_exception(program_, node);
  } catch (const OutOfMemory&) {
    blame_for_exception(program_, node);
  } catch (const Refusal&) {
    is_refusal = true;
  } catch (...) {  // NOLINT(bugprone-empty-catch): it is read below.
  }
  try {
    blame_for_exception(program_, node);
  } catch (const RunError& error) {
    return {{path_of(node), error.what()}, is_refusal};
  }
}

void Faults::fail_node(NodeState& node) {
  const CaughtFault caught = catch_fault(node);
  node.phase = Phase::failed;
  if (node.plan->is_loop()) static_cast<Loop&>(node).counters = kNoIntegers;
  report_caught(caught);
}

}  // namespace frag::rt

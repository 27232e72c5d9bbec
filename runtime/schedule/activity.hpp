// What a thread is doing, for signal handlers and for the fragments that call back.
#pragma once

#include <atomic>
#include <cstddef>
#include <string>

namespace frag::rt {

struct NodeState;
class Worker;

/// The addresses just past the end of a stack.
struct StackGuard {
  std::byte* begin = nullptr;
  std::byte* end = nullptr;
  std::string message;  ///< For when the stack overflows into them.

  [[nodiscard]] bool holds(const void* address) const { return address >= begin && address < end; }
};

/// The frames of a recorded fragment serve all iterations, so another thread may have changed them since it began.
class FrameKeeper {
 public:
  /// Makes them those of the running fragment again, for a message about it. Does nothing for an ordinary one.
  virtual void restore(const NodeState* fragment) const = 0;

 protected:
  ~FrameKeeper() = default;
};

/// Its thread changes them only under that worker's lock, so whoever holds the lock sees them stand still.
struct Activity {
  std::atomic<Worker*> worker{nullptr};             ///< That it is serving.
  std::atomic<const NodeState*> fragment{nullptr};  ///< Whose code it is in.
  std::atomic<const FrameKeeper*> frames{nullptr};  ///< Of that, if it is recorded and has freed the lock.
  std::atomic<const StackGuard*> guard{nullptr};    ///< Of the instance that it is in.
};

constinit inline thread_local Activity activity;

}  // namespace frag::rt

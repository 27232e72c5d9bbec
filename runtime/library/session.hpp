// A host's session.
//
// Each shared library has a copy of the runtime to itself, so it needs nothing of the installation. One session serves
// all copies in the process, which are of one release and so agree on its layout. But a copy has thread-local heaps and
// recorders of its own, so each gets its own `Engine`.
#pragma once

#include <sys/types.h>

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include <frag/library.h>

#include "runtime/library/call_options.hpp"
#include "runtime/machine/thread_pool.hpp"
#include "runtime/program/worker_plan.hpp"
#include "runtime/transport/hosts_mpi.hpp"
#include "runtime/transport/in_process.hpp"
#include "runtime/values/float_mode.hpp"

namespace frag::rt {

/// What one copy of the runtime runs a session's calls on.
struct Engine {
  virtual ~Engine() = default;  // Whichever copy ends the session, this one's code frees it.

  const void* runtime = nullptr;                  ///< Tells the copies apart.
  std::unique_ptr<InProcessNetwork> own_network;  ///< Without MPI,
  std::unique_ptr<Transport> hosts_mpi;           ///< and with it.
  Transport* transport = nullptr;
  ThreadPool thread_pool;
};

class Session {
 public:
  /// Agrees with the other ranks on the workers. Throws on all of them, or on none. `communicator` may be null.
  Session(std::unique_ptr<HostsCommunicator> communicator, int threads);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// Throws if it is null, or of another release.
  static Session& of(frag_session* session);

  /// While it lives, the session is the calling thread's. All that follows needs one, but for the constant members.
  class Turn {
   public:
    /// Waits for the calls of the host's other threads to end.
    explicit Turn(Session& session);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

   private:
    Session& session_;
    std::unique_lock<std::mutex> lock_;
  };

  /// Throws on every rank unless all make the same `call`, and none has a `complaint`. Returns the mode of rank 0,
  /// since a fragment's bits must not depend on where it runs.
  FloatMode agree(const std::string& call, const std::string& complaint);

  /// For each thread that works in a call.
  void note_worker();

  /// That of this copy of the runtime. All ranks must ask together.
  Engine& engine();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] const WorkerPlan& plan() const { return plan_; }
  [[nodiscard]] frag_range share_of(Int blocks) const;

 private:
  void leave_parents_engines();

  const char release_[16] = MDLFRAG_VERSION;  ///< It comes first in every release.
  std::unique_ptr<HostsCommunicator> communicator_;
  std::vector<std::unique_ptr<Engine>> engines_;
  Transport* const common_;  ///< The first engine's: the one that all ranks use, whichever library each is calling.
  const int rank_ = common_->rank();
  WorkerPlan plan_;
  Context context_;
  pid_t process_;
  std::mutex call_mutex_;
  std::mutex workers_mutex_;
  std::vector<std::thread::id> workers_;  ///< Under that: the threads of the call, which would wait for themselves.

 public:
  CallOptions options;
  int (*wants_to_stop)(void*) = nullptr;
  void* stop_data = nullptr;
};

}  // namespace frag::rt

struct frag_session : frag::rt::Session {  // NOLINT(readability-identifier-naming)
  using Session::Session;
};

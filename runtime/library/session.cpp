#include "runtime/library/session.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>

#include <fmt/format.h>

#include "runtime/inspect/status.hpp"
#include "runtime/library/status.hpp"
#include "runtime/machine/openmp_binding.hpp"
#include "runtime/parameters/arguments.hpp"
#include "runtime/regions/team.hpp"
#include "runtime/schedule/activity.hpp"
#include "runtime/transport/exchange.hpp"
#include "runtime/transport/mpi.hpp"

namespace frag::rt {
namespace {

constinit thread_local bool has_turn = false;
constinit std::atomic<pid_t> calling_process = 0;  ///< Not a child that a code fragment has forked.

/// A host that has not started MPI may be a launcher's wrapper, whose child is the rank.
void claim_rank_if_host_has_it() {
  static std::once_flag once;
  if (has_host_started_mpi()) std::call_once(once, claim_rank);
}

/// Fortran's `stop` is such an exit, and a batch job must not take it for success.
void on_exit_in_fragment(int status, void* /*argument*/) {
  Text text;
  if (getpid() != calling_process || !blame_running(text, fmt::format("it has called `exit({})`", status))) return;
  std::fwrite(text.data(), 1, text.size(), stderr);
  if (status == 0) std::exit(1);  // The C library goes on with the other handlers.
}

/// With hwloc's plugins, since the host's other threads may be reading the environment.
Topology remembered_topology() {
  static const Topology topology = read_topology();
  return topology;
}

WorkerPlan plan_workers(Transport& transport, int wanted, bool allows_threads) {
  const WithoutOpenMpBinding unbound;
  const WorkerPlanner planner(transport, inspect_machine(remembered_topology));
  const int threads = wanted == 0 && !allows_threads ? 1 : wanted;
  const std::string wish = fmt::format("{} {}", threads, allows_threads);
  if (first_rank_where(transport, transport.broadcast(wish, 0) != wish))
    throw UsageError("the ranks of a session differ in their threads, or in MPI's thread level");
  if (threads < 0 || threads > kMostThreads)
    throw UsageError(fmt::format("a session has 1 to {} threads, and not {}", kMostThreads, threads));
  if (threads > 1 && !allows_threads)
    throw UsageError("a session with several threads needs MPI_Init_thread, with at least MPI_THREAD_SERIALIZED");
  return planner.plan(threads > 0 ? std::optional<Int>(threads) : std::nullopt, Launcher::none);
}

}  // namespace

Session::Session(std::unique_ptr<HostsCommunicator> communicator, int threads)
    : communicator_(std::move(communicator)), common_(engine().transport), process_(getpid()) {
  claim_rank_if_host_has_it();
  plan_ = plan_workers(*common_, threads, !communicator_ || hosts_mpi_allows_threads());
  context_ = {.ranks = common_->ranks(), .workers = plan_.workers, .cache_bytes = plan_.cache_bytes};
}

Session::~Session() {
  if (getpid() != process_) leave_parents_engines();
}

Session& Session::of(frag_session* session) {
  if (session == nullptr) throw UsageError("the session has not been made, or has been ended");
  if (std::string_view(session->release_) != MDLFRAG_VERSION)
    throw UsageError("the session is from another release of mdl-frag than " MDLFRAG_VERSION
                     ", which the library has; build all libraries with one release");
  return *session;
}

/// After a fork, their threads are not in this process, and their messages are the parent's.
void Session::leave_parents_engines() {
  for (std::unique_ptr<Engine>& engine : engines_) std::ignore = engine.release();
  engines_.clear();
  std::ignore = communicator_.release();
}

Session::Turn::Turn(Session& session) : session_(session) {
  if (getpid() != session.process_) {
    if (session.communicator_) throw UsageError("a process that was forked cannot use its parent's MPI session");
    session.leave_parents_engines();
    session.process_ = getpid();
    session.workers_.clear();
    std::construct_at(&session.workers_mutex_);
    std::construct_at(&session.call_mutex_);
  }
  // The session knows the workers of other copies of the runtime, and this copy those of other sessions.
  if (const std::lock_guard lock(session.workers_mutex_);
      activity.fragment != nullptr || has_turn || std::ranges::count(session.workers_, std::this_thread::get_id()) > 0)
    throw UsageError("a code fragment cannot call a library, and nor can a signal's handler during a call");
  // On several ranks, the others' threads might take their turns in another order.
  lock_ = session.context_.ranks == 1 ? std::unique_lock(session.call_mutex_)
                                      : std::unique_lock(session.call_mutex_, std::try_to_lock);
  if (!lock_) throw UsageError("another thread is in a call of this session; give each thread a session of its own");
  has_turn = true;
  calling_process = session.process_;
}

Session::Turn::~Turn() {
  has_turn = false;
  const std::lock_guard lock(session_.workers_mutex_);
  session_.workers_.clear();
}

void Session::note_worker() {
  const std::lock_guard lock(workers_mutex_);
  workers_.push_back(std::this_thread::get_id());
}

FloatMode Session::agree(const std::string& call, const std::string& complaint) {
  const auto hash = static_cast<Int>(std::hash<std::string>()(call));
  std::array<Int, 4> least = {hash, ~hash, complaint.empty() ? 1 : 0,
                              rank_ == 0 ? static_cast<Int>(FloatMode::current().bits()) : INT64_MAX};
  common_->reduce(least, Reduction::least);
  if (least[0] == ~least[1] && least[2] == 1) return FloatMode(static_cast<std::uint64_t>(least[3]));

  const std::string first = common_->broadcast(call, 0);
  std::string own_error;
  if (!complaint.empty()) {
    own_error = fmt::format("rank {} cannot call the library: {}", rank_, complaint);
  } else if (call != first && least[2] == 1) {
    own_error = fmt::format("rank 0 calls {}, but rank {} calls {}", first, rank_, call);
  }
  throw UsageError(first_text(*common_, own_error));
}

Engine& Session::engine() {
  static const char kThisRuntime = 0;
  for (const std::unique_ptr<Engine>& engine : engines_) {
    if (engine->runtime == &kThisRuntime) return *engine;
  }
  [[maybe_unused]] static const int kRegistration = on_exit(on_exit_in_fragment, nullptr);
  auto engine = std::make_unique<Engine>();
  engine->runtime = &kThisRuntime;
  if (communicator_) {
    engine->hosts_mpi = make_hosts_mpi_transport(*communicator_);
    engine->transport = engine->hosts_mpi.get();
  } else {
    engine->own_network = std::make_unique<InProcessNetwork>(1);
    engine->transport = &engine->own_network->endpoint(0);
  }
  return *engines_.emplace_back(std::move(engine));
}

// As a loop's iterations are dealt. A rank's workers are consecutive, so their number does not matter.
frag_range Session::share_of(Int blocks) const {
  if (blocks <= 0) return {0, 0};
  const Range share = range::intersect(
      Blocks{0, blocks}.share_of(rank_, {0, static_cast<int>(context_.ranks), 0}, Spread::workers), {0, blocks - 1});
  return {share.first, share.last + 1};
}

}  // namespace frag::rt

// The instances of tasks that are written in C++.
//
// An instance is a node of the graph whose code has a stack of its own. Each stretch of that code between two calls is
// a computation fragment. A call switches back to the worker, which does it on its own stack and under its lock, and
// goes on with the instance at once or when its requests are done.
#pragma once

#include <cstdlib>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/inspect/waits.hpp"
#include "runtime/medley/instances/causes.hpp"
#include "runtime/medley/instances/fiber.hpp"
#include "runtime/medley/instances/grid.hpp"
#include "runtime/medley/instances/matching.hpp"
#include "runtime/medley/instances/opened.hpp"
#include "runtime/medley/instances/own_copies.hpp"
#include "runtime/medley/instances/requests.hpp"
#include "runtime/medley/instances/role.hpp"
#include "runtime/schedule/rank.hpp"
#include "runtime/schedule/worker.hpp"

namespace frag::rt::medley {

// Whom a message between instances is for. Its `Envelope` lies in its indices.
struct ForInstance {
  Word<int> task;
  Word<int> rank;
};
/// But not for its source, if that is among them.
struct ForInstances {
  Word<int> task;
  Range ranks;
};
struct ForRequest {
  Word<std::uintptr_t> request;
};
using InstanceMessages = Protocol<ServiceId::instances, 0, ForInstance, ForInstances, ForRequest>;

template <class Addressee>
MessagePtr make_message(const Addressee& addressee, const Envelope& envelope, Value value = {}) {
  MessagePtr message = InstanceMessages::allocate(addressee, 0, envelope.word_count());
  envelope.write(message->words() + message->body_size);
  message->value = std::move(value);
  return message;
}

/// The instances of one worker. Each task's are dealt to all workers in blocks, as the loop that starts them is.
class Home final : public Service {
 public:
  static constexpr ServiceId kIds[] = {ServiceId::instances};

  Home(Worker& host, const Specification& tables, Outside reached);

  /// Goes on with a ready node of kind `instance`, for as long as it can, and finishes it in the end.
  void take(NodeState& node) override;
  /// Makes ready the one that has yielded longest ago, if any has.
  void find_work() override;
  void receive(MessagePtr message) override;
  [[nodiscard]] bool has_loose_ends() const override;
  void describe(std::vector<InstanceWait>& waits) const override;

  /// Keeps the node until the worker's other work has had a turn.
  void set_aside(NodeState& node) { yielded_.push_back(&node); }
  /// For the node of an instance that awaits a message, after so many nanoseconds of `work`. While the worker has
  /// nothing else to do, this reads the instances' mail in its place, for a few microseconds. Returns whether the
  /// instance is to go on at once.
  bool wait_with(NodeState& node, Int work);

  [[nodiscard]] int count(int task) const { return shares_[task].count; }
  /// Whether another process runs the task: a foreign one in the program, and every other in a foreign one.
  [[nodiscard]] bool is_outside(int task) const { return specification.tasks[task].main == nullptr; }
  /// Fails unless the task has such an instance.
  int check_rank(int task, Int rank) const;
  [[nodiscard]] int worker_of(int task, Int rank) const;
  [[nodiscard]] Peer peer_at(Address address) const { return {address, worker_of(address.task, address.rank)}; }
  /// "instance 3 of `node`".
  [[nodiscard]] std::string text(Address address) const;

  Worker& worker;
  Unfolder& unfolder = worker.unfolder();
  Mailbox& mailbox = worker.mailbox();
  const Specification& specification;
  const Outside outside;

 private:
  struct Share {
    int count = 0;  ///< On all workers.
    Range own = kNoIntegers;
    std::vector<std::unique_ptr<Instance>> instances;
  };

  /// The first to be heard of, among the calls of `MDL_Grid_Create` that have one turn.
  struct Choice {
    Address chooser;
    Int identity;
    std::string text;
    int agreed = 0;
  };

  Instance& instance_at(int task, Int rank) { return *shares_[task].instances[rank - shares_[task].own.first]; }
  void deliver_to_each(Delivery delivery);
  void compare_shape(const Delivery& delivery);
  void attend_server(const Delivery& delivery);

  std::vector<Share> shares_;
  std::deque<NodeState*> yielded_;
  int runs_since_wake_ = 0;
  Int until_tick_ = 0;  ///< In the work of instances that do not return to the worker when they wait.
  std::map<std::pair<int, std::uint64_t>, Choice> choices_;  ///< By task and turn, where the task's instance 0 is.
};

/// Threads: everything happens on the worker's thread, and but for the instance's own code under the worker's lock.
class Instance {
 public:
  Instance(Home& host, Address own, int account);

  // For the instance's own code.
  /// The one whose code this thread is running. Fails if there is none.
  static Instance& current();
  [[nodiscard]] static bool is_any_running();
  /// Has the worker call `action`, and returns when no awaited request is left. If it fails, it never returns.
  template <class Action>
  void ask(Site site, const Action& action) {
    ask(
        site, [](const void* erased) { (*static_cast<const Action*>(erased))(); }, &action);
  }

  // For actions.
  /// With `blocks`, the caller awaits it before the instance's code goes on.
  Request& begin(const Call& call, Site site, bool blocks);
  void await(Request& request);
  /// Does nothing for 0.
  void await(Int number);
  void await_all();
  /// Lets the worker's other work go first.
  void yield() { yields_ = true; }
  /// Also has the shape compared with those that the other instances choose.
  void reshape_grid(int* extents);

  // For the worker.
  void run(NodeState& node);
  void deliver(Delivery&& delivery);
  void hand_to(Request& request, Delivery& delivery);
  /// Hears that a message of its own will never be received.
  void mourn(const Envelope& notice);
  [[nodiscard]] bool has_loose_ends() const { return is_over_ && (matching_.kept() > 0 || lost_); }
  [[nodiscard]] std::optional<InstanceWait> describe() const;

  // For requests.
  /// That of a pointer is where the pointer itself lies.
  [[nodiscard]] std::byte* address_of(int variable) const { return static_cast<std::byte*>(addresses_[variable]); }
  /// From an address to the end of the variable or the allocation that holds it, or SIZE_MAX if that is not known.
  [[nodiscard]] std::size_t bytes_from(const std::byte* place) const;
  [[nodiscard]] const Requests& requests() const { return requests_; }
  /// From 1. Unlike the site itself, it means the same when it comes back from another process.
  Int number_of(Site site);
  void post(const Peer& peer, Envelope envelope, Value value);
  void post(int task, Range ranks, Envelope envelope, const Value& value);
  /// For a send to its whole task: whether it still gets a copy itself.
  bool keeps_own_copy(int send, std::size_t bytes);
  /// For the envelope of what is sent now.
  [[nodiscard]] trace::Key cause() const { return causes_.current(); }
  /// For `Step`, in a traced run. Returns the time.
  Int begin_step(Request& request, int number);
  std::uint64_t next_turn(int collective, const std::vector<int>& subset) {
    return subset.empty() ? uses_[collective - kSubsetBarrier].turns++ : next_turn_of_subset(collective, subset);
  }
  /// Null until the first use, and for a collective of a subset.
  std::unique_ptr<Role>& role_in(int collective) { return uses_[collective - kSubsetBarrier].role; }
  KnownPlace& place_of_send(int send) { return places_[send]; }
  KnownPlace& place_of_receive(int receive) { return places_[task.sends.count + receive]; }

  Home& home;
  const TaskInfo& task;
  const Address address;
  const bool has_pointers;
  Grid grid;
  int last_source = MDL_PROC_NULL;  ///< Of the receive that was last waited for.
  Claims written;                   ///< The footprints of its requests.
  Claims lent;
  std::vector<OwnCopies> own_copies;  ///< By send.

 private:
  struct Free {
    void operator()(void* memory) const { std::free(memory); }
  };

  struct Uses {
    std::uint64_t turns = 0;
    std::unique_ptr<Role> role;
  };

  void ask(Site site, void (*action)(const void*), const void* argument);
  void start();
  /// Returns its nanoseconds.
  Int run_own_code();
  void end();
  /// In a foreign task: blocks until no receive from the program is awaited.
  void hear_program();
  void consume(Request& request, Delivery& delivery);
  void keep_or_refuse(Delivery&& delivery);
  /// Of what it sends now, for which it is in debt.
  template <class Addressee>
  MessagePtr message_to(const Addressee& addressee, Envelope& envelope, Value value);
  std::uint64_t next_turn_of_subset(int collective, const std::vector<int>& subset);
  void retire(const Request& request);
  template <class Action>
  void blaming(Site site, const Action& action) const;

  const int account_;  ///< In the worker's credit, for what it sends.
  NodeState* node_ = nullptr;
  std::vector<std::unique_ptr<void, Free>> runs_;
  std::vector<void*> addresses_;
  std::unique_ptr<Fiber> fiber_;
  Site site_;  ///< Of its last call.
  void (*action_)(const void*) = nullptr;
  const void* action_argument_ = nullptr;

  std::vector<Uses> uses_;  ///< By collective, from the two undeclared barriers on.
  std::vector<KnownPlace> places_;
  Requests requests_;
  Matching matching_;
  std::map<std::pair<int, std::vector<int>>, std::uint64_t> subset_turns_;
  std::vector<Site> send_sites_;
  std::optional<Envelope> lost_;  ///< The notice of a message that was not received: that of the first site.
  Causes causes_;
  int awaited_ = 0;
  int last_recipient_ = home.worker.id();  ///< A worker, and most likely the next too.
  std::uint64_t shapes_chosen_ = 0;
  bool has_sent_ = false;
  bool yields_ = false;
  bool is_suspended_ = false;  ///< Until `awaited_` is 0.
  bool is_over_ = false;
};

/// Counts and traces what a request does during its life as one fragment of `Program::steps`.
class Step {
 public:
  Step(Request& request, int number) {
    ++request.owner.home.worker.stats().fragments;
    if (Recorder::current != nullptr) start_ = request.owner.begin_step(request, number);
  }
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  ~Step() {
    if (start_ != 0) Recorder::current->end_fragment(start_, now_in_nanoseconds() - start_);
  }

 private:
  Int start_ = 0;
};

}  // namespace frag::rt::medley

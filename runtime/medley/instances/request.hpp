// An operation of an instance, from its call to its end. Its worker moves it on as messages come.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <frag/medley.hpp>

#include "runtime/medley/pack/content.hpp"
#include "runtime/memory/heap.hpp"
#include "runtime/messages/message.hpp"
#include "runtime/transport/transport.hpp"

namespace frag::rt::medley {

// The numbers of two collectives that every task has without declaring them.
inline constexpr int kBarrier = -1;
inline constexpr int kSubsetBarrier = -2;

/// An instance.
struct Address {
  int task;
  int rank;
};

/// An instance, and the worker that has it.
struct Peer {
  Address address;
  int worker;
};

/// What a message between instances says beside its value. It lies in the message's indices, as numbers that are mostly
/// small, so that a message with a few bytes of value fits one cache line.
struct Envelope {
  enum class Kind : std::uint8_t {
    // For an instance, and there for the first request that listens to its `Channel`.
    message,  ///< Of an ASYNC send.
    offer,    ///< Of a SYNC send. Without a value, it lends its memory.
    subtree,  ///< Of a reduction, from the child of level `position`.
    half,     ///< Of a reduction for all: one of the last two subtrees.
    value,    ///< For a getter of a collective, from member `position`.
    // For the request that it names.
    ready,    ///< For the lent bytes, whose place it gives.
    written,  ///< They are there.
    taken,
    fetched,  ///< From another process. Without a value, nothing was there.
    // For the home of the task's instance 0.
    shape,  ///< Of the source's grid, in words. `position` is its identity.
    // For the instance that has sent `position`.
    unreceived,  ///< The source has ended without it.
    // For worker 0, at the server: see outside.cpp.
    outward,  ///< Of a send to a foreign task.
    query,    ///< Of a receive from one, which takes `position` bytes.
  };

  Kind kind;
  int operation;
  Address source;
  Int position;        ///< Of a message: the number of its call's site at the source, or 0 if it may go unread.
  std::uint64_t turn;  ///< Tells the uses of a collective apart.
  Int cause;           ///< See causes.hpp.

  // These travel only for a SYNC send and a query.
  std::uintptr_t reply_to;  ///< A request of the source.
  Loan loan;

  static constexpr std::size_t kUsualWords = 7;
  static constexpr std::size_t kMostWords = kUsualWords + 1 + sizeof(Loan) / sizeof(Int);

  [[nodiscard]] bool is_collective() const { return kind >= Kind::subtree; }
  [[nodiscard]] int word_count() const { return reply_to == 0 ? kUsualWords : kMostWords; }
  void write(Int* words) const;
  static Envelope read(std::span<const Int> words);
};

/// A message that has reached its worker.
struct Delivery {
  explicit Delivery(MessagePtr arrived);
  [[nodiscard]] std::size_t bytes() const { return message->value.has_buffer() ? message->value.buffer().size : 0; }

  Envelope envelope;
  MessagePtr message;
};

/// Messages that any request takes in their order: those of one send of a task, or of one use of a collective.
struct Channel {
  static constexpr int kCollective = -1;
  static Channel of_collective(int operation, std::uint64_t turn) {
    return {kCollective, operation, static_cast<Int>(turn)};
  }

  int task;
  int operation;
  Int which;  ///< The source's rank or `MDL_ANY_SOURCE`; or the turn.

  // NOLINTNEXTLINE(modernize-use-nullptr): it misreads the generated comparisons with 0.
  friend auto operator<=>(const Channel&, const Channel&) = default;
};

/// An arc on which a request waits, in the words of an exchange.
struct Need {
  Address writer;
  int reader;  ///< Into `Program::steps`, or -1 for the instance's own code.
  std::string element;
};

class Request : public InHeap, private Variables {
 public:
  Request(Instance& instance, const Call& call, int ranges, Site place);
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;
  virtual ~Request() = default;

  virtual void start() = 0;
  /// A message of its channels, or an answer, and the value that it had.
  virtual void take(const Delivery& delivery, Value value) = 0;

  /// Whether it is a foreign task's receive from the program.
  [[nodiscard]] virtual bool hears_program() const { return false; }
  /// "the SYNC send `top` (node.mdl:4)".
  [[nodiscard]] virtual std::string text() const = 0;
  /// None if a message from anyone would do.
  [[nodiscard]] virtual std::optional<Need> need() const { return std::nullopt; }

  Instance& owner;
  const Site site;
  Int number = 0;
  Records<Channel> channels;  ///< Set by `start`. It listens to them until it is done, or has its `source`.
  std::vector<Int> causes;    ///< See causes.hpp.
  bool blocks = false;        ///< The instance's code stands still until it is done.
  bool is_done = false;
  bool is_awaited = false;
  int source = MDL_PROC_NULL;  ///< Of a receive.
  // Until it is waited for, whenever its messages come. So a clash does not depend on timing.
  Footprint written;
  Footprint lent;

 protected:
  /// Whether another request can meet its footprint.
  [[nodiscard]] bool has_company() const;
  /// Fails if another request writes or has lent any of it.
  void claim(Footprint footprint);
  void lend(Footprint footprint);
  /// Fails if another request writes any of it.
  void check_source(const Footprint& footprint) const;
  [[nodiscard]] Scope scope();
  /// Its next step reads what this one wrote.
  void follow(Int cause) {
    if (cause != 0) causes.push_back(cause);
  }
  /// Sends to the request that the delivery came from, with these of `Header::Flags`.
  void answer(const Delivery& delivery, Envelope envelope, int flags = 0) const;

 private:
  Storage read(int variable) override;
  Storage write(int variable, Int /*length*/) override { return read(variable); }
  [[nodiscard]] Int origin(int variable) const override;
  void note_pointers(const std::size_t* bounds);

  struct Pointer {
    std::byte* data;
    std::size_t bytes;  ///< From there to the end of its array at most.
    bool is_looked_up;
  };

  Records<Int> ranges_;
  Records<Pointer> pointers_;  ///< By variable, as they were at the call. Empty if the task has none.
};

std::unique_ptr<Request> make_send(Instance& owner, const Call& call, Site site);
std::unique_ptr<Request> make_receive(Instance& owner, const Call& call, Site site);
std::unique_ptr<Request> make_collective(Instance& owner, const Call& call, Site site);

/// "the Bcast `name`", for `Envelope::operation`.
std::string collective_text(const Specification& specification, int operation);

}  // namespace frag::rt::medley

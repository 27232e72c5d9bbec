// An operation of an instance, from its call to its end. Its worker moves it on as letters come.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <frag/medley.hpp>

#include "runtime/core/letter.hpp"
#include "runtime/medley/content.hpp"

namespace frag::rt::medley {

/// An instance.
struct Address {
  int task;
  int rank;
};

/// What a letter between instances says beside its value. It lies in the letter's indices.
struct Envelope {
  enum class Kind : std::uint8_t {
    // For an instance, and there for the first request that wants it.
    message,       ///< Of an ASYNC send.
    offer,         ///< Of a SYNC send. Without a value, it lends `bytes` at `from`.
    contribution,  ///< To a collective, from member `position`, or from the child of that level.
    outcome,       ///< Of a reduction.
    // For the request at the letter's cookie.
    ready,    ///< For the lent bytes, at `to`.
    written,  ///< They are there.
    taken,
  };

  // As `Errand::loan` wants them.
  std::byte* from;
  std::byte* to;
  Int bytes;

  Kind kind;
  int operation;
  Address source;
  Int position;
  std::uint64_t turn;       ///< Tells the uses of a collective apart.
  bool spares_source;       ///< It is for a range of instances, but not for its source among them.
  std::uintptr_t reply_to;  ///< A request of the source.
};

/// A letter that has reached its worker. The instances that it is for share it.
struct Message {
  Envelope envelope;
  LetterPtr letter;
};

class Request : private Variables {
 public:
  Request(Instance& owner, const Call& call, int ranges, Site site);
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;
  virtual ~Request() = default;

  virtual void start() = 0;
  [[nodiscard]] virtual bool wants(const Envelope& /*envelope*/) const { return false; }
  /// A message that it wants, or an answer.
  virtual void take(const Message& message) = 0;

  /// "the SYNC send `top` (node.mdl:4)".
  [[nodiscard]] virtual std::string text() const = 0;
  /// Whose next step it needs; none if anyone's would do.
  [[nodiscard]] virtual std::optional<Address> awaited() const = 0;

  Instance& owner;
  const Site site;
  Int number = 0;
  bool is_done = false;
  bool is_awaited = false;
  int source = MDL_PROC_NULL;  ///< Of a receive.

 protected:
  [[nodiscard]] Scope scope();
  /// Sends to the request that `message` came from.
  void answer(const Message& message, Envelope envelope, Errand errand = Errand::message) const;

 private:
  Storage read(int variable) override;
  Storage write(int variable, Int /*length*/) override { return read(variable); }

  std::vector<Int> ranges_;
  std::vector<std::byte*> pointers_;  ///< By variable, as they were at the call. Empty if the task has none.
};

std::unique_ptr<Request> make_send(Instance& owner, const Call& call, Site site);
std::unique_ptr<Request> make_receive(Instance& owner, const Call& call, Site site);
std::unique_ptr<Request> make_collective(Instance& owner, const Call& call, Site site);

/// "`Bcast` `name`", for `Envelope::operation`.
std::string collective_text(const Specification& specification, int operation);

}  // namespace frag::rt::medley

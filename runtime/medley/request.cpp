#include "runtime/medley/request.hpp"

#include <cstring>

#include "runtime/medley/instance.hpp"

namespace frag::rt::medley {

Message::Message(LetterPtr arrived) : letter(std::move(arrived)) {
  const std::span<const Int> words = letter->indices();
  std::memcpy(&envelope, words.data(), offsetof(Envelope, reply_to));
  if (words.size_bytes() == sizeof envelope) std::memcpy(&envelope, words.data(), sizeof envelope);
}

Request::Request(Instance& instance, const Call& call, int ranges, Site place) : owner(instance), site(place) {
  ranges_.reserve(2 * static_cast<std::size_t>(ranges));
  for (const MDL_Range& range : std::span(call.ranges, ranges))
    ranges_.insert(ranges_.end(), {range.first, range.last});
  const Table<VariableInfo> variables = owner.task.variables;
  for (int variable = 0; variable < variables.count; ++variable) {
    if (variables[variable].length != nullptr) continue;
    pointers_.resize(variables.count);
    std::memcpy(&pointers_[variable], owner.address_of(variable), sizeof(std::byte*));
  }
}

Scope Request::scope() { return {owner.home.worker, owner.task, *this, ranges_}; }

Storage Request::read(int variable) {
  const Formula length = owner.task.variables[variable].length;
  if (length == nullptr) return {pointers_[variable], kUnknown};
  return {owner.address_of(variable), length(owner.home.worker).integer()};
}

void Request::answer(const Message& message, Envelope envelope, Errand errand) const {
  envelope.source = owner.address;
  envelope.cause = owner.cause();
  envelope.reply_to = reinterpret_cast<std::uintptr_t>(this);
  post_one(owner.home.worker, make_letter({.errand = errand, .cookie = message.envelope.reply_to}, envelope, {}),
           message.letter->sender);
}

}  // namespace frag::rt::medley

#include "runtime/medley/instances/request.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/medley/instances/instance.hpp"

namespace frag::rt::medley {
namespace {

[[noreturn]] void fail_clash(const Request& request, const char* deed, const char* variable, const Request& other) {
  fail("%s %s elements of `%s` that overlap those of %s, which was begun at %s:%d and has not been waited for",
       request.text().c_str(), deed, variable, other.text().c_str(), other.site.file, other.site.line);
}

}  // namespace

void Envelope::write(Int* words) const {
  words[0] = static_cast<Int>(kind);
  words[1] = operation - kSubsetBarrier;
  words[2] = source.task;
  words[3] = source.rank;
  words[4] = position;
  words[5] = static_cast<Int>(turn);
  words[6] = cause;
  if (reply_to == 0) return;
  words[kUsualWords] = static_cast<Int>(reply_to);
  std::memcpy(&words[kUsualWords + 1], &loan, sizeof loan);  // Last, where `Header::kLoan` wants it.
}

Envelope Envelope::read(std::span<const Int> words) {
  Envelope envelope{.kind = static_cast<Kind>(words[0]),
                    .operation = static_cast<int>(words[1]) + kSubsetBarrier,
                    .source = {static_cast<int>(words[2]), static_cast<int>(words[3])},
                    .position = words[4],
                    .turn = static_cast<std::uint64_t>(words[5]),
                    .cause = words[6]};
  if (words.size() == kUsualWords) return envelope;
  envelope.reply_to = static_cast<std::uintptr_t>(words[kUsualWords]);
  std::memcpy(&envelope.loan, &words[kUsualWords + 1], sizeof(Loan));
  return envelope;
}

Delivery::Delivery(MessagePtr arrived) : envelope(Envelope::read(arrived->indices())), message(std::move(arrived)) {}

Request::Request(Instance& instance, const Call& call, int ranges, Site place) : owner(instance), site(place) {
  if (ranges > 0) ranges_.reserve(2 * static_cast<std::size_t>(ranges));
  for (const MDL_Range& range : std::span(call.ranges, ranges))
    ranges_.insert(ranges_.end(), {range.first, range.last});
  if (owner.has_pointers) note_pointers(call.bounds);
}

[[gnu::noinline]] void Request::note_pointers(const std::size_t* bounds) {
  const Table<VariableInfo> variables = owner.task.variables;
  pointers_.resize(variables.count);
  for (int variable = 0; variable < variables.count; ++variable) {
    if (variables[variable].length != nullptr) continue;
    std::memcpy(&pointers_[variable].data, owner.address_of(variable), sizeof(std::byte*));
    pointers_[variable].bytes = bounds != nullptr ? *bounds++ : SIZE_MAX;
  }
}

Scope Request::scope() { return {owner.home.unfolder, owner.task, *this, ranges_}; }

Storage Request::read(int variable) {
  const Formula length = owner.task.variables[variable].length;
  if (length != nullptr) return {owner.address_of(variable), length(owner.home.unfolder).integer()};
  Pointer& pointer = pointers_[variable];
  if (!std::exchange(pointer.is_looked_up, true))
    pointer.bytes = std::min(pointer.bytes, owner.bytes_from(pointer.data));
  const std::size_t size = owner.task.variables[variable].element.size;
  return {pointer.data, kUnknown, pointer.bytes == SIZE_MAX ? kUnknown : static_cast<Int>(pointer.bytes / size)};
}

Int Request::origin(int variable) const {
  const bool is_pointer = owner.task.variables[variable].length == nullptr;
  return reinterpret_cast<Int>(is_pointer ? pointers_[variable].data : owner.address_of(variable));
}

bool Request::has_company() const { return !blocks || !owner.written.empty() || !owner.lent.empty(); }

[[gnu::noinline]] void Request::claim(Footprint footprint) {
  owner.written.remove(written);
  written = std::move(footprint);
  const Int number_of_other = std::min(owner.written.first_to_meet(written), owner.lent.first_to_meet(written));
  if (number_of_other == Claims::kNobody) return owner.written.add(written, number);
  const Request& other = *owner.requests().find(number_of_other);
  fail_clash(*this, "receives into", written.shared_with(other.written.empty() ? other.lent : other.written), other);
}

void Request::lend(Footprint footprint) {
  lent = std::move(footprint);
  owner.lent.add(lent, number);
}

void Request::check_source(const Footprint& footprint) const {
  const Int number_of_other = owner.written.first_to_meet(footprint);
  if (number_of_other == Claims::kNobody) return;
  const Request& other = *owner.requests().find(number_of_other);
  fail_clash(*this, "reads", footprint.shared_with(other.written), other);
}

void Request::answer(const Delivery& delivery, Envelope envelope, int flags) const {
  envelope.source = owner.address;
  envelope.cause = owner.cause();
  envelope.reply_to = reinterpret_cast<std::uintptr_t>(this);
  MessagePtr answer = make_message(ForRequest{delivery.envelope.reply_to}, envelope);
  answer->flags |= flags;
  owner.home.mailbox.send(std::move(answer), delivery.message->sender);
}

}  // namespace frag::rt::medley

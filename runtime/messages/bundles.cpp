#include "runtime/messages/bundles.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <tuple>

namespace frag::rt {
namespace {

constexpr std::size_t kLargestValue = 1024;
constexpr std::size_t kLargestSharedValue = 64;  ///< Its bundle only adds a copy, which must cost less than a message.
constexpr std::ptrdiff_t kFewestBundled = 8;
constexpr std::ptrdiff_t kMostBundled = 1024;  ///< A bundle's memory is freed only with its last message.

/// A message as numbers: these, and then its words. Differences between them wrap round.
enum Field : std::uint8_t { kDue, kCharge, kBytes, kFirstWord };
using Number = std::uint64_t;
constexpr int kMostFields = 64;

/// At the start of a bundle's bytes. Each message follows as a mask of the fields whose step has changed, those
/// steps, and its value.
struct Progress {
  ServiceId service;
  Value::Kind kind;
  std::size_t next;  ///< The offset of the next value.
  Number bytes;      ///< Of that value.

  /// For each field, by how much it has last changed.
  Number* steps() { return reinterpret_cast<Number*>(this + 1); }
};

std::span<const std::byte> bytes_of_value(const Value& value) {
  if (value.has_buffer()) return {value.buffer().data(), value.buffer().size};
  return value.kind() == Value::Kind::real ? std::as_bytes(std::span(&value.real(), 1))
                                           : std::as_bytes(std::span(&value.integer(), 1));
}

bool fits_a_bundle(const Message& message) {
  const Value::Kind kind = message.value.kind();
  return kind >= Value::Kind::integer && kind <= Value::Kind::block && !is_bundle(message) && !message.subscription &&
         !message.has(Header::kRepeats) && kFirstWord + message.word_count() <= kMostFields && message.body_size > 0 &&
         bytes_of_value(message.value).size() <= (message.value.is_shared() ? kLargestSharedValue : kLargestValue);
}

/// What the messages of one bundle have in common. The first word tells one series from another.
auto sort_of(const Message& message) {
  const ElementType element = message.value.has_buffer() ? message.value.buffer().element : ElementType{};
  return std::tuple(message.words()[0], message.debtor.worker, message.debtor.account, message.service, message.kind,
                    message.flags, message.body_size, message.path_size, message.path_done, message.index_count,
                    message.sender, message.value.kind(), element.kind, element.size);
}

Number field_of(const Message& message, int field) {
  if (field >= kFirstWord) return message.words()[field - kFirstWord];
  return field == kBytes ? bytes_of_value(message.value).size() : field == kDue ? message.due : message.charge;
}

/// With the sign as the lowest bit, so that a small step takes one byte.
void put_step(std::byte*& out, Number step) {
  put_number(out, static_cast<Int>((step << 1) ^ static_cast<Number>(static_cast<Int>(step) >> 63)));
}
Number get_step(const std::byte*& in) {
  const auto bits = get_number<Number>(in);
  return (bits >> 1) ^ -(bits & 1);
}

/// Made of the first of them.
MessagePtr bundle_of(std::span<MessagePtr> run) {
  const Message& first = *run.front();
  const int fields = kFirstWord + first.word_count();
  const std::size_t start = sizeof(Progress) + fields * sizeof(Number);
  std::vector<std::byte> bytes(start);
  std::array<Number, kMostFields> steps{};
  const Message* previous = nullptr;
  for (const MessagePtr& message : run) {
    if (previous != nullptr) {
      Number changed = 0;
      for (int field = 0; field < fields; ++field) {
        const Number step = field_of(*message, field) - field_of(*previous, field);
        if (std::exchange(steps[field], step) != step) changed |= Number{1} << field;
      }
      std::array<std::byte, (1 + kMostFields) * kMostBytesOfANumber> head;
      std::byte* out = head.data();
      put_number(out, static_cast<Int>(changed));
      for (; changed != 0; changed &= changed - 1) put_step(out, steps[std::countr_zero(changed)]);
      bytes.insert(bytes.end(), head.data(), out);
    }
    const std::span<const std::byte> value = bytes_of_value(message->value);
    bytes.insert(bytes.end(), value.begin(), value.end());
    previous = message.get();
  }

  const ElementType element = first.value.has_buffer() ? first.value.buffer().element : ElementType{};
  Value block = Value::uninitialised(Value::Kind::block, bytes.size(), element);
  std::ranges::copy(bytes, block.buffer().data());
  new (block.buffer().data()) Progress{first.service, first.value.kind(), start, field_of(first, kBytes)};
  MessagePtr bundle = std::move(run.front());
  bundle->service = ServiceId::count;
  bundle->value = std::move(block);
  return bundle;
}

Value value_from(const std::byte* in, const Progress& progress, ElementType element) {
  if (progress.kind > Value::Kind::real) {
    Value value = Value::uninitialised(progress.kind, progress.bytes, element);
    std::copy_n(in, progress.bytes, value.buffer().data());
    return value;
  }
  Int bits = 0;
  std::memcpy(&bits, in, sizeof bits);
  return progress.kind == Value::Kind::integer ? Value(bits) : Value(std::bit_cast<double>(bits));
}

}  // namespace

void make_bundles(std::vector<MessagePtr>& messages) {
  const auto stays = [](const MessagePtr& one) { return !fits_a_bundle(*one); };
  const std::span loose(std::stable_partition(messages.begin(), messages.end(), stays), messages.end());
  const auto order = [](const MessagePtr& one) { return std::pair(sort_of(*one), one->due); };
  if (!std::ranges::is_sorted(loose, {}, order)) std::ranges::stable_sort(loose, {}, order);
  for (auto first = loose.begin(); first != loose.end();) {
    const auto end = std::find_if(first, first + std::min(kMostBundled, loose.end() - first),
                                  [sort = sort_of(**first)](const MessagePtr& one) { return sort_of(*one) != sort; });
    if (end - first >= kFewestBundled) {
      *first = bundle_of({first, end});
      std::for_each(first + 1, end, [](MessagePtr& one) { one.reset(); });
    }
    first = end;
  }
  std::erase(messages, nullptr);
}

MessagePtr take_from_bundle(MessagePtr& bundle) {
  const Buffer& buffer = bundle->value.buffer();
  auto& progress = *reinterpret_cast<Progress*>(buffer.data());
  MessagePtr message = bundle->clone();
  message->service = progress.service;
  message->due = bundle->due;
  message->path_done = bundle->path_done;
  message->value = value_from(buffer.data() + progress.next, progress, buffer.element);

  const std::byte* in = buffer.data() + progress.next + progress.bytes;
  if (in == buffer.data() + buffer.size) {
    bundle.reset();
    return message;
  }
  Number* const steps = progress.steps();
  for (auto changed = get_number<Number>(in); changed != 0; changed &= changed - 1)
    steps[std::countr_zero(changed)] = get_step(in);
  const auto advance = [](Int& field, Number step) { field = static_cast<Int>(static_cast<Number>(field) + step); };
  advance(bundle->due, steps[kDue]);
  advance(bundle->charge, steps[kCharge]);
  for (int word = 0; word < bundle->word_count(); ++word) advance(bundle->words()[word], steps[kFirstWord + word]);
  progress.bytes += steps[kBytes];
  progress.next = in - buffer.data();
  return message;
}

}  // namespace frag::rt

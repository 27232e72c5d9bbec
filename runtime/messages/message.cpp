#include "runtime/messages/message.hpp"

#include <algorithm>
#include <cstring>

namespace frag::rt {
namespace {

constexpr std::size_t kRawBytes = offsetof(Header, path_size);

/// GCC would make a copy that it knows to be short into `rep movs`, which takes longer to start than a call.
void copy_short(std::byte* to, const std::byte* from, std::size_t size) {
  asm("" : "+r"(size));
  std::memcpy(to, from, size);
}

}  // namespace

MessagePtr Message::clone(std::span<const Int> new_path) const {
  MessagePtr copy = allocate(body_size + static_cast<int>(new_path.size()) + index_count);
  static_cast<Header&>(*copy) = *this;
  copy->path_size = static_cast<int>(new_path.size());
  copy->value = value;
  std::ranges::copy(indices(), std::ranges::copy(new_path, std::copy_n(words(), body_size, copy->words())).out);
  return copy;
}

void Message::encode(std::byte*& end, bool with_block) const {
  std::memcpy(end, static_cast<const Header*>(this), kRawBytes);
  std::byte* out = end + kRawBytes;
  const auto put = [&](Int number) { put_number(out, number); };
  put(path_size);
  put(2 * Int{index_count} + (with_block ? 1 : 0));
  put(sender);
  put(relay_end);
  put(debtor.worker);
  put(debtor.account + 1);
  put(charge);
  for (const Int word : std::span(words(), word_count())) put(word);
  if (with_block) {
    const Buffer& block = value.buffer();
    const std::size_t size = block.size;
    *out++ = static_cast<std::byte>(size);
    *out++ = static_cast<std::byte>(block.element.kind);
    *out++ = static_cast<std::byte>(block.element.size);
    copy_short(out, block.data(), size);
    out += size;
  }
  end = out;
}

MessagePtr Message::decode(const std::byte*& next) {
  const std::byte* in = next + kRawBytes;
  const int path_size = get_number<int>(in);
  const auto indices_and_block = get_number<unsigned>(in);
  const auto index_count = static_cast<int>(indices_and_block / 2);
  const int word_count = static_cast<int>(next[offsetof(Header, body_size)]) + path_size + index_count;
  MessagePtr message = allocate(word_count);
  std::memcpy(static_cast<void*>(static_cast<Header*>(message.get())), next, kRawBytes);
  message->path_size = path_size;
  message->index_count = index_count;
  message->sender = get_number<int>(in);
  message->relay_end = get_number<int>(in);
  message->debtor = {get_number<int>(in), get_number<int>(in) - 1};
  message->charge = get_number(in);
  for (Int& word : std::span(message->words(), word_count)) word = get_number(in);
  if (indices_and_block % 2 != 0) {
    const auto size = static_cast<std::size_t>(in[0]);
    message->value = Value::uninitialised(Value::Kind::block, size,
                                          {static_cast<ElementKind>(in[1]), static_cast<std::uint32_t>(in[2])});
    copy_short(message->value.buffer().data(), in + 3, size);
    in += 3 + size;
  }
  next = in;
  return message;
}

}  // namespace frag::rt

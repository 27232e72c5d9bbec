#include "runtime/values/wire.hpp"

#include <span>
#include <utility>

#include "runtime/values/objects.hpp"

namespace frag::rt {
namespace {

/// Follows the kind of a string or block, or of an object, which travels as its image.
struct BufferHeader {
  std::uint32_t attached;
  std::uint32_t number;  ///< The attachment's position, or else the count of bytes that follow the element type.
};

std::size_t attach(std::vector<Value>& attachments, const Value& value) {
  // The packet is itself a holder of what is attached already. Repeats tend to be recent, so search backwards.
  if (value.is_shared()) {
    for (std::size_t position = attachments.size(); position-- > 0;) {
      if (&attachments[position].buffer() == &value.buffer()) return position;
    }
  }
  attachments.push_back(value);
  return attachments.size() - 1;
}

}  // namespace

void WireWriter::put_buffer(const Value& value) {
  if (value.kind() == Value::Kind::set) {
    put(value.member_count());
    for (const Value& member : std::span(value.members(), value.member_count())) put_value(member);
    return;
  }
  if (value.kind() == Value::Kind::object) return put_buffer(image_of(value));
  Buffer& buffer = value.buffer();
  if (buffer.size > kInlineValueBytes) {
    put(BufferHeader{1, static_cast<std::uint32_t>(attach(packet_.attachments, value))});
    return;
  }
  put(BufferHeader{0, static_cast<std::uint32_t>(buffer.size)});
  put(buffer.element);
  put_array(buffer.data(), buffer.size);
}

Value WireReader::get_buffer(Value::Kind kind) {
  if (kind == Value::Kind::set) {
    Value set = Value::set(get<std::size_t>());
    for (Value& member : std::span(set.members(), set.member_count())) member = get_value();
    return set;
  }
  const bool is_object = kind == Value::Kind::object;
  const auto header = get<BufferHeader>();
  if (header.attached != 0) {
    Value& attachment = packet_.attachments.at(header.number);
    // In the image's place, so that all who get it from this packet share one object.
    if (is_object && attachment.kind() != kind) attachment = object_from(std::move(attachment));
    return attachment;
  }
  Value value = Value::uninitialised(is_object ? Value::Kind::block : kind, header.number, get<ElementType>());
  get_array(value.buffer().data(), header.number);
  if (is_object) return object_from(std::move(value));
  return value;
}

}  // namespace frag::rt

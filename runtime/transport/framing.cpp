#include "runtime/transport/framing.hpp"

#include <cstring>
#include <utility>

#include "runtime/values/wire.hpp"

namespace frag::rt {
namespace {

struct Shape {
  std::uint64_t bytes;
  std::uint32_t element_size;
  ElementKind element_kind;
  Value::Kind kind;
  Makeup makeup;
  std::uint8_t unused = 0;  ///< So that no uninitialised byte is sent.
};

}  // namespace

void frame(Packet& packet) {
  WireWriter writer(packet);
  for (const Value& attachment : packet.attachments) {
    const Buffer& buffer = attachment.buffer();
    writer.put(Shape{buffer.size, buffer.element.size, buffer.element.kind, attachment.kind(), buffer.element.makeup});
  }
  writer.put_array(packet.loans.data(), packet.loans.size());
  writer.put(Footer{packet.bytes.size(), static_cast<std::uint32_t>(packet.attachments.size()),
                    static_cast<std::uint32_t>(packet.loans.size())});
}

Footer footer_before(const std::byte* end) {
  Footer footer{};
  std::memcpy(&footer, end - sizeof footer, sizeof footer);
  return footer;
}

void unframe(Packet& packet, const Footer& footer) {
  const std::size_t before_loans = footer.body_bytes - footer.loans * sizeof(Loan);
  const std::size_t own_bytes = before_loans - footer.attachments * sizeof(Shape);
  std::vector<Value> attachments(footer.attachments);
  for (std::size_t index = 0; index < attachments.size(); ++index) {
    Shape shape{};
    std::memcpy(&shape, packet.bytes.data() + own_bytes + index * sizeof shape, sizeof shape);
    attachments[index] =
        Value::uninitialised(shape.kind, shape.bytes, {shape.element_kind, shape.element_size, shape.makeup});
  }
  packet.loans.resize(footer.loans);
  if (footer.loans > 0)
    std::memcpy(packet.loans.data(), packet.bytes.data() + before_loans, footer.loans * sizeof(Loan));
  packet.bytes.resize(own_bytes);
  packet.attachments = std::move(attachments);
}

}  // namespace frag::rt

#include "runtime/library/ports.hpp"

#include <cstdlib>
#include <cstring>

#include <fmt/format.h>

#include "runtime/dataflow/unfolder.hpp"
#include "runtime/library/session.hpp"
#include "runtime/parameters/arguments.hpp"
#include "runtime/values/elements.hpp"
#include "runtime/values/failure.hpp"

namespace frag::rt {
namespace {

constexpr Int kMostBlocks = Int{1} << 26;

Port& port_of(const Context& context, const Value* slots) {
  return static_cast<const Unfolder&>(context).settings.hooks.ports[slots[0].integer()];
}

Value as_block_of(const PortInfo& port, const Value& value) {
  if (value.kind() == Value::Kind::block && value.buffer().element == port.element) return value;
  if (value.kind() == Value::Kind::real && port.element == kNumberType<double>) return block_of_one(value.real());
  if (value.kind() == Value::Kind::integer && port.element == kNumberType<Int>) return block_of_one(value.integer());
  const char* const kind = port.element.kind == ElementKind::floating         ? "reals"
                           : port.element.kind == ElementKind::signed_integer ? "signed integers"
                                                                              : "unsigned integers";
  fail("`%s` is exported with %s of %d bits, but is %s", port.name, kind, static_cast<int>(8 * port.element.size),
       describe(value));
}

void check_extent(const PortInfo& port, const void* data, Int size) {
  if (size < 0) throw UsageError(fmt::format("`{}` has a size of {}", port.name, size));
  if (size > 0 && data == nullptr) throw UsageError(fmt::format("`{}` has a null pointer", port.name));
}

/// A block that is the host's own memory.
Value borrow(const PortInfo& port, const frag_any_block& block) {
  check_extent(port, block.data, block.size);
  // With an element of its own, so that the host's memory cannot begin where its own does, and pass for that.
  Value value = Value::block(1, port.element);
  value.buffer().size = static_cast<std::size_t>(block.size) * port.element.size;
  // The port's hold keeps every writer off it.
  if (block.size > 0) value.buffer().start = static_cast<std::byte*>(block.data);
  return value;
}

Value value_of(const PortInfo& port, const frag_argument& argument) {
  if (port.kind == PortInfo::Kind::integer) return Value(Int{argument.integer});
  if (port.kind == PortInfo::Kind::real) return Value(argument.real);
  check_extent(port, argument.data, argument.size);
  return Value::string(argument.size > 0 ? static_cast<const char*>(argument.data) : "", argument.size);
}

template <class T>
T* allocate_for_host(std::size_t count) {
  void* const memory = std::calloc(std::max<std::size_t>(count, 1), sizeof(T));
  if (memory == nullptr) throw std::bad_alloc();
  return static_cast<T*>(memory);
}

void hand_over(Port& port, frag_argument& result) {
  if (port.info.kind == PortInfo::Kind::array) {
    auto* const blocks = allocate_for_host<frag_any_block>(port.values.size());
    result.data = blocks;
    for (Value& block : port.values) {
      if (block.is_shared()) block = duplicate(block);  // It is an input, or another result, under a new name.
      Buffer& buffer = block.buffer();
      buffer.debtor_account = -1;  // It may be freed during another run.
      blocks[result.size] = {buffer.data(), static_cast<Int>(element_count(block)),
                             new frag_owner{[](frag_owner* owner) { delete owner; }, std::move(block)}};
      ++result.size;
    }
    return;
  }
  const Value& value = port.values.front();
  if (port.info.kind == PortInfo::Kind::integer) result.integer = value.integer();
  if (port.info.kind == PortInfo::Kind::real) result.real = value.real();
  if (port.info.kind != PortInfo::Kind::string) return;
  result.data = std::memcpy(allocate_for_host<char>(value.buffer().size), value.text(), value.buffer().size);
  result.size = static_cast<Int>(value.buffer().size - 1);
}

}  // namespace

std::vector<Port> open_ports(const Session& session, const Program& program, const ExportInfo& exported,
                             const frag_argument* arguments) {
  std::vector<Port> ports;
  ports.reserve(exported.ports.count);
  for (const PortInfo& info : exported.ports) {
    const frag_argument& argument = arguments[ports.size()];
    Port& port = ports.emplace_back(Port{info});
    if (port.is_value()) {
      port.values.push_back(value_of(info, argument));
      continue;
    }
    const Int count = info.kind == PortInfo::Kind::array ? arguments[info.blocks].integer : session.context().ranks;
    if (count < 0 || count > kMostBlocks)
      throw UsageError(fmt::format("`{}` can have 0 to {} blocks, and not {}", info.name, kMostBlocks, count));
    const auto [first, end] = session.share_of(count);
    port.first = first;
    if (info.is_output) {
      port.values.resize(end - first);
      continue;
    }
    if (argument.size != end - first) {
      throw UsageError(fmt::format("it must pass {} of the {} blocks of `{}`, but passes {}", end - first, count,
                                   info.name, argument.size));
    }
    check_extent(info, argument.data, argument.size);
    for (const frag_any_block& block : std::span(static_cast<const frag_any_block*>(argument.data), argument.size))
      port.values.push_back(program.changes_inputs ? duplicate(borrow(info, block)) : borrow(info, block));
  }
  return ports;
}

void close_ports(std::span<Port> ports, frag_argument* arguments) {
  std::vector<frag_argument> results(ports.size());
  try {
    for (std::size_t k = 0; k < ports.size(); ++k) {
      if (ports[k].info.is_output) hand_over(ports[k], results[k]);
    }
  } catch (...) {
    for (std::size_t k = 0; k < ports.size(); ++k)
      frag_free_blocks(results[k].data, ports[k].info.kind == PortInfo::Kind::array ? results[k].size : 0);
    throw;
  }
  for (std::size_t k = 0; k < ports.size(); ++k) {
    if (ports[k].info.is_output) arguments[k] = results[k];
  }
}

void from_host(const Context& context, Value* slots) {
  Port& port = port_of(context, slots);
  Value& block = port.values.at(slots[1].integer() - port.first);
  slots[2] = block;
  if (!block.buffer().is_borrowed()) block.reset();  // Or a take-over would wait for the port, and then copy.
}

void to_host(const Context& context, Value* slots) {
  Port& port = port_of(context, slots);
  const Value& value = slots[2];
  Value& result = port.values.at(slots[1].integer() - port.first);
  switch (port.info.kind) {
    case PortInfo::Kind::integer:
      result = Value(as_integer(value));
      break;
    case PortInfo::Kind::real:
      result = Value(to_real(value));
      break;
    case PortInfo::Kind::string:
      result = to_string(value);
      break;
    case PortInfo::Kind::array:
      result = as_block_of(port.info, value);
  }
}

}  // namespace frag::rt

#include "runtime/medley/pack/content.hpp"

#include <algorithm>
#include <cinttypes>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <utility>

#include <fmt/format.h>

namespace frag::rt::medley {
namespace {

template <std::size_t kBytes>
void copy_each(std::byte* to, Int to_step, const std::byte* from, Int from_step, Int count) {
  for (Int k = 0; k < count; ++k) std::memcpy(to + k * to_step, from + k * from_step, kBytes);
}

/// Steps are in elements.
void copy_strided(std::byte* to, Int to_step, const std::byte* from, Int from_step, Int count, Int size) {
  if (size == sizeof(double)) {
    copy_each<sizeof(double)>(to, to_step * size, from, from_step * size, count);
  } else if (size == sizeof(float)) {
    copy_each<sizeof(float)>(to, to_step * size, from, from_step * size, count);
  } else {
    for (Int k = 0; k < count; ++k) std::memcpy(to + k * to_step * size, from + k * from_step * size, size);
  }
}

Int bytes_of(const Selection& selection) {
  return multiply(selection.length(), Int{selection.variable().element.size});
}

struct Extent {
  Int bytes = 0;      ///< Of the pieces that are not open.
  Int open_size = 0;  ///< Of an element of the one that is.
};

Extent extent_of(const Scope& scope, ContentInfo content) {
  Extent extent;
  for (const PieceInfo& piece : content) {
    const Selection selection(scope, piece);
    if (!selection.is_open()) {
      extent.bytes = add(extent.bytes, bytes_of(selection));
    } else if (std::exchange(extent.open_size, selection.variable().element.size) != 0) {
      fail("only one pointer of a receive can go without a range, and `%s` is a second", selection.variable().name);
    }
  }
  return extent;
}

/// Calls `visit` with each selection of a content that takes `bytes`, or, if that is unknown, gives what it has.
template <class Visit>
void for_each_selection(const Scope& scope, ContentInfo content, Int bytes, const Visit& visit) {
  for (const PieceInfo& piece : content) {
    Selection selection(scope, piece);
    if (selection.is_open() && bytes != kUnknown) {
      const Extent extent = extent_of(scope, content);
      selection.close((bytes - extent.bytes) / extent.open_size);
    }
    selection.close_for_reading();
    visit(selection);
  }
}

/// Whether two of the pieces may: those of one variable, or a pointer's and any other.
bool may_share_memory(const TaskInfo& task, ContentInfo content) {
  std::uint64_t seen = 0;
  return std::any_of(content.begin(), content.end(), [&](const PieceInfo& piece) {
    const std::uint64_t bit = std::uint64_t{1} << piece.variable % 64;
    return (std::exchange(seen, seen | bit) & bit) != 0 || task.variables[piece.variable].length == nullptr;
  });
}

void refuse_repeats(const Scope& scope, ContentInfo content, Int bytes) {
  if (const char* const variable = footprint_of(scope, content, bytes).repeated())
    fail("the pieces of this receive overlap, so it receives into an element of `%s` twice", variable);
}

}  // namespace

void copy_elements(std::byte* to, Int to_step, const std::byte* from, Int from_step, Int count, Int size) {
  if (to_step != 1 || from_step != 1) return copy_strided(to, to_step, from, from_step, count, size);
  std::memcpy(to, from, count * size);
}

Selection::Selection(const Scope& scope, const PieceInfo& piece)
    : scope_(scope), variable_(piece.variable), first_(scope(piece.first)) {
  for (const AxisInfo& info : piece.axes) {
    Axis axis{info.count != nullptr ? scope(info.count) : kUnknown, scope(info.stride)};
    if (info.range >= 0) {
      const Int low = scope.ranges[2 * static_cast<std::size_t>(info.range)];
      const Int high = scope.ranges[2 * static_cast<std::size_t>(info.range) + 1];
      if (low < 0 || high < low - 1 || (axis.count != kUnknown && high >= axis.count)) {
        const std::string limits = axis.count == kUnknown ? "start at 0" : fmt::format("are 0 to {}", axis.count - 1);
        fail("%" PRId64 "..%" PRId64 " is no range of `%s`, whose indices there %s", low, high, variable().name,
             limits.c_str());
      }
      first_ = add(first_, multiply(low, axis.stride));
      axis.count = add(high - low, 1);
    }
    was_open_ = axis.count == kUnknown;  // A pointer has one axis.
    length_ = was_open_ ? kUnknown : multiply(length_, axis.count);
    if (!was_open_) add_axis(axis);
  }
}

void Selection::add_axis(Axis axis) {
  if (axis.count == 1) return;
  if (rank_ > 0 && axes_[rank_ - 1].stride == axis.count * axis.stride) {
    axes_[rank_ - 1] = {axes_[rank_ - 1].count * axis.count, axis.stride};
  } else {
    axes_.at(rank_++) = axis;
  }
}

void Selection::close(Int length) {
  if (is_open()) add_axis({length_ = length, 1});
}

void Selection::close_for_reading(Int implied) {
  if (!is_open()) return;
  const Int own = scope_.variables.read(variable_).length;
  if (own == kUnknown && implied == kUnknown)
    fail("nothing says how long `%s` is; write `%s[..]`, and give a range", variable().name, variable().name);
  close(own != kUnknown ? own : implied);
}

/// How long the variable must be.
Int Selection::reach() const {
  Int last = first_;
  for (const Axis& axis : std::span(axes_.data(), rank_)) last += (axis.count - 1) * std::max<Int>(axis.stride, 0);
  return length_ == 0 ? 0 : last + 1;
}

void Selection::require_room(Storage storage) const {
  if (storage.data == nullptr && length_ > 0) fail("`%s` is a null pointer", variable().name);
  if (storage.room != kUnknown && reach() > storage.room) {
    fail("`%s` %s %" PRId64 " elements, but %" PRId64 " are needed", variable().name,
         storage.length == kUnknown ? "points to" : "has", storage.room, reach());
  }
}

std::byte* Selection::start(Storage storage) const {
  require_room(storage);
  return length_ == 0 ? storage.data : storage.data + first_ * variable().element.size;
}

/// Calls `copy(address, stride, position, count)` for each stretch along the last axis.
template <class Address, class Copy>
void Selection::walk(Address origin, Int first, Int count, const Copy& copy) const {
  if (first < 0 || count < 0 || count > length_ - first) {
    fail("%" PRId64 " elements from position %" PRId64 " on do not fit the %" PRId64 " of `%s`", count, first, length_,
         variable().name);
  }
  const Int size = variable().element.size;
  if (is_dense()) {
    if (count > 0) copy(origin + first * size, 1, 0, count);
    return;
  }
  const Axis& last = axes_[rank_ - 1];
  for (Int done = 0; done < count;) {
    Int offset = 0;
    Int rest = first + done;
    const Int stretch = std::min(count - done, last.count - rest % last.count);
    for (int k = rank_ - 1; k >= 0; rest /= axes_[k--].count) offset += rest % axes_[k].count * axes_[k].stride;
    copy(origin + offset * size, last.stride, done, stretch);
    done += stretch;
  }
}

void Selection::read(Int first, Int count, std::byte* to) const {
  const Int size = variable().element.size;
  walk(start(scope_.variables.read(variable_)), first, count, [&](std::byte* at, Int stride, Int done, Int stretch) {
    copy_elements(to + done * size, 1, at, stride, stretch, size);
  });
}

void Selection::write(Int first, Int count, const std::byte* from) const {
  const Int size = variable().element.size;
  walk(start(scope_.variables.write(variable_, reach())), first, count,
       [&](std::byte* at, Int stride, Int done, Int stretch) {
         copy_elements(at, stride, from + done * size, 1, stretch, size);
       });
}

Value Selection::take(Int first, Int count) const {
  if (is_dense() && first_ == 0 && first == 0 && count <= length_) {
    if (Value whole = scope_.variables.share(variable_); whole.has_buffer() && length_of(whole) == count) return whole;
  }
  Value block = Value::block(std::clamp<Int>(count, 0, length_), variable().element);
  read(first, count, block.buffer().data());
  return block;
}

void Selection::put(const Value& block) const {
  const Formula declared = variable().length;
  const Int length = length_of(block);
  const bool replaces_all =
      is_dense() && length == length_ && (declared == nullptr ? was_open_ : length_ == scope_(declared));
  if (!replaces_all || !scope_.variables.adopt(variable_, block)) write(0, length, block.buffer().data());
}

std::byte* Selection::address() const { return is_dense() ? start(scope_.variables.read(variable_)) : nullptr; }

Int Selection::integer(Int position) const {
  const auto [kind, makeup, size] = variable().element;
  std::uint64_t bits = 0;
  static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
  read(position, 1, reinterpret_cast<std::byte*>(&bits));
  const unsigned unused = kind == ElementKind::signed_integer ? 64 - 8 * size : 0;
  const Int value = static_cast<Int>(bits << unused) >> unused;
  if (value < 0) fail("`%s` holds %" PRId64 ", which is no count or displacement", variable().name, value);
  return value;
}

std::vector<Selection::Stretch> Selection::stretches() const {
  require_room(scope_.variables.read(variable_));
  std::vector<Stretch> all;
  walk(first_ * variable().element.size, 0, length_, [&](Int offset, Int stride, Int /*done*/, Int count) {
    all.push_back({offset, stride, count});
  });
  return all;
}

void Selection::cover(Int first, Int count, StridedRuns& runs) const {
  const Int size = variable().element.size;
  Int origin = scope_.variables.origin(variable_) + first_ * size;
  if (rank_ <= 1 || first != 0 || count != length_) {
    return walk(origin, first, count, [&](Int at, Int stride, Int /*done*/, Int stretch) {
      if (stride == 1) return runs.push_back({at, stretch * size, 0, 1, variable().name});
      const Int lowest = at + std::min<Int>(stride, 0) * (stretch - 1) * size;
      runs.push_back({lowest, size, std::abs(stride) * size, stretch, variable().name});
    });
  }
  if (count == 0) return;
  // The order of the elements does not matter, so the finest axes make one run, and the others repeat it.
  Records<Axis> axes(axes_.begin(), axes_.begin() + rank_);
  for (Axis& axis : axes) {
    origin += std::min<Int>(axis.stride, 0) * (axis.count - 1) * size;
    axis.stride = std::abs(axis.stride);
  }
  std::ranges::sort(axes, std::greater(), &Axis::stride);
  StridedRun run{origin, size, 0, 1, variable().name};
  if (axes.back().stride == 1) {
    run.width *= axes.back().count;
    axes.pop_back();
  }
  if (!axes.empty()) {
    run.stride = axes.back().stride * size;
    run.count = axes.back().count;
    axes.pop_back();
  }
  for (Int copy = 0; copy < length_ / (run.width / size * run.count); ++copy) {
    Int rest = copy;
    StridedRun& next = runs.emplace_back(run);
    for (const Axis& axis : axes)
      next.first += std::exchange(rest, rest / axis.count) % axis.count * axis.stride * size;
  }
}

bool Selection::may_repeat() const {
  Int reach = 0;  // Of the axes after this one.
  for (int k = rank_ - 1; k >= 0; --k) {
    if (std::abs(axes_[k].stride) <= reach) return true;
    reach += std::abs(axes_[k].stride) * (axes_[k].count - 1);
  }
  return false;
}

ElementType element_of(const TaskInfo& task, ContentInfo content) {
  const ElementType first = task.variables[content[0].variable].element;
  const auto is_alike = [&](const PieceInfo& piece) { return task.variables[piece.variable].element == first; };
  return std::all_of(content.begin(), content.end(), is_alike) ? first : ElementType{};
}

Value pack(const Scope& scope, ContentInfo content) {
  Value message;
  if (content.count == 1) {
    for_each_selection(scope, content, kUnknown, [&](const Selection& all) { message = all.take(0, all.length()); });
    return message;
  }
  Int bytes = 0;
  for_each_selection(scope, content, kUnknown, [&](const Selection& each) { bytes = add(bytes, bytes_of(each)); });
  message = Value::uninitialised(Value::Kind::block, bytes, element_of(scope.task, content));
  std::byte* next = message.buffer().data();
  for_each_selection(scope, content, kUnknown, [&](const Selection& each) {
    each.read(0, each.length(), next);
    next += bytes_of(each);
  });
  return message;
}

Int checked_size(const Scope& scope, ContentInfo content) {
  Int bytes = 0;
  for_each_selection(scope, content, kUnknown, [&](const Selection& each) {
    each.read(0, 0, nullptr);
    bytes = add(bytes, bytes_of(each));
  });
  return bytes;
}

void unpack(const Scope& scope, ContentInfo content, const Value& message) {
  const std::byte* next = message.buffer().data();
  const auto bytes = static_cast<Int>(message.buffer().size);
  if (content.count > 1 && may_share_memory(scope.task, content)) refuse_repeats(scope, content, bytes);
  for_each_selection(scope, content, bytes, [&](const Selection& each) {
    if (each.may_repeat()) refuse_repeats(scope, content, bytes);
    if (content.count == 1) return each.put(message);
    each.write(0, each.length(), next);
    next += bytes_of(each);
  });
}

std::span<std::byte> in_place(const Scope& scope, ContentInfo content, Int bytes) {
  std::span<std::byte> memory;
  bool is_contiguous = true;
  for_each_selection(scope, content, bytes, [&](const Selection& each) {
    std::byte* const address = each.address();
    if (memory.empty()) memory = {address, 0};
    is_contiguous = is_contiguous && address != nullptr && address == memory.data() + memory.size();
    if (is_contiguous) memory = {memory.data(), memory.size() + bytes_of(each)};
  });
  return is_contiguous ? memory : std::span<std::byte>{};
}

Footprint footprint_of(const Scope& scope, ContentInfo content, Int bytes) {
  StridedRuns runs;
  for (const PieceInfo& piece : content) {
    Selection selection(scope, piece);
    if (selection.is_open())
      selection.close(
          bytes == kUnknown ? 1 : (bytes - extent_of(scope, content).bytes) / selection.variable().element.size);
    selection.cover(0, selection.length(), runs);
  }
  return Footprint(std::move(runs));
}

Fit fit(const Scope& scope, ContentInfo content, Int bytes) {
  const Extent extent = extent_of(scope, content);
  const Int rest = bytes - extent.bytes;
  if (extent.open_size == 0 ? rest == 0 : rest >= 0 && rest % extent.open_size == 0) return {true};
  const ElementType element = element_of(scope.task, content);
  const auto text = [&](Int amount) {
    return fmt::format("{} {}{}", amount / element.size, element.kind == ElementKind::bytes ? "byte" : "element",
                       amount == element.size ? "" : "s");
  };
  return {false, (extent.open_size == 0 ? "" : "at least ") + text(extent.bytes), text(bytes)};
}

std::string cited(const char* name, const Location& location) {
  return fmt::format("`{}` ({}:{})", name, location.file, location.line);
}

void check_length(const Scope& scope, const InteractionInfo& receive, const InteractionInfo& send, Int bytes) {
  if (const Fit found = fit(scope, receive.content, bytes); !found.fits) {
    fail("the receive %s takes %s, but the send %s has %s", cited(receive.name, receive.location).c_str(),
         found.wanted.c_str(), cited(send.name, send.location).c_str(), found.given.c_str());
  }
}

}  // namespace frag::rt::medley

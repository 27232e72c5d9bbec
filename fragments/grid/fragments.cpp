// The code fragments of modules/grid.fa. They move cells as bytes, so a cell may be of any type.
#include <algorithm>
#include <cinttypes>
#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

#include <frag/fragment.hpp>

#include "fragments/grid/geometry.hpp"
#include "fragments/untyped.hpp"

namespace frag::grid {
namespace {

using rt::Value;

template <class T>
void write_list(const std::vector<T>& elements, Out<T> list) {
  std::ranges::copy(elements, list.allocate(elements.size()).begin());
}

void check_count(Int blocks, const GridBlock& shape) {
  if (blocks == block_count(shape)) return;
  rt::fail("`blocks` is %" PRId64 ", but the grid was cut into %" PRId64, blocks, block_count(shape));
}

void check_field(const GridBlock& shape, const Value& field) {
  const auto cells = static_cast<std::size_t>(shape.size());
  if (field.kind() == Value::Kind::block && field.buffer().size == cells * field.buffer().element.size) return;
  rt::fail("expected a block with an element for each of %zu cells%s, but it is %s", cells,
           shape.x.halo > 0 ? ", the halo's included" : "", rt::describe(field));
}

/// Calls `use(bytes)`, with a constant if that is the size of one to four doubles. A border across the last axis has
/// many runs that short, and a copy of a constant size is not a call.
template <class Use>
void with_size(Int bytes, Use use) {
  switch (bytes) {
    case 8:
      return use(std::integral_constant<Int, 8>());
    case 16:
      return use(std::integral_constant<Int, 16>());
    case 24:
      return use(std::integral_constant<Int, 24>());
    case 32:
      return use(std::integral_constant<Int, 32>());
    default:
      return use(bytes);
  }
}

/// Calls `copy(in_field, in_message, bytes)` for each run of the piece. Returns where the piece ends in the message.
template <class Copy>
std::byte* copy_runs(const GridBlock& shape, const rt::Buffer& field, Piece piece, std::byte* message, Copy copy) {
  const Int cell_bytes = field.element.size;
  const Int row_bytes = shape.z.size() * cell_bytes;
  const Int plane_bytes = shape.y.size() * row_bytes;
  std::byte* const start = field.data() + piece.start * cell_bytes;
  with_size(piece.length * cell_bytes, [=](auto bytes) {
    std::byte* next = message;
    for (Int plane = 0; plane < piece.planes; ++plane) {
      for (Int row = 0; row < piece.rows; ++row, next += bytes)
        copy(start + plane * plane_bytes + row * row_bytes, next, bytes);
    }
  });
  return message + piece.cells() * cell_bytes;
}

/// Removes the pieces of the first message from a list, and returns them.
std::span<const Piece> take_message(std::span<const Piece>& pieces) {
  std::size_t count = 1;
  while (count < pieces.size() && pieces[count].partner == pieces.front().partner) ++count;
  return std::exchange(pieces, pieces.subspan(count)).first(count);
}

void pack(const GridBlock& shape, const Value& field, std::span<const Piece> pieces, Value* messages) {
  check_field(shape, field);
  for (Value* message = messages; !pieces.empty(); ++message) {
    const std::span<const Piece> contents = take_message(pieces);
    Int cells = 0;
    for (const Piece& piece : contents) cells += piece.cells();
    *message = Value::block(cells, field.buffer().element);
    std::byte* next = message->buffer().data();
    for (const Piece& piece : contents) {
      next = copy_runs(shape, field.buffer(), piece, next,
                       [](const std::byte* from, std::byte* to, Int bytes) { std::memcpy(to, from, bytes); });
    }
  }
}

[[noreturn]] void fail_mixed(Int source, const Value& message, const Value& field) {
  const std::string sent = rt::describe(message);
  rt::fail("the blocks differ in their element type: block %" PRId64 " sends %s to %s", source, sent.c_str(),
           rt::describe(field));
}

void unpack(const GridBlock& shape, const Value& field, std::span<const Piece> pieces, const Value* messages) {
  for (const Value* message = messages; !pieces.empty(); ++message) {
    if (message->buffer().element != field.buffer().element) fail_mixed(pieces.front().partner, *message, field);
    std::byte* next = message->buffer().data();
    for (const Piece& piece : take_message(pieces)) {
      next = copy_runs(shape, field.buffer(), piece, next,
                       [](std::byte* to, const std::byte* from, Int bytes) { std::memcpy(to, from, bytes); });
    }
  }
}

/// Fills the ends of an axis that no neighbour fills: with zeros beyond the grid, or from the block's other end if it
/// wraps around to itself. A step along the axis is `stride` bytes. Whole layers are filled, halos and all, so edges
/// and corners are right once this is done for every axis.
void fill_ends(const GridAxis& axis, Int stride, const rt::Buffer& field) {
  const bool wraps = axis.period != 0;
  const bool is_first = axis.first == 0;
  const bool is_last = axis.end == axis.cells;
  if (axis.halo == 0 || !(wraps ? is_first && is_last : is_first || is_last)) return;
  const Int own = (axis.end - axis.first) * stride;
  with_size(axis.halo * stride, [=, start = field.data(), end = field.data() + field.size](auto halo) {
    for (std::byte* line = start; line != end; line += own + 2 * halo) {
      if (wraps) {
        std::memcpy(line, line + own, halo);
        std::memcpy(line + halo + own, line + halo, halo);
      } else {
        if (is_first) std::memset(line, 0, halo);
        if (is_last) std::memset(line + halo + own, 0, halo);
      }
    }
  });
}

// Cutting.

void frag_grid_choose_cut(Int blocks, int dimensions, Int nx, Int ny, Int nz, Int halo, std::string_view periodic,
                          Out<GridBlock> first) {
  first = choose_cut(blocks, dimensions, {nx, ny, nz}, halo, periodic);
}

void frag_grid_describe_block(In<GridBlock> first, Int j, Out<GridBlock> shape, Out<Int> list, Out<Piece> borders,
                              Out<Piece> halo) {
  const GridBlock block = block_of(first.value(), j);
  shape = block;
  write_list(neighbours(block), list);
  write_list(border_pieces(block), borders);
  write_list(halo_pieces(block), halo);
}

// Exchanging borders.

void frag_grid_send_borders(Int blocks, In<GridBlock> shape, In<Piece> borders, AnyInOut u, AnyOutSet messages) {
  check_count(blocks, shape.value());
  pack(shape.value(), u.value, borders, messages.value.members());
}

void frag_grid_receive_borders(In<GridBlock> shape, In<Piece> halo, AnyInSet messages, AnyInOut u) {
  const GridBlock& block = shape.value();
  const rt::Buffer& field = u.value.buffer();
  unpack(block, u.value, halo, messages.value.members());
  fill_ends(block.z, field.element.size, field);
  fill_ends(block.y, block.z.size() * field.element.size, field);
  fill_ends(block.x, block.y.size() * block.z.size() * field.element.size, field);
}

// To and from vectors.

void frag_grid_describe_slab(Int blocks, Int j, In<GridBlock> shape, Out<GridBlock> slab) {
  check_count(blocks, shape.value());
  slab = block_of(slabs_of(shape.value()), j);
}

void frag_grid_match(In<GridBlock> from, In<GridBlock> to, Out<Int> targets, Out<Int> sources) {
  write_list(blocks_meeting(from.value(), to.value()), targets);
  write_list(blocks_meeting(to.value(), from.value()), sources);
}

void frag_grid_send_cells(In<GridBlock> from, In<GridBlock> to, AnyIn u, AnyOutSet messages) {
  pack(from.value(), u.value, common_pieces(from.value(), to.value()), messages.value.members());
}

void frag_grid_receive_cells(In<GridBlock> from, In<GridBlock> to, AnyInSet messages, AnyOut v) {
  // An empty slab hears of no type. As a block of bytes it can be read as any.
  const rt::ElementType element =
      members_of(messages).empty() ? rt::ElementType{} : messages.value.members()->buffer().element;
  v.value = Value::block(to.value().size(), element);
  if (to.value().x.halo > 0) std::memset(v.value.buffer().data(), 0, v.value.buffer().size);
  unpack(to.value(), v.value, common_pieces(to.value(), from.value()), messages.value.members());
}

}  // namespace

FRAG_REGISTER(frag_grid_choose_cut);
FRAG_REGISTER(frag_grid_describe_block);
FRAG_REGISTER(frag_grid_send_borders);
FRAG_REGISTER(frag_grid_receive_borders);
FRAG_REGISTER(frag_grid_describe_slab);
FRAG_REGISTER(frag_grid_match);
FRAG_REGISTER(frag_grid_send_cells);
FRAG_REGISTER(frag_grid_receive_cells);

}  // namespace frag::grid

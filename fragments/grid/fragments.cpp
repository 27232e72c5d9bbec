// The code fragments of modules/grid.fa that cut a grid and exchange its borders. They move
// cells as bytes, so a cell may be of any type.
#include <algorithm>
#include <cinttypes>
#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

#include <frag/fragment.hpp>

#include "fragments/grid/cells.hpp"
#include "fragments/grid/cutting.hpp"
#include "fragments/untyped.hpp"

namespace frag::grid {
namespace {

using rt::Value;

template <class T>
void write_list(const std::vector<T>& elements, Out<T> list) {
  std::ranges::copy(elements, list.allocate(elements.size()).begin());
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

Int cells_in(std::span<const Piece> pieces) {
  Int cells = 0;
  for (const Piece& piece : pieces) cells += piece.cells();
  return cells;
}

/// Returns where the pieces end in the message.
std::byte* copy_out(const GridBlock& shape, const Value& field, std::span<const Piece> pieces, std::byte* message) {
  for (const Piece& piece : pieces) {
    message = copy_runs(shape, field.buffer(), piece, message,
                        [](const std::byte* from, std::byte* to, Int bytes) { std::memcpy(to, from, bytes); });
  }
  return message;
}

void copy_in(const GridBlock& shape, const Value& field, std::span<const Piece> pieces, std::byte* message) {
  for (const Piece& piece : pieces) {
    message = copy_runs(shape, field.buffer(), piece, message,
                        [](std::byte* to, const std::byte* from, Int bytes) { std::memcpy(to, from, bytes); });
  }
}

void pack(const GridBlock& shape, const Value& field, std::span<const Piece> pieces, Value* messages) {
  check_field(shape, field);
  for (Value* message = messages; !pieces.empty(); ++message) {
    const std::span<const Piece> contents = take_message(pieces);
    *message = Value::block(cells_in(contents), field.buffer().element);
    copy_out(shape, field, contents, message->buffer().data());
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
    copy_in(shape, field, take_message(pieces), message->buffer().data());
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

void fill_ends(const GridBlock& block, const rt::Buffer& field) {
  fill_ends(block.z, field.element.size, field);
  fill_ends(block.y, block.z.size() * field.element.size, field);
  fill_ends(block.x, block.y.size() * block.z.size() * field.element.size, field);
}

// Cutting.

void frag_grid_domain(int dimensions, Int nx, double x0, double x1, Int ny, double y0, double y1, Int nz, double z0,
                      double z1, std::string_view periodic, Out<GridDomain> domain) {
  domain = make_domain(dimensions, {nx, ny, nz}, {x0, y0, z0}, {x1, y1, z1}, periodic);
}

Int has_corners(const std::string& reach) {
  if (reach != "faces" && reach != "corners")
    rt::fail(R"(expected "faces" or "corners", but found "%s")", reach.c_str());
  return reach == "corners" ? 1 : 0;
}

void frag_grid_choose_cut(Int blocks, In<GridDomain> domain, Int halo, const std::string& reach, bool prefers_spares,
                          Out<Cut> cut) {
  cut = Cut{choose_cut(blocks, domain.value(), halo, prefers_spares ? Spares::if_faster : Spares::if_needed),
            domain.value(), has_corners(reach)};
}

void frag_grid_cut_along(Int px, Int py, Int pz, In<GridDomain> domain, Int halo, const std::string& reach,
                         Out<Cut> cut) {
  cut = Cut{cut_along({px, py, pz}, domain.value(), halo), domain.value(), has_corners(reach)};
}

void frag_grid_describe_block(In<Cut> cut, Int j, Out<GridBlock> shape, Out<Int> list, Out<Piece> borders,
                              Out<Piece> halo, Out<Int> around) {
  const GridBlock block = block_of(cut.value().first, j);
  const bool with_corners = cut.value().has_corners != 0;
  shape = block;
  write_list(neighbours(block, with_corners), list);
  write_list(border_pieces(block, with_corners), borders);
  write_list(halo_pieces(block, with_corners), halo);
  write_list(blocks_around(block), around);
}

// Exchanging borders.

void frag_grid_send_borders(Int blocks, In<GridBlock> shape, In<Piece> borders, AnyInOut u, AnyOutSet messages) {
  check_count(blocks, shape.value());
  pack(shape.value(), u.value, borders, messages.value.members());
}

void frag_grid_receive_borders(In<GridBlock> shape, In<Piece> halo, AnyInSet messages, AnyInOut u) {
  unpack(shape.value(), u.value, halo, messages.value.members());
  fill_ends(shape.value(), u.value.buffer());
}

/// A message has the kind and size of each field's elements, and then the fields' cells in turn.
using TypeInMessage = std::array<std::uint32_t, 2>;

void frag_grid_send_fields(Int blocks, In<GridBlock> shape, In<Piece> borders, AnyInSet u, AnyOutSet messages) {
  check_count(blocks, shape.value());
  std::size_t cell_bytes = 0;
  for (const Value& field : members_of(u)) {
    check_field(shape.value(), field);
    cell_bytes += field.buffer().element.size;
  }
  std::span<const Piece> pieces = borders;
  for (Value& message : members_of(messages)) {
    const std::span<const Piece> contents = take_message(pieces);
    const std::size_t header_bytes = members_of(u).size() * sizeof(TypeInMessage);
    message = Value::block(header_bytes + cells_in(contents) * cell_bytes, {});
    TypeInMessage* type = rt::elements_of<TypeInMessage>(message).data();
    std::byte* next = message.buffer().data() + header_bytes;
    for (const Value& field : members_of(u)) {
      *type++ = {static_cast<std::uint32_t>(field.buffer().element.kind), field.buffer().element.size};
      next = copy_out(shape.value(), field, contents, next);
    }
  }
}

void frag_grid_receive_field(std::size_t count, std::size_t field, In<GridBlock> shape, In<Piece> halo,
                             AnyInSet messages, AnyInOut u) {
  check_field(shape.value(), u.value);
  std::span<const Piece> pieces = halo;
  for (const Value& message : members_of(messages)) {
    const std::span<const Piece> contents = take_message(pieces);
    const std::span types = rt::elements_of<TypeInMessage>(message).first(count);
    if (const rt::ElementType sent{static_cast<rt::ElementKind>(types[field][0]), types[field][1]};
        sent != u.value.buffer().element)
      fail_mixed(contents.front().partner, Value::block(cells_in(contents), sent), u.value);
    std::size_t bytes_before = 0;
    for (const auto& [kind, size] : types.first(field)) bytes_before += size * cells_in(contents);
    copy_in(shape.value(), u.value, contents, message.buffer().data() + types.size_bytes() + bytes_before);
  }
  fill_ends(shape.value(), u.value.buffer());
}

// To and from vectors.

void frag_grid_describe_slab(Int blocks, Int j, In<GridBlock> shape, Out<GridBlock> slab) {
  check_count(blocks, shape.value());
  slab = block_of(slabs_of(shape.value(), blocks), j);
}

void frag_grid_match(In<GridBlock> from, In<GridBlock> to, Out<Int> targets, Out<Int> sources) {
  write_list(blocks_meeting(from.value(), to.value()), targets);
  write_list(blocks_meeting(to.value(), from.value()), sources);
}

void frag_grid_send_cells(In<GridBlock> from, In<GridBlock> to, AnyIn u, AnyOut type, AnyOutSet messages) {
  pack(from.value(), u.value, common_pieces(from.value(), to.value()), messages.value.members());
  type.value = Value::block(0, u.value.buffer().element);
}

void frag_grid_receive_cells(In<GridBlock> from, In<GridBlock> to, AnyIn type, AnyInSet messages, AnyOut v) {
  // A block without cells hears of no type, and takes that of the block that it replaces.
  const rt::ElementType element =
      (members_of(messages).empty() ? type.value : *messages.value.members()).buffer().element;
  v.value = Value::block(to.value().size(), element);
  if (to.value().x.halo > 0) std::memset(v.value.buffer().data(), 0, v.value.buffer().size);
  unpack(to.value(), v.value, common_pieces(to.value(), from.value()), messages.value.members());
}

}  // namespace

FRAG_REGISTER(frag_grid_domain);
FRAG_REGISTER(frag_grid_choose_cut);
FRAG_REGISTER(frag_grid_cut_along);
FRAG_REGISTER(frag_grid_describe_block);
FRAG_REGISTER(frag_grid_send_borders);
FRAG_REGISTER(frag_grid_receive_borders);
FRAG_REGISTER(frag_grid_send_fields);
FRAG_REGISTER(frag_grid_receive_field);
FRAG_REGISTER(frag_grid_describe_slab);
FRAG_REGISTER(frag_grid_match);
FRAG_REGISTER(frag_grid_send_cells);
FRAG_REGISTER(frag_grid_receive_cells);

}  // namespace frag::grid

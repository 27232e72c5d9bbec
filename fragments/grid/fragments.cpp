// The code fragments of modules/grid.fa. They move cells as bytes, so a cell may be of any type.
#include <algorithm>
#include <cinttypes>
#include <cstring>
#include <span>
#include <string>
#include <utility>

#include <frag/fragment.hpp>

#include "fragments/grid/geometry.hpp"
#include "fragments/untyped.hpp"

namespace frag::grid {
namespace {

using rt::Value;
using FindOverlaps = std::vector<Overlap> (*)(const GridBlock& source, const GridBlock& target);

void write_list(const std::vector<Int>& numbers, Out<Int> list) {
  std::ranges::copy(numbers, list.allocate(numbers.size()).begin());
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

/// Calls `visit(bytes, count)` for each stretch of a field's memory that the box covers, in order.
template <class Visit>
void for_each_run(const GridBlock& shape, rt::Buffer& field, const Box& box, Visit visit) {
  Int planes = box[0].size();
  Int rows = box[1].size();
  Int run = box[2].size();
  if (run == shape.z.size()) {
    run *= std::exchange(rows, 1);
    if (box[1].size() == shape.y.size()) run *= std::exchange(planes, 1);
  }
  const Int cell_bytes = field.element.size;
  const Int row_bytes = shape.z.size() * cell_bytes;
  const Int run_bytes = run * cell_bytes;
  for (Int plane = 0; plane < planes; ++plane) {
    std::byte* const start = field.data() + shape.index(box[0].first + plane, box[1].first, box[2].first) * cell_bytes;
    if (run_bytes == sizeof(double)) {  // A border across the last axis. With a constant count, no copy is a call.
      for (Int row = 0; row < rows; ++row) visit(start + row * row_bytes, sizeof(double));
    } else {
      for (Int row = 0; row < rows; ++row) visit(start + row * row_bytes, run_bytes);
    }
  }
}

/// Message k gets the cells that block `targets[k]` of `target_cut` needs.
void pack(const GridBlock& shape, const Value& field, const GridBlock& target_cut, std::span<const Int> targets,
          FindOverlaps find_overlaps, Value* messages) {
  check_field(shape, field);
  for (const Int target : targets) {
    const std::vector<Overlap> overlaps = find_overlaps(shape, block_of(target_cut, target));
    Int cells = 0;
    for (const Overlap& overlap : overlaps) cells += volume(overlap.in_source);
    const Value& message = *messages++ = Value::block(cells, field.buffer().element);
    std::byte* next = message.buffer().data();
    for (const Overlap& overlap : overlaps) {
      for_each_run(shape, field.buffer(), overlap.in_source, [&](const std::byte* bytes, Int count) {
        std::memcpy(next, bytes, count);
        next += count;
      });
    }
  }
}

[[noreturn]] void fail_mixed(Int source, const Value& message, const Value& field) {
  const std::string sent = rt::describe(message);
  rt::fail("the blocks differ in their element type: block %" PRId64 " sends %s to %s", source, sent.c_str(),
           rt::describe(field));
}

/// Message k is from block `sources[k]` of `source_cut`.
void unpack(const GridBlock& shape, const Value& field, const GridBlock& source_cut, std::span<const Int> sources,
            FindOverlaps find_overlaps, const Value* messages) {
  for (const Int source : sources) {
    const Value& message = *messages++;
    if (message.buffer().element != field.buffer().element) fail_mixed(source, message, field);
    const std::byte* next = message.buffer().data();
    for (const Overlap& overlap : find_overlaps(block_of(source_cut, source), shape)) {
      for_each_run(shape, field.buffer(), overlap.in_target, [&](std::byte* bytes, Int count) {
        std::memcpy(bytes, next, count);
        next += count;
      });
    }
  }
}

// Cutting.

void frag_grid_choose_cut(Int blocks, int dimensions, Int nx, Int ny, Int nz, Int halo, std::string_view periodic,
                          Out<GridBlock> first) {
  first = choose_cut(blocks, dimensions, {nx, ny, nz}, halo, periodic);
}

void frag_grid_describe_block(In<GridBlock> first, Int j, Out<GridBlock> shape, Out<Int> list) {
  const GridBlock block = block_of(first.value(), j);
  shape = block;
  write_list(neighbours(block), list);
}

// Exchanging borders.

void frag_grid_send_borders(Int blocks, In<GridBlock> shape, In<Int> targets, AnyInOut u, AnyOutSet messages) {
  check_count(blocks, shape.value());
  pack(shape.value(), u.value, shape.value(), targets, borders, messages.value.members());
}

void frag_grid_receive_borders(In<GridBlock> shape, In<Int> sources, AnyInSet messages, AnyInOut u) {
  unpack(shape.value(), u.value, shape.value(), sources, borders, messages.value.members());
  for (const Box& box : outside(shape.value())) {
    for_each_run(shape.value(), u.value.buffer(), box,
                 [](std::byte* bytes, Int count) { std::memset(bytes, 0, count); });
  }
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

void frag_grid_send_cells(In<GridBlock> from, In<GridBlock> to, In<Int> targets, AnyIn u, AnyOutSet messages) {
  pack(from.value(), u.value, to.value(), targets, common_cells, messages.value.members());
}

void frag_grid_receive_cells(In<GridBlock> from, In<GridBlock> to, In<Int> sources, AnyInSet messages, AnyOut v) {
  // An empty slab hears of no type. As a block of bytes it can be read as any.
  const rt::ElementType element = sources.empty() ? rt::ElementType{} : messages.value.members()->buffer().element;
  v.value = Value::block(to.value().size(), element);
  if (to.value().x.halo > 0) std::memset(v.value.buffer().data(), 0, v.value.buffer().size);
  unpack(to.value(), v.value, from.value(), sources, common_cells, messages.value.members());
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

// The code fragment of `grid.load`.
#include <algorithm>
#include <cstring>

#include <frag/fragment.hpp>

#include "fragments/fields/records.hpp"
#include "fragments/grid/cells.hpp"
#include "fragments/untyped.hpp"
#include "runtime/values/conversion.hpp"

namespace frag::fields {
namespace {

using Extents = std::vector<std::uint64_t>;

std::string shape_text(const Extents& shape) {
  std::string text;
  for (const std::uint64_t extent : shape) text += (text.empty() ? "" : ", ") + std::to_string(extent);
  return '(' + text + ')';
}

/// Along each axis of an array that is to have so many numbers in each cell: the box of a block's own cells. Axes of
/// one element may be missing or added.
class Match {
 public:
  Match(const GridBlock& block, std::size_t numbers, bool has_x_last) {
    for (const auto member : grid::kAxes) {
      const GridAxis& axis = block.*member;
      if (axis.cells > 1)
        axes_.insert(has_x_last ? axes_.begin() : axes_.end(), {axis.cells, axis.first, axis.end - axis.first});
    }
    for (const Axis& axis : axes_) extents_.push_back(axis.extent);
    if (const auto count = static_cast<grid::Int>(numbers); count > 1) axes_.push_back({count, 0, count});
  }

  [[nodiscard]] npy::Box box_in(const Extents& shape, const std::string& path, const std::string& name) const {
    Extents wanted;
    for (const Axis& axis : axes_) wanted.push_back(axis.cells);
    Extents found = shape;
    std::erase(found, 1);
    if (found != wanted)
      npy::fail_reading(path.c_str(),
                        "its shape is " + shape_text(shape) + ", but `" + name + "` needs " + shape_text(wanted));
    npy::Box box;
    for (auto axis = axes_.begin(); const std::uint64_t extent : shape) {
      box.first.push_back(extent == 1 ? 0 : axis->first);
      box.extents.push_back(extent == 1 ? 1 : axis++->extent);
    }
    return box;
  }

  /// Of the block's own cells.
  [[nodiscard]] const Extents& extents() const { return extents_; }

 private:
  struct Axis {
    grid::Int cells;
    grid::Int first;
    grid::Int extent;
  };

  std::vector<Axis> axes_;
  Extents extents_;
};

rt::Value read_npy(const std::string& path, const Member& member, bool is_only, const GridBlock& block) {
  const npy::InputFile file(path.c_str());
  const npy::Header header = npy::read_header(file);
  const auto field =
      header.has_names() ? std::ranges::find(header.fields, member.name, &npy::Field::name) : header.fields.begin();
  if (field == header.fields.end() || (!header.has_names() && !is_only))
    file.fail("it has no field `" + member.name + '`');
  if (header.has_names() && field->count != member.components())
    file.fail("its field `" + member.name + "` has " + std::to_string(field->count) + " components");
  const Match match(block, header.has_names() ? 1 : member.components(), /*has_x_last=*/false);
  return npy::read_box(file, header, *field, match.box_in(header.shape, path, member.name));
}

/// A complex member comes as its parts.
rt::Value read_hdf5(const std::string& path, const Member& member, const GridBlock& block) {
  const hdf5::Array array = hdf5::find_array(path, member.name);
  const Match match(block, member.bytes() / member.part().size, array.has_x_last);
  const rt::Value numbers = hdf5::read_box(path, member.name, match.box_in(array.shape, path, member.name));
  return array.has_x_last ? npy::transposed(numbers, match.extents()) : numbers;
}

/// That member of the block's own cells, in C order.
rt::Value read_member(const std::string& path, const Member& member, bool is_only, const GridBlock& block) {
  const bool is_npy = format_of(path, "read") == Format::npy;
  const rt::ElementType wanted = is_npy ? member.element : member.part();
  const rt::Value numbers = is_npy ? read_npy(path, member, is_only, block) : read_hdf5(path, member, block);
  const rt::ElementType found = numbers.buffer().element;
  const rt::Conversion conversion = rt::is_number(found) ? rt::convert_exactly(numbers, wanted) : rt::Conversion{};
  if (conversion.block.has_buffer()) return conversion.block;
  npy::fail_reading(path.c_str(), "it holds " + npy::type_name(found) + " that `" + member.name + "` cannot hold as " +
                                      npy::type_name(member.element) + "; give the name another type");
}

void frag_grid_read_cells(const std::string& path, std::string_view names, In<GridBlock> shape, AnyOutSet u) {
  const GridBlock& block = shape.value();
  std::vector<Member> members = parse_members(names, members_of(u).size());
  for (std::size_t field = 0; rt::Value & cells : members_of(u)) {
    cells = rt::Value::block(block.size(), lay_out(members, field++, std::nullopt));
    std::memset(cells.buffer().data(), 0, cells.buffer().size);
  }
  for (const Member& member : members) {
    if (!member.is_saved() || grid::own_cells(block) == 0) continue;
    const rt::Value numbers = read_member(path, member, std::ranges::count_if(members, &Member::is_saved) == 1, block);
    const std::byte* next = numbers.buffer().data();
    const rt::Buffer& field = members_of(u)[member.field].buffer();
    grid::for_each_row(block, [&](grid::Int start, grid::Int length) {
      copy_strided(field.data() + start * field.element.size + member.offset, field.element.size, next, member.bytes(),
                   member.bytes(), length);
      next += length * member.bytes();
    });
  }
}

}  // namespace

FRAG_REGISTER_READER(frag_grid_read_cells);

}  // namespace frag::fields

// The code fragments of `grid.save`, and those that `particles.save` shares with it.
#include <algorithm>
#include <filesystem>

#include <frag/fragment.hpp>

#include "fragments/fields/records.hpp"
#include "fragments/fields/selection.hpp"
#include "fragments/grid/cells.hpp"
#include "fragments/untyped.hpp"

namespace frag::fields {
namespace {

using grid::Cut;

void frag_fields_check(const std::string& path, std::string_view names, std::size_t count) {
  refuse_unless([&] {
    format_of(path, "write");
    require_written(path, check_target(path));
    parse_members(split_names(names).first, count);
  });
}

/// A file such as `out/u_0100.vtkhdf` is listed in `out/u.vtkhdf.series`. Others are in no list.
void frag_fields_series_of(const std::string& path, Out<char> series, Out<char> entry) {
  const std::filesystem::path file(path);
  const std::string stem = file.stem();
  const std::size_t digits = stem.find_last_not_of("0123456789.") + 1;
  const std::size_t end = stem.substr(0, digits).find_last_not_of("_-") + 1;
  const bool is_numbered = digits < stem.size() && stem.back() != '.' && format_of(path, "write") == Format::vtkhdf;
  const std::string name = (end == 0 ? "series" : stem.substr(0, end)) + file.extension().string() + ".series";
  series = is_numbered ? (file.parent_path() / name).string() : "";
  entry = file.filename().string();
}

void frag_fields_publish(const std::string& path, const std::string& draft) { commit_draft(draft, path); }

std::vector<Member> members_for(std::string_view names, std::span<const rt::Value> fields) {
  std::vector<Member> members = parse_members(split_names(names).first, fields.size());
  for (std::size_t field = 0; field < fields.size(); ++field) lay_out(members, field, fields[field].buffer().element);
  return members;
}

/// A block without elements for each field, which tells their type.
void frag_grid_find_types(In<GridBlock> shape, AnyInSet u, AnyOutSet types) {
  for (std::size_t field = 0; field < members_of(u).size(); ++field) {
    grid::check_field(shape.value(), members_of(u)[field]);
    members_of(types)[field] = rt::Value::block(0, members_of(u)[field].buffer().element);
  }
}

/// How the cells lie in a file.
struct Storage {
  std::array<int, 3> axes;           ///< From the slowest to the fastest.
  std::vector<std::uint64_t> chunk;  ///< Of an HDF5 array of the shape (nz, ny, nx), which brings that order about.
};

/// VTK's x runs fastest, but a block's z does, and x is the axis that is cut most. Chunks that are one cell wide along
/// x let a block write long runs all the same. They must not be tiny, since readers pay for each.
Storage storage_of(Format format, const Selection& selection) {
  constexpr std::uint64_t kSmallestChunk = 32;
  const auto ny = static_cast<std::uint64_t>(selection[1].count);
  const auto nz = static_cast<std::uint64_t>(selection[2].count);
  if (format == Format::npy) return {{0, 1, 2}};
  if (nz >= kSmallestChunk) return {{1, 0, 2}, {nz, 1, 1}};
  if (nz * ny >= kSmallestChunk) return {{0, 2, 1}, {nz, ny, 1}};
  return {{2, 1, 0}};
}

/// The points are the cells' centres. Along an axis of one cell they are its two faces instead, since VTK cannot read a
/// flat image across y, and version 9.1 none at all.
hdf5::Contents image_of(const GridDomain& domain, const Selection& selection, std::span<const Member> members,
                        double time) {
  std::vector<std::int64_t> extent;
  std::vector<double> origin;
  std::vector<double> spacing;
  hdf5::Contents::Dataset model{.chunk = storage_of(Format::vtkhdf, selection).chunk};
  for (int axis = 0; axis < 3; ++axis) {
    const DomainAxis& whole =
        axis < domain.dimensions ? domain.*grid::kDomainAxes[axis] : DomainAxis{.high = domain.x.spacing()};
    const Pick& pick = selection[axis];
    const bool is_flat = pick.count == 1;
    extent.insert(extent.end(), {0, is_flat ? 1 : pick.count - 1});
    origin.push_back(is_flat ? whole.edge(pick.first) : whole.centre(pick.first));
    spacing.push_back(whole.spacing() * static_cast<double>(is_flat ? 1 : pick.step));
    model.shape.insert(model.shape.begin(), pick.count);
    model.doubles_layers |= is_flat;
  }
  hdf5::Contents image{{{"Type", "ImageData"},
                        {"WholeExtent", extent},
                        {"Origin", origin},
                        {"Spacing", spacing},
                        {"Direction", std::vector<double>{1, 0, 0, 0, 1, 0, 0, 0, 1}}}};
  add_point_data(image, members, model, time);
  return image;
}

void frag_grid_begin_file(const std::string& path, std::string_view names, In<Cut> cut, In<double> time, AnyInSet types,
                          Out<char> draft, Out<Int> offsets) {
  const std::vector<Member> members = members_for(names, members_of(types));
  const Selection selection = parse_selection(split_names(names).second, cut.value().domain);
  const std::string name = begin_draft(path);
  std::vector<Int> starts;
  if (format_of(path, "write") == Format::npy) {
    std::vector<std::uint64_t> shape;
    for (const Pick& pick : selection) {
      if (pick.is_kept) shape.push_back(pick.count);
    }
    starts = lay_out_npy(path, name, members, shape);
  } else {
    starts = hdf5::lay_out_file(path, name, image_of(cut.value().domain, selection, members, time.value()));
  }
  draft = name;
  std::ranges::copy(starts, offsets.allocate(starts.size()).begin());
}

/// `axes` are in the file's order.
void write_cells(const RecordArray& array, PartWriter& writer, const GridBlock& block, const Selection& selection,
                 std::array<int, 3> axes, std::span<const rt::Value> fields) {
  struct Walk {
    Int first;
    Int end;
    Int count;
    Int stride;  ///< In the block.
  };
  std::stable_partition(axes.begin(), axes.end(), [&](int axis) { return selection[axis].count == 1; });
  const std::array<Int, 3> strides = grid::strides_of(block);
  std::array<Walk, 3> walks{};
  std::ranges::transform(axes, walks.begin(), [&](int axis) {
    const auto [first, end] = selection[axis].within(block.*grid::kAxes[axis]);
    return Walk{first, end, selection[axis].count, selection[axis].step * strides[axis]};
  });
  const auto& [slow, middle, run] = walks;
  if (run.first >= run.end) return;
  const Int corner = block.index(selection[0].first, selection[1].first, selection[2].first);
  for (Int i = slow.first; i < slow.end; ++i) {
    for (Int j = middle.first; j < middle.end; ++j) {
      array.write(writer, fields, corner + i * slow.stride + j * middle.stride + run.first * run.stride, run.stride,
                  (i * middle.count + j) * run.count + run.first, run.end - run.first);
    }
  }
}

void frag_grid_write_cells(const std::string& path, std::string_view names, In<Cut> cut, In<GridBlock> shape,
                           In<char> draft, In<Int> offsets, AnyInSet types, AnyInSet u, Out<Int> cells) {
  const std::span<const rt::Value> fields = members_of(u);
  for (std::size_t field = 0; field < fields.size(); ++field) {
    grid::check_field(shape.value(), fields[field]);
    if (grid::own_cells(shape.value()) > 0 &&
        fields[field].buffer().element != members_of(types)[field].buffer().element)
      fail_writing(path,
                   std::string("the blocks differ in their element type: this one is ") + rt::describe(fields[field]));
  }
  const Selection selection = parse_selection(split_names(names).second, cut.value().domain);
  PartWriter writer(path, {draft.begin(), draft.end()});
  const Format format = format_of(path, "write");
  for (const RecordArray& array : arrays_of(format, members_for(names, members_of(types)), offsets))
    write_cells(array, writer, shape.value(), selection, storage_of(format, selection).axes, fields);
  writer.finish();
  cells = grid::own_cells(shape.value());
}

void frag_grid_check_whole(Int blocks, In<Cut> cut, std::string_view names) {
  refuse_unless([&] {
    grid::check_count(blocks, cut.value().first);
    parse_selection(split_names(names).second, cut.value().domain);
  });
}

}  // namespace

// Only what handles the draft as a whole is impure, which keeps it on one rank.
FRAG_REGISTER(frag_fields_check);
FRAG_REGISTER(frag_fields_series_of);
FRAG_REGISTER_IMPURE(frag_fields_publish);
FRAG_REGISTER(frag_grid_check_whole);
FRAG_REGISTER(frag_grid_find_types);
FRAG_REGISTER_IMPURE(frag_grid_begin_file);
FRAG_REGISTER(frag_grid_write_cells);

}  // namespace frag::fields

#include "fragments/fields/records.hpp"

#include <algorithm>
#include <filesystem>

#include "runtime/values/numpy.hpp"

namespace frag::fields {
namespace {

/// NumPy's type of the records. Padding is a field without a name.
std::string record_descr(const RecordArray& array) {
  std::string descr = "[";
  std::size_t end = 0;
  const auto pad_to = [&](std::size_t place) {
    if (place > end) descr += "('', '|V" + std::to_string(place - end) + "'), ";
  };
  for (const auto& [member, place] : array.members) {
    pad_to(place);
    descr += rt::numpy_field(member.name, member.element, member.count);
    end = place + member.bytes();
  }
  pad_to(array.record_bytes);
  return descr + ']';
}

}  // namespace

Format format_of(const std::string& path, const char* verb) {
  const std::string ending = std::filesystem::path(path).extension();
  if (ending == ".npy") return Format::npy;
  if (ending != ".vtkhdf" && ending != ".hdf" && ending != ".h5" && ending != ".hdf5")
    rt::fail("cannot %s `%s`: its name must end in .npy, or for HDF5 in .vtkhdf, .hdf, .h5 or .hdf5", verb,
             path.c_str());
  if (!hdf5::is_available())
    rt::fail("cannot %s `%s`: this copy of mdl-frag was built without HDF5, so use .npy", verb, path.c_str());
  return Format::vtkhdf;
}

std::vector<std::int64_t> lay_out_npy(const std::string& path, const std::string& draft,
                                      std::span<const Member> members, std::vector<std::uint64_t> shape) {
  const RecordArray array = arrays_of(Format::npy, members, std::array<std::int64_t, 1>{}).front();
  const bool is_lone = array.members.size() == 1;
  const Member& first = array.members.front().first;
  if (is_lone && first.count) shape.push_back(*first.count);
  const std::string header = rt::numpy_header(is_lone ? rt::numpy_descr(first.element) : record_descr(array), shape);
  PartWriter writer(path, draft);
  writer.write(0, std::as_bytes(std::span(header)));
  writer.finish();
  return {std::ssize(header)};
}

// VTK has no complex numbers, so their parts are components.
void add_point_data(hdf5::Contents& contents, std::span<const Member> members, const hdf5::Contents::Dataset& model,
                    double time) {
  contents.attributes.push_back({"Version", std::vector<std::int64_t>{1, 0}});
  contents.attributes.push_back({"Time", std::vector{time}});  // VTK 9.1 cannot read an image with field data.
  for (const Member& member : members) {
    if (!member.is_saved()) continue;
    hdf5::Contents::Dataset& dataset = contents.datasets.emplace_back(model);
    dataset.name = "PointData/" + member.name;
    dataset.element = member.part();
    if (member.bytes() == dataset.element.size) continue;
    dataset.shape.push_back(member.bytes() / dataset.element.size);
    if (!dataset.chunk.empty()) dataset.chunk.push_back(dataset.shape.back());
  }
}

void RecordArray::write(PartWriter& writer, std::span<const rt::Value> fields, std::size_t start, std::size_t step,
                        std::uint64_t first, std::size_t count) const {
  const std::size_t batch = std::max<std::size_t>(PartWriter::kRoom / record_bytes, 1);
  for (std::size_t done = 0; done < count; done += batch) {
    const std::size_t now = std::min(batch, count - done);
    std::byte* const next = writer.room_at(offset + (first + done) * record_bytes, now * record_bytes);
    if (has_padding) std::memset(next, 0, now * record_bytes);
    for (const auto& [member, place] : members) {
      const rt::Buffer& field = fields[member.field].buffer();
      copy_strided(next + place, record_bytes,
                   field.data() + (start + done * step) * field.element.size + member.offset, step * field.element.size,
                   member.bytes(), now);
    }
  }
}

std::vector<RecordArray> arrays_of(Format format, std::span<const Member> members,
                                   std::span<const std::int64_t> offsets) {
  offsets = offsets.last(format == Format::npy ? 1 : std::ranges::count_if(members, &Member::is_saved));
  std::vector<RecordArray> arrays;
  for (const Member& member : members) {
    if (!member.is_saved()) continue;
    if (arrays.size() < offsets.size()) arrays.push_back({static_cast<std::uint64_t>(offsets[arrays.size()])});
    RecordArray& array = arrays.back();
    const std::size_t place = rounded_up(array.record_bytes, member.alignment());
    array.members.emplace_back(member, place);
    array.record_bytes = place + member.bytes();
  }
  for (RecordArray& array : arrays) {
    std::size_t used = 0;
    for (const auto& [member, place] : array.members) {
      used += member.bytes();
      array.record_bytes = rounded_up(array.record_bytes, member.alignment());
    }
    array.has_padding = used < array.record_bytes;
  }
  return arrays;
}

}  // namespace frag::fields

// The code fragments of `particles.save`. In VTK's terms the particles are points, and all of them are one cell.
#include <algorithm>
#include <array>
#include <cstring>

#include <frag/fragment.hpp>

#include "fragments/fields/records.hpp"
#include "fragments/grid/geometry.hpp"
#include "fragments/untyped.hpp"
#include "runtime/values/elements.hpp"

namespace frag::fields {
namespace {

using rt::Int;

// The places of these in `Contents::datasets`.
constexpr std::size_t kPoints = 0;
constexpr std::size_t kConnectivity = 1;

using Position = std::array<double, 3>;

/// An empty block may have any type.
std::vector<Member> particle_members(std::string_view names, const grid::Cut& cut, const rt::Value* particles) {
  std::vector<Member> members = parse_members(names, 1);
  const bool has_type = particles != nullptr && particles->buffer().size > 0;
  lay_out(members, 0, has_type ? std::optional(particles->buffer().element) : std::nullopt);
  std::size_t coordinates = 0;
  for (const Member& member : members) {
    if (member.element != rt::kNumberType<double>) break;
    coordinates += member.components();
  }
  if (static_cast<Int>(coordinates) < cut.domain.dimensions)
    rt::fail("the names must begin with the position, as in \"x(%ld) v(%ld)\"", cut.domain.dimensions,
             cut.domain.dimensions);
  return members;
}

void frag_particles_count(AnyIn particles, Out<Int> count) {
  if (particles.value.kind() != rt::Value::Kind::block)
    rt::fail("expected a block of particles, but found %s", rt::describe(particles.value));
  count = static_cast<Int>(rt::element_count(particles.value));
}

template <class T>
hdf5::Contents::Dataset small_dataset(std::string name, const std::vector<T>& numbers) {
  return {std::move(name),
          rt::kNumberType<T>,
          {numbers.size()},
          std::string(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(T))};
}

hdf5::Contents cloud_of(Int count) {
  constexpr std::uint8_t kPolyVertex = 2;
  const auto points = static_cast<std::uint64_t>(count);
  const Int cells = std::min<Int>(count, 1);
  return {{{"Type", "UnstructuredGrid"}},
          {{"Points", rt::kNumberType<double>, {points, 3}},
           {"Connectivity", rt::kNumberType<Int>, {points}},
           small_dataset("NumberOfPoints", std::vector{count}),
           small_dataset("NumberOfCells", std::vector{cells}),
           small_dataset("NumberOfConnectivityIds", std::vector{count}),
           small_dataset("Offsets", cells == 0 ? std::vector<Int>{0} : std::vector<Int>{0, count}),
           small_dataset("Types", std::vector<std::uint8_t>(cells, kPolyVertex))}};
}

void frag_particles_begin_file(const std::string& path, std::string_view names, In<grid::Cut> cut, In<double> time,
                               In<Int> count, Out<char> draft, Out<Int> offsets) {
  const std::vector<Member> members = particle_members(names, cut.value(), nullptr);
  const std::vector shape{static_cast<std::uint64_t>(count.value())};
  const std::string name = begin_draft(path);
  std::vector<Int> starts;
  if (format_of(path, "write") == Format::npy) {
    starts = lay_out_npy(path, name, members, shape);
  } else {
    hdf5::Contents cloud = cloud_of(count.value());
    add_point_data(cloud, members, {.shape = shape}, time.value());
    starts = hdf5::lay_out_file(path, name, cloud);
  }
  draft = name;
  std::ranges::copy(starts, offsets.allocate(starts.size()).begin());
}

void write_points(PartWriter& writer, std::span<const Int> offsets, Int first, const rt::Buffer& particles,
                  Int dimensions) {
  const auto count = static_cast<Int>(particles.size / particles.element.size);
  for (Int k = 0; k < count; ++k) {
    Position x{};
    std::memcpy(x.data(), particles.data() + k * particles.element.size, dimensions * sizeof(double));
    std::memcpy(writer.room_at(offsets[kPoints] + (first + k) * sizeof x, sizeof x), &x, sizeof x);
  }
  for (Int number = first; number < first + count; ++number)
    std::memcpy(writer.room_at(offsets[kConnectivity] + number * sizeof number, sizeof number), &number, sizeof number);
}

void frag_particles_write(const std::string& path, std::string_view names, In<grid::Cut> cut, In<char> draft,
                          In<Int> offsets, In<Int> before, AnyIn particles, Out<Int> written) {
  const Format format = format_of(path, "write");
  const std::size_t count = rt::element_count(particles.value);
  PartWriter writer(path, {draft.begin(), draft.end()});
  for (const RecordArray& array : arrays_of(format, particle_members(names, cut.value(), &particles.value), offsets))
    array.write(writer, {&particles.value, 1}, 0, 1, before.value(), count);
  if (format == Format::vtkhdf)
    write_points(writer, offsets, before.value(), particles.value.buffer(), cut.value().domain.dimensions);
  writer.finish();
  written = static_cast<Int>(count);
}

}  // namespace

FRAG_REGISTER(frag_particles_count);
FRAG_REGISTER_IMPURE(frag_particles_begin_file);
FRAG_REGISTER(frag_particles_write);

}  // namespace frag::fields

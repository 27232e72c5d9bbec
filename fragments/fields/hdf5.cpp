#include "fragments/fields/hdf5.hpp"

#include <hdf5.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

#include <frag/detail/number_type.hpp>

#include "fragments/saving.hpp"

namespace frag::fields::hdf5 {
namespace {

/// One use of the library, whose failures become the run's.
class Session {
 public:
  Session(const char* verb, std::string path) : verb_(verb), path_(std::move(path)) {
    H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    for (; !open_.empty(); open_.pop_back()) H5Idec_ref(open_.back());
    H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_);
  }

  [[noreturn]] void fail(const std::string& reason) const {
    rt::fail("cannot %s `%s`: %s", verb_, path_.c_str(), reason.c_str());
  }

  void check(std::int64_t status) const {
    if (status >= 0) return;
    std::string reason = "HDF5 has failed";
    const auto take_innermost = [](unsigned depth, const H5E_error2_t* error, void* text) {
      if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = std::string("HDF5: ") + error->desc;
      return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_innermost, &reason);
    fail(reason);
  }

  /// It is closed at the end.
  hid_t own(hid_t id) {
    check(id);
    return open_.emplace_back(id);
  }

  /// Reports what the destructor would not.
  void close() {
    for (; !open_.empty(); open_.pop_back()) check(H5Idec_ref(open_.back()));
  }

  hid_t space_of(const std::vector<std::uint64_t>& shape) {
    const std::vector<hsize_t> extents(shape.begin(), shape.end());
    return own(H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr));
  }

  /// Many parallel file systems have no locks.
  hid_t file_access() {
    const hid_t list = own(H5Pcreate(H5P_FILE_ACCESS));
#if H5_VERSION_GE(1, 12, 1) || (H5_VERSION_GE(1, 10, 7) && !H5_VERSION_GE(1, 11, 0))
    check(H5Pset_file_locking(list, false, true));
#endif
    return list;
  }

  /// Without the time of day, so that equal contents give equal bytes.
  hid_t creation(hid_t kind) {
    const hid_t list = own(H5Pcreate(kind));
    check(H5Pset_obj_track_times(list, false));
    return list;
  }

 private:
  static inline std::mutex library;

  std::scoped_lock<std::mutex> lock_{library};
  SizeLimitAsError limit_;
  const char* verb_;
  std::string path_;
  H5E_auto2_t printer_ = nullptr;
  void* printer_data_ = nullptr;
  std::vector<hid_t> open_;
};

std::array<std::pair<rt::ElementType, hid_t>, 11> number_types() {
  using rt::kNumberType;
  return {{{kNumberType<double>, H5T_NATIVE_DOUBLE},
           {kNumberType<float>, H5T_NATIVE_FLOAT},
           {kNumberType<long double>, H5T_NATIVE_LDOUBLE},
           {kNumberType<std::int64_t>, H5T_NATIVE_INT64},
           {kNumberType<std::int32_t>, H5T_NATIVE_INT32},
           {kNumberType<std::int16_t>, H5T_NATIVE_INT16},
           {kNumberType<std::int8_t>, H5T_NATIVE_INT8},
           {kNumberType<std::uint64_t>, H5T_NATIVE_UINT64},
           {kNumberType<std::uint32_t>, H5T_NATIVE_UINT32},
           {kNumberType<std::uint16_t>, H5T_NATIVE_UINT16},
           {kNumberType<std::uint8_t>, H5T_NATIVE_UINT8}}};
}

hid_t type_of(rt::ElementType element) {
  for (const auto& [ours, theirs] : number_types()) {
    if (ours == element) return theirs;
  }
  return H5I_INVALID_HID;
}

void write_attribute(Session& session, hid_t group, const Contents::Attribute& attribute) {
  const auto write = [&](hid_t type, hid_t space, const void* data) {
    const hid_t id = session.own(H5Acreate2(group, attribute.name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT));
    session.check(H5Awrite(id, type, data));
  };
  if (const auto* const text = std::get_if<std::string>(&attribute.value)) {
    const hid_t type = session.own(H5Tcopy(H5T_C_S1));
    session.check(H5Tset_size(type, text->size()));
    session.check(H5Tset_strpad(type, H5T_STR_NULLPAD));
    write(type, session.own(H5Screate(H5S_SCALAR)), text->data());
  } else if (const auto* const reals = std::get_if<std::vector<double>>(&attribute.value)) {
    write(H5T_NATIVE_DOUBLE, session.space_of({reals->size()}), reals->data());
  } else {
    const auto& integers = std::get<std::vector<std::int64_t>>(attribute.value);
    write(H5T_NATIVE_INT64, session.space_of({integers.size()}), integers.data());
  }
}

/// Where the one layer of an array is stored, of which `VTKHDF/PointData` shows two.
constexpr const char* kLayers = "/Layer/";

/// Adds a virtual dataset under the name in `dataset`, which repeats the stored one.
void show_layers(Session& session, hid_t root, const Contents::Dataset& dataset, const std::string& stored) {
  std::vector<std::uint64_t> shape = dataset.shape;
  std::replace(shape.begin(), shape.begin() + 3, 1, 2);
  const hid_t whole = session.space_of(shape);
  const hid_t list = session.creation(H5P_DATASET_CREATE);
  const std::vector<hsize_t> extents(dataset.shape.begin(), dataset.shape.end());
  for (unsigned corner = 0; corner < 8; ++corner) {
    const std::array<hsize_t, 4> first{corner & 1U, corner >> 1 & 1U, corner >> 2};
    if (!std::equal(first.begin(), first.begin() + 3, extents.begin(),
                    [](hsize_t at, hsize_t n) { return at == 0 || n == 1; }))
      continue;
    session.check(H5Sselect_hyperslab(whole, H5S_SELECT_SET, first.data(), nullptr, extents.data(), nullptr));
    session.check(H5Pset_virtual(list, whole, ".", stored.c_str(), session.space_of(dataset.shape)));
  }
  session.own(H5Dcreate2(root, dataset.name.c_str(), type_of(dataset.element), whole, H5P_DEFAULT, list, H5P_DEFAULT));
}

/// Returns where its data begin.
std::int64_t create_dataset(Session& session, hid_t root, const Contents::Dataset& dataset) {
  const hid_t list = session.creation(H5P_DATASET_CREATE);
  session.check(H5Pset_alloc_time(list, H5D_ALLOC_TIME_EARLY));
  session.check(H5Pset_fill_time(list, H5D_FILL_TIME_NEVER));
  const std::vector<hsize_t> chunk(dataset.chunk.begin(), dataset.chunk.end());
  if (!chunk.empty()) session.check(H5Pset_chunk(list, static_cast<int>(chunk.size()), chunk.data()));
  const std::string name =
      dataset.doubles_layers ? kLayers + dataset.name.substr(dataset.name.find('/') + 1) : dataset.name;
  const hid_t type = type_of(dataset.element);
  const hid_t space = session.space_of(dataset.shape);
  const hid_t id = session.own(H5Dcreate2(root, name.c_str(), type, space, H5P_DEFAULT, list, H5P_DEFAULT));
  if (!dataset.bytes.empty()) session.check(H5Dwrite(id, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, dataset.bytes.data()));
  if (dataset.doubles_layers) show_layers(session, root, dataset, name);
  if (chunk.empty()) return static_cast<std::int64_t>(H5Dget_offset(id));

  // The format of HDF5 1.10 gives such chunks an "implicit index", which is the order that `Dataset::chunk` promises.
  H5D_chunk_index_t index{};
  session.check(H5Dget_chunk_index_type(id, &index));
  if (index != H5D_CHUNK_IDX_NONE && index != H5D_CHUNK_IDX_SINGLE) session.fail("HDF5 has scattered its chunks");
  haddr_t address = 0;
  session.check(H5Dget_chunk_info(id, space, 0, nullptr, nullptr, &address, nullptr));
  return static_cast<std::int64_t>(address);
}

bool has_link(hid_t file, const std::string& name) { return H5Lexists(file, name.c_str(), H5P_DEFAULT) > 0; }

struct OpenArray {
  OpenArray(Session& session, const std::string& path, const std::string& name) {
    const npy::InputFile readable(path.c_str());
    file = session.own(H5Fopen(path.c_str(), H5F_ACC_RDONLY, session.file_access()));
    const std::array places{kLayers + name, "VTKHDF/PointData/" + name, name};
    const auto* const place =
        std::ranges::find_if(places, [&](const std::string& link) { return has_link(file, link); });
    if (place == places.end()) session.fail("it has no array `" + name + '`');
    is_point_data = *place != name;
    dataset = session.own(H5Dopen2(file, place->c_str(), H5P_DEFAULT));
    space = session.own(H5Dget_space(dataset));
  }

  hid_t file;
  hid_t dataset;
  hid_t space;
  bool is_point_data;
};

}  // namespace

bool is_available() { return true; }

std::vector<std::int64_t> lay_out_file(const std::string& path, const std::string& draft, const Contents& contents) {
  Session session("write", path);
  const hid_t access = session.file_access();
  session.check(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110));
  const hid_t file = session.own(H5Fcreate(draft.c_str(), H5F_ACC_TRUNC, session.creation(H5P_FILE_CREATE), access));
  const hid_t timeless = session.creation(H5P_GROUP_CREATE);
  const hid_t root = session.own(H5Gcreate2(file, "VTKHDF", H5P_DEFAULT, timeless, H5P_DEFAULT));
  session.own(H5Gcreate2(root, "PointData", H5P_DEFAULT, timeless, H5P_DEFAULT));
  for (const Contents::Attribute& attribute : contents.attributes) write_attribute(session, root, attribute);

  if (std::ranges::any_of(contents.datasets, &Contents::Dataset::doubles_layers))
    session.own(H5Gcreate2(file, kLayers, H5P_DEFAULT, timeless, H5P_DEFAULT));

  std::vector<std::int64_t> offsets;
  for (const Contents::Dataset& dataset : contents.datasets) offsets.push_back(create_dataset(session, root, dataset));
  session.close();
  return offsets;
}

Array find_array(const std::string& path, const std::string& name) {
  Session session("read", path);
  const OpenArray array(session, path, name);
  std::array<hsize_t, H5S_MAX_RANK> extents{};
  const int rank = H5Sget_simple_extent_dims(array.space, extents.data(), nullptr);
  session.check(rank);
  return {{extents.begin(), extents.begin() + rank}, array.is_point_data};
}

rt::Value read_box(const std::string& path, const std::string& name, const npy::Box& box) {
  Session session("read", path);
  const OpenArray array(session, path, name);
  const hid_t stored = session.own(H5Dget_type(array.dataset));
  const H5T_class_t kind = H5Tget_class(stored);
  if (kind != H5T_FLOAT && kind != H5T_INTEGER)
    session.fail("its array `" + name + "` holds neither reals nor integers");
  const auto size = static_cast<std::uint32_t>(H5Tget_size(stored));
  rt::ElementType element{
      H5Tget_sign(stored) == H5T_SGN_NONE ? rt::ElementKind::unsigned_integer : rt::ElementKind::signed_integer, size};
  if (kind == H5T_FLOAT) element = {rt::ElementKind::floating, std::max<std::uint32_t>(size, sizeof(float))};
  if (type_of(element) < 0) session.fail("its array `" + name + "` has numbers of " + std::to_string(size) + " bytes");

  rt::Value block = rt::Value::block(box.size(), element);
  const std::vector<hsize_t> first(box.first.begin(), box.first.end());
  const std::vector<hsize_t> extents(box.extents.begin(), box.extents.end());
  if (!first.empty())
    session.check(H5Sselect_hyperslab(array.space, H5S_SELECT_SET, first.data(), nullptr, extents.data(), nullptr));
  session.check(H5Dread(array.dataset, type_of(element), session.space_of(box.extents), array.space, H5P_DEFAULT,
                        block.buffer().data()));
  return block;
}

}  // namespace frag::fields::hdf5

// What the files of grids and of particles share: their format, and the members' way from a block into a draft.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <frag/detail/number_type.hpp>

#include "fragments/fields/hdf5.hpp"
#include "fragments/fields/members.hpp"
#include "fragments/saving.hpp"

namespace frag::fields {

enum class Format : std::uint8_t { npy, vtkhdf };

/// By the path's ending. Fails for an unknown one, and for HDF5 in a build without it.
Format format_of(const std::string& path, const char* verb);

/// Begins a .npy file with the saved members, in an array of that shape. Returns where its data start.
std::vector<std::int64_t> lay_out_npy(const std::string& path, const std::string& draft,
                                      std::span<const Member> members, std::vector<std::uint64_t> shape);

/// Adds the time, and for each saved member an array that is laid out like `model`. These come last.
void add_point_data(hdf5::Contents& contents, std::span<const Member> members, const hdf5::Contents::Dataset& model,
                    double time);

/// An array of a file, whose records are padded like a structure of these members. A .npy file has one, and HDF5 one a
/// member.
struct RecordArray {
  std::uint64_t offset = 0;
  std::vector<std::pair<Member, std::size_t>> members;  ///< Each with its place in a record.
  std::size_t record_bytes = 0;
  bool has_padding = false;

  /// Writes the records `first` to `first + count - 1`, from the elements of the fields at `start`, `start + step`...
  void write(PartWriter& writer, std::span<const rt::Value> fields, std::size_t start, std::size_t step,
             std::uint64_t first, std::size_t count) const;
};

/// `offsets` end with those of the members' arrays.
std::vector<RecordArray> arrays_of(Format format, std::span<const Member> members,
                                   std::span<const std::int64_t> offsets);

}  // namespace frag::fields

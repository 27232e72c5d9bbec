// A .npy file of doubles that all ranks read or write together, through MPI-IO. Each has a run of its elements.
#pragma once

#include <fmt/format.h>
#include <mpi.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace twin {

/// The doubles of a rank, as the middle of an array that has a halo around it.
struct Part {
  Part(const std::vector<int>& own, const std::vector<int>& halo, std::int64_t doubles_before)
      : before(doubles_before) {
    std::vector<int> stored = own;
    for (std::size_t axis = 0; axis < own.size(); ++axis) stored[axis] += 2 * halo[axis];
    MPI_Type_create_subarray(static_cast<int>(own.size()), stored.data(), own.data(), halo.data(), MPI_ORDER_C,
                             MPI_DOUBLE, &type);
    MPI_Type_commit(&type);
  }
  ~Part() { MPI_Type_free(&type); }

  MPI_Datatype type = MPI_DATATYPE_NULL;
  std::int64_t before;
};

inline MPI_File open_file(const std::string& path, int mode) {
  MPI_File file = MPI_FILE_NULL;
  if (MPI_File_open(MPI_COMM_WORLD, path.c_str(), mode, MPI_INFO_NULL, &file) != MPI_SUCCESS)
    throw std::runtime_error("cannot open " + path);
  return file;
}

/// `descr` and `shape` are Python's text. Like ours, the file is on the disk afterwards.
inline void save_npy(const std::string& path, const std::string& descr, const std::string& shape, const Part& part,
                     const void* data) {
  std::string header = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({}), }}", descr, shape);
  header.resize((header.size() + 10) / 64 * 64 + 53, ' ');
  header = fmt::format("\x93NUMPY\1{0}{1}{0}{2}\n", '\0', static_cast<char>(header.size() + 1), header);
  MPI_File file = open_file(path, MPI_MODE_CREATE | MPI_MODE_WRONLY);
  MPI_File_set_size(file, 0);
  if (part.before == 0)
    MPI_File_write_at(file, 0, header.data(), static_cast<int>(header.size()), MPI_CHAR, MPI_STATUS_IGNORE);
  MPI_File_write_at_all(file, std::ssize(header) + 8 * part.before, data, 1, part.type, MPI_STATUS_IGNORE);
  MPI_File_sync(file);
  MPI_File_close(&file);
}

}  // namespace twin

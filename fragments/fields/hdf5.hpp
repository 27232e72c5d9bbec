// What the modules ask of the HDF5 library. It only lays a file out, and the workers then write the arrays themselves.
// So it needs no parallel build, and only one thread of a process is ever inside it.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "fragments/npy/box.hpp"

namespace frag::fields::hdf5 {

/// False in a build without the library. The other functions must not be called then.
bool is_available();

/// A file in the VTKHDF form. Names are relative to its group `VTKHDF`.
struct Contents {
  struct Attribute {
    std::string name;
    std::variant<std::string, std::vector<std::int64_t>, std::vector<double>> value;
  };
  struct Dataset {
    std::string name;
    rt::ElementType element;  ///< Of real numbers.
    std::vector<std::uint64_t> shape;
    std::string bytes;  ///< Empty for one that the workers write.
    /// If not empty, it is stored in chunks of this shape, which follow each other in C order without gaps.
    std::vector<std::uint64_t> chunk;
    /// Readers see two equal layers along each of its first three axes that has one element. One is stored.
    bool doubles_layers = false;
  };

  std::vector<Attribute> attributes;
  std::vector<Dataset> datasets;
};

/// Writes all but the workers' arrays into the draft, and returns where each dataset begins.
std::vector<std::int64_t> lay_out_file(const std::string& path, const std::string& draft, const Contents& contents);

struct Array {
  std::vector<std::uint64_t> shape;
  bool has_x_last = false;  ///< It is point data of an image.
};

// `name` is an array of VTKHDF point data, or a dataset at the top of the file. These fail with `path`.
Array find_array(const std::string& path, const std::string& name);
rt::Value read_box(const std::string& path, const std::string& name, const npy::Box& box);

}  // namespace frag::fields::hdf5

#include <stdexcept>

#include "fragments/fields/hdf5.hpp"

namespace frag::fields::hdf5 {
namespace {

[[noreturn]] void refuse_call() { throw std::logic_error("this build has no HDF5"); }

}  // namespace

bool is_available() { return false; }

std::vector<std::int64_t> lay_out_file(const std::string& /*path*/, const std::string& /*draft*/,
                                       const Contents& /*contents*/) {
  refuse_call();
}
Array find_array(const std::string& /*path*/, const std::string& /*name*/) { refuse_call(); }
rt::Value read_box(const std::string& /*path*/, const std::string& /*name*/, const npy::Box& /*box*/) { refuse_call(); }

}  // namespace frag::fields::hdf5

// Code fragments in C and Fortran. Those languages cannot inspect a function's type, so mdl-fragc finds its parameters,
// and writes a C++ function around it which is registered like any other.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/driver/files.hpp"

namespace frag::driver {

struct CKernel {
  std::string name;    ///< For imports.
  std::string symbol;  ///< Fortran's differs from that in case.
  std::string purity;  ///< `pure`, `reading` or `impure`.
  std::string file;
  int line = 0;
  bool is_fortran = false;
  std::vector<std::string> parameters;  ///< Their types in C, without aliases and `const`.
};

// These throw if a function is registered that cannot be.

/// Those with the `FRAG_REGISTER` of <frag/fragment.h>, in an object, an archive or a shared library.
std::vector<CKernel> kernels_in_binary(const fs::path& binary, std::string_view bytes);
/// Those with `!$frag register`. `prototypes` is what gfortran's -fc-prototypes has printed.
std::vector<CKernel> kernels_in_fortran(const fs::path& source, const fs::path& object, const std::string& prototypes);

std::string registrations_of(const std::vector<CKernel>& kernels);

}  // namespace frag::driver

// Holds a specification to what specification.hpp promises, by trying parameters and listing every address.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lang/medley/specification.hpp"

namespace frag::lang::medley::test {

/// "m@4", for element 4 of `m`: the values of `content` in order, with each `[..]` whole and pointers of length 2.
std::vector<std::string> elements(const Task& task, const Content& content,
                                  const std::vector<std::int64_t>& parameters);

/// Throws `std::logic_error` at a broken promise. Returns how many settings of the parameters met the requirements
/// and were small enough to try.
int check_promises(const Specification& specification);

}  // namespace frag::lang::medley::test

// The evaluator's answer for a random program.
#pragma once

#include <string>

namespace frag::oracle {

/// What the text of a program that imports the functions of kernels.cpp prints. Throws if it is not valid.
std::string reference_output(const std::string& program);

}  // namespace frag::oracle

// The evaluator's answer for a random program.
#pragma once

#include <map>
#include <string>

#include "compiler/tests/oracle/evaluator/evaluator.hpp"

namespace frag::oracle {

/// For the text of a program that imports the functions of kernels.cpp.
Legacy reference_legacy(const std::string& program, const std::map<std::string, Datum>& settings = {},
                        int most_activations = kMostActivations);

}  // namespace frag::oracle

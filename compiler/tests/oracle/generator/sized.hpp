// Random programs whose sizes are parameters, for checks of cost. Each advances an array of blocks, step by step or
// just once, and reads it in one of `all_forms()`. The seed chooses all that is around that read.
#pragma once

#include <climits>
#include <set>
#include <span>
#include <string>

#include "compiler/tests/oracle/generator/forms.hpp"

namespace frag::oracle {

struct SizedProgram {
  std::string subs;              ///< The entry has the name of the form.
  std::set<std::string> traits;  ///< The names of its forms, and of the choices made for it.
  /// For how many steps in a row a cell reads the same cells.
  int steady_steps = INT_MAX;
};

/// With an even seed, it may read in a second form too.
SizedProgram write_sized_program(int seed, const Form& form);

/// One .fa file with a program for each form. Its parameter `form` chooses which one runs, by default the first.
std::string generate_sized_programs(int seed, std::span<const Form> forms);

}  // namespace frag::oracle

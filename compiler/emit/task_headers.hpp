// The C++ face of a specification: a structure for each task, and the `MDL_` functions.
#pragma once

#include <functional>
#include <string>

#include "lang/medley/specification.hpp"

namespace frag::compiler {

/// The structures, and the declarations of `MDL_Main`. It starts with the `#include` that they need.
std::string task_types(const lang::medley::Specification& specification);

/// Statements that make the task's structure from `self` and `addresses`, and call `MDL_Main`. `code` gives an
/// expression as C++.
std::string main_body(const lang::medley::Specification& specification, const lang::medley::Task& task,
                      const std::function<std::string(const lang::Expr&)>& code);

}  // namespace frag::compiler

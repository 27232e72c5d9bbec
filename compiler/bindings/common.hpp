// What the bindings of all languages need.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "lang/program/program.hpp"

namespace frag::compiler {

using Exported = lang::Export::Parameter;

/// Names of one scope. A name that the language or an earlier one has taken gets underscores at its end.
class HostNames {
 public:
  /// Fortran ignores case, and limits the length.
  enum class Rules : bool { usual, fortran };

  /// `reserved` has spaces between its words.
  explicit HostNames(std::string_view reserved, Rules rules = Rules::usual);

  std::string add(std::string name);
  std::vector<std::string> add_parameters(const lang::Export& exported);

 private:
  Rules rules_;
  std::set<std::string> taken_;
};

/// The export's comment, with each line after `start`. No line can join the next or end the comment.
std::string commented(const lang::Export& exported, std::string_view start);

}  // namespace frag::compiler

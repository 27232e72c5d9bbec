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
  enum class Case : bool { matters, is_ignored };

  /// `reserved` has spaces between its words.
  explicit HostNames(std::string_view reserved, Case letters = Case::matters);

  std::string add(std::string name);
  std::vector<std::string> add_parameters(const lang::Export& exported);

 private:
  Case case_;
  std::set<std::string> taken_;
};

/// The one of these that is for the type of a parameter which is no array.
std::string by_type(const Exported& parameter, std::string_view integer, std::string_view real,
                    std::string_view string);

/// `float`, or `int32_t`.
std::string element_in_c(const Exported& parameter);

/// The export's comment, with each line after `start`. No line can join the next or end the comment.
std::string commented(const lang::Export& exported, std::string_view start);

}  // namespace frag::compiler

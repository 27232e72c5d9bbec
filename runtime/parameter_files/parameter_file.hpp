// The TOML files of `--parameters` and `--save-parameters`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <frag/detail/parameters.hpp>

namespace frag::rt {

struct FileSetting {
  int parameter;
  std::string text;  ///< Its value, as on a command line.
  Location location;
};

/// `path` must outlive the result, and the UsageError that is thrown for a mistake.
std::vector<FileSetting> read_parameter_file(const char* path, std::string_view text, Table<ParameterInfo> parameters);

/// It sets every parameter. Throws UsageError for a string that is not UTF-8.
std::string parameter_file_text(Table<ParameterInfo> parameters, const Value* values);

}  // namespace frag::rt

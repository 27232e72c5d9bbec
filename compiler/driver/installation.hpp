// What is installed beside the running program, which is mdl-fragc or the language server, and how both load programs.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "configuration.hpp"
#include "lang/check/front_end.hpp"

namespace frag::driver {

inline std::filesystem::path installed(std::string_view relative) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / relative;
}

/// Of the code fragments that the standard modules import.
inline std::filesystem::path fragments_library() { return installed(configuration::kFragmentsLibrary); }

/// From the values of `-I` and of `-D`. The standard modules are searched last.
inline lang::LoadOptions load_options(const std::vector<std::string>& include_folders,
                                      const std::vector<std::string>& macros) {
  lang::LoadOptions load{.search_folders = include_folders};
  load.search_folders.push_back(installed(configuration::kModuleFolder));
  for (const std::string& macro : macros) {
    const std::size_t equals = macro.find('=');
    load.macros.emplace_back(macro.substr(0, equals), equals == std::string::npos ? "1" : macro.substr(equals + 1));
  }
  return load;
}

}  // namespace frag::driver

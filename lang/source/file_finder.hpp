// Finds and reads the files that `#include` and `use` name.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lang/source/diagnostics.hpp"
#include "lang/source/source.hpp"

namespace frag::lang {

/// The same for every spelling of a path, also if there is no such file yet.
std::string canonical_path(const std::filesystem::path& path);

/// The texts that an editor holds, by their `canonical_path`. They count instead of what is on the disk.
using UnsavedFiles = std::map<std::string, std::string>;

/// A file gets one number however its path is spelled, and is read once.
class FileFinder {
 public:
  /// `root` is the file that is in `sources` already. `unsaved` may be null.
  FileFinder(std::uint32_t root, std::vector<std::string> folders, const UnsavedFiles* unsaved, Sources& sources,
             Diagnostics& diagnostics);

  /// Both look beside the file of `where` and then in the folders, and report a failure at `where`.
  std::optional<std::uint32_t> open_module(std::string_view name, Span where) { return open(name, where, false); }
  /// Looks in the working directory last, which is the one place where LuNA looks.
  std::optional<std::uint32_t> open_include(std::string_view name, Span where) { return open(name, where, true); }

 private:
  std::optional<std::uint32_t> open(std::string_view name, Span where, bool in_working_directory);
  std::optional<std::uint32_t> read(const std::string& path, Span where);
  [[nodiscard]] const std::string* unsaved_text(const std::filesystem::path& path) const;

  std::vector<std::string> folders_;
  const UnsavedFiles* unsaved_;
  Sources& sources_;
  Diagnostics& diagnostics_;
  std::map<std::string, std::uint32_t> by_canonical_path_;
};

}  // namespace frag::lang

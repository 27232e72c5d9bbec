// The files that the editor has open, and the programs to which they belong.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "compiler/server/places.hpp"
#include "lang/check/unit.hpp"

namespace frag::server {

/// A program as far as it parses. Its own file has the number 0.
struct Parsed {
  lang::Sources sources;
  lang::Units units;

  [[nodiscard]] std::optional<std::uint32_t> number_of(const std::string& key) const;
};

/// A file's key is its `lang::canonical_path`, which is the same however the editor or a `use` spells it.
class Workspace {
 public:
  struct Document {
    std::string uri;
    std::string path;  ///< As the editor has it: what a symbolic link uses is looked for beside the link.
    std::int64_t version = 0;
  };

  /// Takes the values of `-I` and `-D`.
  void configure(const std::vector<std::string>& include_folders, const std::vector<std::string>& macros);

  /// Returns the key. A buffer that has no file yet gets a path from its language.
  std::string open(const std::string& uri, std::string_view language, std::int64_t version, std::string text);
  void change(const std::string& key, std::int64_t version, std::string text);
  void close(const std::string& key);

  /// By their keys.
  [[nodiscard]] const std::map<std::string, Document>& documents() const { return documents_; }
  /// Nothing unless it is open.
  [[nodiscard]] std::optional<std::string> key_of(const std::string& uri) const;
  [[nodiscard]] std::string uri_of(const std::string& key) const;

  [[nodiscard]] lang::LoadOptions load_options() const;
  /// What the editor holds, or else what is on the disk. Empty if it cannot be read.
  [[nodiscard]] std::string text_of(const std::string& path) const;
  /// Where the C++ of the program in this file may be: its own folder, and those of `-I`.
  [[nodiscard]] std::vector<std::filesystem::path> folders_of(std::string_view path) const;

  /// The program in which an open document is to be read. A file that is written to be included may need the macros and
  /// subs of its includer. So one without a `main` belongs to an open file, or one beside it, that includes it.
  [[nodiscard]] Parsed program_of(const std::string& key) const;

  [[nodiscard]] std::uint32_t offset_of(const std::string& key, std::string_view parsed_text, Point point) const;
  /// The protocol's `Location`.
  [[nodiscard]] nlohmann::json location_of(lang::Span span, const lang::Sources& sources) const;

 private:
  [[nodiscard]] Parsed parse(const std::string& path) const;
  [[nodiscard]] std::vector<std::string> neighbours_of(std::string_view path) const;
  /// The editor counts a byte-order mark that it has sent, but `lang::Sources` drops it.
  [[nodiscard]] std::size_t hidden_units(const std::string& key, std::size_t line) const;

  std::vector<std::string> include_folders_;
  std::vector<std::string> macros_;
  std::map<std::string, Document> documents_;
  lang::UnsavedFiles texts_;
};

/// The regular files of a folder that have one of these endings, in order. None if it cannot be read.
std::vector<std::string> files_in(const std::filesystem::path& folder, const std::vector<std::string_view>& extensions);

}  // namespace frag::server

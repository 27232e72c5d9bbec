#include "compiler/server/workspace.hpp"

#include <algorithm>
#include <fstream>
#include <set>
#include <sstream>
#include <utility>

#include <nlohmann/json.hpp>

#include "compiler/driver/installation.hpp"
#include "lang/medley/syntax.hpp"

namespace frag::server {
namespace {

namespace fs = std::filesystem;

/// Whether the file is a whole program, a library or a specification.
bool stands_alone(const lang::Unit& unit) {
  if (unit.specification) return !unit.specification->tasks.empty();
  const auto is_main = [](const lang::syntax::Declared& each) { return each.is_routine() && each.text == "main"; };
  return !unit.tree.exports.empty() || std::ranges::any_of(unit.tree.outline, is_main);
}

}  // namespace

std::optional<std::uint32_t> Parsed::number_of(const std::string& key) const {
  for (std::uint32_t file = 0; file < sources.size(); ++file) {
    if (lang::canonical_path(sources.path(file)) == key) return file;
  }
  return std::nullopt;
}

std::vector<std::string> files_in(const fs::path& folder, const std::vector<std::string_view>& extensions) {
  std::vector<std::string> paths;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const auto has = [&](std::string_view extension) { return lang::has_extension(entry.path().native(), extension); };
    if (std::ranges::any_of(extensions, has) && entry.is_regular_file(error)) paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

void Workspace::configure(const std::vector<std::string>& include_folders, const std::vector<std::string>& macros) {
  include_folders_ = include_folders;
  macros_ = macros;
}

std::string Workspace::open(const std::string& uri, std::string_view language, std::int64_t version, std::string text) {
  const std::string path = path_of_uri(uri).value_or(fs::absolute(uri + (language == "medley" ? ".mdl" : ".fa")));
  std::string key = lang::canonical_path(path);
  documents_[key] = {uri, path};
  change(key, version, std::move(text));
  return key;
}

void Workspace::change(const std::string& key, std::int64_t version, std::string text) {
  documents_.at(key).version = version;
  texts_[key] = std::move(text);
}

void Workspace::close(const std::string& key) {
  documents_.erase(key);
  texts_.erase(key);
}

std::optional<std::string> Workspace::key_of(const std::string& uri) const {
  const auto found = std::ranges::find_if(documents_, [&](const auto& entry) { return entry.second.uri == uri; });
  return found == documents_.end() ? std::nullopt : std::optional(found->first);
}

std::string Workspace::uri_of(const std::string& key) const {
  const auto found = documents_.find(key);
  return found == documents_.end() ? uri_of_path(key) : found->second.uri;
}

lang::LoadOptions Workspace::load_options() const {
  lang::LoadOptions options = driver::load_options(include_folders_, macros_);
  options.needs_main = false;
  options.unsaved = &texts_;
  return options;
}

std::string Workspace::text_of(const std::string& path) const {
  if (const auto found = texts_.find(lang::canonical_path(path)); found != texts_.end()) return found->second;
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(text).str();
}

std::vector<fs::path> Workspace::folders_of(std::string_view path) const {
  std::vector<fs::path> folders{fs::path(path).parent_path()};
  folders.insert(folders.end(), include_folders_.begin(), include_folders_.end());
  return folders;
}

Parsed Workspace::parse(const std::string& path) const {
  Parsed parsed;
  parsed.units = lang::parse_despite_errors(parsed.sources.add(path, text_of(path)), load_options(), parsed.sources);
  return parsed;
}

std::vector<std::string> Workspace::neighbours_of(std::string_view path) const {
  std::vector<std::string> paths;
  for (const auto& [key, document] : documents_) paths.push_back(document.path);
  for (std::string& beside : files_in(fs::path(path).parent_path(), {".fa", ".mdl"})) {
    // A .fa file may also be a genome of gigabytes.
    constexpr std::uintmax_t kLongestIncluder = 1 << 20;
    if (std::error_code error; fs::file_size(beside, error) <= kLongestIncluder) paths.push_back(std::move(beside));
  }
  return paths;
}

Parsed Workspace::program_of(const std::string& key) const {
  Parsed program = parse(documents_.at(key).path);
  std::set<std::string> tried{key};
  const auto move_to_includer = [&] {
    const std::string name = fs::path(program.sources.path(0)).filename().string() + '"';
    for (const std::string& path : neighbours_of(program.sources.path(0))) {
      if (text_of(path).find(name) == std::string::npos || !tried.insert(lang::canonical_path(path)).second) continue;
      Parsed outer = parse(path);
      const std::optional<std::uint32_t> file = outer.number_of(key);
      if (!file || outer.units.contains(*file)) continue;  // It is used, and not included.
      program = std::move(outer);
      return true;
    }
    return false;
  };
  while (!stands_alone(program.units.at(0)) && move_to_includer()) continue;
  return program;
}

std::size_t Workspace::hidden_units(const std::string& key, std::size_t line) const {
  const auto found = texts_.find(key);
  return line == 0 && found != texts_.end() && found->second.starts_with("\xEF\xBB\xBF") ? 1 : 0;
}

std::uint32_t Workspace::offset_of(const std::string& key, std::string_view parsed_text, Point point) const {
  point.character -= std::min(point.character, hidden_units(key, point.line));
  return offset_at(parsed_text, point);
}

nlohmann::json Workspace::location_of(lang::Span span, const lang::Sources& sources) const {
  const std::string key = lang::canonical_path(sources.path(span.file));
  const auto position = [&](std::uint32_t offset) {
    const auto [line, character] = point_at(sources.text(span.file), offset);
    return nlohmann::json{{"line", line}, {"character", character + hidden_units(key, line)}};
  };
  return {{"uri", uri_of(key)}, {"range", {{"start", position(span.begin)}, {"end", position(span.end)}}}};
}

}  // namespace frag::server

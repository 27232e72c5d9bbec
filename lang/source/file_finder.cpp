#include "lang/source/file_finder.hpp"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <utility>

#include "lang/source/limits.hpp"

namespace frag::lang {

namespace fs = std::filesystem;

std::string canonical_path(const fs::path& path) {
  std::error_code error;
  const fs::path canonical = fs::weakly_canonical(path, error);
  return (error ? path : canonical).string();
}

FileFinder::FileFinder(std::uint32_t root, std::vector<std::string> folders, const UnsavedFiles* unsaved,
                       Sources& sources, Diagnostics& diagnostics)
    : folders_(std::move(folders)), unsaved_(unsaved), sources_(sources), diagnostics_(diagnostics) {
  by_canonical_path_.emplace(canonical_path(sources.path(root)), root);
}

std::optional<std::uint32_t> FileFinder::open(std::string_view name, Span where, bool in_working_directory) {
  std::vector<fs::path> folders{fs::path(sources_.path(where.file)).parent_path()};
  folders.insert(folders.end(), folders_.begin(), folders_.end());
  if (in_working_directory && !folders.front().empty()) folders.emplace_back();

  std::string searched;
  std::string hint;
  for (const fs::path& folder : folders) {
    std::error_code error;
    if (fs::is_regular_file(folder / name, error) || unsaved_text(folder / name) != nullptr) {
      const std::optional<std::uint32_t> file = read((folder / name).string(), where);
      if (file) sources_.add_link({where, *file});
      return file;
    }
    if (fs::is_regular_file((folder / name) += ".fa", error)) hint = fmt::format("; did you mean `{}.fa`?", name);
    if (!searched.empty()) searched += " or ";
    searched += folder.empty() ? "the working directory" : fmt::format("`{}`", folder.string());
  }
  diagnostics_.error(Diag::unreadable_file, where, "cannot find the file `{}` in {}{}", name, searched, hint);
  return std::nullopt;
}

const std::string* FileFinder::unsaved_text(const fs::path& path) const {
  if (unsaved_ == nullptr) return nullptr;
  const auto found = unsaved_->find(canonical_path(path));
  return found == unsaved_->end() ? nullptr : &found->second;
}

std::optional<std::uint32_t> FileFinder::read(const std::string& path, Span where) {
  const std::string key = canonical_path(path);
  if (const auto known = by_canonical_path_.find(key); known != by_canonical_path_.end()) return known->second;
  if (const std::string* const text = unsaved_text(path)) return by_canonical_path_[key] = sources_.add(path, *text);

  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (!error && size > kMaxTextBytes) {
    diagnostics_.error(Diag::limit_exceeded, where, "`{}` is larger than {} MiB", path, kMaxTextBytes >> 20);
    return std::nullopt;
  }
  std::string text(error ? 0 : size, '\0');
  if (!error && !std::ifstream(path, std::ios::binary).read(text.data(), static_cast<std::streamsize>(size))) {
    error.assign(errno != 0 ? errno : EIO, std::generic_category());
  }
  if (error) {
    diagnostics_.error(Diag::unreadable_file, where, "cannot read `{}`: {}", path, error.message());
    return std::nullopt;
  }
  return by_canonical_path_[key] = sources_.add(path, std::move(text));
}

}  // namespace frag::lang

#include "compiler/driver/files.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>

namespace frag::driver {
namespace {

bool is_stream(const fs::path& path) { return fs::is_other(path); }

/// The file that a rename must replace.
fs::path resolve(const fs::path& path) { return fs::weakly_canonical(fs::absolute(path)); }

}  // namespace

void fail(std::string_view verb, const fs::path& path, int cause) {
  throw std::system_error(cause, std::generic_category(), fmt::format("cannot {} `{}`", verb, path.string()));
}

void require_readable(const fs::path& path) {
  if (access(path.c_str(), R_OK) != 0) fail("read", path);
  if (fs::is_directory(path)) fail("read", path, EISDIR);
}

void require_writable(const fs::path& path) {
  if (access(path.c_str(), F_OK) != 0 && errno != ENOENT) fail("write", path);
  if (fs::is_directory(path)) fail("write", path, EISDIR);
  if (access((is_stream(path) ? path : resolve(path).parent_path()).c_str(), W_OK) != 0) fail("write", path);
}

std::string read_file(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) fail("read", path);
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

void write_file(const fs::path& path, std::string_view text) {
  std::ofstream file(path, std::ios::binary);
  file << text;
  file.close();
  if (!file) fail("write", path);
}

void publish(const fs::path& finished, const fs::path& destination) {
  if (is_stream(destination)) return write_file(destination, read_file(finished));

  const fs::path target = resolve(destination);
  const TemporaryFolder beside(target.parent_path());  // A rename cannot cross file systems.
  std::error_code error;
  fs::copy_file(finished, beside / "new", error);
  if (!error) fs::rename(beside / "new", target, error);
  if (error) fail("write", destination, error.value());
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  std::string pattern = fs::absolute(parent) / "mdl-fragc-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) fail("make a temporary folder in", parent);
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace frag::driver

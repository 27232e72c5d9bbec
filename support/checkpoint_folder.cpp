#include "support/checkpoint_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <thread>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/checksum.hpp"
#include "support/plain_file.hpp"

namespace frag::checkpoint {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Chunk, owner, rank, offset, bytes, checksum)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CutLoop, path, origin, finished, also_finished, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PathAndText, path, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Series::Position, bytes, rows)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Series::Part, path, start)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Series, path, head, tail, count_at, end, parts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Output, lines_out, lines, rows, series, saves)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Parameter, name, text, is_read_by_cpp)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SavedName, spelling, elements, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Identity, program, fingerprint, parameters, ranks, workers, cache_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest, identity, is_finished, loops, chunks, names, output)

namespace {

namespace fs = std::filesystem;
using Mode = PlainFile::Mode;

constexpr int kVersion = 1;
constexpr std::string_view kFormat = "mdl-frag-checkpoint ";
constexpr std::string_view kPrefix = "checkpoint-";
constexpr std::string_view kPartial = ".partial";
constexpr std::string_view kManifest = "manifest";
constexpr std::string_view kData = "rank-";

/// Of a name that is the prefix, a number and the suffix.
std::optional<int> number_in(std::string_view name, std::string_view prefix, std::string_view suffix = {}) {
  int number = 0;
  if (!name.starts_with(prefix)) return std::nullopt;
  const auto [rest, error] = std::from_chars(name.begin() + prefix.size(), name.end(), number);
  const bool fits = error == std::errc() && number < INT32_MAX && std::string_view(rest, name.end()) == suffix;
  return fits ? std::optional(number) : std::nullopt;
}

/// It covers the version too, so that damage cannot pass for a newer format.
std::string first_line(std::string_view rest) { return fmt::format("{}{:016x}\n", kFormat, checksum_of(rest)); }

void check(const std::error_code& error, std::string_view verb, const fs::path& path) {
  if (error) throw std::system_error(error, fmt::format("cannot {} `{}`", verb, path.string()));
}

std::vector<fs::path> entries_of(const fs::path& folder, std::error_code& error) {
  return {fs::directory_iterator(folder, error), fs::directory_iterator()};
}

void refuse_single_checkpoint(const fs::path& folder) {
  const fs::path named = (folder / "").parent_path();
  if (std::error_code ignored; number_in(named.filename().string(), kPrefix) && fs::exists(named / kManifest, ignored))
    throw std::runtime_error(fmt::format("`{}` is one checkpoint; name the folder that it is in", named.string()));
}

void remove_files(const fs::path& checkpoint) {
  std::error_code ignored;
  for (const fs::path& file : entries_of(checkpoint, ignored)) {
    if (file.filename() == kManifest || number_in(file.filename().string(), kData)) fs::remove(file, ignored);
  }
  fs::remove(checkpoint, ignored);
}

}  // namespace

bool CutLoop::has_finished(std::int64_t position) const {
  const auto run = std::ranges::lower_bound(also_finished, position, {}, [](const auto& ends) { return ends[1]; });
  return position < finished || (run != also_finished.end() && (*run)[0] <= position);
}

std::string Manifest::position_text() const {
  std::string text;
  for (const CutLoop& loop : loops) text += (text.empty() ? "" : ", ") + loop.text;
  return text.empty() ? "the start" : text;
}

fs::path Folder::whole(int number) const { return path_ / fmt::format("{}{}", kPrefix, number); }
fs::path Folder::partial(int number) const { return whole(number) += kPartial; }
fs::path Folder::data_file(const fs::path& checkpoint, int rank) {
  return checkpoint / fmt::format("{}{}", kData, rank);
}

// The ranks of a run whose launcher was killed take a moment to end.
Descriptor Folder::lock() const {
  constexpr int kTries = 150;
  constexpr std::chrono::milliseconds kPause{20};
  refuse_single_checkpoint(path_);
  std::error_code error;
  fs::create_directories(path_, error);
  check(error, "make", path_);
  const fs::path path = path_ / "lock";
  Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!file.is_open()) check({errno, std::generic_category()}, "write", path);
  for (int tries = 1; flock(file.get(), LOCK_EX | LOCK_NB) != 0; ++tries) {
    if (errno != EWOULDBLOCK) check({errno, std::generic_category()}, "lock", path);
    if (tries == kTries) throw std::runtime_error(fmt::format("another run is using `{}`", path_.string()));
    std::this_thread::sleep_for(kPause);
  }
  return file;
}

std::vector<int> Folder::numbers() const {
  refuse_single_checkpoint(path_);
  std::error_code error;
  std::vector<int> numbers;
  for (const fs::path& entry : entries_of(path_, error)) {
    if (const std::optional<int> number = number_in(entry.filename().string(), kPrefix)) numbers.push_back(*number);
  }
  check(error, "read", path_);
  std::ranges::sort(numbers, std::greater());
  return numbers;
}

std::string Folder::manifest_bytes(int number) const {
  const fs::path path = whole(number) / kManifest;
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  check(error, "read", path);
  std::string bytes(size, '\0');
  PlainFile(path, Mode::read).read(bytes.data(), bytes.size());
  return bytes;
}

Manifest Folder::decode(int number, const std::string& bytes) const {
  const std::string name = (whole(number) / kManifest).string();
  if (!bytes.starts_with(kFormat)) throw std::runtime_error(fmt::format("`{}` is no manifest of mdl-frag", name));
  const std::string_view rest = std::string_view(bytes).substr(bytes.find('\n') + 1);
  if (!bytes.starts_with(first_line(rest))) throw std::runtime_error(fmt::format("`{}` has a wrong checksum", name));
  try {
    const nlohmann::json json = nlohmann::json::from_cbor(rest);
    if (const int version = json.at("version"); version > kVersion)
      throw NewerFormat(fmt::format("the format of `{}` is version {}, which needs a newer mdl-frag", name, version));
    return json;
  } catch (const nlohmann::json::exception& error) {
    throw std::runtime_error(fmt::format("`{}` is damaged: {}", name, error.what()));
  }
}

void Folder::verify(int number, const Manifest& manifest, int share, int shares) const {
  const std::vector<Chunk>& chunks = manifest.chunks;
  const std::vector<int> dealt = deal(chunks, shares);
  std::vector<char> piece(std::size_t{256} << 10);
  Checksum checksum;
  for (std::size_t k = 0; k < chunks.size(); ++k) {
    if (dealt[k] != share || chunks[k].bytes == 0) continue;
    const fs::path path = data_file(whole(number), chunks[k].rank);
    PlainFile file(path, Mode::read);
    file.seek(chunks[k].offset);
    for (std::uint64_t left = chunks[k].bytes, count = 0; left > 0; left -= count) {
      count = std::min<std::uint64_t>(left, piece.size());
      file.read(piece.data(), count);
      checksum.add(piece.data(), count);
    }
    if (checksum.take() != chunks[k].checksum)
      throw std::runtime_error(fmt::format("`{}` has a wrong checksum", path.string()));
  }
}

void Folder::begin(int number) const {
  remove_partial();
  std::error_code error;
  fs::create_directory(partial(number), error);
  check(error, "make", partial(number));
}

void Folder::commit(int number, const Manifest& manifest) const {
  nlohmann::json json = manifest;
  json["version"] = kVersion;
  std::string rest;
  nlohmann::json::to_cbor(json, rest);
  const std::string bytes = first_line(rest) + rest;
  PlainFile file(partial(number) / kManifest, Mode::write);
  file.write(bytes.data(), bytes.size());
  file.sync();
  PlainFile(partial(number), Mode::read).sync();
  std::error_code error;
  fs::rename(partial(number), whole(number), error);
  check(error, "make", whole(number));
  PlainFile(path_, Mode::read).sync();
}

void Folder::remove_partial() const {
  std::error_code ignored;
  for (const fs::path& entry : entries_of(path_, ignored)) {
    if (number_in(entry.filename().string(), kPrefix, kPartial)) remove_files(entry);
  }
}

void Folder::keep_only(const std::vector<int>& numbers) const {
  std::error_code ignored;
  for (const fs::path& entry : entries_of(path_, ignored)) {
    const std::optional<int> number = number_in(entry.filename().string(), kPrefix);
    if (number && std::ranges::count(numbers, *number) == 0 && fs::is_directory(entry, ignored))
      fs::rename(entry, partial(*number), ignored);
  }
  remove_partial();
}

std::vector<int> deal(std::span<const Chunk> chunks, int shares) {
  double total = 1;
  for (const Chunk& chunk : chunks) total += static_cast<double>(chunk.bytes);
  std::vector<int> dealt;
  for (double before = 0; const Chunk& chunk : chunks) {
    const auto bytes = static_cast<double>(chunk.bytes);
    dealt.push_back(static_cast<int>((before + bytes / 2) / total * shares));
    before += bytes;
  }
  return dealt;
}

}  // namespace frag::checkpoint

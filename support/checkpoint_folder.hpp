// The folder of `--checkpoint`, and the manifest of each checkpoint in it. docs/checkpoints.md describes the format.
//
// A checkpoint is a folder of its own. It has its final name only while it is whole: it is written, and removed, under
// another. Everything here throws std::runtime_error with a cause that names the file.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "support/descriptor.hpp"

namespace frag::checkpoint {

/// A statement's numbers and counters, from `main` down.
using Path = std::vector<std::int64_t>;

/// A run of data fragments in the file of one rank.
struct Chunk {
  Path owner;  ///< The loop whose finished iterations have written them, or a call, or a shared variable.
  int rank = 0;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  std::uint64_t checksum = 0;
};

struct CutLoop {
  Path path;
  std::int64_t origin = 0;                                 ///< Its first counter value, from which positions count.
  std::int64_t finished = 0;                               ///< Its first iterations.
  std::vector<std::array<std::int64_t, 2>> also_finished;  ///< Of an ensemble: first and last positions, in order.
  std::string text;                                        ///< "t = 40 (heat.fa:12)".

  [[nodiscard]] bool has_finished(std::int64_t position) const;
  friend bool operator==(const CutLoop&, const CutLoop&) = default;
};

struct PathAndText {
  Path path;
  std::string text;
};

/// A file of `append`: a head, then rows, and then a tail.
struct Series {
  struct Position {
    std::uint64_t bytes = 0;
    std::uint64_t rows = 0;
  };
  /// The rows of one outermost loop, or one row outside any loop.
  struct Part {
    Path path;  ///< Of the first of them.
    Position start;
  };

  std::string path;  ///< As the program has given it.
  std::string head;
  std::string tail;
  std::uint64_t count_at = 0;  ///< Where the head has room for the number of rows, or 0.
  Position end;                ///< Of the rows.
  std::vector<Part> parts;
};

struct Output {
  Path lines_out;                  ///< The lines before it have been printed.
  std::vector<PathAndText> lines;  ///< Of finished iterations, still waiting for their turn.
  std::vector<PathAndText> rows;   ///< Likewise, of `append`.
  std::vector<Series> series;
  std::vector<PathAndText> saves;  ///< Each file that has been written, with the first path that may replace it.
};

struct Parameter {
  std::string name;
  std::string text;  ///< As on a command line.
  bool is_read_by_cpp = false;
};

struct SavedName {
  std::string spelling;
  std::uint64_t elements = 0;
  std::uint64_t bytes = 0;
};

/// What a run that resumes must have in common with the first.
struct Identity {
  std::string program;
  std::uint64_t fingerprint = 0;
  std::vector<Parameter> parameters;
  // What the parameters' defaults have seen.
  std::int64_t ranks = 1;
  std::int64_t workers = 1;
  std::int64_t cache_bytes = 0;
};

struct Manifest {
  Identity identity;
  bool is_finished = false;    ///< The whole run is.
  std::vector<CutLoop> loops;  ///< By path.
  std::vector<Chunk> chunks;   ///< Likewise, and then in the order of the workers.
  std::vector<SavedName> names;
  Output output;

  /// Of all its loops.
  [[nodiscard]] std::string position_text() const;
};

/// Unlike damage, it is no reason to go back to an older checkpoint.
class NewerFormat : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Folder {
 public:
  explicit Folder(std::filesystem::path path) : path_(std::move(path)) {}

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path whole(int number) const;
  [[nodiscard]] std::filesystem::path partial(int number) const;
  static std::filesystem::path data_file(const std::filesystem::path& checkpoint, int rank);

  /// Makes the folder if need be. No other run can have it while the result is open.
  [[nodiscard]] Descriptor lock() const;
  /// The numbers of the checkpoints that have their final name, the newest first.
  [[nodiscard]] std::vector<int> numbers() const;

  [[nodiscard]] Manifest read_manifest(int number) const { return decode(number, manifest_bytes(number)); }
  [[nodiscard]] std::string manifest_bytes(int number) const;
  [[nodiscard]] Manifest decode(int number, const std::string& bytes) const;
  /// Reads one of so many `shares` of the data, and compares its checksums.
  void verify(int number, const Manifest& manifest, int share = 0, int shares = 1) const;

  /// Makes `partial(number)`, empty.
  void begin(int number) const;
  /// For when the data files are on the disk.
  void commit(int number, const Manifest& manifest) const;
  // These leave what they cannot remove, and files that no run has made.
  void remove_partial() const;
  void keep_only(const std::vector<int>& numbers) const;

 private:
  std::filesystem::path path_;
};

/// Which of so many `shares` each of the chunks falls to. A share is consecutive, and all have about the same bytes.
std::vector<int> deal(std::span<const Chunk> chunks, int shares);

}  // namespace frag::checkpoint

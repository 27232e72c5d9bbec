// The files of `append`, which grow during the run. Between any two writes each is a whole file of its format.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>

#include "runtime/regions/paths.hpp"
#include "support/checkpoint_folder.hpp"

namespace frag::rt {

/// A row, with all that its file needs around the rows. See `checkpoint::Series`.
struct SeriesRow {
  static constexpr std::size_t kCountDigits = 20;

  std::string path;
  std::string head;
  std::string separator;  ///< Between rows.
  std::string body;
  std::string tail;
  std::uint64_t count_at = 0;

  [[nodiscard]] std::string encoded() const;
  static SeriesRow decode(std::string_view bytes);
};

/// For worker 0. All its functions throw std::runtime_error, with a cause that names the file.
class SeriesFiles {
 public:
  /// The first row for a file replaces it. It must not be among those that have been `saved`. `loop` is the start of
  /// the statement's path that leads to its outermost loop.
  void add(const SeriesRow& row, const std::unordered_map<std::string, Path>& saved, const Path& statement,
           std::span<const Int> loop);
  /// Writes the rows that have been added.
  void flush();
  /// Returns once they are on the disk.
  void sync();

  [[nodiscard]] std::vector<checkpoint::Series> state() const;
  void resume(const std::vector<checkpoint::Series>& earlier);

 private:
  struct File {
    std::string target;
    checkpoint::Series series;
    std::string unwritten;  ///< Rows, which `series` counts already.
    bool is_synced = true;
  };

  File& file_for(const std::string& path);

  std::map<std::string, File> files_;  ///< By the path that symbolic links lead to.
  std::unordered_map<std::string, File*> by_path_;
  std::vector<File*> behind_;  ///< Those with `unwritten` rows.
};

/// Drops the rows that came after a checkpoint. False if there is no such file. Throws like the above.
bool cut_back(const checkpoint::Series& series);

}  // namespace frag::rt

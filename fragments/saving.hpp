// What frag::OutputFile and the standard modules share. Every failure ends the run with the path that the user gave.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <system_error>
#include <vector>

#include "support/draft_file.hpp"
#include "support/size_limit.hpp"

namespace frag {

[[noreturn]] void fail_writing(const std::string& path, const std::string& reason);
void require_written(const std::string& path, std::error_code error);

/// Runs a check that spares the user a long run, which its failure then ends soon.
void refuse_unless(const std::function<void()>& check);

/// The first step of a save by several fragments. The run discards the draft unless it is committed.
std::string begin_draft(const std::string& path);

/// One fragment's writes into a draft for `path`, which any rank may have begun.
class PartWriter {
 public:
  PartWriter(std::string path, const std::string& draft);

  void write(std::uint64_t offset, std::span<const std::byte> bytes);
  /// Room for at most `kRoom` bytes, which the caller fills before its next call. Neighbours become one write.
  std::byte* room_at(std::uint64_t offset, std::size_t size);
  void finish();

  static constexpr std::size_t kRoom = std::size_t{256} << 10;

 private:
  void flush();

  SizeLimitAsError limit_;
  std::string path_;
  DraftWriter draft_;
  std::vector<std::byte> buffer_;
  std::size_t used_ = 0;
  std::uint64_t offset_ = 0;  ///< Of the buffer's bytes in the file.
};

/// The last step of every save: a finished draft (support/draft_file.hpp) is to take the place of `path`.
void commit_draft(const std::string& draft, const std::string& path);

}  // namespace frag

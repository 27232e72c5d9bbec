// The one way in which a result reaches the disk. It is written into a draft beside its path, and then takes that
// path's place, so that a reader, also after a power cut, finds the earlier file or the whole new one.
//
// A draft is known by its absolute path, and needs no open descriptor. Any process that sees the folder may write,
// publish or discard it. It does not outlive the process that created it (drafts.hpp, sweeper.hpp).
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <span>
#include <string>
#include <system_error>

#include "support/descriptor.hpp"
#include "support/drafts.hpp"

namespace frag {

enum class FileKind : std::uint8_t { data, program };

/// The file that `path` leads to through symbolic links, whether or not it exists.
std::string target_of(const std::string& path, std::error_code& error);

/// Why a draft should not replace `path`: it is a folder, a device or read-only, or its folder cannot be written.
std::error_code check_target(const std::string& path);

/// Makes an empty draft, with the permissions of the earlier file if there is one, and gives its path.
std::error_code create_draft(const std::string& path, std::string& draft, FileKind kind = FileKind::data);

/// Threads, processes and machines may write different bytes of one draft at once, each through one of these.
class DraftWriter {
 public:
  std::error_code open(const std::string& draft);
  std::error_code write(std::uint64_t offset, std::span<const std::byte> bytes);
  /// A network file system may report a failed write only now.
  std::error_code close();

 private:
  void start_writeback();

  Descriptor file_;
  // The part of the file that has been written since the disk was last set to work, and how many of its bytes.
  std::uint64_t first_ = UINT64_MAX;
  std::uint64_t end_ = 0;
  std::uint64_t waiting_ = 0;
};

/// Syncs the draft, renames it to the target of `path`, and syncs the folder. After an error there is no draft either.
std::error_code publish_draft(const std::string& draft, const std::string& path);

/// A draft that one process writes through a stream. The destructor discards it unless it has been finished.
class DraftStream {
 public:
  DraftStream() = default;
  DraftStream(const DraftStream&) = delete;
  DraftStream& operator=(const DraftStream&) = delete;
  ~DraftStream();

  std::error_code open(const std::string& path, FileKind kind = FileKind::data);
  /// Between open() and finish(), and otherwise null. Its writes need not be checked.
  [[nodiscard]] std::FILE* stream() const { return stream_; }
  /// Closes the stream, and gives the draft to the caller, or else the first error of any write.
  std::error_code finish(std::string& draft);

 private:
  std::string draft_;
  int descriptor_ = -1;
  std::FILE* stream_ = nullptr;
  std::error_code error_;
};

}  // namespace frag

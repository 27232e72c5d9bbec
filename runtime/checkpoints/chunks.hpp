// The data files of a checkpoint: elements one after another, in chunks that one worker each reads.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include <frag/detail/value.hpp>

#include "support/checkpoint_folder.hpp"
#include "support/checksum.hpp"
#include "support/plain_file.hpp"

namespace frag::rt::checkpoints {

struct SavedElement {
  int name;         // A term of a shared variable has only its value.
  int statement;    ///< That has written it.
  int scope_depth;  ///< The size of its scope's path.
  std::vector<Int> indices;
  Value value;
};

/// It copies no buffer, and makes no file until there is something to write. It throws std::runtime_error.
class ChunkWriter {
 public:
  ChunkWriter(std::filesystem::path file, int rank) : path_(std::move(file)), rank_(rank) {}

  /// The elements from here on are the owner's. Unless they `may_be_dealt`, they are one chunk.
  void begin(const checkpoint::Path& owner, bool may_be_dealt);
  /// Returns its bytes.
  std::uint64_t add(const SavedElement& element);
  /// Returns once all is on the disk.
  std::vector<checkpoint::Chunk> finish();

 private:
  void end_chunk();
  void put(const void* bytes, std::size_t count);
  void put_number(Int number);
  void put_value(const Value& value);

  std::filesystem::path path_;
  int rank_;
  std::optional<PlainFile> file_;
  Checksum checksum_;
  std::vector<checkpoint::Chunk> chunks_;
  std::uint64_t size_ = 0;
  bool may_be_dealt_ = false;
};

/// For a chunk that has been verified.
void read_chunk(const std::filesystem::path& checkpoint, const checkpoint::Chunk& chunk,
                const std::function<void(const SavedElement&)>& take);

}  // namespace frag::rt::checkpoints

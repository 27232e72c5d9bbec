#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace frag::rt {

/// The first message of a packet.
struct Head {
  int source;
  std::span<const std::byte> bytes;
};

/// A queue of heads in memory that several processes share. Each makes its own Ring over that memory; any may push,
/// and one takes. A short head is one cache line, the one that the reader is already watching.
///
/// The memory is a row of cells. A writer reserves some, fills them, and publishes them by storing their position in
/// the first. No cell shows the position that the reader expects before that: an earlier head has left a smaller one,
/// or the reader has cleared what its bytes left. A head runs on past the last cell, in place of the first ones.
class Ring {
 public:
  /// Of the memory, for heads of up to `longest` bytes. It is a multiple of the alignment that the memory needs.
  static std::size_t bytes_for(std::size_t longest);

  /// The memory starts as zeros.
  Ring(std::byte* memory, std::size_t longest);

  /// Returns false if there is no room.
  bool try_push(Head head);

  /// A hint that the calling thread will push soon.
  void expect_push() const;

  /// The oldest head, if any. It keeps its room, and stays valid, until the next call.
  std::optional<Head> take();

 private:
  struct Counts;
  struct Cell;

  [[nodiscard]] Cell& cell_at(std::uint64_t position) const;

  Counts* counts_;
  std::uint64_t cell_count_;       ///< A power of two.
  std::uint64_t known_freed_ = 0;  ///< The reader's is exact.
  std::uint64_t next_ = 0;         ///< The reader's: the position of the next head.
};

}  // namespace frag::rt

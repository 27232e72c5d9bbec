// Large buffers, straight from the operating system.
#pragma once

#include <cstddef>

#include <frag/detail/value.hpp>

namespace frag::rt {

/// Cuts buffers, one after the other, from stretches of address space that are backed by huge pages. So a buffer far
/// smaller than a huge page still costs only its share of one page fault, and lies in the NUMA node of the thread that
/// owns the source. Each buffer has whole pages to itself, and gives them back without its source.
class PageSource {
 public:
  PageSource() = default;
  PageSource(const PageSource&) = delete;
  PageSource& operator=(const PageSource&) = delete;
  ~PageSource();

  /// A buffer with its padding set and a capacity of at least `bytes`; null if the system refuses.
  Buffer* map_buffer(std::size_t bytes);

 private:
  bool start_stretch(std::size_t least_bytes);

  std::byte* next_ = nullptr;  ///< The unused part of the current stretch.
  std::byte* end_ = nullptr;
  std::size_t buffers_made_ = 0;
};

void unmap_buffer(Buffer* buffer) noexcept;

std::size_t page_bytes();

}  // namespace frag::rt

#include "runtime/memory/pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <new>

namespace frag::rt {
namespace {

constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;
constexpr std::size_t kStretchBytes = std::size_t{32} << 20;
constexpr std::size_t kCacheLineBytes = 64;
constexpr std::size_t kAliasingPeriod = 4096;

std::size_t round_up(std::size_t number, std::size_t step) { return (number + step - 1) / step * step; }

void unmap(std::byte* begin, std::byte* end) {
  if (begin != end) munmap(begin, end - begin);
}

/// Equal blocks that start at equal offsets in their pages compete for the same cache sets when a kernel streams them
/// together, and the processor mistakes loads from one for dependants of stores to another. So successive buffers
/// start 23 cache lines apart, modulo a span that wastes at most a thirty-second of their size.
std::uint32_t stagger(std::size_t serial, std::size_t bytes) {
  const std::size_t lines = bytes / 32 >= kAliasingPeriod ? 64 : 32;
  return static_cast<std::uint32_t>(serial * 23 % lines * kCacheLineBytes);
}

}  // namespace

PageSource::~PageSource() { unmap(next_, end_); }

Buffer* PageSource::map_buffer(std::size_t bytes) {
  const std::uint32_t padding = stagger(buffers_made_++, bytes);
  const std::size_t length = round_up(padding + sizeof(Buffer) + bytes, page_bytes());
  if (length > static_cast<std::size_t>(end_ - next_) && !start_stretch(length)) return nullptr;
  auto* const buffer = new (next_ + padding) Buffer{.padding = padding, .capacity = length - padding - sizeof(Buffer)};
  next_ += length;
  return buffer;
}

bool PageSource::start_stretch(std::size_t least_bytes) {
  const std::size_t length = std::max(least_bytes, kStretchBytes);
  void* const mapping =
      mmap(nullptr, length + kHugePageBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return false;
  unmap(next_, end_);

  auto* const start = static_cast<std::byte*>(mapping);
  next_ = start + -reinterpret_cast<std::uintptr_t>(start) % kHugePageBytes;
  end_ = next_ + length;
  unmap(start, next_);
  unmap(end_, start + length + kHugePageBytes);
  madvise(next_, length, MADV_HUGEPAGE);  // Only advice: a system without huge pages refuses it, and all still works.
  return true;
}

std::size_t page_bytes() { return getpagesize(); }

void unmap_buffer(Buffer* buffer) noexcept {
  unmap(reinterpret_cast<std::byte*>(buffer) - buffer->padding, buffer->data() + buffer->capacity);
}

}  // namespace frag::rt

#pragma once

namespace frag::rt {

/// Asks for a cache line that this core will write and another will read. If the reader leaves it alone meanwhile, as
/// when both work in step, the message costs one trip between the cores and not two.
inline void prefetch_for_writing(const void* line) {
#ifdef __x86_64__
  asm volatile("prefetchw %0" : : "m"(*static_cast<const char*>(line)));  // The builtin would need -mprfchw.
#else
  __builtin_prefetch(line, 1);
#endif
}

}  // namespace frag::rt

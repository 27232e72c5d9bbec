// The tables of <frag/detail/inspection.hpp>. A table is a block, and nobody changes a finished one.
#pragma once

#include <array>
#include <map>
#include <mutex>

#include <frag/detail/inspection.hpp>

namespace frag::rt {

/// Of a hash table with `count` buckets, a power of two. Neighbouring keys get neighbouring ones.
inline Int bucket_for(Int key, Int count) {
  const auto bits = static_cast<std::uint64_t>(key);
  return static_cast<Int>((bits + ((bits >> 3) * 0x9E3779B97F4A7C15 >> 32)) & (count - 1));
}

/// The latest tables of each shared inspection on a rank. So its workers make one between them, and a sub that is
/// called in each step makes one for all steps.
class SharedTables {
 public:
  /// For any thread.
  Value get(const Inspection& inspection, Context& context);

 private:
  static constexpr int kKept = 8;  ///< A sub may be called in several places, with other sizes or lists.

  std::mutex mutex_;  ///< Held while a table is made, which the other workers would only repeat.
  std::map<decltype(Inspection::fill), std::array<Value, kKept>> latest_;  ///< The most recently used first.
};

/// `find_readers`, given the rank's tables.
void look_up_readers(Context& context, SharedTables& shared, const Inspection& inspection, Int key, Ranges& found);

}  // namespace frag::rt

// Random .fa programs that are valid by construction: each data fragment that is read is written once, without cycles.
#pragma once

#include <cstdint>
#include <string>

namespace frag::oracle {

/// Of one program. Each fails it in one place, if the parameter `trap` has its number and the run comes there.
inline constexpr int kMostTraps = 4;

enum class Family : std::uint8_t {
  any,
  recorded,  ///< Most are time loops that can be recorded. None has a priority, since one would keep all from that.
};

/// One .fa file with the programs of `count` seeds from `first_seed` on. Its parameter `seed` chooses which one runs,
/// by default the first. A seed's program is the same in every file.
std::string generate_programs(int first_seed, int count, Family family = Family::any);

}  // namespace frag::oracle

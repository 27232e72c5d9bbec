// `--tuned FILE`: which of a file's results a run takes.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "runtime/formats/description.hpp"
#include "runtime/formats/tuning_file.hpp"

namespace frag::rt {

/// The entry whose problem is nearest to the run's, and among those the fastest of the nearest layout. `run` has the
/// parameters as they are without the file. With `keeps_threads` its workers count as part of the layout.
/// Warns of every way in which the entry does not fit. Throws UsageError if it is for another program.
const TunedEntry& choose_entry(const TuningFile& tuning, const std::string& path, const Description& run,
                               bool keeps_threads, std::vector<std::string>& warnings);

/// Calls `bind` with the entry's values, over which the `given` words win. If that throws UsageError, it warns, and
/// calls it with those words alone.
void use_entry(const TunedEntry& entry, const std::string& path, const std::vector<std::string>& given,
               std::vector<std::string>& warnings,
               const std::function<void(const std::vector<std::string>& words, bool are_tuned)>& bind);

}  // namespace frag::rt

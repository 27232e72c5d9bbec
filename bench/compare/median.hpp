// A median with a confidence interval that assumes nothing about the samples' distribution.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace bench {

struct Median {
  double value;
  double low;
  double high;
  double confidence;  ///< The chance that `low..high` holds the true median: at least 0.95 from six samples on.
};

/// Requires a sample. Past about 1000 of them, the interval is their whole span.
inline Median median_of(std::vector<double> samples) {
  std::ranges::sort(samples);
  const std::size_t count = samples.size();
  // Each sample falls below the true median as a coin falls heads. The interval without the `dropped` lowest and
  // highest samples misses on its low side when at most `dropped` do.
  double chance = std::pow(0.5, count);
  double miss = chance;
  std::size_t dropped = 0;
  for (; chance > 0; ++dropped) {
    chance *= static_cast<double>(count - dropped) / static_cast<double>(dropped + 1);
    if (2 * (miss + chance) > 0.05) break;
    miss += chance;
  }
  return {.value = (samples[(count - 1) / 2] + samples[count / 2]) / 2,
          .low = samples[dropped],
          .high = samples[count - 1 - dropped],
          .confidence = 1 - 2 * miss};
}

}  // namespace bench

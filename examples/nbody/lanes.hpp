// The processor's widest vector of doubles, and its estimate of 1 / sqrt(x).
#pragma once

#include <cmath>
#include <cstddef>

#ifdef __AVX2__
#include <immintrin.h>
#endif

namespace nbody {

// An estimate has a relative error of at most kEstimateError, or is not finite. Of each two roots, it pays to estimate
// kEstimatesInTwo, and to give the rest to the divider, which works meanwhile.

#if defined(__AVX512F__)

using Lanes = double __attribute__((vector_size(64)));
inline constexpr double kEstimateError = 0x1p-14;
inline constexpr std::size_t kEstimatesInTwo = 2;
inline Lanes estimate_inverse_root(Lanes x) { return _mm512_maskz_rsqrt14_pd(0xff, x); }

#elif defined(__AVX2__) && defined(__FMA__)

using Lanes = double __attribute__((vector_size(32)));
inline constexpr double kEstimateError = 0x1.8p-12;
inline constexpr std::size_t kEstimatesInTwo = 1;
inline Lanes estimate_inverse_root(Lanes x) {
  const __m128 rounded = _mm256_cvtpd_ps(x);
  return _mm256_cvtps_pd(_mm_rsqrt_ps(rounded) + 0 * rounded);  // What is too large for a float must not give 0.
}

#else

using Lanes = double __attribute__((vector_size(16)));
inline constexpr double kEstimateError = 0;
inline constexpr std::size_t kEstimatesInTwo = 0;
inline Lanes estimate_inverse_root(Lanes x) { return x * NAN; }

#endif

inline constexpr std::size_t kLanes = sizeof(Lanes) / sizeof(double);

inline Lanes root(Lanes x) {
  Lanes result{};
#pragma GCC unroll 8
  for (std::size_t lane = 0; lane < kLanes; ++lane) result[lane] = std::sqrt(x[lane]);
  return result;
}

}  // namespace nbody

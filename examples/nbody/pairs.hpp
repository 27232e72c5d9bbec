// Sums of mass / distance^n over sources, for a target in each lane. Square roots and divisions would set the pace, so
// where the processor can estimate them, some or all are estimated and then refined to full accuracy.
#pragma once

#include <algorithm>
#include <array>

#include "kernels.hpp"
#include "lanes.hpp"

namespace nbody {

struct Vectors {
  Lanes x{};
  Lanes y{};
  Lanes z{};
};

/// `Sum` has the exponent n as `kPower`, which is 1 or 3. It takes each term by `add(term, way to the source)`, and
/// answers `is_finite(lane)`.
template <class Sum>
class Targets {
 public:
  /// Those from `first` on. Spare lanes repeat the last target.
  Targets(double softening, std::span<const PointMass> targets, std::size_t first)
      : count(std::min(kLanes, targets.size() - first)), first_(first), softening_(softening) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const Vector& position = targets[first + std::min(lane, count - 1)].position;
      position_.x[lane] = position.x;
      position_.y[lane] = position.y;
      position_.z[lane] = position.z;
    }
  }

  /// `same` is as for attract(). `estimates` is cleared if they fail, as they do for a distance beyond their range.
  [[nodiscard]] Sum sum_over(bool same, std::span<const PointMass> sources, bool& estimates) const {
    const auto before = sources.first(same ? first_ : sources.size());
    const auto own = sources.subspan(before.size(), same ? count : 0);
    const auto after = sources.subspan(before.size() + own.size());

    if (estimates) {
      Sum sum;
      add_by_estimating(sum, before);
      add_by_dividing(sum, own, true);
      add_by_estimating(sum, after);
      estimates = is_finite(sum);
      if (estimates) return sum;
    }
    Sum sum;
    add_by_dividing(sum, before);
    add_by_dividing(sum, own, true);
    add_by_dividing(sum, after);
    return sum;
  }

  const std::size_t count;

 private:
  static constexpr std::size_t kRun = 12;

  static Lanes divide(double mass, Lanes square, Lanes root) {
    return mass / (Sum::kPower == 3 ? square * root : root);
  }

  /// The same from an estimate y of 1 / root. With e = 1 - square y^2, it is mass y^n times the binomial series of
  /// (1 - e)^(-n/2). Chebyshev's economisation folds the term in e^5 into the lower ones, for an error below 2^-54.
  static Lanes refine(double mass, Lanes square, Lanes y) {
    constexpr double kFirst = Sum::kPower / 2.0;
    constexpr double kSecond = kFirst * (kFirst + 1) / 2;
    constexpr double kThird = kSecond * (kFirst + 2) / 3;
    constexpr double kFourth = kThird * (kFirst + 3) / 4;
    constexpr double kFifth = kFourth * (kFirst + 4) / 5;
    constexpr double kBoundSquared = 4 * kEstimateError * kEstimateError;
    constexpr double kNewFirst = kFirst - kFifth * 5 / 16 * kBoundSquared * kBoundSquared;
    constexpr double kNewThird = kThird + kFifth * 5 / 4 * kBoundSquared;
    const Lanes y_squared = y * y;
    const Lanes e = 1 - square * y_squared;
    const Lanes estimate = Sum::kPower == 3 ? mass * y * y_squared : mass * y;
    return estimate + estimate * e * (kNewFirst + e * (kSecond + e * (kNewThird + e * kFourth)));
  }

  [[nodiscard]] Vectors way_to(const PointMass& source) const {
    return {source.position.x - position_.x, source.position.y - position_.y, source.position.z - position_.z};
  }

  [[nodiscard]] Lanes square(const Vectors& way) const {
    return softening_ * softening_ + way.x * way.x + way.y * way.y + way.z * way.z;
  }

  [[nodiscard]] bool is_finite(const Sum& sum) const {
    for (std::size_t lane = 0; lane < count; ++lane) {
      if (!sum.is_finite(lane)) return false;
    }
    return true;
  }

  /// With `are_own`, each source is the target of its lane, to which it adds nothing.
  void add_by_dividing(Sum& sum, std::span<const PointMass> sources, bool are_own = false) const {
    for (std::size_t k = 0; k < sources.size(); ++k) {
      const Vectors way = way_to(sources[k]);
      Lanes term = divide(sources[k].mass, square(way), root(square(way)));
      if (are_own) term[k] = 0;
      sum.add(term, way);
    }
  }

  void add_by_estimating(Sum& sum, std::span<const PointMass> sources) const {
    while (sources.size() >= 2) {
      const std::size_t run = std::min(kRun, sources.size() / 2 * 2);
      add_run(sum, sources.first(run));
      sources = sources.subspan(run);
    }
    add_by_dividing(sum, sources);
  }

  /// For an even number of sources. In one pass, the chain of operations would be too long to overlap with the next.
  void add_run(Sum& sum, std::span<const PointMass> sources) const {
    struct Pair {
      Lanes x, y, z;  // GCC would copy a whole Vectors through the stack.
      Lanes square;
      Lanes root_or_estimate;
    };
    std::array<Pair, kRun> pairs;
    for (std::size_t k = 0; k < sources.size(); k += 2) {
      for (std::size_t j = 0; j < 2; ++j) {
        const Vectors way = way_to(sources[k + j]);
        pairs[k + j] = {way.x, way.y, way.z, square(way),
                        j < kEstimatesInTwo ? estimate_inverse_root(square(way)) : root(square(way))};
      }
    }
    for (std::size_t k = 0; k < sources.size(); k += 2) {
      for (std::size_t j = 0; j < 2; ++j) {
        const Pair& pair = pairs[k + j];
        const double mass = sources[k + j].mass;
        sum.add(j < kEstimatesInTwo ? refine(mass, pair.square, pair.root_or_estimate)
                                    : divide(mass, pair.square, pair.root_or_estimate),
                {pair.x, pair.y, pair.z});
      }
    }
  }

  Vectors position_;
  std::size_t first_;
  double softening_;
};

}  // namespace nbody

#include "runtime/medley/pack/footprint.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace frag::rt::medley {
namespace {

bool touches(const StridedRun& run, Int first, Int width) {
  const Int beyond = first - run.first - run.width;  // From the end of the first stretch.
  if (beyond >= 0 && run.stride == 0) return false;
  const Int stretch = beyond < 0 ? 0 : beyond / run.stride + 1;
  return stretch < run.count && run.first + stretch * run.stride < first + width;
}

bool meet(const StridedRun& a, const StridedRun& b) {
  // With one stride, two stretches that meet can be moved back until one is its run's first.
  if (a.stride == b.stride) return touches(a, b.first, b.width) || touches(b, a.first, a.width);
  const auto& [shorter, longer] = a.count < b.count ? std::pair(&a, &b) : std::pair(&b, &a);
  for (Int stretch = 0; stretch < shorter->count; ++stretch) {
    if (touches(*longer, shorter->first + stretch * shorter->stride, shorter->width)) return true;
  }
  return false;
}

/// None of `later` starts before `run`, and they ascend.
bool meets_any(const StridedRun& run, std::span<const StridedRun> later) {
  for (const StridedRun& other : later) {
    if (other.first >= run.end()) break;
    if (meet(run, other)) return true;
  }
  return false;
}

}  // namespace

Footprint::Footprint(StridedRuns runs) : runs_(std::move(runs)) {
  if (runs_.size() > 1) std::ranges::sort(runs_, {}, &StridedRun::first);
}

const char* Footprint::repeated() const {
  for (std::span<const StridedRun> rest = runs_; !rest.empty(); rest = rest.subspan(1)) {
    const StridedRun& run = rest.front();
    if ((run.count > 1 && run.stride < run.width) || meets_any(run, rest.subspan(1))) return run.variable;
  }
  return nullptr;
}

const char* Footprint::shared_with(const Footprint& other) const {
  std::span<const StridedRun> a = runs_;
  std::span<const StridedRun> b = other.runs_;
  for (; !a.empty() && !b.empty(); a = a.subspan(1)) {
    if (b.front().first < a.front().first) std::swap(a, b);
    if (meets_any(a.front(), b)) return a.front().variable;
  }
  return nullptr;
}

Claims::Key Claims::key_of(const StridedRun& run) {
  return {std::bit_width(static_cast<std::uint64_t>(run.end() - run.first)), run.first,
          std::bit_cast<std::uintptr_t>(&run)};
}

void Claims::add(const Footprint& footprint, Int owner) {
  for (const StridedRun& run : footprint.runs()) owners_.emplace(key_of(run), owner);
}

void Claims::remove(const Footprint& footprint) {
  for (const StridedRun& run : footprint.runs()) owners_.erase(key_of(run));
}

Int Claims::first_to_meet(const Footprint& footprint) const {
  Int lowest = kNobody;
  for (auto next = owners_.begin(); next != owners_.end();) {
    const int scale = std::get<0>(next->first);
    const auto reach = static_cast<Int>((std::uint64_t{1} << scale) - 1);
    for (const StridedRun& run : footprint.runs()) {
      const Key beyond{scale, run.end(), 0};
      for (auto near = owners_.lower_bound({scale, run.first - reach, 0});
           near != owners_.end() && near->first < beyond; ++near) {
        ++compared_;
        if (meet(run, *std::bit_cast<const StridedRun*>(std::get<2>(near->first))))
          lowest = std::min(lowest, near->second);
      }
    }
    next = owners_.lower_bound({scale + 1, 0, 0});
  }
  return lowest;
}

}  // namespace frag::rt::medley

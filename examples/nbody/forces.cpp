// The forces and their potential, which take nearly all the time, on Highway's vectors.
//
// A pair costs one square root and one division, and the processor does the rest meanwhile. Its estimates of roots are
// not used: they differ between makes, and refining them is slower than a fast divider.

#define HWY_DISABLE_PCLMUL_AES   // Or a processor without these instructions would get no AVX2.
#define HWY_COMPILE_ONLY_STATIC  // Highway 1.0 cannot choose at run time if the build is for Ice Lake, Zen 4 or later.
#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>

#include "kernels.hpp"

namespace nbody {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<double> kDoubles;
using Doubles = hn::Vec<decltype(kDoubles)>;

/// So many guests, and the pulls on them, stay in the first cache while the hosts go by.
constexpr std::size_t kTile = 256;

/// A number for each guest of a tile.
struct HWY_ALIGN_MAX Column : std::array<double, kTile> {
  [[nodiscard]] Doubles load(std::size_t k) const { return hn::Load(kDoubles, data() + k); }
  void subtract(std::size_t k, Doubles factor, Doubles term) {
    hn::Store(hn::NegMulAdd(factor, term, load(k)), kDoubles, data() + k);
  }
};

double sum_of(Doubles lanes) { return hn::GetLane(hn::SumOfLanes(kDoubles, lanes)); }

/// The guests of a meeting from `first` on, with an array for each coordinate.
class Tile {
 public:
  template <class Body>
  Tile(Meeting meeting, std::span<Body> guests, std::size_t first)
      : meeting_(meeting), first_(first), guests_(std::min(kTile, guests.size() - first)) {
    for (std::size_t k = 0; k < guests_; ++k) {
      const auto& [mass, position] = static_cast<const PointMass&>(guests[first + k]);
      mass_[k] = mass;
      x_[k] = position.x;
      y_[k] = position.y;
      z_[k] = position.z;
    }
  }

  [[nodiscard]] std::size_t guests() const { return guests_; }

  /// How many of `all` hosts meet any of these guests, at most. They are the first ones.
  [[nodiscard]] std::size_t hosts(std::size_t all) const {
    return meeting_.half ? std::min(all, first_ + guests_) : all;
  }

  /// Calls visit(k, masses, dx, dy, dz, square) for the guests that `host` meets, a vector at a time from guest k on.
  /// `square` is that of the softened distance. It is infinite in a lane that holds no pair, which so adds nothing.
  template <class Visit>
  HWY_INLINE void for_guests_of(std::size_t host, const Vector& position, Visit visit) const {
    const Doubles x = hn::Set(kDoubles, position.x);
    const Doubles y = hn::Set(kDoubles, position.y);
    const Doubles z = hn::Set(kDoubles, position.z);
    const Doubles soft = hn::Set(kDoubles, meeting_.softening * meeting_.softening);
    const auto visit_at = [&](std::size_t k, Doubles least) {
      const Doubles dx = hn::Sub(x_.load(k), x);
      const Doubles dy = hn::Sub(y_.load(k), y);
      const Doubles dz = hn::Sub(z_.load(k), z);
      visit(k, mass_.load(k), dx, dy, dz, hn::MulAdd(dz, dz, hn::MulAdd(dy, dy, hn::MulAdd(dx, dx, least))));
    };
    const auto only = [&](std::size_t first_lane, std::size_t end_lane) {
      const auto kept = hn::AndNot(hn::FirstN(kDoubles, first_lane), hn::FirstN(kDoubles, end_lane));
      return hn::IfThenElse(kept, soft, hn::Set(kDoubles, std::numeric_limits<double>::infinity()));
    };

    const std::size_t lanes = hn::Lanes(kDoubles);
    const std::size_t end = guests_;
    const std::size_t begin = meeting_.half ? std::max(meeting_.diagonal ? host : host + 1, first_) - first_ : 0;
    std::size_t k = begin - begin % lanes;
    if (k < begin) {
      visit_at(k, only(begin - k, std::min(lanes, end - k)));
      k += lanes;
    }
    for (; k + lanes <= end; k += lanes) visit_at(k, soft);
    if (k < end) visit_at(k, only(0, end - k));
  }

 private:
  Column mass_{}, x_{}, y_{}, z_{};
  Meeting meeting_;
  std::size_t first_;
  std::size_t guests_;
};

}  // namespace

HWY_FLATTEN void attract(Meeting meeting, std::span<PulledMass> hosts, std::span<PulledMass> guests) {
  for (std::size_t first = 0; first < guests.size(); first += kTile) {
    const Tile tile(meeting, guests, first);
    Column back_x{}, back_y{}, back_z{};
    for (std::size_t host = 0; host < tile.hosts(hosts.size()); ++host) {
      const Doubles host_mass = hn::Set(kDoubles, hosts[host].mass);
      Doubles x = hn::Zero(kDoubles), y = x, z = x;
      const auto add_pairs = [&](std::size_t k, Doubles mass, Doubles dx, Doubles dy, Doubles dz, Doubles square) {
        const Doubles inverse_cube = hn::Div(hn::Set(kDoubles, 1), hn::Mul(square, hn::Sqrt(square)));
        const Doubles forth = hn::Mul(mass, inverse_cube);
        x = hn::MulAdd(forth, dx, x);
        y = hn::MulAdd(forth, dy, y);
        z = hn::MulAdd(forth, dz, z);
        const Doubles back = hn::Mul(host_mass, inverse_cube);
        back_x.subtract(k, back, dx);
        back_y.subtract(k, back, dy);
        back_z.subtract(k, back, dz);
      };
      tile.for_guests_of(host, hosts[host].position, add_pairs);
      add_scaled(hosts[host].pull, 1, {sum_of(x), sum_of(y), sum_of(z)});
    }
    for (std::size_t k = 0; k < tile.guests(); ++k)
      add_scaled(guests[first + k].pull, 1, {back_x[k], back_y[k], back_z[k]});
  }
}

HWY_FLATTEN double potential_energy(Meeting meeting, std::span<const PointMass> hosts,
                                    std::span<const PointMass> guests) {
  double energy = 0;
  for (std::size_t first = 0; first < guests.size(); first += kTile) {
    const Tile tile(meeting, guests, first);
    double of_tile = 0;
    for (std::size_t host = 0; host < tile.hosts(hosts.size()); ++host) {
      Doubles depth = hn::Zero(kDoubles);
      const auto add_pairs = [&](std::size_t, Doubles mass, Doubles, Doubles, Doubles, Doubles square) {
        depth = hn::Add(depth, hn::Div(mass, hn::Sqrt(square)));
      };
      tile.for_guests_of(host, hosts[host].position, add_pairs);
      of_tile += hosts[host].mass * sum_of(depth);
    }
    energy -= of_tile;
  }
  return energy;
}

}  // namespace nbody

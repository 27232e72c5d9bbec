// The code fragments of modules/particles.fa that pass particles between blocks that touch.
//
// A direction d = 0..26 leads to the block at the offsets d / 9 - 1, d / 3 % 3 - 1 and d % 3 - 1. A block sends one
// message to each block around it, itself included: first the particles that now belong there, and then that block's
// ghosts. Both have their positions as the receiver sees them.
#include <vector>

#include <frag/fragment.hpp>

#include "fragments/particles/cloud.hpp"
#include "fragments/untyped.hpp"

namespace frag::particles {
namespace {

constexpr int kDirections = 27;
constexpr int kNowhere = 13;
constexpr std::array kDirectionStrides{9, 3, 1};

/// What a block knows of itself and of its two neighbours along one axis. Sides are 0, 1 and 2, with itself as 1.
class Row {
 public:
  Row(const GridAxis& cut, const DomainAxis& axis, double range) : range_(range) {
    const Int own = grid::block_of_cell(cut, cut.first);
    for (Int side = 0; side <= 3; ++side) edges_[side] = start_of_block(cut, axis, own + side - 1);
    for (Int side = 0; side < 3; ++side) {
      const Int position = own + side - 1;
      const Int wrapped = positions[side] = (position + cut.blocks) % cut.blocks;
      shifts_[side] = wrapped == position ? 0 : position < 0 ? axis.high - axis.low : axis.low - axis.high;
      seen_[side] = {start_of_block(cut, axis, wrapped), start_of_block(cut, axis, wrapped + 1)};
    }
  }

  [[nodiscard]] bool owns(double x) const { return x >= edges_[1] && x < edges_[2]; }
  /// It stays, and is nobody's ghost as far as this axis goes.
  [[nodiscard]] bool is_deep_inside(double x) const { return x >= edges_[1] + range_ && x < edges_[2] - range_; }
  /// No block further away could need it.
  [[nodiscard]] bool is_in_reach(double x) const { return x >= edges_[0] + range_ && x < edges_[3] - range_; }
  [[nodiscard]] int owner_of(double x) const {
    return static_cast<int>(x >= edges_[1]) + static_cast<int>(x >= edges_[2]);
  }
  // The sides that own it, or have it within the range.
  [[nodiscard]] int first_near(double x) const {
    return static_cast<int>(x >= edges_[1] + range_) + static_cast<int>(x >= edges_[2] + range_);
  }
  [[nodiscard]] int last_near(double x) const {
    return static_cast<int>(x >= edges_[1] - range_) + static_cast<int>(x >= edges_[2] - range_);
  }
  [[nodiscard]] double width() const { return edges_[2] - edges_[1]; }

  /// Rounding must not carry it over an edge of that side's block.
  void move_to(int side, double& x) const {
    if (shifts_[side] == 0) return;
    const int owner = owner_of(x);
    const auto [low, high] = seen_[side];
    x += shifts_[side];
    if (owner >= side) x = std::max(x, owner > side ? high : low);
    if (const double limit = owner < side ? low : high; owner <= side && x >= limit) x = just_below(limit);
  }

  std::array<Int, 3> positions{};

 private:
  double range_;
  std::array<double, 4> edges_{};
  std::array<double, 3> shifts_{};
  std::array<std::pair<double, double>, 3> seen_;  ///< Each side's block, in its own coordinates.
};

class Surroundings {
 public:
  Surroundings(const GridBlock& block, const GridDomain& domain, double range)
      : rows{Row(block.x, domain.x, range), Row(block.y, domain.y, range), Row(block.z, domain.z, range)},
        dimensions(static_cast<int>(domain.dimensions)) {}

  [[nodiscard]] bool owns(const double* x) const {
    for (int axis = 0; axis < dimensions; ++axis) {
      if (!rows[axis].owns(x[axis])) return false;
    }
    return true;
  }

  std::array<Row, 3> rows;
  int dimensions;
};

int side_of(int direction, int axis) { return direction / kDirectionStrides[axis] % 3; }

/// Which particles go where. It keeps its memory between uses.
class Post {
 public:
  void sort(const Cloud& cloud, const Surroundings& around, bool migrates) {
    leavers.clear();
    for (auto& lists : lists_) {
      for (std::vector<std::size_t>& list : lists) list.clear();
    }
    for (std::size_t k = 0; k < cloud.size(); ++k) {
      const double* const x = cloud.position(k);
      bool is_deep_inside = true;
      for (int axis = 0; axis < around.dimensions; ++axis) is_deep_inside &= around.rows[axis].is_deep_inside(x[axis]);
      if (!is_deep_inside) address(k, x, around, migrates);
    }
  }

  /// `directions` lead to one block.
  [[nodiscard]] rt::Value message(const Cloud& cloud, const Surroundings& around,
                                  std::span<const int> directions) const {
    std::size_t count = 0;
    for (const int direction : directions) count += lists_[0][direction].size() + lists_[1][direction].size();
    rt::Value block = rt::Value::block(count, cloud.element());
    const std::size_t doubles = cloud.element().size / sizeof(double);
    double* next = rt::elements_of<double>(block).data();
    for (const auto& lists : lists_) {
      for (const int direction : directions) {
        const std::array sides{side_of(direction, 0), side_of(direction, 1), side_of(direction, 2)};
        for (const std::size_t k : lists[direction]) {
          std::memcpy(next, cloud.at(k), cloud.element().size);
          for (int axis = 0; axis < around.dimensions; ++axis) around.rows[axis].move_to(sides[axis], next[axis]);
          next += doubles;
        }
      }
    }
    return block;
  }

  std::vector<std::size_t> leavers;

 private:
  void address(std::size_t k, const double* x, const Surroundings& around, bool migrates) {
    std::array first{1, 1, 1};
    std::array last{1, 1, 1};
    int owner = kNowhere;
    for (int axis = 0; axis < around.dimensions; ++axis) {
      const Row& row = around.rows[axis];
      if (!(migrates ? row.is_in_reach(x[axis]) : row.owns(x[axis]))) {
        rt::fail("particle %zu has %c = %g, which is %s", k, "xyz"[axis], x[axis],
                 migrates ? "too far from its block; use shorter steps or fewer blocks, or `particles.distribute`"
                          : "outside its block; call `particles.migrate` first");
      }
      first[axis] = row.first_near(x[axis]);
      last[axis] = row.last_near(x[axis]);
      owner += (row.owner_of(x[axis]) - 1) * kDirectionStrides[axis];
    }
    if (owner != kNowhere) {
      leavers.push_back(k);
      lists_[0][owner].push_back(k);
    }
    for (int i = first[0]; i <= last[0]; ++i) {
      for (int j = first[1]; j <= last[1]; ++j) {
        for (int direction = 9 * i + 3 * j + first[2]; direction <= 9 * i + 3 * j + last[2]; ++direction) {
          if (direction != owner) lists_[1][direction].push_back(k);
        }
      }
    }
  }

  std::array<std::array<std::vector<std::size_t>, kDirections>, 2> lists_;  ///< Of migrants, and of ghosts.
};

void check_range(const Surroundings& around, double range) {
  if (!(range >= 0)) rt::fail("the range of the ghosts is %g", range);
  for (int axis = 0; axis < around.dimensions; ++axis) {
    if (range > around.rows[axis].width()) {
      rt::fail(
          "the range of the ghosts is %g, but a block is only %g wide along %c; use fewer blocks, or cut with a halo "
          "that covers the range",
          range, around.rows[axis].width(), "xyz"[axis]);
    }
  }
}

void frag_particles_send(In<grid::Cut> cut, In<GridBlock> shape, In<Int> partners, double range, bool migrates,
                         AnyIn particles, Out<std::size_t> leavers, AnyOutSet messages) {
  const Cloud cloud(particles.value, cut.value().domain);
  if (grid::is_spare(shape.value())) {
    if (cloud.size() > 0) rt::fail("this block is spare, so it can have no particles; use `particles.distribute`");
    return (void)leavers.allocate(0);
  }
  const Surroundings around(shape.value(), cut.value().domain, range);
  check_range(around, range);
  thread_local Post post;
  post.sort(cloud, around, migrates);
  std::ranges::copy(post.leavers, leavers.allocate(post.leavers.size()).begin());

  std::array<Int, kDirections> targets{};
  std::array<int, kDirections> directions{};
  for (int direction = 0; direction < kDirections; ++direction) {
    const auto position = [&](int axis) { return around.rows[axis].positions[side_of(direction, axis)]; };
    targets[direction] = grid::number_at(shape.value(), {position(0), position(1), position(2)});
    directions[direction] = direction;
  }
  std::ranges::sort(directions, {}, [&](int direction) { return std::pair(targets[direction], direction); });
  const auto target_of = [&](int direction) { return targets[direction]; };
  for (std::size_t k = 0; k < partners.size(); ++k) {
    members_of(messages)[k] = post.message(cloud, around,
                                           {std::ranges::lower_bound(directions, partners[k], {}, target_of),
                                            std::ranges::upper_bound(directions, partners[k], {}, target_of)});
  }
}

/// `own` and `ghosts` may be null.
void receive(const grid::Cut& cut, const GridBlock& block, const rt::Value& particles,
             std::span<const std::size_t> leavers, AnyInSet messages, rt::Value* own, rt::Value* ghosts) {
  const GridDomain& domain = cut.domain;
  const Cloud before(particles, domain);
  Gathering inside;
  Gathering outside;
  outside.add(before, 0, 0);
  std::size_t next = 0;
  for (const std::size_t leaver : leavers) inside.add(before, std::exchange(next, leaver + 1), leaver);
  inside.add(before, next, before.size());

  bool has_changed = !leavers.empty();
  const Surroundings around(grid::is_spare(block) ? cut.first : block, domain, 0);
  for (const rt::Value& message : members_of(messages)) {
    const Cloud come(message, domain);
    std::size_t migrants = 0;
    while (migrants < come.size() && around.owns(come.position(migrants))) ++migrants;
    inside.add(come, 0, migrants);
    outside.add(come, migrants, come.size());
    has_changed |= migrants > 0;
  }
  if (own != nullptr) *own = has_changed ? inside.block() : particles;
  if (ghosts != nullptr) *ghosts = outside.block();
}

void frag_particles_receive(In<grid::Cut> cut, In<GridBlock> shape, AnyIn particles, In<std::size_t> leavers,
                            AnyInSet messages, AnyOut own, AnyOut ghosts) {
  receive(cut.value(), shape.value(), particles.value, leavers, messages, &own.value, &ghosts.value);
}

void frag_particles_receive_own(In<grid::Cut> cut, In<GridBlock> shape, AnyIn particles, In<std::size_t> leavers,
                                AnyInSet messages, AnyOut own) {
  receive(cut.value(), shape.value(), particles.value, leavers, messages, &own.value, nullptr);
}

void frag_particles_receive_ghosts(In<grid::Cut> cut, In<GridBlock> shape, AnyIn particles, In<std::size_t> leavers,
                                   AnyInSet messages, AnyOut ghosts) {
  receive(cut.value(), shape.value(), particles.value, leavers, messages, nullptr, &ghosts.value);
}

}  // namespace

FRAG_REGISTER(frag_particles_send);
FRAG_REGISTER(frag_particles_receive);
FRAG_REGISTER(frag_particles_receive_own);
FRAG_REGISTER(frag_particles_receive_ghosts);

}  // namespace frag::particles

// A quadtree over the periodic unit square, as the list of its leaves in Z order. Patches that are near each other in
// the list are thus near in space.
#pragma once

#include <span>
#include <vector>

namespace amr {

/// A leaf. Its lengths count the smallest patches that the mesh may have.
struct Patch {
  int x, y;   ///< Of its lower left corner.
  int size;   ///< A power of 2, which divides both.
  int world;  ///< The side of the whole square.

  friend bool operator==(const Patch&, const Patch&) = default;
};

/// A rectangle, in the same lengths. It may reach beyond the square, and then wraps round.
struct Box {
  double left, bottom, right, top;

  [[nodiscard]] bool empty() const { return left >= right; }
};

using Mesh = std::span<const Patch>;

/// The coarsest mesh of at least 4 x 4 patches that is 2^levels fine wherever a box is. Reorders the boxes.
std::vector<Patch> make_mesh(int levels, std::span<Box> boxes);

/// The numbers of the patches that overlap `square`, which is a patch of any mesh with the same levels.
std::vector<int> overlapping(Mesh mesh, Patch square);

/// Whether the other lies along the patch's left side, or along its bottom.
bool is_left_of(Patch other, Patch patch);
bool is_below(Patch other, Patch patch);

/// The numbers of all such patches.
std::vector<int> upwind_of(Mesh mesh, Patch patch);

/// The patch `p`, and then those of the `numbers`.
std::vector<Patch> places_of(Mesh mesh, int p, std::span<const int> numbers);

}  // namespace amr

#include "mesh.hpp"

#include <algorithm>
#include <numeric>

namespace amr {
namespace {

/// The bits of x and y in turn.
unsigned z_order(const Patch& patch) {
  const auto spaced = [](unsigned bits) {
    bits = (bits | bits << 8) & 0x00ff00ff;
    bits = (bits | bits << 4) & 0x0f0f0f0f;
    bits = (bits | bits << 2) & 0x33333333;
    return (bits | bits << 1) & 0x55555555;
  };
  return spaced(patch.x) | spaced(patch.y) << 1;
}

bool meets(const Box& box, const Patch& square) {
  const auto along = [&](double low, double high, int start) {
    return high > start + (low < start + square.size ? 0 : square.world);
  };
  return along(box.left, box.right, square.x) && along(box.bottom, box.top, square.y);
}

/// Reorders the boxes.
void add_leaves(Patch square, std::span<Box> boxes, std::vector<Patch>& mesh) {
  boxes = {boxes.begin(),
           std::partition(boxes.begin(), boxes.end(), [&](const Box& box) { return meets(box, square); })};
  if (square.size == 1 || (boxes.empty() && 4 * square.size <= square.world)) return mesh.push_back(square);
  const int half = square.size / 2;
  for (int child = 0; child < 4; ++child)
    add_leaves({square.x + child % 2 * half, square.y + child / 2 * half, half, square.world}, boxes, mesh);
}

}  // namespace

std::vector<Patch> make_mesh(int levels, std::span<Box> boxes) {
  std::vector<Patch> mesh;
  add_leaves({0, 0, 1 << levels, 1 << levels}, boxes, mesh);
  return mesh;
}

std::vector<int> overlapping(Mesh mesh, Patch square) {
  const unsigned start = z_order(square);
  const auto first = std::ranges::upper_bound(mesh, start, {}, z_order) - 1;
  auto end = first + 1;
  while (end != mesh.end() && z_order(*end) < start + square.size * square.size) ++end;
  std::vector<int> numbers(end - first);
  std::iota(numbers.begin(), numbers.end(), static_cast<int>(first - mesh.begin()));
  return numbers;
}

bool is_left_of(Patch other, Patch patch) {
  return ((other.x + other.size) & (patch.world - 1)) == patch.x && other.y < patch.y + patch.size &&
         patch.y < other.y + other.size;
}

bool is_below(Patch other, Patch patch) {
  std::swap(other.x, other.y);
  std::swap(patch.x, patch.y);
  return is_left_of(other, patch);
}

std::vector<int> upwind_of(Mesh mesh, Patch patch) {
  const auto before = [&](int start) { return (start + patch.world - patch.size) % patch.world; };
  std::vector<int> numbers = overlapping(mesh, {before(patch.x), patch.y, patch.size, patch.world});
  std::erase_if(numbers, [&](int q) { return !is_left_of(mesh[q], patch); });
  for (const int q : overlapping(mesh, {patch.x, before(patch.y), patch.size, patch.world})) {
    if (is_below(mesh[q], patch)) numbers.push_back(q);
  }
  return numbers;
}

std::vector<Patch> places_of(Mesh mesh, int p, std::span<const int> numbers) {
  std::vector<Patch> places(1 + numbers.size(), mesh[p]);
  std::ranges::transform(numbers, places.begin() + 1, [&](int q) { return mesh[q]; });
  return places;
}

}  // namespace amr

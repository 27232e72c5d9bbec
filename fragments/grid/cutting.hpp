// Chooses how many blocks lie along each axis of a grid. These give block 0, and fail if the arguments allow no cut.
#pragma once

#include <string_view>

#include "fragments/grid/geometry.hpp"

namespace frag::grid {

/// `periodic` names axes, as in "xz". The lists have an entry for each axis that the grid lacks, too.
GridDomain make_domain(int dimensions, const std::array<Int, 3>& cells, const std::array<double, 3>& low,
                       const std::array<double, 3>& high, std::string_view periodic);

/// When a cut may leave some blocks spare.
enum class Spares : std::uint8_t { if_needed, if_faster };

/// The cut whose borders cost least.
GridBlock choose_cut(Int blocks, const GridDomain& domain, Int halo, Spares spares);

GridBlock cut_along(const std::array<Int, 3>& blocks, const GridDomain& domain, Int halo);

}  // namespace frag::grid

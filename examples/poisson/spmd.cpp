// The iteration of poisson.fa in the style of the MeDLey report: one C++ function that every tile runs.

#include <cstdio>

#include "kernels.hpp"
#include "tile.h"
#include "tileMDL.hh"

namespace {

void exchange_borders(tile* Vdata) {
  MDL_SendTo_tile_west(Vdata);
  MDL_SendTo_tile_east(Vdata);
  MDL_SendTo_tile_south(Vdata);
  MDL_SendTo_tile_north(Vdata);
  MDL_RecvFrom_tile_from_east(Vdata);
  MDL_RecvFrom_tile_from_west(Vdata);
  MDL_RecvFrom_tile_from_north(Vdata);
  MDL_RecvFrom_tile_from_south(Vdata);
}

/// With no monitor attached, the receive finds nothing and the send goes nowhere.
void answer_monitor(tile* Vdata) {
  if (MDL_RecvFrom_monitor_ask(Vdata) != MDL_PROC_NULL || Vdata->worst < Vdata->eps) MDL_SendTo_monitor_residual(Vdata);
}

}  // namespace

void MDL_Main(tile* Vdata) {
  int coords[2];
  MDL_Grid_Mycoords(Vdata, coords);
  const poisson::Tile own(Vdata->case_, Vdata->N, Vdata->NX, Vdata->NY, coords[0], coords[1]);
  poisson::init(own, Vdata->U.data(), Vdata->F.data());

  const bool is_fixed = Vdata->sweeps >= 0;
  long long& count = Vdata->count;
  for (Vdata->worst = Vdata->eps; is_fixed ? count < Vdata->sweeps : Vdata->worst >= Vdata->eps;) {
    exchange_borders(Vdata);
    Vdata->change = poisson::sweep(own, Vdata->F.data(), Vdata->U.data());
    ++count;
    if (is_fixed) continue;
    MDL_Allreduce_max_change(Vdata);
    if (MDL_Rank(Vdata) == 0) answer_monitor(Vdata);
  }

  Vdata->error = poisson::error(own, count, Vdata->U.data());
  Vdata->probe = poisson::probe(own, Vdata->U.data());
  MDL_Reduce_max_error(Vdata);
  MDL_Reduce_sum_probe(Vdata);
  if (MDL_Rank(Vdata) == 0)
    std::printf("sweeps = %lld\nerror = %.17g\nprobe = %.17g\n", count, Vdata->largest_error, Vdata->probe_sum);
}

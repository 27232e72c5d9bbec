// A foreign task that shows the residual of a running poisson_spmd, until that converges. A sweep changes each point by
// a quarter of its residual, in units of the squared spacing, so the largest change stands for the residual's norm.

#include <chrono>
#include <cstdio>
#include <thread>

#include "monitor.h"
#include "monitorMDL.hh"

void MDL_Main(monitor* Vdata) {
  for (;;) {
    MDL_SendTo_tile_ask(Vdata);
    if (MDL_RecvFrom_tile_residual(Vdata) == MDL_PROC_NULL) return;  // The run has ended.
    std::printf("sweep %lld: residual %.6e\n", Vdata->count, Vdata->worst);
    std::fflush(stdout);
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
  }
}

#include <cstdio>

#include "station.h"

void MDL_Main(station* Vdata) {
  Vdata->own = MDL_Rank(Vdata);
  MDL_SendTo_station_pass(Vdata);
  MDL_RecvFrom_station_take(Vdata);
  if (MDL_Rank(Vdata) == 0) std::printf("got %d\n", Vdata->got);
}

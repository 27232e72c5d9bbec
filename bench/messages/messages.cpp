#include <cstdio>
#include <cstring>
#include <iterator>

#include "memberMDL.hh"

void MDL_Main(member* Vdata) {
  const int rank = MDL_Rank(Vdata);
  const bool is_sync = std::strcmp(Vdata->case_, "sync") == 0;
  double checksum = 0;
  for (long round = 0; round < Vdata->rounds; ++round) {
    if (is_sync) {
      if (rank == 1) MDL_RecvFrom_member_whole(Vdata, 0);
      checksum += ++Vdata->block[1 + round % (std::size(Vdata->block) - 1)] + ++Vdata->block[0];
      MDL_SendTo_member_whole(Vdata, 1 - rank);
      if (rank == 0) MDL_RecvFrom_member_whole(Vdata, 1);
    } else {
      Vdata->term = static_cast<double>(round + rank);
      MDL_Allreduce_sum(Vdata);
      checksum += Vdata->total;
    }
  }
  if (rank == 0) std::printf("checksum = %.17g\n", checksum);
}

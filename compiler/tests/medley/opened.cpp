// A program whose instances pass a token around, and meanwhile obey a foreign task.
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "server.h"

namespace {

void obey(server* Vdata) {
  if (Vdata->verb == server::ECHO) {
    Vdata->number = 10 * Vdata->number + MDL_Rank(Vdata);
    for (long k = 0; k < Vdata->L; ++k) Vdata->block[k] = Vdata->scale * static_cast<double>(k);
    MDL_SendTo_visitor_answer(Vdata);
  } else if (Vdata->verb == server::FLOOD) {
    for (int k = 0; k < Vdata->number; ++k) MDL_SendTo_visitor_answer(Vdata);
    std::fclose(std::fopen("flooded", "w"));
  } else if (Vdata->verb == server::STOP) {
    Vdata->ends = 1;
  } else if (Vdata->verb == server::HANG) {
    MDL_RecvFrom_server_passed(Vdata);
  } else if (Vdata->verb == server::TERMINATE) {
    std::raise(SIGTERM);
  }
}

}  // namespace

void MDL_Main(server* Vdata) {
  const int rank = MDL_Rank(Vdata);
  Vdata->token = rank;
  long round = 0;
  for (; round != Vdata->rounds && Vdata->ends == 0; ++round) {
    if (MDL_RecvFrom_visitor_order(Vdata) == 0) obey(Vdata);
    if (MDL_Wait(Vdata, MDL_IRecvFrom_visitor_list(Vdata)) == 0) {
      Vdata->number = static_cast<int>(Vdata->three[0] + Vdata->three[1] + Vdata->three[2]);
      MDL_SendTo_visitor_answer(Vdata);
    }
    if (Vdata->rounds >= 0) MDL_SendTo_visitor_answer(Vdata);
    MDL_SendRecv_pass_passed(Vdata);
    MDL_Allreduce_vote(Vdata);
    if (rank == 0 && Vdata->rounds < 0) usleep(1000);
  }
  if (rank == 0) std::printf("the token is %s\n", (Vdata->token + round) % server::SERVERS == 0 ? "right" : "wrong");
}

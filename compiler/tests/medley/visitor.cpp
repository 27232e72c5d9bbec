// The foreign task of opened.mdl. It does what its parameter `act` says.
#include "visitor.h"

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <string>

namespace {

void order(visitor* Vdata, long verb, int number, int destination) {
  Vdata->verb = static_cast<int>(verb);
  Vdata->number = number;
  MDL_SendTo_server_order(Vdata, destination);
}

/// Two orders for every instance, whose answers it takes in another order than they come.
void echo(visitor* Vdata) {
  order(Vdata, visitor::ECHO, 1, MDL_ANY_SOURCE);
  order(Vdata, visitor::ECHO, 2, MDL_ANY_SOURCE);
  for (int rank = visitor::SERVERS - 1; rank >= 0; --rank) {
    MDL_RecvFrom_server_answer(Vdata, rank);
    std::printf("%d ", Vdata->number);
    MDL_Wait(Vdata, MDL_IRecvFrom_server_answer(Vdata, rank));
    std::printf("%d ", Vdata->number);
  }
  double sum = 0;
  for (long k = 0; k < Vdata->L; ++k) sum += Vdata->block[k];
  std::printf("sum %.0f\n", sum);
  std::fflush(stdout);
}

void send_list(visitor* Vdata, int length) {
  long items[] = {1, 20, 300, 4000};
  Vdata->items = items;
  MDL_SendTo_server_list(Vdata, {0, length - 1});
  const int source = MDL_RecvFrom_server_answer(Vdata);
  std::printf("%d from %d\n", Vdata->number, source);
}

}  // namespace

void MDL_Main(visitor* Vdata) {
  const std::string act = Vdata->act;
  if (act == "echo" || act == "die") echo(Vdata);
  if (act == "die") std::raise(SIGKILL);
  if (act == "list" || act == "misfit") send_list(Vdata, act == "list" ? 3 : 4);
  if (act == "leave_stop") order(Vdata, visitor::STOP, 0, 3);
  if (act == "stop" || act == "terminate") {
    order(Vdata, act == "stop" ? visitor::STOP : visitor::TERMINATE, 0, 0);
    while (MDL_RecvFrom_server_answer(Vdata) != MDL_PROC_NULL) std::puts("an answer");
    std::puts("ended");
  }
  if (act == "chatter") {
    for (;;) order(Vdata, visitor::IDLE, 0, visitor::SERVERS - 1);
  }
  if (act == "deaf" || act == "hang") {
    order(Vdata, act == "deaf" ? visitor::FLOOD : visitor::HANG, 2000, act == "deaf" ? 0 : 2);
    for (;; usleep(20000)) order(Vdata, visitor::IDLE, 0, 0);
  }
}

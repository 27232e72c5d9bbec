// A slow network between two ranks of one machine, whose clock they share.
#pragma once

#include <mpi.h>

#include <chrono>

#include "bench/twins/twin.hpp"

namespace twin {

class Delay {
 public:
  /// Reads the argument `delay`, in microseconds. There is none unless the ranks are two.
  Delay(Arguments& arguments, World world)
      : delay_(world.ranks == 2 ? arguments.integer("delay", 0) : 0), other_(1 - world.rank) {}

  /// Calls `communicate`, which sends to one rank and receives from one. Either may be MPI_PROC_NULL. Returns once what
  /// it has received has been under way for the delay.
  template <class Communicate>
  void one_way(int to, int from, Communicate communicate) const {
    if (delay_.count() == 0) return communicate();
    Clock::time_point sent = Clock::now();
    communicate();
    MPI_Sendrecv_replace(&sent, sizeof sent, MPI_BYTE, to, kTag, from, kTag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    while (from != MPI_PROC_NULL && Clock::now() < sent + delay_) {
    }
  }

  /// Likewise where each rank sends the other a message, as in a reduction for both.
  template <class Communicate>
  void both_ways(Communicate communicate) const {
    one_way(other_, other_, communicate);
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr int kTag = 1;

  std::chrono::microseconds delay_;
  int other_;
};

}  // namespace twin

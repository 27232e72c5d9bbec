#include <mpi.h>

#include <cstdio>
#include <vector>

#include <frag/mpi.hpp>

#include "norms.hpp"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  frag::Session session = frag::session_on(MPI_COMM_WORLD);
  const std::vector<double> own{3.0 + rank};
  const double length = norms::norm(session, session.ranks(), own);
  if (rank == 0) std::printf("length %g\n", length);
  MPI_Finalize();
}

"""One contender of the cases `python` and `library-call`: calls.py scipy|fragmented|empty SIZE [mpi]."""

import resource
import sys
import time

import empty_module
import numpy as np
import solve

TOLERANCE = 1e-8


def main() -> None:
    contender, size = sys.argv[1], int(sys.argv[2])
    comm = None
    if sys.argv[3:] == ["mpi"]:
        from mpi4py import MPI

        comm = MPI.COMM_WORLD
    if contender != "empty":
        a = solve.heat_matrix(size)
        b = np.ones(a.shape[0])
    if comm is not None:
        comm.Barrier()

    start = time.perf_counter()
    if contender == "scipy":
        x = solve.scipy_cg(a, b, TOLERANCE)
    elif contender == "fragmented":
        x, _ = solve.fragmented_cg(a, b, TOLERANCE, empty_module.Session(comm, threads=1 if comm else 2))
        if comm is not None:
            x = np.concatenate(comm.allgather(x))
    else:
        session = empty_module.Session(comm, threads=1 if comm else 2)
        for _ in range(size):
            empty_module.nothing(session=session)
        x = np.zeros(1)
    seconds = time.perf_counter() - start

    if comm is None or comm.rank == 0:
        print("mean =", x.mean())
        print("seconds =", seconds)
        print("peak_resident_bytes =", 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)


if __name__ == "__main__":
    main()

"""Solves a SciPy matrix with sparse.cg, and compares the answer with SciPy's own.

    python3 solve.py [POINTS]                     on this machine's cores
    mpirun -np 2 python3 solve.py [POINTS] --mpi  on the ranks of mpi4py

The module cg_solver is ../cg_host/solver.fa, built with mdl-fragc --python.
"""

import argparse
import inspect
from typing import Any

import cg_solver
import numpy as np
import scipy.sparse
import scipy.sparse.linalg

Array = Any


def heat_matrix(points: int) -> Array:
    """Conduction in a cube of so many points a side, which loses heat faster towards one corner."""
    line = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(points, points))
    cube = scipy.sparse.kronsum(scipy.sparse.kronsum(line, line), line)
    return (cube + scipy.sparse.diags(np.linspace(0, 0.01, points**3))).tocsr()


def fragmented_cg(a: Array, b: Array, tolerance: float, session: cg_solver.Session) -> tuple[Array, int]:
    """Returns this rank's rows of x, and the iterations. Of the matrix, only the starts of the rows are copied."""
    blocks = session.ranks * session.threads
    cuts = [len(b) * j // blocks for j in range(blocks + 1)]
    rows = [slice(cuts[j], cuts[j + 1]) for j in session.share_of(blocks)]
    entries = [slice(a.indptr[r.start], a.indptr[r.stop]) for r in rows]
    x, iterations = cg_solver.solve(
        blocks,
        starts=[a.indptr[r.start : r.stop + 1] - a.indptr[r.start] for r in rows],
        columns=[a.indices[e] for e in entries],
        values=[a.data[e] for e in entries],
        b=[b[r] for r in rows],
        tolerance=tolerance,
        session=session,
    )
    return np.concatenate(x), iterations


def scipy_cg(a: Array, b: Array, tolerance: float) -> Array:
    """With the same preconditioner."""
    inverse = 1 / a.diagonal()
    diagonal = scipy.sparse.linalg.LinearOperator(a.shape, lambda r: inverse * r, dtype=float)
    relative = "rtol" if "rtol" in inspect.signature(scipy.sparse.linalg.cg).parameters else "tol"  # Before SciPy 1.12.
    x, status = scipy.sparse.linalg.cg(a, b, M=diagonal, atol=0, **{relative: tolerance})
    if status != 0:
        raise RuntimeError(f"SciPy's cg has ended with status {status}")
    return x


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("points", type=int, nargs="?", default=50)
    parser.add_argument("--mpi", action="store_true")
    arguments = parser.parse_args()
    comm = None
    if arguments.mpi:
        from mpi4py import MPI

        comm = MPI.COMM_WORLD

    a = heat_matrix(arguments.points)
    b = np.ones(a.shape[0])
    session = cg_solver.Session(comm)
    x, iterations = fragmented_cg(a, b, 1e-10, session)
    if comm is not None:
        x = np.concatenate(comm.allgather(x))
    if session.rank == 0:
        theirs = scipy_cg(a, b, 1e-10)
        print("ranks =", session.ranks)
        print("iterations =", iterations)
        print("residual =", np.linalg.norm(b - a @ x) / np.linalg.norm(b))
        print("distance_from_scipy =", np.linalg.norm(x - theirs) / np.linalg.norm(theirs))


if __name__ == "__main__":
    main()

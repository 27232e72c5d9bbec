"""Holds grid.fa, particles.fa, npy.fa and `append` against NumPy, SciPy, h5py and VTK.

The environment names the PROGRAM, which is programs/fields.fa, the LAUNCHER, and the example CG.
"""

import csv
import itertools
import json
import os
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from scipy.interpolate import RegularGridInterpolator
from scipy.io import mmwrite
from scipy.sparse import coo_matrix
from scipy.spatial import cKDTree
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOHDF import vtkHDFReader

Array = Any
LOW = np.array([1.0, -2.0, 10.0])
SPACING = np.array([0.5, 0.25, 2.0])
SHAPE = (7, 5, 6)
# Ranks, threads and blocks. Some of the 11 blocks are spare.
LAYOUTS = [(1, 1, 1), (1, 2, 11), (3, 2, 6)]


def numbers(shape: tuple[int, ...] = SHAPE) -> Array:
    """What number_cells gives."""
    return sum(index * 100.0 ** (2 - axis) for axis, index in enumerate(np.indices(shape))) + 0.5


def extents(shape: tuple[int, ...]) -> dict[str, Any]:
    return dict(zip(("nx", "ny", "nz"), shape + (0, 0)))


def read_with_vtk(path: Path) -> Any:
    reader = vtkHDFReader()
    failures: list[str] = []
    reader.AddObserver("ErrorEvent", lambda _, event: failures.append(event))
    reader.SetFileName(str(path))
    reader.Update()
    assert not failures, path
    return reader.GetOutput()


def points_of(data: Any) -> Array:
    return np.array([data.GetPoint(k) for k in range(data.GetNumberOfPoints())])


class Case(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory(prefix="my fields é")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.random = np.random.default_rng(19)

    def command(self, test: str, layout: tuple[int, int, int], *options: str, **parameters: Any) -> list[str]:
        ranks, threads, blocks = layout
        launcher = [os.environ["LAUNCHER"], "-np", str(ranks)] if ranks > 1 else []
        words = [f"{name.rstrip('_')}={value}" for name, value in parameters.items()]
        return [*launcher, os.environ["PROGRAM"], f"--threads={threads}", f"test={test}", f"blocks={blocks}", *options, *words]

    def attempt(self, command: list[str]) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=120, check=False)

    def go(self, test: str, layout: tuple[int, int, int] = LAYOUTS[1], **parameters: Any) -> Path:
        result = self.attempt(self.command(test, layout, **parameters))
        self.assertEqual((result.returncode, result.stderr), (0, ""), parameters)
        return self.folder / str(parameters["to"])

    def everywhere(self, test: str, **parameters: Any) -> Path:
        """The file must have the same bytes in every layout."""
        files = {self.go(test, layout, **parameters).read_bytes() for layout in LAYOUTS}
        self.assertEqual(len(files), 1, parameters)
        return self.folder / str(parameters["to"])

    def refusal(self, test: str, **parameters: Any) -> str:
        before = sorted(self.folder.iterdir())
        result = self.attempt(self.command(test, LAYOUTS[1], **parameters))
        self.assertEqual(result.returncode, 1, parameters)
        self.assertEqual(sorted(self.folder.iterdir()), before)
        return result.stderr

    def same(self, found: Array, expected: Array) -> None:
        np.testing.assert_array_equal(found, expected, strict=True)


class Npy(Case):
    def test_a_field_has_its_true_shape(self) -> None:
        for shape in [(23,), (9, 4), SHAPE]:
            self.same(np.load(self.everywhere("numbers", to="u.npy", **extents(shape))), numbers(shape))

    def test_members_become_records(self) -> None:
        cells = np.load(self.everywhere("structures", to="q.npy", names="h v(2) _ kind:int32"))
        self.assertEqual(cells.dtype.names, ("h", "v", "kind"))
        self.same(cells["h"], numbers())
        self.same(cells["v"], np.stack([2 * numbers(), -numbers()], axis=-1))
        x, _, z = np.indices(SHAPE, dtype=np.int32)
        self.same(cells["kind"], x - z)

    def test_a_part_is_what_numpy_would_select(self) -> None:
        s = np.s_
        parts = {":, :, 4": s[:, :, 4], "::2, 1::3, ::4": s[::2, 1::3, ::4], "2:-1": s[2:-1], "-1, :, 1:99": s[-1, :, 1:99]}
        for text, part in parts.items():
            self.same(np.load(self.everywhere("numbers", to="u.npy", names=f"u [{text}]")), numbers()[part])

    def test_a_field_loads_from_any_order_and_exact_type(self) -> None:
        model = self.random.integers(0, 100, SHAPE)
        for kind, order, layout in zip(["<f8", ">f4", "u1", ">i2", "<i8", "f2"], itertools.cycle("FCF"), itertools.cycle(LAYOUTS)):
            np.save(self.folder / "in.npy", np.asarray(model, kind, order=order))
            self.same(np.load(self.go("copy", layout, from_="in.npy", to="out.npy")), model.astype(float))

    def test_records_load_by_their_names(self) -> None:
        cells = np.zeros(SHAPE, [("b", ">i2"), ("other", "u1"), ("a", "f4", 2)])
        cells["a"], cells["b"] = self.random.random(SHAPE + (2,)), self.random.integers(-9, 9, SHAPE)
        np.save(self.folder / "in.npy", cells)
        found = np.load(self.everywhere("copy_two", from_="in.npy", to="out.npy", names="a(2); b:int32"))
        self.same(found["a"], cells["a"].astype(float))
        self.same(found["b"], cells["b"].astype(np.int32))

    def test_npy_load_reads_what_numpy_saves(self) -> None:
        kinds = ["?", "i1", ">u2", "<i4", ">i8", "f2", ">f4", "<f8", "c8", ">c16"]
        shapes = [(), (9,), (5, 3), (3, 4, 2), (2, 3, 2, 5), (0, 3), (6, 1, 2)]
        for kind, shape, order in zip(kinds * 2, itertools.cycle(shapes), itertools.cycle("FFC")):
            array = np.asarray(self.random.integers(0, 99, shape) * (1 - 2j if "c" in kind else 1), kind, order=order)
            np.save(self.folder / "in.npy", array)
            self.same(np.load(self.go("read", (1, 2, 3), from_="in.npy", to="out.npy")), array.astype(complex).ravel())

    def test_mistakes_are_named_and_leave_no_file(self) -> None:
        np.save(self.folder / "in.npy", np.full(SHAPE, 0.1))
        self.assertRegex(self.refusal("copy", from_="in.npy", to="o.npy", names="u:float32"), "in.npy.*float64.*float32")
        self.assertRegex(self.refusal("copy", from_="in.npy", to="o.npy", nx=8), r"in.npy.*7.*8")
        self.assertIn(".vtkhdf", self.refusal("numbers", to="u.txt"))
        self.assertIn("No such file", self.refusal("numbers", to="absent/u.npy"))
        self.assertRegex(self.refusal("structures", to="q.npy", names="h v(2)"), "24.*40|40.*24")
        self.assertIn("17", self.refusal("numbers", to="u.npy", names="u [17]"))


class Hdf5(Case):
    def expect_image(self, path: Path, shape: tuple[int, ...], part: Any = ...) -> None:
        """Each point that VTK gives has the number of the cell that it is the centre of, or a face of if that is flat."""
        image = read_with_vtk(path)
        axes = len(shape)
        cells = (points_of(image)[:, :axes] - LOW[:axes]) / SPACING[:axes]
        for axis in range(axes):
            if np.ptp(cells[:, axis]) == 1 and cells[0, axis] % 1 == 0:
                cells[:, axis] = cells[0, axis] + 0.5
        self.same(cells % 1, np.full(cells.shape, 0.5))
        values = vtk_to_numpy(image.GetPointData().GetArray("u"))
        self.same(values, numbers(shape)[tuple(cells.astype(int).T)])
        self.same(np.unique(values), np.unique(numbers(shape)[part]))

    def test_h5py_and_vtk_find_the_cells_in_their_places(self) -> None:
        for shape in [(23,), (9, 4), (9, 40), SHAPE, (5, 9, 4), (6, 5, 33), (1, 1, 40)]:
            path = self.everywhere("numbers", to="u.vtkhdf", **extents(shape))
            self.expect_image(path, shape)
            with h5py.File(path) as file:
                found = file["VTKHDF/PointData/u"][()].T
                self.same(found, np.broadcast_to(numbers(shape + (1,) * (3 - len(shape))), found.shape))
                self.assertEqual(file["VTKHDF"].attrs["Time"], 2.5)
            self.same(np.load(self.go("copy", from_="u.vtkhdf", to="u.npy", **extents(shape))), numbers(shape))

    def test_a_part_keeps_its_place(self) -> None:
        s = np.s_
        parts = {":, :, 4": s[:, :, 4], "3": s[3], ":, 2": s[:, 2], "1::2, 1::3, ::4": s[1::2, 1::3, ::4], "1, 2, 3": s[1, 2, 3]}
        for shape, (text, part) in itertools.product([SHAPE, (8, 36, 34)], parts.items()):
            self.expect_image(self.go("numbers", to="u.hdf", names=f"u [{text}]", **extents(shape)), shape, part)

    def test_members_become_arrays(self) -> None:
        for shape in [SHAPE, (4, 3, 35), (6, 50)]:
            path = self.everywhere("structures", to="q.vtkhdf", names="u v(2) _ kind:int32", **extents(shape))
            self.expect_image(path, shape)
            data = read_with_vtk(path).GetPointData()
            u = vtk_to_numpy(data.GetArray("u"))
            self.same(vtk_to_numpy(data.GetArray("v")), np.stack([2 * u, -u], axis=-1))
            self.same(vtk_to_numpy(data.GetArray("kind")), (u // 10000 - u % 100 // 1).astype(np.int32))
            self.assertEqual(data.GetNumberOfArrays(), 3)

    def test_numbered_files_are_listed_with_their_times(self) -> None:
        self.go("film", LAYOUTS[2], to="u_", steps=4)
        entries = json.loads((self.folder / "u.vtkhdf.series").read_text())["files"]
        self.assertEqual(entries, [{"name": f"u_{t / 2}.vtkhdf", "time": t / 2} for t in range(1, 5)])
        with h5py.File(self.folder / entries[2]["name"]) as file:
            self.same(file["VTKHDF/PointData/u"][()], 3 * numbers().T)

    def test_a_field_loads_from_h5py_and_from_a_save(self) -> None:
        model = self.random.random(SHAPE).astype(">f4")
        with h5py.File(self.folder / "in.h5", "w") as file:
            file.create_dataset("u", data=model, compression="gzip")
        self.go("copy", LAYOUTS[2], from_="in.h5", to="between.vtkhdf")
        self.same(np.load(self.go("copy", from_="between.vtkhdf", to="out.npy")), model.astype(float))
        self.assertRegex(self.refusal("copy", from_="in.h5", to="o.npy", names="speed"), "in.h5.*speed")

    def test_particles_are_points(self) -> None:
        beads = scatter_beads(self.random, self.folder / "in.npy")
        cloud = read_with_vtk(self.go("drift", LAYOUTS[2], from_="in.npy", to="p.vtkhdf", steps=0))
        order = vtk_to_numpy(cloud.GetPointData().GetArray("id"))
        self.same(np.sort(order), beads["id"])
        self.same(points_of(cloud), beads["x"][order])
        self.same(vtk_to_numpy(cloud.GetPointData().GetArray("v")), beads["v"][order])
        self.assertGreater(cloud.GetNumberOfCells(), 0)


class Grids(Case):
    def shifted(self, padded: Array, step: tuple[int, ...]) -> Array:
        return padded[tuple(slice(2 + d, 2 + d + n) for d, n in zip(step, SHAPE))]

    def test_halos_hold_what_numpy_pads(self) -> None:
        def pad(array: Array, axis: int, widths: tuple[int, int], mode: Any, **how: Any) -> Array:
            return np.pad(array, [widths if a == axis else (0, 0) for a in range(3)], mode, **how)

        # x is mirrored and negated, y wraps around, and z is mirrored below and left at zero above.
        negated = np.concatenate([-numbers()[1::-1], numbers(), -numbers()[:-3:-1]])
        wrapped = pad(negated, 1, (2, 2), "wrap")
        mirrored = pad(np.concatenate([-wrapped[:, :, 1::-1], wrapped], axis=2), 2, (0, 2), "constant")
        fixed = np.pad(pad(numbers(), 2, (2, 2), "wrap"), [(2, 2), (2, 2), (0, 0)], constant_values=-7)
        even = np.pad(numbers(), 2, "symmetric")
        cases = [(mirrored, "y", "x z-", "-"), (fixed, "z", "x y", ""), (even, "", "x y z", "+")]
        steps = {"corners": [(-2, -1, -2), (2, 2, 1), (1, -2, 2)], "faces": [(-2, 0, 0), (0, 2, 0), (0, 0, -1), (0, 0, 2)]}
        layouts = itertools.cycle([(1, 1, 1), (1, 2, 12), (1, 2, 11), (1, 1, 18), (2, 1, 6)])
        for (padded, periodic, sides, signs), reach in itertools.product(cases, steps):
            for step in steps[reach]:
                path = self.go("shift", next(layouts), to="u.npy", halo=2, periodic=periodic, sides=sides, signs=signs,
                               reach=reach, dx=step[0], dy=step[1], dz=step[2])
                self.same(np.load(path), self.shifted(padded, step))

    def test_fields_of_two_types_are_exchanged_together(self) -> None:
        cells = np.zeros(SHAPE, [("a", "f8"), ("b", "i2")])
        cells["a"], cells["b"] = self.random.random(SHAPE), self.random.integers(0, 999, SHAPE)
        np.save(self.folder / "in.npy", cells)
        found = np.load(self.everywhere("shift_two", from_="in.npy", to="u.npy", periodic="xyz", dx=1, dy=-1, dz=1))
        for name in "ab":
            self.same(found[name], np.roll(cells[name], (-1, 1, -1), (0, 1, 2)))

    def test_probes_sources_and_norms(self) -> None:
        u = self.random.normal(size=SHAPE)
        points = LOW + self.random.random((40, 3)) * SHAPE * SPACING
        np.save(self.folder / "points.npy", points)
        centres = [low + h * (np.arange(n) + 0.5) for low, h, n in zip(LOW, SPACING, SHAPE)]
        inside = points.clip([c[0] for c in centres], [c[-1] for c in centres])
        values = RegularGridInterpolator(centres, u)(inside)
        for scale in (1, 1e200):
            np.save(self.folder / "in.npy", u * scale)
            injected = np.load(self.everywhere("measure", from_="in.npy", to="v.npy"))
            (row,) = np.load(self.folder / "measures.npy")
            np.testing.assert_allclose(row["values"] / scale, values, atol=1e-13)
            found = np.array([row["total"], row["norm"], row["peak"]]) / scale
            np.testing.assert_allclose(found, [u.sum(), np.linalg.norm(u), abs(u).max()], rtol=1e-12)
            # A source is the transpose of a probe.
            self.assertAlmostEqual((injected * u).sum(), 3 * values.sum(), places=11)
        np.save(self.folder / "points.npy", points + [99, 0, 0])
        self.assertIn("the domain goes from 1 to 4.5", self.refusal("measure", from_="in.npy", to="w.npy"))

    def test_a_structure_is_summed_as_what_it_consists_of(self) -> None:
        cells = np.zeros(SHAPE, [("a", "f4"), ("b", "f4")])
        cells["a"], cells["b"] = 1, -np.indices(SHAPE)[0]
        np.save(self.folder / "in.npy", cells)
        for parameters in [{"names": "floats"}, {"names": "a:float32 b:float32", "from_": "in.npy"}]:
            (row,) = np.load(self.go("totals", (2, 1, 6), to="s.npy", steps=6, **parameters))
            self.assertEqual([*row["total"], row["peak"]], [210, -630, 6])
        self.assertIn("only doubles or only floats", self.refusal("totals", to="t.npy", steps=11))
        self.assertIn("`blocks` is 2", self.refusal("totals", to="t.npy", steps=2, names="floats"))


def scatter_beads(random: Any, path: Path) -> Array:
    beads = np.zeros(900, np.dtype([("x", "f8", 3), ("v", "f8", 3), ("id", "i4"), ("neighbours", "i2")], align=True))
    beads["x"] = LOW + random.random((len(beads), 3)) * SHAPE * SPACING
    beads["v"] = random.uniform(-0.2, 0.2, (len(beads), 3))
    beads["id"] = np.arange(len(beads))
    np.save(path, beads)
    return beads


class Particles(Case):
    def test_they_keep_their_neighbours_and_their_order(self) -> None:
        beads = scatter_beads(self.random, self.folder / "in.npy")
        sides = SHAPE * SPACING
        for periodic, blocks in [("xyz", 1), ("xyz", 12), ("", 7), ("y", 30)]:
            wraps = np.array([axis in periodic for axis in "xyz"])
            places = beads["x"] + 9 * beads["v"] - LOW
            places = np.where(wraps, places % sides, places)
            tree = cKDTree(np.where(wraps, places, places + 100), boxsize=np.where(wraps, sides, 1000))
            paths = (self.go("drift", (ranks, threads, blocks), from_="in.npy", to="p.npy", periodic=periodic, steps=9,
                             range=0.24) for ranks, threads in [(1, 1), (3, 2)])
            self.assertEqual(len({path.read_bytes() for path in paths}), 1)
            found = np.sort(np.load(self.folder / "p.npy"), order="id")
            np.testing.assert_allclose(found["x"] - LOW, places, atol=1e-12)
            np.testing.assert_array_equal(found["neighbours"], tree.query_ball_point(tree.data, 0.24, return_length=True) - 1)

    def test_their_file_loads_again(self) -> None:
        scatter_beads(self.random, self.folder / "in.npy")
        first = np.load(self.go("drift", from_="in.npy", to="p.npy", steps=0))
        again = np.load(self.go("drift", from_="p.npy", to="again.npy", steps=0))
        self.same(np.sort(again, order="id"), np.sort(first, order="id"))

    def test_one_that_jumps_over_a_box_is_not_lost(self) -> None:
        beads = scatter_beads(self.random, self.folder / "in.npy")
        beads["v"][5] = np.nan
        np.save(self.folder / "in.npy", beads)
        self.assertIn("nan", self.refusal("drift", from_="in.npy", to="p.npy").lower())
        beads["x"][5], beads["v"][5] = LOW, 0.9 * SPACING * SHAPE
        np.save(self.folder / "in.npy", beads)
        self.assertIn("particle", self.refusal("drift", from_="in.npy", to="p.npy", steps=1))


class Scipy(Case):
    def test_cg_takes_unsigned_and_float32_files(self) -> None:
        matrix = np.array([[4, 1, 0], [1, 3, 2], [0, 2, 5]])
        for kind in (np.uint32, np.uint64, np.float32):
            rhs = np.array([1, 2, 7], kind)
            mmwrite(self.folder / "a.mtx", coo_matrix(matrix.astype(kind)))
            np.save(self.folder / "b.npy", rhs)
            result = self.attempt([os.environ["CG"], "file=a.mtx", "rhs=b.npy", "save=x.npy"])
            self.assertEqual(result.returncode, 0, result.stderr)
            np.testing.assert_allclose(np.load(self.folder / "x.npy"), np.linalg.solve(matrix, rhs.astype(float)))


class Series(Case):
    def rows_in(self, path: Path) -> int:
        """Checks them too."""
        if path.suffix == ".npy":
            table = np.load(path)
            t, root, z = table["t"], table["root"], table["z"]
        else:
            with path.open(newline="") as file:
                names, *rows = csv.reader(file)
            self.assertEqual(names, ["t", "root", "z_0_re", "z_0_im", "z_1_re", "z_1_im"])
            table = np.array(rows, float)
            t, root, z = table[:, 0], table[:, 1], table[:, 2::2] + 1j * table[:, 3::2]
        steps = np.arange(len(t))
        self.same(t, steps.astype(float))
        self.same(root, np.sqrt(steps))
        self.same(z, np.outer(np.array([1j, -1, -1j, 1])[steps % 4], [1, 2j]))
        return len(t)

    def test_rows_come_in_order_and_replace_an_old_file(self) -> None:
        for name in ("s.npy", "s.csv"):
            self.assertEqual(self.rows_in(self.everywhere("series", to=name, steps=300)), 300)
            self.assertEqual(self.rows_in(self.go("series", to=name, steps=2)), 2)

    def test_a_series_survives_kills_and_goes_on(self) -> None:
        for name in ("s.npy", "s.csv"):
            path, options = self.folder / name, [f"--checkpoint={name}.saved", "--checkpoint-every=0.05s"]
            rows = 0
            for _ in range(4):
                size = path.stat().st_size if rows else 0
                with subprocess.Popen(self.command("series", LAYOUTS[1], *options, to=name, steps=10**8), cwd=self.folder,
                                      stderr=subprocess.DEVNULL) as process:
                    while process.poll() is None and (not path.exists() or path.stat().st_size < size + 300_000):
                        time.sleep(0.002)
                    process.kill()
                self.assertEqual(process.returncode, -signal.SIGKILL)
                rows, before = self.rows_in(path), rows
                self.assertGreater(rows, before)

    def test_a_finished_run_grows_its_series(self) -> None:
        for name in ("s.npy", "s.csv"):
            for steps, layout in [(5, (1, 2, 1)), (40, (2, 1, 1))]:
                result = self.attempt(self.command("series", layout, f"--checkpoint={name}.saved", to=name, steps=steps))
                self.assertEqual(result.returncode, 0, result.stderr)
                self.assertEqual(self.rows_in(self.folder / name), steps)

    def test_a_failed_write_fails_the_run(self) -> None:
        self.assertIn("No such file", self.refusal("series", to="absent/s.csv"))
        self.assertIn(".csv", self.refusal("series", to="s.txt"))
        self.assertIn("also saves", self.attempt(self.command("mixed", LAYOUTS[0], to="s.npy")).stderr)
        limited = ["sh", "-c", 'trap "" XFSZ; ulimit -f 1; exec "$@"', "sh"]
        result = self.attempt(limited + self.command("series", LAYOUTS[0], to="s.csv", steps=200))
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, "s.csv.*File too large")


if __name__ == "__main__":
    unittest.main()

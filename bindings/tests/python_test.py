"""Calls the modules of every.fa and other.fa. The environment names the LAUNCHER, the tool MDL_FRAG and the PROGRAM."""

import inspect
import json
import multiprocessing
import os
import pickle
import resource
import signal
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from pathlib import Path
from typing import Any

import every_module as every
import numpy as np
import other_module as other


def scaled(x: Any, blocks: int = 1, **keywords: Any) -> list[Any]:
    return [block.tolist() for block in every.scale(blocks, x, 2, **keywords).y]


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=120).stdout


class Arrays(unittest.TestCase):
    def test_are_not_copied_and_outlive_the_session(self) -> None:
        whole = np.arange(10.0)
        whole.flags.writeable = False
        x = np.array_split(whole, 3)
        with every.Session(threads=2) as session:
            y, addresses = every.scale(n=3, a=3, x=x, session=session)
        self.assertEqual([a.tolist() for a in addresses], [[p.ctypes.data, q.ctypes.data] for p, q in zip(x, y)])
        y[0][0] = 7
        self.assertEqual(np.concatenate(y).tolist(), [7, *range(3, 30, 3)])

    def test_any_layout_gives_the_same(self) -> None:
        plain = np.arange(24.0)
        unaligned = np.frombuffer(b"-" + plain.tobytes(), offset=1)
        for x in (plain[::-1], plain[::5], plain.astype(">f8"), plain.astype("i2"), plain.astype("f4"), unaligned,
                  np.broadcast_to(3.0, 5), plain > 4, plain[:0], [1, 2.5], (4, 5), range(3), np.ma.array(plain)):
            self.assertEqual(scaled(x), [[2.0 * each for each in x]])
        for rows in (plain.reshape(4, 6), plain.reshape(6, 4).T, plain.reshape(4, 2, 3)[:, ::-1], [[1], [], [2, 3], [4]]):
            self.assertEqual(scaled(rows, 4), [(2 * np.ravel(row)).tolist() for row in rows])
        self.assertEqual(scaled([], 0), [])

    def test_narrow_types_keep_their_values(self) -> None:
        d, e, f = every.same(1, [0.5], np.array([-32768, 32767]), np.array([0, 255], "u8"))
        self.assertEqual([(r[0].dtype, r[0].tolist()) for r in (d, e, f)],
                         [("float32", [0.5]), ("int16", [-32768, 32767]), ("uint8", [0, 255])])
        for error, b, c in ((OverflowError, [32768], [0]), (OverflowError, [0], [-1]), (TypeError, [1.5], [0])):
            self.assertRaises(error, every.same, 1, [0.5], b, c)
        self.assertRaises(OverflowError, every.same, 1, [1e300], [0], [0])

    def test_wrong_ones_are_errors_that_name_the_argument(self) -> None:
        wrong: list[Any] = [None, 3.0, "abc", ["a"], [1j], np.array([None]), [np.ones(2), 1], {1: 2}, object(),
                            np.zeros(2, "f8,f8"), np.array(["2020"], "M8[Y]"), np.ma.array([1.0], mask=True)]
        for x in wrong:
            self.assertRaisesRegex((TypeError, ValueError), r"scale\(\): argument 'x'", scaled, x)
        for blocks, x in ((2, np.ones(4)), (1, np.ones((2, 2))), (-1, []), (2**40, [])):
            self.assertRaisesRegex(every.BadCall, "`x`", scaled, x, blocks)


class Functions(unittest.TestCase):
    def test_have_signatures_help_and_named_results(self) -> None:
        self.assertEqual(str(inspect.signature(every.lambda_)), "(session_, size, SIZE, restrict, *, session=None)")
        self.assertRegex(str(every.scale.__doc__), r'(?s)^Multiplies by a, and by "factor" \\ which.*\na : float\n')
        result = every.lambda_("wörld \udcff", np.int8(5), True, np.float32(3))
        self.assertEqual((result.text, result.count, result.v_half), ("hello wörld \udcff", 4, 1.5))
        self.assertEqual(pickle.loads(pickle.dumps(result)), result)
        self.assertEqual(every.lambda_(Path("a"), 0, 0, 0).text, "hello a")

    def test_refuse_wrong_numbers_and_strings(self) -> None:
        call: Any = every.lambda_
        for arguments in ((b"a", 1, 1, 1), (1, 1, 1, 1), ("", 1.0, 1, 1), ("", "1", 1, 1), ("", 1, 1, "1"),
                          ("", 1, 1, np.complex64(1)), ("", 1, 1, None), ("", 1, 1)):
            self.assertRaises(TypeError, call, *arguments)
        self.assertRaises(OverflowError, call, "", 2**63, 1, 1)
        self.assertRaises(TypeError, call, "", 1, 1, 1, session=2)

    def test_fail_with_the_line(self) -> None:
        self.assertRaisesRegex(every.Error, r"every\.fa:8:.*element 1 is unlucky", scaled, [0, -13])
        self.assertRaisesRegex(other.Error, r"every\.fa:23:.*too few: -1", every.lambda_, "", -1, 0, 0)
        self.assertEqual(scaled([1]), [[2]])

    def test_do_not_grow_the_process(self) -> None:
        def peak_after(calls: int) -> int:
            for _ in range(calls):
                every.scale(2, [np.ones(100), range(100)], 2)
                every.lambda_("x" * 300, 1, 1, 1)
                self.assertRaisesRegex(every.Error, "too long", every.lambda_, "x" * 2000, 1, 0, 0)
            return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()

        settled = peak_after(1000)
        self.assertLess(peak_after(10000) - settled, 300_000)

    def test_a_stop_in_fortran_is_no_success(self) -> None:
        script = "import every_module as e; e.lambda_('stop', 1, 1, 1)"
        ended = subprocess.run([sys.executable, "-c", script], stderr=subprocess.PIPE, text=True, timeout=60)
        self.assertEqual(ended.returncode, 1)
        self.assertRegex(ended.stderr, r"every\.fa:24:.*`greet`.*exit\(0\)")

    def test_print_in_order_with_python(self) -> None:
        script = "import every_module as e; print('one'); e.say(2); print('three')"
        self.assertEqual(run(sys.executable, "-c", script), "one\nsub 2\nthree\n")

    def test_stubs_let_mypy_find_mistakes(self) -> None:
        right = ("import every_module as e, other_module as o, numpy as np\n"
                 "y = e.scale(1, [np.ones(2)], 2, session=o.Session()).y\n"
                 "total: float = o.add_up(1, y)\n")
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "user.py").write_text(right + "e.say(1.5)\ntext: int = e.lambda_('', 1, 1, 1).text\n")
            found = subprocess.run([sys.executable, "-m", "mypy", "--strict", "--no-error-summary", "user.py"], cwd=folder, text=True,
                                   stdout=subprocess.PIPE, env={**os.environ, "MYPYPATH": str(Path(every.__file__).parent), "PYTHONPATH": ""})
        self.assertEqual([line.split(": ")[0] for line in found.stdout.splitlines() if "error" in line], ["user.py:4", "user.py:5"], found.stdout)


class Sessions(unittest.TestCase):
    def test_one_serves_two_modules(self) -> None:
        session = other.Session(threads=3)
        self.assertEqual((session.rank, session.ranks, session.threads, session.share_of(4)), (0, 1, 3, range(4)))
        y = every.scale(4, np.ones((4, 1000)), 2, session=session).y
        self.assertEqual(other.add_up(4, y, session=session), 8000)
        session.close()
        self.assertRaisesRegex(ValueError, "closed", other.add_up, 4, y, session=session)
        self.assertRaises(every.BadCall, every.Session, threads=-1)
        self.assertRaises(TypeError, every.Session, 2)

    def test_closes_though_a_traceback_is_kept(self) -> None:
        kept, threads = [], len(os.listdir("/proc/self/task"))
        with every.Session(threads=9) as session:
            for x in [-13], None:
                try:
                    scaled(x, session=session)
                except (every.Error, TypeError) as error:
                    kept.append(error)
        self.assertEqual(len(kept), 2)
        self.assertLess(len(os.listdir("/proc/self/task")), threads + 4)

    def test_other_threads_run_during_a_call(self) -> None:
        slept = []
        caller = threading.Thread(target=lambda: slept.append(every.doze(2, 200)))
        caller.start()
        turns = 0
        while caller.is_alive():
            turns += 1
            time.sleep(0.001)
        self.assertEqual(slept, [200])
        self.assertGreater(turns, 10)

    def test_a_daemon_thread_may_be_in_a_call_at_the_end(self) -> None:
        script = ("import every_module as e, threading, time\n"
                  "def call():\n  while True: e.scale(1, [1.0], 2), e.doze(2, 3)\n"
                  "threading.Thread(target=call, daemon=True).start(); time.sleep(0.3); print('end')")
        self.assertEqual(run(sys.executable, "-c", script), "end\n")

    def test_a_signal_stops_a_call_if_its_handler_raises(self) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        for threads in 1, 2:  # With 2, the calling thread has no work.
            session = every.Session(threads=threads)
            threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
            self.assertRaises(KeyboardInterrupt, every.doze, 2, 10**7, session=session)
            self.assertEqual(every.doze(2, 3, session=session), 3)

        handled = []

        def call_again(*_: object) -> None:
            self.assertRaisesRegex(other.BadCall, "during a call", other.add_up, 1, [1])
            self.assertRaisesRegex(every.BadCall, "during a call", every.doze, 1, 1, session=session)
            handled.append(True)

        signal.signal(signal.SIGALRM, call_again)
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        self.assertEqual(every.doze(2, 500), 500)
        self.assertEqual(handled, [True])

    def test_a_forked_process_gets_threads_of_its_own(self) -> None:
        self.assertEqual(scaled([1]), [[2]])
        with multiprocessing.get_context("fork").Pool(2) as pool:
            self.assertEqual(pool.map_async(scaled, [[1], [2], [3]]).get(60), [[[2]], [[4]], [[6]]])
            self.assertRaisesRegex(every.Error, "unlucky", pool.apply_async(scaled, [[-13]]).get, 60)

    def test_takes_the_cores_that_openmp_has_bound_it_off(self) -> None:
        script = ("import ctypes, os, sys; ctypes.CDLL('libgomp.so.1'); bound = len(os.sched_getaffinity(0))\n"
                  "import every_module as e; print(bound, e.Session().threads)")
        self.assertEqual(run("env", "OMP_PROC_BIND=true", sys.executable, "-c", script), f"1 {every.Session().threads}\n")

    def test_options_trace_and_tune(self) -> None:
        session = every.Session(threads=2)
        with tempfile.TemporaryDirectory(" ü") as name:
            folder = Path(name)
            run(os.environ["MDL_FRAG"], "tune", "--sweep", "factor=7", "-n", "1", "-t", "2", "-o", folder / "tuned.json",
                os.environ["PROGRAM"])
            tuning = json.loads((folder / "tuned.json").read_text())
            tuning["best"][0]["tunables"]["factor"] = 7  # The default may have won.
            (folder / "tuned.json").write_text(json.dumps(tuning))
            session.set_options("--tuned", folder / "tuned.json")
            self.assertEqual(scaled([1], session=session), [[14]])
            self.assertRaisesRegex(other.BadCall, "tunable `factor`", other.add_up, 1, [1], session=session)

            session.set_options("factor=3", "--trace", folder / "trace.json", "--stats", folder / "stats.json")
            self.assertEqual(scaled([[1], [2]], 2, session=session), [[6], [12]])
            events = json.loads((folder / "trace.json").read_text())["traceEvents"]
            self.assertEqual(sum(event["name"] == "multiply" for event in events), 2)
            self.assertEqual(json.loads((folder / "stats.json").read_text())["parameters"], {"factor": 3, "n": 2, "a": 2})
            run(os.environ["MDL_FRAG"], "report", folder / "trace.json", "-o", folder / "report.html")
            self.assertIn("every_module.scale", (folder / "report.html").read_text())

            for option, path in ("--checkpoint", "a"), ("--tuned", "none"), ("--trace", "no/trace"):
                self.assertRaises(every.BadCall, session.set_options, option, folder / path)
        session.set_options("factor=101")
        self.assertRaisesRegex(every.BadCall, "1..100", scaled, [1], session=session)
        session.set_options()
        self.assertEqual(scaled([1], session=session), [[2]])

    def test_on_ranks(self) -> None:
        run(os.environ["LAUNCHER"], "-np", "3", sys.executable, "-B", "-m", "mpi4py", __file__, "OnRanks")


class OnRanks(unittest.TestCase):
    def test_all_get_results_and_errors(self) -> None:
        from mpi4py import MPI

        session = every.Session(MPI.COMM_WORLD, threads=2)
        x = [np.full(j, 1.0) for j in session.share_of(7)]
        self.assertEqual(other.add_up(7, every.scale(7, x, 2, session=session).y, session=session), 42)

        is_last = session.rank == 2
        with self.assertRaisesRegex(TypeError if is_last else every.BadCall, "argument 'x'"):
            every.scale(3, ["one" if is_last else 1], 2, session=session)
        word: Any = 1 if is_last else "factor=1"
        self.assertRaises(TypeError if is_last else every.BadCall, session.set_options, word)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if is_last:
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        with self.assertRaises(KeyboardInterrupt if is_last else every.Error):
            every.doze(2, 10**7, session=session)

        half = MPI.COMM_WORLD.Split(session.rank % 2)
        with every.Session(half, threads=1) as part:
            self.assertEqual(other.add_up(half.size, [1.0], session=part), half.size)
        self.assertRaisesRegex(every.Error, "MPI_COMM_NULL", every.Session, MPI.COMM_NULL)
        self.assertEqual(every.doze(3, 1, session=session), 3)


if __name__ == "__main__":
    unittest.main()

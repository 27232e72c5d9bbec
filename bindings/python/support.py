"""What all modules of ``mdl-fragc --python`` share; docs/python.md is the manual.

Each module carries this text, and the first one to be imported runs it. native.cpp trusts what it gets from here.
"""

from __future__ import annotations

import collections
import functools
import numbers
import operator
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any

native: Any  # The functions of native.cpp, which sets it.


class Error(RuntimeError):
    """A call has failed. The message names the line of the .fa file, and the session stays usable."""


class BadCall(Error, ValueError):
    """Nothing has run, because an argument or an option is wrong."""


class Session:
    """The ranks and threads that calls run on. It serves every module, one call at a time.

    Without ``comm``, an mpi4py communicator, it is this process alone. With 0 ``threads``, each rank takes the cores
    that it has to itself.
    """

    def __init__(self, comm: Any = None, *, threads: int = 0) -> None:
        if comm is not None and not hasattr(comm, "py2f"):
            raise TypeError(f"comm must be a communicator of mpi4py, and not {type(comm).__name__}")
        self._handle: object = native.create(None if comm is None else comm.py2f(), operator.index(threads))
        self.rank, self.ranks, self.threads = native.layout(self._handle)

    def share_of(self, blocks: int) -> range:
        """Those of so many blocks that this rank passes and gets."""
        return range(*native.share_of(self._open(), operator.index(blocks)))

    def set_options(self, *words: str | os.PathLike[str]) -> None:
        """Words of a program's command line for all later calls, such as ``"--trace", "call.json"`` or ``"tile=64"``."""
        encoded = self._prepare(lambda: [os.fsencode(word) for word in words])
        native.set_options(self._open(), encoded)

    def close(self) -> None:
        """Ends its threads, once no call is under way. Results stay valid."""
        self._handle = None

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Session: rank {self.rank} of {self.ranks}, {self.threads} threads>"

    def _prepare(self, convert: Callable[[], list[Any]]) -> list[Any]:
        try:
            return convert()
        except BaseException as error:  # The other ranks are waiting for this one.
            native.decline(self._open(), (str(error) or type(error).__name__).encode(errors="replace"))
            raise

    def _open(self) -> object:
        """No variable may keep the result, since a traceback would then keep the session from closing."""
        if self._handle is None:
            raise BadCall("the session is closed")
        return self._handle


@functools.cache
def default_session() -> Session:
    return Session()


def to_integer(value: Any) -> int:
    number = operator.index(value)
    if not -(2**63) <= number < 2**63:
        raise OverflowError(f"{number} does not fit in 64 bits")
    return number


def to_real(value: Any) -> float:
    if not isinstance(value, (float, numbers.Real)) and getattr(getattr(value, "dtype", None), "kind", "") not in tuple("biuf"):
        raise TypeError(f"it must be a real number, and not {type(value).__name__}")
    return float(value)


def to_string(value: Any) -> bytes:
    text = os.fspath(value)
    if not isinstance(text, str):
        raise TypeError(f"it must be a str or a path, and not {type(text).__name__}")
    return text.encode(errors="surrogateescape")


class Blocks:
    """Between NumPy's arrays and the blocks of one element type."""

    def __init__(self, dtype: str) -> None:
        import numpy  # Only a module with arrays needs it.

        self.numpy: Any = numpy
        self.dtype = numpy.dtype(dtype)

    def given(self, value: Any) -> list[Any]:
        is_list = isinstance(value, (list, tuple))
        if is_list and (not value or self.numpy.ndim(value[0]) > 0):
            return [self.block(block) for block in value]
        whole = self.block(value)
        return [whole] if whole.ndim == 1 else list(whole)

    def block(self, value: Any) -> Any:
        numpy, dtype = self.numpy, self.dtype
        array = numpy.asarray(value)
        if array.ndim == 0:
            raise TypeError(f"a block must be an array with a dimension, and not one {type(value).__name__}")
        if type(value) is not numpy.ndarray and numpy.ma.is_masked(value):
            raise ValueError("a block has masked elements; fill them first")
        if array.dtype == dtype and array.flags.c_contiguous and array.flags.aligned:
            return array
        if array.size > 0 and array.dtype.kind not in ("biuf" if dtype.kind == "f" else "biu"):
            raise TypeError(f"a block of {array.dtype} cannot be converted to {dtype}")
        if array.size > 0 and dtype.kind != "f" and not numpy.can_cast(array.dtype, dtype):
            for extreme in int(array.min()), int(array.max()):
                if not numpy.iinfo(dtype).min <= extreme <= numpy.iinfo(dtype).max:
                    raise OverflowError(f"{extreme} does not fit in {dtype}")
        try:
            with numpy.errstate(over="raise"):
                return numpy.array(array, dtype, order="C")
        except FloatingPointError:
            raise OverflowError(f"an element does not fit in {dtype}") from None

    def taken(self, blocks: list[Any]) -> list[Any]:
        return [self.numpy.frombuffer(block, self.dtype) for block in blocks]


Conversion = Callable[[Any], Any]

# By type: the letter that native.cpp knows it by, and the conversions of an input and of a result.
SINGLE_TYPES: dict[str, tuple[str, Conversion, Conversion]] = {
    "int": ("i", to_integer, int),
    "real": ("r", to_real, float),
    "string": ("s", to_string, lambda text: text.decode(errors="surrogateescape")),
}


class Export:
    """Calls one sub. ``ports`` has the name and type of each parameter, and whether it is a result."""

    def __init__(
        self, call: Callable[..., list[Any]], module: str, name: str, result_class: str, signature: str,
        ports: Sequence[tuple[str, str, bool]],
    ) -> None:
        self.name = name
        self.inputs: list[tuple[str, Conversion]] = []
        self.results: list[Conversion] = []
        letters = ""
        for port, kind, is_result in ports:
            if kind in SINGLE_TYPES:
                letter, given, taken = SINGLE_TYPES[kind]
            else:
                blocks = Blocks(kind)
                letter, given, taken = str(blocks.dtype.itemsize), blocks.given, blocks.taken
            letters += letter + ("<" if is_result else ">")
            if is_result:
                self.results.append(taken)
            else:
                self.inputs.append((port, given))
        self.call = functools.partial(call, signature, letters)
        fields = [port for port, _, is_result in ports if is_result]
        make_class: Any = collections.namedtuple
        self.result_class = make_class(result_class, fields, module=module) if len(fields) > 1 else None

    def __call__(self, session: Session | None, *values: Any) -> Any:
        if session is None:
            session = default_session()
        elif not isinstance(session, Session):
            raise TypeError(f"{self.name}(): session must be a Session of this release, and not {type(session).__name__}")
        inputs = session._prepare(lambda: self.prepared(values))
        results = [taken(result) for taken, result in zip(self.results, self.call(session._open(), inputs))]
        if self.result_class is not None:
            return self.result_class(*results)
        return results[0] if results else None

    def prepared(self, values: Sequence[Any]) -> list[Any]:
        try:
            if sys.__stdout__ is not None:
                sys.__stdout__.flush()  # What the sub prints comes after what Python has.
        except (OSError, ValueError):
            pass  # Python's own next write will say so.
        inputs = []
        for (port, given), value in zip(self.inputs, values):
            try:
                inputs.append(given(value))
            except (TypeError, ValueError, OverflowError) as error:
                kind = next(base for base in (TypeError, ValueError, OverflowError) if isinstance(error, base))
                raise kind(f"{self.name}(): argument '{port}': {error}") from None
        return inputs

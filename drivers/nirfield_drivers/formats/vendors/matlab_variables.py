"""The matrices of a MAT-file. The libraries can crash on a damaged one, so they run in a child process."""

import atexit
import faulthandler
import math
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats import limits
from nirfield_drivers.formats.source import damaged, library_reading, not_of_kind

Array = NDArray[Any]

_LONGEST_LOAD_S = 120
_ONE_AT_A_TIME = Lock()


class Variable(NamedTuple):
    """A matrix, and what a DataSet says about its rows and columns."""

    data: Array
    axis: Array = np.empty(0)
    axis_name: str = ""
    row_names: tuple[str, ...] = ()
    column_names: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()


def load_variables(path: Path) -> dict[str, Variable]:
    with _ONE_AT_A_TIME:
        loader = _loader(os.getpid())
        assert loader.stdin
        assert loader.stdout
        try:
            pickle.dump(path.absolute(), loader.stdin)
            loader.stdin.flush()
            loaded: dict[str, Variable] | FormatError = pickle.load(loader.stdout)
        except BaseException as error:
            _stop(loader)
            _loader.cache_clear()
            if isinstance(error, EOFError | OSError | pickle.UnpicklingError):
                raise damaged("MATLAB", "its variables cannot be loaded") from error
            raise
    if isinstance(loaded, FormatError):
        raise loaded
    return loaded


@cache
def _loader(_owner_pid: int) -> "subprocess.Popen[bytes]":
    """One process serves all files, since starting it takes as long as loading a hundred."""
    command = [sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve()"]
    loader = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    atexit.register(_stop, loader)
    return loader


def _stop(loader: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), loader:
        loader.kill()


def _serve() -> None:
    """Ends with the error of a closed pipe."""
    # Ctrl-C reaches the whole process group, and is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    while path := pickle.load(sys.stdin.buffer):
        faulthandler.dump_traceback_later(_LONGEST_LOAD_S, exit=True)
        try:
            pickle.dump(_load(path), sys.stdout.buffer)
        except FormatError as error:
            pickle.dump(error, sys.stdout.buffer)
        sys.stdout.buffer.flush()
        faulthandler.cancel_dump_traceback_later()


def _load(path: Path) -> dict[str, Variable]:
    from scipy.io import loadmat, whosmat
    from scipy.io.matlab import MatReadError, matfile_version

    try:
        is_hdf5 = matfile_version(path)[0] == 2
    except (MatReadError, ValueError, IndexError) as error:
        with path.open("rb") as file:
            start = file.read(512)
        if not start.startswith(b"MATLAB"):
            raise not_of_kind("MATLAB", start) from error
        raise damaged("MATLAB", "it ends inside its header") from error
    with library_reading("MATLAB"):
        if is_hdf5:
            return dict(_variables(_load_hdf5(path)))
        limits.check(sum(math.prod(shape) for _, shape, _ in whosmat(path)), limits.MAX_VALUES, "values")
        return dict(_variables(loadmat(path)))


def _load_hdf5(path: Path) -> dict[str, Any]:
    if not find_spec("pymatreader"):
        raise FormatError("It is a version 7.3 MAT-file. To read those: pip install 'nirfield[matlab]'")
    import h5py
    from pymatreader import read_mat

    sizes: list[int] = []
    with h5py.File(path) as file:
        file.visititems(lambda _, item: sizes.append(getattr(item, "size", 0)))
    limits.check(sum(sizes), limits.MAX_VALUES, "values")
    return {name: _as_scipy_gives(value) for name, value in sorted(read_mat(path).items())}


def _as_scipy_gives(value: Any) -> Array:
    """pymatreader turns structs into dicts and cell arrays into lists, and drops dimensions of length 1."""
    if isinstance(value, dict):
        fields = sorted(value.items())
        return np.array(
            [tuple(_as_scipy_gives(item) for _, item in fields)], [(name, object) for name, _ in fields]
        )
    if isinstance(value, list):
        return np.fromiter(map(_as_scipy_gives, value), object)
    return np.array([value]) if isinstance(value, str) else np.atleast_2d(value)


def _variables(contents: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Variable]]:
    for name, value in contents.items():
        if name.startswith("__") or not isinstance(value, np.ndarray) or not value.size:
            continue
        fields = {field: value.flat[0][field] for field in value.dtype.names or () if value.size == 1}
        if {"data", "axisscale", "label"} <= fields.keys():
            yield prefix + name, _data_set(fields)
        elif fields:
            yield from _variables(fields, f"{prefix}{name}.")
        elif value.dtype.kind in "fiub" and value.ndim == 2:
            yield prefix + name, Variable(value)
        elif texts := _texts(value):
            yield prefix + name, Variable(np.array(texts)[:, None])


def _data_set(fields: Mapping[str, Array]) -> Variable:
    """Each of these fields has a row for each dimension: the first set of values, then that set's name."""

    def first_set(field: str, dimension: int, part: int = 0) -> Array:
        return np.ravel(fields[field].ravel("F")[dimension + part * max(fields["data"].ndim, 2)], "F")

    lookup = first_set("classlookup", 0) if "classlookup" in fields else np.array([])
    names = {int(number.item()): "".join(_texts(name)) for number, name in lookup.reshape(-1, 2, order="F")}
    classes = tuple(names.get(int(number)) or str(int(number)) for number in first_set("class", 0))
    return Variable(
        data=fields["data"].reshape(len(fields["data"]), -1),
        axis=first_set("axisscale", 1),
        axis_name="".join(_texts(first_set("axisscale", 1, 1))),
        row_names=_texts(first_set("label", 0)),
        column_names=_texts(first_set("label", 1)),
        classes=classes,
    )


def _texts(value: Array) -> tuple[str, ...]:
    """The rows of a character matrix, or the items of a cell array of strings."""
    items = [np.ravel(item) for item in value.flat]
    return tuple("".join(item).strip() for item in items) if all(i.dtype.kind == "U" for i in items) else ()

"""Bruker OPUS. A file holds several blocks, of which the result spectrum is read."""

import re
import struct
from contextlib import suppress
from typing import Any

import numpy as np
from brukeropus import read_opus

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats.options import StatedUnit
from nirfield_drivers.formats.source import Source, damaged, library_reading, not_of_kind
from nirfield_drivers.formats.tables import filled, make_table
from nirfield_drivers.table import Quantity, SpectraTable

_KIND = "OPUS"
_MAGIC = b"\n\n\xfe\xfe"
_UNITS: dict[str, StatedUnit] = {"WN": "cm-1", "MI": "um"}
#: The library's name for each kind of block, in the order of preference.
_BLOCKS: dict[str, Quantity | None] = {
    "a": "absorbance",
    "logr": "absorbance",
    "r": "reflectance",
    "t": "transmittance",
    "km": "kubelka-munk",
    "atr": None,
    "ra": "intensity",
    "sm": "intensity",
}


def read(source: Source) -> list[SpectraTable]:
    _check_sizes(source.path.read_bytes())
    with library_reading(_KIND), np.errstate(all="ignore"):
        file = read_opus(str(source.path))
        held = [name for name in _BLOCKS if name in file.all_data_keys]
        if not held:
            raise FormatError("It holds no spectrum block. Compute the spectrum in OPUS, and save it again.")
        asked = source.options.quantity
        name = next((name for name in held if asked and _BLOCKS[name] == asked), held[0])
        block = getattr(file, name)
        if block.params.dxu not in _UNITS:
            raise FormatError(f"Its axis is in {block.params.dxu}. Save it in wavenumbers.")
        values = np.atleast_2d(block.y)
        origin = {
            "title": _parameter(file, "snm"),
            "instrument": f"{_parameter(file, 'ins')} {_parameter(file, 'srn')}".strip(),
            "time": _time(block),
        }
    notes = [f"It holds several {block.label} blocks, and one was read."] * (
        f"{name}_2" in file.all_data_keys
    )
    columns = filled({column: [cell] * len(values) for column, cell in origin.items()})
    return [make_table(source, block.x, values, columns, _UNITS[block.params.dxu], _BLOCKS[name], notes)]


def _check_sizes(data: bytes) -> None:
    """The library skips blocks that are cut off, and allocates whatever a count of points asks for."""
    if not data.startswith(_MAGIC):
        raise not_of_kind(f"{_KIND} or ASD", data)
    if len(data) < 24:
        raise damaged(_KIND, "it ends inside its header")
    start, _, count = struct.unpack_from("<3I", data, 12)
    if start + 12 * count > len(data):
        raise damaged(_KIND, "it ends inside its directory")
    entries = struct.iter_unpack("<4xII", data[start : start + 12 * count])
    if any(at + 4 * words > len(data) for words, at in entries):
        raise damaged(_KIND, "it ends inside a block")
    counts = re.findall(rb"(?is)NPT.\0\0\x02\0(....)", data)
    if any(int.from_bytes(points, "little") > len(data) for points in counts):
        raise damaged(_KIND, "a block promises more points than the file holds")


def _parameter(file: Any, name: str) -> str:
    return str(getattr(file.params, name)).strip() if name in list(file.params.keys()) else ""


def _time(block: Any) -> str:
    with suppress(AttributeError, ValueError):
        return str(block.datetime.isoformat(timespec="seconds"))
    return ""

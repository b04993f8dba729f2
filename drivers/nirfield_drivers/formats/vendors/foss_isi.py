"""FOSS WinISI and ISIscan files: `.nir` with spectra, `.cal` with lab values too."""

import math
import struct
from datetime import UTC, datetime

import numpy as np
from numpy.typing import NDArray

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats.source import Source, damaged, not_of_kind
from nirfield_drivers.formats.tables import Columns, filled, make_table
from nirfield_drivers.formats.text import field_text
from nirfield_drivers.spectrum import Floats
from nirfield_drivers.table import Quantity, SpectraTable

LAB_SLOTS = 32
_KIND = "FOSS .nir or .cal"
_NIR, _CAL = b"\1\0", b"\2\0"
_HEADER_BYTES, _INDEX_BYTES = 0x380, 16
_MAX_SEGMENTS = 7


def padded(points: int) -> int:
    """FOSS keeps a spectrum in whole pages of 128 bytes."""
    return -(-4 * points // 128) * 128


def lab_columns(names: list[str], slots: NDArray[np.float32]) -> Columns:
    """Zero stands for a value that was not measured."""
    columns: Columns = {}
    for index, (name, values) in enumerate(zip(names, slots.T, strict=False)):
        name = name if name and name not in columns else f"{name or 'constituent'} {index + 1}"
        columns[name] = [str(value) if np.isfinite(value) and value != 0 else "" for value in values]
    return columns


def read(source: Source) -> list[SpectraTable]:
    data = source.path.read_bytes()
    if data[:2] not in (_NIR, _CAL):
        raise not_of_kind(_KIND, data)
    if len(data) < _HEADER_BYTES:
        raise damaged(_KIND, "it ends inside its header")
    live, deleted, points, constituents = struct.unpack_from("<2x4H", data)
    if not points or constituents > LAB_SLOTS:
        raise damaged(_KIND, "its header holds impossible values")
    block = np.dtype(
        {
            "names": ["name", "deleted", "time", "values", "lab"],
            "formats": ["S13", "u1", "<u4", ("<f4", (points,)), ("<f4", (LAB_SLOTS,))],
            "offsets": [0, 15, 214, 256, 256 + padded(points)],
        }
    )
    expected = _HEADER_BYTES + (live + deleted) * (block.itemsize + _INDEX_BYTES)
    if len(data) != expected:
        raise damaged(_KIND, f"its header promises {expected} bytes, and it has {len(data)}")
    blocks = np.frombuffer(data, block, live + deleted, _HEADER_BYTES)
    blocks = blocks[blocks["deleted"] == 0]
    if len(blocks) != live:
        raise damaged(_KIND, f"its header promises {live} samples, and it has {len(blocks)}")

    model, serial = field_text(data[0x82:0x97]), field_text(data[0x97:0xA0])
    instrument = " ".join(word for word in (model, serial) if word.strip("0") not in ("", "Unknown"))
    names = [field_text(data[at : at + 16]) for at in range(0x180, 0x180 + 16 * constituents, 16)]
    times = [
        datetime.fromtimestamp(time, UTC).isoformat() if time else "" for time in blocks["time"].tolist()
    ]
    ids = [field_text(name) or f"{source.path.stem}-{row}" for row, name in enumerate(blocks["name"], 1)]
    columns = lab_columns(names if data[:2] == _CAL else [], blocks["lab"])
    columns |= {"sample": ids} | filled({"instrument": [instrument] * live, "time": times})
    notes = [f"Left out, as the file marks them deleted: {deleted} samples."] if deleted else []
    if treated := any(data[0x64:0x76]):
        notes.append("Its header says that the spectra are pre-treated, so they may not be absorbance.")
    quantity: Quantity | None = None if treated else "absorbance"
    return [make_table(source, _axis(data), blocks["values"], columns, "nm", quantity, notes)]


def _axis(data: bytes) -> Floats:
    segments, *counts, spacing = struct.unpack_from("<22H", data, 0xA0)
    firsts, steps = (struct.unpack_from(f"<{_MAX_SEGMENTS}f", data, at) for at in (0xCC, 0xE8))
    if spacing != 1:
        raise FormatError(
            "Its points are not evenly spaced, which is a layout not known here. Export it as text."
        )
    if not 1 <= segments <= _MAX_SEGMENTS or not all(
        map(math.isfinite, firsts[:segments] + steps[:segments])
    ):
        raise damaged(_KIND, "its wavelength segments are impossible")
    return np.concatenate([firsts[i] + steps[i] * np.arange(counts[i]) for i in range(segments)])

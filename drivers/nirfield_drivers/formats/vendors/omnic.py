"""Thermo OMNIC `.spa`: a title and a time, then a directory of blocks."""

import struct
from datetime import UTC, datetime, timedelta

import numpy as np

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats.options import StatedUnit
from nirfield_drivers.formats.source import Source, damaged, not_of_kind
from nirfield_drivers.formats.tables import filled, make_table
from nirfield_drivers.formats.text import field_text
from nirfield_drivers.table import Quantity, SpectraTable

_KIND = "OMNIC .spa"
_MAGIC = b"Spectral Data File"
_FILE_HEADER = struct.Struct("<30x256s8xHI4x")
_ENTRY = struct.Struct("<BxII6x")
_SPECTRUM_HEADER = struct.Struct("<4xIB3xB3xff")
_HEADER_BLOCK, _VALUES_BLOCK = 2, 3
_EPOCH = datetime(1899, 12, 31, tzinfo=UTC)
_UNITS: dict[int, StatedUnit] = {1: "cm-1", 3: "nm", 4: "um", 32: "cm-1"}
_QUANTITIES: dict[int, Quantity] = {
    11: "percent reflectance",
    12: "absorbance",
    15: "intensity",
    16: "percent transmittance",
    17: "absorbance",
    20: "kubelka-munk",
    21: "reflectance",
    31: "intensity",
}


def read(source: Source) -> list[SpectraTable]:
    data = source.path.read_bytes()
    if not data.startswith(_MAGIC):
        raise not_of_kind(_KIND, data)
    try:
        title, count, seconds = _FILE_HEADER.unpack_from(data)
        entries = list(_ENTRY.iter_unpack(data[_FILE_HEADER.size :][: count * _ENTRY.size]))
        (header,), (stored,) = (
            [data[at : at + size] for kind, at, size in entries if kind == wanted]
            for wanted in (_HEADER_BLOCK, _VALUES_BLOCK)
        )
        points, x_code, y_code, first, last = _SPECTRUM_HEADER.unpack_from(header)
    except (struct.error, ValueError) as error:
        raise damaged(_KIND, "its directory does not lead to one spectrum") from error
    if len(stored) != 4 * points:
        raise damaged(_KIND, f"it promises {points} points, and holds {len(stored) // 4}")
    if x_code not in _UNITS:
        raise FormatError("Its axis is not in wavelengths or wavenumbers. Compute the spectrum in OMNIC.")
    with np.errstate(all="ignore"):
        axis = np.linspace(first, last, points)
    time = (_EPOCH + timedelta(seconds=seconds)).isoformat() if seconds else ""
    columns = filled({"title": [field_text(title)], "time": [time]})
    values = np.frombuffer(stored, "<f4")
    return [make_table(source, axis, values, columns, _UNITS[x_code], _QUANTITIES.get(y_code))]

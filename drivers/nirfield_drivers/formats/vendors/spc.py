"""Galactic SPC. The library reads the new layout, but not the old one."""

import struct
from collections.abc import Iterator

import numpy as np
from spcfile import SPCFile

from nirfield_drivers.formats import limits
from nirfield_drivers.formats.source import Source, damaged, library_reading, not_of_kind
from nirfield_drivers.formats.tables import filled, make_table
from nirfield_drivers.formats.vendors.galactic import QUANTITIES, axis_unit
from nirfield_drivers.spectrum import Floats
from nirfield_drivers.table import SpectraTable

_NEW_BYTE_ORDER = {0x4B: "<", 0x4C: ">"}
_OLD = 0x4D
_OLD_HEADER = struct.Struct("<BBhfffBB206x")
_SUBHEADER_BYTES = 32
_SHORT_VALUES, _MULTIFILE, _OWN_AXES, _STORED_AXIS = 0x01, 0x04, 0x40, 0x80


def read(source: Source) -> list[SpectraTable]:
    data = source.path.read_bytes()
    if len(data) < 2 or data[1] not in (*_NEW_BYTE_ORDER, _OLD):
        raise not_of_kind("Galactic SPC", data)
    if len(data) < _OLD_HEADER.size + _SUBHEADER_BYTES:
        raise damaged("Galactic SPC", "it ends inside its header")
    with np.errstate(all="ignore"):
        return _old(source, data) if data[1] == _OLD else _new(source, data)


def _new(source: Source, data: bytes) -> list[SpectraTable]:
    points, count = struct.unpack_from(f"{_NEW_BYTE_ORDER[data[1]]}4xI16xI", data)
    # The library builds the axis before it looks whether the file can hold it.
    if not count or count * (_SUBHEADER_BYTES + (0 if data[0] & _OWN_AXES else 2 * points)) > len(data):
        raise damaged("Galactic SPC", "its header promises more than it holds")
    with library_reading("Galactic SPC"):
        file = SPCFile(source.path)
    unit, quantity = axis_unit(file.header["x_unit_code"]), QUANTITIES.get(file.header["y_unit_code"])
    try:
        time = file.date.isoformat() if file.date else ""
    except ValueError:
        time = ""
    parts = [(s.x, [s.y]) for s in file] if file.per_subfile_xy else [(file[0].x, [s.y for s in file])]
    return [make_table(source, x, y, filled({"time": [time] * len(y)}), unit, quantity) for x, y in parts]


def _old(source: Source, data: bytes) -> list[SpectraTable]:
    flags, _, exponent, points, first, last, x_code, y_code = _OLD_HEADER.unpack_from(data)
    if not 1 <= points <= limits.MAX_POINTS or abs(exponent) > 128 or flags & (_OWN_AXES | _STORED_AXIS):
        raise damaged("Galactic SPC", "its header holds impossible values")
    values = list(_old_subfiles(data, flags, exponent, int(points)))
    axis = np.linspace(first, last, int(points))
    return [make_table(source, axis, values, {}, axis_unit(x_code), QUANTITIES.get(y_code))]


def _old_subfiles(data: bytes, flags: int, exponent: int, points: int) -> Iterator[Floats]:
    """The old header holds no count of subfiles. A 32-bit value has its high word first."""
    words = 1 if flags & _SHORT_VALUES else 2
    size = _SUBHEADER_BYTES + 2 * words * points
    count, rest = divmod(len(data) - _OLD_HEADER.size, size)
    if not count or (rest and flags & _MULTIFILE):
        raise damaged("Galactic SPC", "it ends inside a spectrum")
    for at in range(_OLD_HEADER.size, len(data), size)[: count if flags & _MULTIFILE else 1]:
        if flags & _MULTIFILE:
            (exponent,) = struct.unpack_from("xb", data, at)
        stored = np.frombuffer(data, "<i2", words * points, at + _SUBHEADER_BYTES)
        whole = stored if words == 1 else stored[::2] * 65536.0 + stored[1::2].view("<u2")
        yield whole * 2.0 ** (exponent - 16 * words)

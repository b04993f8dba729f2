"""ASD FieldSpec and its kin: a header, the spectrum and, from revision 2 on, the white reference."""

import struct
from datetime import datetime

import numpy as np

from nirfield_drivers.formats.source import EXPORT_INSTEAD, Source, UnreadFormat, damaged, not_of_kind
from nirfield_drivers.formats.tables import filled, make_table
from nirfield_drivers.spectrum import Floats
from nirfield_drivers.table import Quantity, SpectraTable

REVISIONS = (b"ASD", *(b"as%d" % revision for revision in range(2, 9)))

_KIND = "ASD"
#: Time as C's `struct tm`, data type, first wavelength and step, number format, points, serial number, flags.
_HEADER = struct.Struct("<160x6h14xB4xffB4xH194xH20xB61x")
#: Whether a reference was taken, two times, and the length of a description.
_REFERENCE_HEADER = struct.Struct("<H16xH")
_NUMBER_FORMATS = {0: "<f4", 2: "<f8"}
_QUANTITIES: dict[int, Quantity] = {
    0: "intensity",
    1: "reflectance",
    2: "intensity",
    4: "intensity",
    6: "transmittance",
}
_SATURATED_DETECTORS = 0b111


def read(source: Source) -> list[SpectraTable]:
    data = source.path.read_bytes()
    if data[:3] not in REVISIONS:
        raise not_of_kind(_KIND, data)
    if len(data) < _HEADER.size:
        raise damaged(_KIND, "it ends inside its header")
    *clock, data_type, first_nm, step_nm, number_format, points, serial, flags = _HEADER.unpack_from(data)
    if number_format not in _NUMBER_FORMATS:
        raise UnreadFormat(
            f"Its values are in ASD's format {number_format}, which is not read. {EXPORT_INSTEAD}"
        )
    if not (0 < first_nm < 1e5 and 0 < step_nm < 1e3):
        raise damaged(_KIND, "it has no possible wavelengths")
    stored = np.dtype((_NUMBER_FORMATS[number_format], (points,)))
    values, quantity = _values(data, _HEADER.size, stored), _QUANTITIES.get(data_type)
    notes = ["A detector was saturated."] if flags & _SATURATED_DETECTORS else []
    if data[:3] != REVISIONS[0]:
        # These revisions store counts, whatever the data type says was on the screen.
        reference = _reference(data, _HEADER.size + stored.itemsize, stored)
        if reference is None or source.options.quantity == "intensity":
            quantity = "intensity"
            notes += ["It holds no reference, so its values are counts."] if reference is None else []
        else:
            with np.errstate(all="ignore"):
                values = np.where(reference > 0, values / reference, np.nan)
            quantity = "transmittance" if quantity == "transmittance" else "reflectance"
    columns = filled({"instrument": [f"ASD {serial}" if serial else ""], "time": [_time(*clock)]})
    axis = first_nm + step_nm * np.arange(points)
    return [make_table(source, axis, values, columns, "nm", quantity, notes, scale_is_stated=True)]


def _values(data: bytes, at: int, stored: np.dtype[np.void]) -> Floats:
    if not stored.itemsize or at + stored.itemsize > len(data):
        raise damaged(_KIND, "it ends inside a spectrum")
    with np.errstate(invalid="ignore"):
        return np.frombuffer(data, stored, 1, at).ravel().astype(float)


def _reference(data: bytes, at: int, stored: np.dtype[np.void]) -> Floats | None:
    if at + _REFERENCE_HEADER.size > len(data):
        raise damaged(_KIND, "it ends before its reference")
    was_taken, description_bytes = _REFERENCE_HEADER.unpack_from(data, at)
    return _values(data, at + _REFERENCE_HEADER.size + description_bytes, stored) if was_taken else None


def _time(second: int, minute: int, hour: int, day: int, month: int, year: int) -> str:
    try:
        return datetime(1900 + year % 1900, month + 1, day, hour, minute, second).isoformat()  # noqa: DTZ001
    except ValueError:
        return ""

"""The `.dat` files of TI's program, which hold raw blobs, and of InnoSpectra's, which are decoded."""

import struct
from datetime import datetime
from typing import NamedTuple

import numpy as np

from nirfield_drivers.errors import DriverError, FormatError
from nirfield_drivers.formats.source import EXPORT_INSTEAD, Source, damaged
from nirfield_drivers.formats.tables import filled, make_table
from nirfield_drivers.formats.tabular import layout
from nirfield_drivers.formats.tabular.nirscan_csv import reference_kind
from nirfield_drivers.nirscan import blobs
from nirfield_drivers.nirscan.config import MAX_SECTIONS, TI_MODEL, ScanConfig
from nirfield_drivers.nirscan.decode import decode
from nirfield_drivers.nirscan.reference import absorbance, reference_counts
from nirfield_drivers.spectrum import Floats
from nirfield_drivers.table import Quantity, SpectraTable

_KIND = "NIRscan .dat"
_ISC_RECORD = struct.Struct("<24x7s65x8s18x40s2xBx50s6912s3456si4x")
_ISC_TRAILERS = range(16, 257)


class _Scan(NamedTuple):
    serial: str
    clock: datetime | None
    config: ScanConfig
    axis: Floats
    counts: Floats


def read(source: Source) -> list[SpectraTable]:
    with source.path.open("rb") as file:
        data = file.read(2 * _ISC_RECORD.size + _ISC_TRAILERS.stop)
    if b"\0" not in data or data.startswith((b"\xff\xfe", b"\xfe\xff")):
        # Plain tables go by .dat too.
        return layout.read(source)
    try:
        model, scan, reference = _ti(data) if data.startswith(b"tpl") else _innospectra(data)
    except DriverError as error:
        raise FormatError(f"{error} If the CSV of this scan was saved too, give that.") from error
    origin = {
        "instrument": f"{model} {scan.serial}".strip(),
        "scan_config": scan.config.shape,
        "reference_kind": reference_kind(reference.config.name) if reference else "",
        "time": scan.clock.isoformat() if scan.clock else "",
    }
    quantity: Quantity = "intensity"
    values, notes = scan.counts, [] if reference else ["It holds no reference, so its values are counts."]
    if reference and source.options.quantity != "intensity":
        quantity, values = "absorbance", absorbance(scan.counts, reference.counts)
        if source.options.quantity == "reflectance":
            quantity, values = "reflectance", 10**-values
    if dark := np.isnan(values).sum():
        notes.append(f"Points without light, and so without a reading: {dark}.")
    columns = filled({name: [cell] for name, cell in origin.items()})
    return [make_table(source, scan.axis, values, columns, "nm", quantity, notes, scale_is_stated=True)]


def _ti(data: bytes) -> tuple[str, _Scan, _Scan | None]:
    if len(data) not in (blobs.SCAN_BYTES, 2 * blobs.SCAN_BYTES):
        raise damaged(_KIND, f"TI's program writes {2 * blobs.SCAN_BYTES} bytes, and it has {len(data)}")
    blob = blobs.parse_scan(data[: blobs.SCAN_BYTES])
    with np.errstate(all="ignore"):
        signal = decode(blob)
        scan = _Scan(blob.serial, blob.clock, blob.config, signal.wavelengths_nm, signal.counts)
        if len(data) == blobs.SCAN_BYTES:
            return TI_MODEL, scan, None
        white = blobs.parse_scan(data[blobs.SCAN_BYTES :])
        return TI_MODEL, scan, scan._replace(config=white.config, counts=reference_counts(blob, white))


def _innospectra(data: bytes) -> tuple[str, _Scan, _Scan]:
    """The sample, the reference as it was used for that sample, and a trailer that starts with the model."""
    trailer = data[2 * _ISC_RECORD.size :]
    if len(trailer) not in _ISC_TRAILERS:
        raise FormatError(
            "It has the length of neither TI's nor InnoSpectra's NIRscan .dat: it is in a format that is "
            f"not read, or was cut short. {EXPORT_INSTEAD}"
        )
    scan, reference = _isc_record(data, 0), _isc_record(data, _ISC_RECORD.size)
    if len(scan.counts) != len(reference.counts):
        raise damaged(_KIND, "its sample and its reference differ in length")
    return blobs.text(trailer[:16]).strip() or TI_MODEL, scan, reference


def _isc_record(data: bytes, at: int) -> _Scan:
    clock, serial, name, sections, packed, axis, counts, points = _ISC_RECORD.unpack_from(data, at)
    if not (2 <= points <= blobs.ADC_SLOTS and 1 <= sections <= MAX_SECTIONS):
        raise damaged(_KIND, "its header holds impossible values")
    fields = blobs.SECTION.iter_unpack(packed[: sections * blobs.SECTION.size])
    config = ScanConfig(tuple(blobs.parse_section(*values) for values in fields), name=blobs.text(name))
    readings = np.frombuffer(counts, "<i4", points).astype(float)
    return _Scan(
        blobs.text(serial), blobs.parse_clock(clock), config, np.frombuffer(axis, "<f8", points), readings
    )

"""The blobs in which a unit keeps scans, configurations and its reference matrix."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np

from nirfield_drivers.errors import ProtocolError
from nirfield_drivers.nirscan.config import EXPOSURES_MS, GAINS, MAX_SECTIONS, ScanConfig, Section
from nirfield_drivers.nirscan.tpl import Image
from nirfield_drivers.spectrum import Floats

SCAN_BYTES = 3822
ADC_SLOTS = 864
SLEW = 2

HEAD = struct.Struct("<I20s7shhHHI3d3d8sHBBB")
SECTION = struct.Struct("<BBHHHH")
_PLAIN = "BH8s40sHHBHH"

PLAIN_SCAN = Image(
    "S(uc#cccccccjjvvu$(f#f#)c#vccccvc#c#vvcvvi#)",
    (20, 3, 3, 8, 8, 40, ADC_SLOTS),
    f"{HEAD.size}s{_PLAIN}{ADC_SLOTS}i",
)
SCAN_HEAD = Image("S(uc#cccccccjjvvu$(f#f#)c#vccc)", (20, 3, 3, 8), f"{HEAD.size}s")
PLAIN_CONFIG = Image("S(cvc#c#vvcvv)", (8, 40), _PLAIN)
SLEW_HEAD = Image("S(cvc#c#vc)", (8, 40), "BH8s40sHB")
SECTIONS = Image("S(ccvvvv)#", (MAX_SECTIONS,), f"{MAX_SECTIONS * SECTION.size}s")
ADC = Image("i#", (ADC_SLOTS,), f"{ADC_SLOTS}i")
MATRIX = Image("S(c#f#v##)", (19, 50, 19, 50), "19B50d950H")

#: c0, c1 and c2 of the parabola from a column of the mirror array to nanometres.
Coefficients = tuple[float, float, float]


@dataclass(frozen=True, kw_only=True)
class Scan:
    name: str
    serial: str
    #: The unit's own clock, which has no zone and is seldom set.
    clock: datetime | None
    counter: int
    temperature_c: float
    humidity_percent: float
    lamp_monitor: int
    coefficients: Coefficients
    config: ScanConfig
    gain: int
    first_black: int
    black_period: int
    adc: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class ReferenceMatrix:
    """The signal of a white standard, with a row for each pattern width."""

    widths: tuple[int, ...]
    wavelengths_nm: Floats
    signal: Floats


def text(field: bytes) -> str:
    """What follows the first NUL is stale memory."""
    return field.partition(b"\0")[0].decode(errors="replace")


def parse_scan(blob: bytes) -> Scan:
    if PLAIN_SCAN.starts(blob):
        (head, *values), _ = PLAIN_SCAN.unpack(blob)
        config, adc = _plain_config(values[:-ADC_SLOTS]), tuple(values[-ADC_SLOTS:])
    else:
        (head,), rest = SCAN_HEAD.unpack(blob)
        config = parse_config(rest)
        adc, _ = ADC.unpack(rest[SLEW_HEAD.size + SECTIONS.size :])
    _, name, clock, temperature, _, humidity, lamp, counter, *rest_of_head = HEAD.unpack(head)
    c0, c1, c2, serial, in_use, first_black, black_period, gain = rest_of_head[3:]
    if gain not in GAINS or in_use > ADC_SLOTS or first_black >= black_period:
        raise ProtocolError("The NIRscan data is damaged: its header holds impossible values.")
    if not np.isfinite([c0, c1, c2]).all():
        raise ProtocolError("The NIRscan data holds no wavelength calibration.")
    return Scan(
        name=text(name),
        serial=text(serial),
        clock=parse_clock(clock),
        counter=counter,
        temperature_c=temperature / 100,
        humidity_percent=humidity / 100,
        lamp_monitor=lamp,
        coefficients=(c0, c1, c2),
        config=config,
        gain=gain,
        first_black=first_black,
        black_period=black_period,
        adc=adc[:in_use],
    )


def scan_counter(blob: bytes) -> int | None:
    """Also of a blob that is not fit to be parsed, as after a failed scan."""
    for image in (PLAIN_SCAN, SCAN_HEAD):
        if image.starts(blob):
            counter: int = HEAD.unpack(image.unpack(blob)[0][0])[7]
            return counter
    return None


def parse_config(blob: bytes) -> ScanConfig:
    if PLAIN_CONFIG.starts(blob):
        return _plain_config(PLAIN_CONFIG.unpack(blob)[0])
    (_, _, _, name, repeats, count), rest = SLEW_HEAD.unpack(blob)
    (packed,), _ = SECTIONS.unpack(rest)
    if not 1 <= count <= MAX_SECTIONS:
        raise ProtocolError(f"The NIRscan configuration is damaged: it has {count} sections.")
    sections = SECTION.iter_unpack(packed[: count * SECTION.size])
    return ScanConfig(tuple(parse_section(*values) for values in sections), repeats, text(name))


def pack_config(config: ScanConfig) -> bytes:
    """Always in the slew layout, which is the only one that InnoSpectra's units are known to take."""
    name = config.name.encode(errors="replace")[:39]
    sections = b"".join(
        SECTION.pack(s.hadamard, s.width, s.start_nm, s.end_nm, s.points, EXPOSURES_MS.index(s.exposure_ms))
        for s in config.sections
    )
    return SLEW_HEAD.pack(SLEW, 0, b"", name, config.repeats, len(config.sections)) + SECTIONS.pack(sections)


def parse_matrix(blob: bytes) -> ReferenceMatrix:
    values, _ = MATRIX.unpack(blob)
    return ReferenceMatrix(values[:19], np.array(values[19:69]), np.array(values[69:], float).reshape(19, 50))


def _plain_config(values: Sequence[Any]) -> ScanConfig:
    kind, _, _, name, start_nm, end_nm, width, points, repeats = values
    return ScanConfig((parse_section(kind, width, start_nm, end_nm, points, 0),), repeats, text(name))


def parse_section(kind: int, width: int, start_nm: int, end_nm: int, points: int, exposure: int) -> Section:
    if kind > 1 or exposure >= len(EXPOSURES_MS) or not width or points < 2 or start_nm >= end_nm:
        raise ProtocolError("The NIRscan configuration is damaged: a section holds impossible values.")
    return Section(
        hadamard=bool(kind),
        width=width,
        start_nm=start_nm,
        end_nm=end_nm,
        points=points,
        exposure_ms=EXPOSURES_MS[exposure],
    )


def parse_clock(fields: bytes) -> datetime | None:
    year, month, day, _, hour, minute, second = fields
    try:
        return datetime(2000 + year, month, day, hour, minute, second)  # noqa: DTZ001
    except ValueError:
        return None

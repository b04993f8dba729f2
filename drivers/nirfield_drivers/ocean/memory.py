"""What a unit's memory says about it, and the corrections that follow. No I/O."""

import math
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.polynomial.polynomial import polyval

from nirfield_drivers.errors import DriverError
from nirfield_drivers.spectrum import Floats

FULL_SCALE = 65535

SERIAL_SLOT = 0
WAVELENGTH_SLOTS = range(1, 5)
LINEARITY_SLOTS = range(6, 14)
LINEARITY_ORDER_SLOT = 14
DETECTOR_SLOT = 17
SLOTS = (SERIAL_SLOT, *WAVELENGTH_SLOTS, *LINEARITY_SLOTS, LINEARITY_ORDER_SLOT, DETECTOR_SLOT)
DETECTOR_LAYOUT = struct.Struct("<BBhI")


class Cooling(NamedTuple):
    cooler_on: bool
    set_point_tenths_c: int


@dataclass(frozen=True, eq=False, kw_only=True)
class Memory:
    serial: str
    wavelengths_nm: Floats
    #: The detector's response as a polynomial in counts, constant term first. Empty if never programmed.
    linearity: tuple[float, ...]
    saturation_counts: int
    cooling: Cooling | None

    @classmethod
    def from_slots(cls, slots: Mapping[int, bytes], pixels: int) -> Self:
        cooler, fan, set_point, saturation = DETECTOR_LAYOUT.unpack_from(slots[DETECTOR_SLOT])
        return cls(
            serial=slot_text(slots[SERIAL_SLOT]),
            wavelengths_nm=_wavelengths_nm(slots, pixels),
            linearity=_linearity(slots),
            saturation_counts=saturation if 0 < saturation <= FULL_SCALE else FULL_SCALE,
            cooling=Cooling(bool(cooler), set_point) if max(cooler, fan) <= 1 else None,
        )

    def scaled(self, counts: Floats) -> Floats:
        """Counts on the maker's scale, where exactly the saturated pixels read `FULL_SCALE`."""
        return np.minimum(counts * FULL_SCALE / self.saturation_counts, FULL_SCALE)

    def signal(self, counts: Floats, dark_counts: Floats) -> Floats:
        """Scaled counts above the dark, made proportional to the light."""
        above_dark = counts - dark_counts
        return above_dark / polyval(above_dark, self.linearity or (1.0,))


def slot_text(slot: bytes) -> str:
    """Empty where the slot is not text, as unprogrammed memory is not."""
    text = slot.partition(b"\0")[0].decode("latin-1")
    return text.strip() if text.isascii() and text.isprintable() else ""


def _number(slot: bytes) -> float:
    try:
        return float(slot_text(slot))
    except ValueError:
        return math.nan


def _polynomial(x: Floats, coefficients: tuple[float, ...]) -> Floats:
    with np.errstate(all="ignore"):
        values = polyval(x, coefficients)
    return np.where(np.isfinite(values), values, np.nan)


def _wavelengths_nm(slots: Mapping[int, bytes], pixels: int) -> Floats:
    nm = _polynomial(np.arange(pixels, dtype=float), tuple(_number(slots[slot]) for slot in WAVELENGTH_SLOTS))
    if not (nm[0] > 0 and (nm[1:] > nm[:-1]).all()):
        raise _damaged("wavelength", slots, WAVELENGTH_SLOTS)
    nm.flags.writeable = False
    return nm


def _linearity(slots: Mapping[int, bytes]) -> tuple[float, ...]:
    order = _number(slots[LINEARITY_ORDER_SLOT])
    if order not in range(len(LINEARITY_SLOTS)):
        return ()
    used = LINEARITY_SLOTS[: int(order) + 1]
    coefficients = tuple(_number(slots[slot]) for slot in used)
    if not any(coefficients):
        return ()
    if not (_polynomial(np.linspace(0, FULL_SCALE / 2, 64), coefficients) > 0).all():
        raise _damaged("non-linearity", slots, used)
    return coefficients


def _damaged(subject: str, slots: Mapping[int, bytes], used: range) -> DriverError:
    return DriverError(
        f"The NIRQuest's memory holds no usable {subject} calibration: "
        f"{[slot_text(slots[slot]) for slot in used]}. "
        "Restore it from the unit's calibration sheet with the maker's software."
    )

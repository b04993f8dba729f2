"""Where a section's points lie on the mirror array, and which of them each pattern shows."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from nirfield_drivers.errors import ProtocolError
from nirfield_drivers.nirscan.blobs import Coefficients
from nirfield_drivers.nirscan.config import Section
from nirfield_drivers.nirscan.hadamard_shifts import SHIFTS
from nirfield_drivers.spectrum import Floats

LAST_COLUMN = 853


def mirror_columns(section: Section, coefficients: Coefficients) -> Floats:
    start, end = (_column_at(nm, coefficients) for nm in (section.start_nm, section.end_nm))
    # The firmware adds the step again and again, and its rounding decides where a column is cut.
    steps = np.full(section.points, (end - start) / (section.points - 1))
    steps[0] = start
    columns: Floats = np.trunc(np.cumsum(steps))
    return columns


def wavelengths_nm(section: Section, coefficients: Coefficients) -> Floats:
    c0, c1, c2 = coefficients
    centres = mirror_columns(section, coefficients) - (0.0 if section.width % 2 else 0.5)
    return c0 + c1 * centres + c2 * centres * centres


def hadamard_sets(section: Section, coefficients: Coefficients) -> list[tuple[slice, NDArray[np.bool_]]]:
    """Interleaved sets of points that do not touch, each with its S-matrix: a pattern a row."""
    columns = mirror_columns(section, coefficients)
    for count in range(1, 16):
        gaps = np.abs(columns[: -count - 1] - columns[count:-1]) - section.width
        if gaps.size and gaps.min() >= 2:
            sets = [slice(first, None, count) for first in range(count)]
            return [(points, _s_matrix(len(columns[points]))) for points in sets]
    raise ProtocolError(f"No Hadamard patterns exist for {section}. Use fewer or narrower points.")


@cache
def _s_matrix(points: int) -> NDArray[np.bool_]:
    order = min((order for order in SHIFTS if order >= points), default=None)
    if order is None:
        raise ProtocolError(f"No Hadamard patterns exist for a set of {points} points.")
    indices = np.arange(order)
    is_square = np.isin(indices, indices**2 % order)
    shown: NDArray[np.bool_] = is_square[np.add.outer(indices, SHIFTS[order][:points]) % order]
    return shown


def _column_at(nm: float, coefficients: Coefficients) -> float:
    c0, c1, c2 = coefficients
    discriminant = c1 * c1 - 4 * c2 * (c0 - nm)
    if c2 and discriminant >= 0:
        for sign in (1, -1):
            column = (-c1 + sign * math.sqrt(discriminant)) / (2 * c2)
            if 0 <= column <= LAST_COLUMN:
                return column
    raise ProtocolError(f"The unit's wavelength calibration does not reach {nm} nm.")

"""A unit's wavelength calibration: drawn by lot, or recovered from a real unit's axis."""

import numpy as np
from numpy.polynomial.polynomial import polyfit, polyval

from nirfield_drivers.errors import ProtocolError
from nirfield_drivers.nirscan.blobs import Coefficients
from nirfield_drivers.nirscan.config import Section
from nirfield_drivers.nirscan.patterns import wavelengths_nm
from nirfield_drivers.spectrum import Floats

#: Tables round their axes to about this.
ROUNDING_NM = 0.01


def draw_coefficients(rng: np.random.Generator) -> Coefficients:
    """Within the spread of three real units."""
    return rng.uniform(1745, 1776), rng.uniform(-0.946, -0.916), rng.uniform(-2.4e-4, -2.34e-4)


def recover_coefficients(axis_nm: Floats, rng: np.random.Generator) -> Coefficients | None:
    """One with which the stock configurations give `axis_nm`, if that came from a NIRscan."""
    stock = Section()
    if len(axis_nm) != stock.points:
        return None
    # Neighbours lie three mirror columns apart, and now and then four.
    index = np.arange(len(axis_nm))
    strides = np.diff(axis_nm) / np.diff(polyval(index, polyfit(index, axis_nm, 2)))
    columns = 810.5 - np.cumsum([0, *(3 + (strides > (strides.min() + strides.max()) / 2))])
    # The rounding can tip a point into the next column, so look about within it.
    for jitter_nm in np.linspace(0, ROUNDING_NM, 200):
        c0, c1, c2 = polyfit(columns, rng.normal(axis_nm, jitter_nm), 2).tolist()
        try:
            if np.abs(wavelengths_nm(stock, (c0, c1, c2)) - axis_nm).max() < 2 * ROUNDING_NM:
                return c0, c1, c2
        except ProtocolError:
            break
    return None

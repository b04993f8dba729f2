"""From a scan's ADC values to intensities, count for count as the vendors' libraries do it."""

from dataclasses import dataclass

import numpy as np

from nirfield_drivers.errors import ProtocolError
from nirfield_drivers.nirscan.blobs import Scan
from nirfield_drivers.nirscan.patterns import hadamard_sets, wavelengths_nm
from nirfield_drivers.spectrum import Floats

ADC_CEILING = 2**23 - 1


@dataclass(frozen=True, eq=False)
class Signal:
    """Section after section, in the order that the unit measured them."""

    wavelengths_nm: Floats
    counts: Floats


def decode(scan: Scan) -> Signal:
    unread = _without_dark(scan)

    def take(count: int) -> Floats:
        nonlocal unread
        if len(unread) < count:
            raise ProtocolError("The NIRscan data holds fewer readings than its configuration needs.")
        taken, unread = unread[:count], unread[count:]
        return taken

    counts = []
    for section in scan.config.sections:
        if section.hadamard:
            values = np.empty(section.points)
            for points, patterns in hadamard_sets(section, scan.coefficients):
                order = len(patterns)
                values[points] = np.trunc(take(order) @ (patterns - 0.5) / ((order + 1) / 4))
        else:
            values = take(section.points)
        counts.append(values)
    axes = [wavelengths_nm(section, scan.coefficients) for section in scan.config.sections]
    return Signal(np.concatenate(axes), np.concatenate(counts))


def _without_dark(scan: Scan) -> Floats:
    adc = np.array(scan.adc, float)
    black = np.arange(len(adc)) % scan.black_period == scan.first_black
    dark = np.trunc(adc[black].mean()) if black.any() else 0.0
    lit: Floats = adc[~black] - dark
    return lit

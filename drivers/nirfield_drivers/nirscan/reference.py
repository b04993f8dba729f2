"""A reference scan brought to a sample's wavelengths, widths and gain, by the vendors' rules."""

from dataclasses import replace

import numpy as np

from nirfield_drivers.errors import DriverError
from nirfield_drivers.nirscan.blobs import ReferenceMatrix, Scan
from nirfield_drivers.nirscan.config import Section
from nirfield_drivers.nirscan.decode import Signal, decode
from nirfield_drivers.nirscan.patterns import wavelengths_nm
from nirfield_drivers.spectrum import Floats


def reference_counts(sample: Scan, reference: Scan, matrix: ReferenceMatrix | None = None) -> Floats:
    """One value for each point of `decode(sample)`. `matrix` is needed only where the widths differ."""
    signal = decode(reference)
    if _geometry(sample) == _geometry(reference):
        counts = signal.counts
    else:
        white, *others = reference.config.sections
        parts = []
        for section in sample.config.sections:
            if others or section.start_nm < white.start_nm or section.end_nm > white.end_nm:
                raise _unusable("does not cover the scan's wavelengths in one section")
            if not signal.counts.all():
                raise _unusable("has points without light")
            axis = wavelengths_nm(section, sample.coefficients)
            anchors, changes = _line(signal, axis)
            resampled = np.maximum(anchors + np.trunc(changes), 0)
            parts.append(np.trunc(resampled * _width_factor(section.width, white.width, axis, matrix)))
        counts = np.concatenate(parts)
    return np.trunc(counts * sample.gain / reference.gain)


def absorbance(counts: Floats, reference: Floats) -> Floats:
    """NaN where either saw no light."""
    lit = (counts > 0) & (reference > 0)
    values: Floats = -np.log10(np.divide(counts, reference, out=np.full(len(counts), np.nan), where=lit))
    return values


def _geometry(scan: Scan) -> list[Section]:
    return [replace(section, exposure_ms=0) for section in scan.config.sections]


def _line(known: Signal, axis: Floats) -> tuple[Floats, Floats]:
    """Linear resampling, as the value to start from and the change, because only the change is cut."""
    x, y = known.wavelengths_nm, known.counts
    if not (np.diff(x) > 0).all():
        raise _unusable("has wavelengths that do not rise")
    anchor = np.minimum(np.searchsorted(x, axis), len(x) - 1)
    upper = np.maximum(anchor, 1)
    share = (axis - x[anchor]) / (x[upper] - x[upper - 1])
    return y[anchor], share * (y[upper] - y[upper - 1])


def _width_factor(width: int, white_width: int, axis: Floats, matrix: ReferenceMatrix | None) -> Floats:
    if width == white_width:
        return np.ones(len(axis))
    if matrix is None or white_width not in matrix.widths[1:]:
        raise _unusable(f"has pattern width {white_width}, which cannot be converted to width {width}")
    row = matrix.widths.index(white_width)
    signal, narrower = matrix.signal[row], matrix.signal[row - 1]
    if not signal.all() or white_width <= matrix.widths[row - 1]:
        raise _unusable("cannot be converted to another width, as the unit's table for that is damaged")
    change = np.trunc((width - white_width) * (signal - narrower) / (white_width - matrix.widths[row - 1]))
    anchors, changes = _line(Signal(matrix.wavelengths_nm, (signal + change) / signal), axis)
    return anchors + changes


def _unusable(reason: str) -> DriverError:
    return DriverError(f"The reference {reason}. Take a white reference with the scan's own configuration.")

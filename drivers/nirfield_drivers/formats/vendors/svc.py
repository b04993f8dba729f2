"""Spectra Vista `.sig`: wavelength, reference, target and reflectance in per cent, detector by detector."""

import numpy as np
from numpy.typing import NDArray

from nirfield_drivers.formats.source import Source, damaged
from nirfield_drivers.formats.tables import filled, make_table
from nirfield_drivers.formats.vendors.radiometer_text import number_columns, settings_and_data
from nirfield_drivers.spectrum import Floats
from nirfield_drivers.table import Quantity, SpectraTable

_KIND = "SVC .sig"
_SIGNATURE = rb"(?i)/\*\*\* |SIG Data|instrument ?="
_DETECTORS = 3


def read(source: Source) -> list[SpectraTable]:
    settings, lines = settings_and_data(source, _KIND, _SIGNATURE)
    axis, _, target, reflectance = number_columns(source, _KIND, lines, 4)
    as_counts = source.options.quantity == "intensity"
    quantity: Quantity = "intensity" if as_counts else "percent reflectance"
    keep = _without_overlaps(axis)
    notes = (
        []
        if keep.all()
        else [f"Overlapping detectors were cut midway, which left out {(~keep).sum()} points."]
    )
    columns = filled({"instrument": [settings.get("instrument", "")]})
    values = (target if as_counts else reflectance)[keep]
    return [make_table(source, axis[keep], values, columns, "nm", quantity, notes, scale_is_stated=True)]


def _without_overlaps(axis: Floats) -> NDArray[np.bool_]:
    """A detector is poorest at its ends, so one hands over to the next in the middle of their overlap."""
    starts = np.flatnonzero(axis[1:] < axis[:-1]) + 1
    if len(starts) >= _DETECTORS or not (np.abs(axis) < 1e12).all():
        raise damaged(_KIND, "its wavelengths are out of order")
    keep = np.ones(len(axis), bool)
    for start in starts:
        middle = (axis[start - 1] + axis[start]) / 2
        keep[:start] &= axis[:start] < middle
        keep[start:] &= axis[start:] >= middle
    return keep

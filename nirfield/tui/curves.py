"""Scans and models as curves to plot."""

from collections.abc import Sequence

import numpy as np

from nirfield.project import StoredScan
from nirfield.tui.style import FAINT, SERIES
from nirfield.tui.widgets.plot import Curve
from nirfield_models.arrays import Floats
from nirfield_models.errors import ModelError
from nirfield_models.frozen.model import Model
from nirfield_models.frozen.records import Difference
from nirfield_models.frozen.spectra import Spectra

_GAP_STEPS = 4


def scan_curves(scans: Sequence[StoredScan]) -> list[Curve]:
    return [
        Curve(scan.axis, scan.masked, SERIES[(scan.replicate - 1) % len(SERIES)], str(scan.replicate))
        for scan in scans
    ]


class ClassColours(dict[str, str]):
    """Gives each label the next colour when it is first seen, and the same one from then on."""

    def __missing__(self, label: str) -> str:
        return self.setdefault(label, SERIES[len(self) % len(SERIES)]) if label else FAINT


def class_curves(scans: Sequence[StoredScan], colours: ClassColours) -> list[Curve]:
    return [Curve(scan.axis, scan.masked, colours[scan.label], scan.label) for scan in scans]


def band_curves(model: Model, label: str | None, mode: str) -> list[Curve]:
    """The two edges of a class's spectra, in the units of a scan."""
    if label is None or label not in model.classes:
        return []
    needs, *edges = model.band(label, mode)
    band = Spectra(
        axis=needs.axis, values=np.array(edges), samples=["", ""], unit=needs.unit, quantity=needs.quantity
    )
    try:
        band = band.converted("nm", "absorbance")
    except ModelError:
        return []  # No instrument here can serve this model, which its first check will say.
    return [Curve(*_with_gaps(band.axis, edge), FAINT, label) for edge in band.values]


def difference_curves(difference: Difference) -> list[Curve]:
    axis, band = np.array(difference["axis"]), np.array(difference["band"])
    edges = [Curve(*_with_gaps(axis, edge), FAINT, difference["label"]) for edge in (-band, band)]
    return [*edges, Curve(*_with_gaps(axis, np.array(difference["values"])), SERIES[0], "sample")]


def _with_gaps(axis: Floats, values: Floats) -> tuple[Floats, Floats]:
    """The model leaves out what is saturated, and the plot must not draw across that."""
    steps = np.abs(np.diff(axis))
    gaps = np.flatnonzero(steps > _GAP_STEPS * np.median(steps)) + 1
    return np.insert(axis, gaps, (axis[gaps - 1] + axis[gaps]) / 2), np.insert(values, gaps, np.nan)


def from_middle(curves: Sequence[Curve]) -> list[Curve]:
    """Each curve less the middle of the band, whose edges are the first two."""
    low, high = curves[:2]
    middle = (low.y + high.y) / 2
    return [curve._replace(y=curve.y - np.interp(curve.x, low.x, middle, np.nan, np.nan)) for curve in curves]

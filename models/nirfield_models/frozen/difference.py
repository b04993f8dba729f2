"""Where a sample's spectrum departs from the class that it should be of."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nirfield_models.arrays import Floats
from nirfield_models.frozen.head import sort_by_mode
from nirfield_models.frozen.inputs import ModeInput
from nirfield_models.frozen.judges.classes import Band, Classifier
from nirfield_models.frozen.model import Model
from nirfield_models.frozen.records import Difference
from nirfield_models.frozen.results import Result
from nirfield_models.frozen.spectra import Spectra, numbered
from nirfield_models.frozen.steps import Msc

_FAILED = ("adulterated", "mismatch", "unknown", "inconclusive")
#: The band is so many standard deviations wide each way, since hundreds of points are looked at.
_DEVIATIONS = 3
_MOST_POINTS = 240
_MOST_PEAKS = 3
#: Peaks closer than this share of the axis are one.
_APART = 0.06


def with_difference(model: Model, result: Result, spectra: Sequence[Spectra]) -> Result:
    """A failed class result of the one sample in `spectra`, with its difference in the mode that shows most.

    That is from the claimed class or, without a claim, from the nearest.
    """
    heads = [h for h in model.heads if h.target == result.target and result.nearest in h.classes]
    if result.status not in _FAILED or not heads or not isinstance(judge := heads[0].judge, Classifier):
        return result
    label, inputs = result.claim if result.claim in judge.classes else result.nearest, heads[0].inputs
    modes = zip(inputs, judge.bands, sort_by_mode(inputs, numbered(spectra)[1]), strict=True)
    found = [
        _difference(mode, band, judge.classes, str(label), mode.read(own, 1).scans.mean(axis=0))
        for mode, band, own in modes
    ]
    return replace(
        result, difference=max(found, key=lambda d: np.abs(np.divide(d["values"], d["band"])).max())
    )


def _difference(
    mode: ModeInput, band: Band, classes: Sequence[str], label: str, spectrum: Floats
) -> Difference:
    row = classes.index(label)
    if band.scatter is None:
        values, width = spectrum - (band.low + band.high)[row] / 2, (band.high - band.low)[row] / 2
    else:
        values, width = (
            Msc(band.mean[row])(spectrum[None])[0] - band.mean[row],
            _DEVIATIONS * band.scatter[row],
        )
    width = np.maximum(width, 1e-12)
    excess, peaks = np.abs(values) / width, list[float]()
    while len(peaks) < _MOST_PEAKS and excess.max() > 1:
        peaks.append(float(mode.axis[excess.argmax()]))
        excess[np.abs(mode.axis - peaks[-1]) <= _APART * np.ptp(mode.axis)] = 0
    shown = (np.arange(len(values)) % -(-len(values) // _MOST_POINTS) == 0) | np.isin(mode.axis, peaks)
    return {
        "label": label,
        "mode": mode.name,
        "unit": mode.unit,
        "axis": _short(mode.axis[shown], 6),
        "values": _short(values[shown], 3),
        "band": _short(width[shown], 3),
        "peaks": _short(np.array(peaks), 4),
    }


def _short(values: Floats, digits: int) -> list[float]:
    return [float(f"{value:.{digits}g}") for value in values.tolist()]

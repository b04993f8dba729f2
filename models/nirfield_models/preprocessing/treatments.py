"""The preprocessing that methods try by themselves. None of it learns from the data."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from nirfield_models.arrays import Floats, Indices
from nirfield_models.frozen.steps import Banded, Chain, Snv, Step
from nirfield_models.preprocessing.axis import binning
from nirfield_models.preprocessing.savitzky_golay import SavitzkyGolay

#: A Savitzky-Golay filter, as its derivative and its points.
Filter = tuple[int, int]
NO_FILTER: Filter = (0, 1)

#: Finer spectra are binned, which bounds the time, the memory and the saved model.
MOST_POINTS = 1500
_FILTER_NAMES = ("smoothed", "1st derivative", "2nd derivative")
#: Spectra that differ by less than this share of their size differ by rounding error.
_ROUNDING = 1e-10


@dataclass(frozen=True, eq=False)
class Treatment:
    name: str
    step: Chain
    #: The treated point `i` stands for the points from `edges[i]` up to `edges[i + 1]`.
    edges: Indices
    #: The treated points at which a new contiguous stretch begins.
    breaks: tuple[int, ...]
    normalised: bool
    filter: Filter

    @property
    def raw(self) -> bool:
        return not self.normalised and self.filter == NO_FILTER


def treatments(X: Floats, breaks: Sequence[int], filters: Sequence[Filter]) -> list[Treatment]:
    """Each filter without and with SNV, if it leaves the spectra something to differ by.

    No filters at all give just the spectra as they are.
    """
    bins, breaks = binning(breaks, X.shape[1], MOST_POINTS)
    points = bins.count
    binned = (bins,) * (points < X.shape[1])
    found: dict[str, Treatment] = {}
    for derivative, width in filters or [NO_FILTER]:
        # A filter spans at most a third of the axis, so a few LED bands get plain differences.
        window = min(width, max(points // 6 * 2 + 1, 3))
        filtered: dict[str, Step] = {}
        if window > 1:
            filtered[f"{_FILTER_NAMES[derivative]} ({window})"] = _filter(derivative, window, points, breaks)
        for steps in (filtered, {"SNV": Snv(), **filtered}) if filters else (filtered,):
            name, step = " + ".join(steps) or "raw", Chain((*binned, *steps.values()))
            found.setdefault(
                name, Treatment(name, step, bins.edges, breaks, "SNV" in steps, (derivative, width))
            )
    return [treatment for treatment in found.values() if treatment.raw or _varies(treatment, X)]


@lru_cache(maxsize=32)
def _filter(derivative: int, window: int, points: int, breaks: tuple[int, ...]) -> Banded:
    return SavitzkyGolay(window, 2, derivative, breaks).freeze(points)


def _varies(treatment: Treatment, X: Floats) -> bool:
    """A few rows nearly always show it, and spare treating them all."""
    return any(
        np.ptp(treatment.step(rows), axis=0).max() > _ROUNDING * (treatment.normalised or np.abs(rows).max())
        for rows in (X[:: len(X) // 8 + 1], X)
    )

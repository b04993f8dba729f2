"""What can be wrong with a scan, found while its sample is still there. Masked points are NaN throughout."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from nirfield.measuring.cuvettes import path_mm
from nirfield.measuring.expectation import Expectation, relief
from nirfield_models.frozen.quality import SHORTEST_STRETCH, disagreement
from nirfield_models.frozen.spectra import Spectra

#: The share of points under the absorbance ceiling: of all points, and of those usable in a typical scan.
LEAST_LIT = 0.1
LEAST_LIT_OF_TYPICAL = 0.5
#: A spectrum flatter than this has no bands. The limit rises with absorbance, as shot noise does.
EMPTY_RELIEF_AU = 0.01
#: Usual cuvettes differ at least twofold, and scale a liquid's bands without changing their shape.
OTHER_PATH_RATIO = 1.8
SAME_SHAPE_CORRELATION = 0.98
#: An odd replicate lies this many times further off than the others lie apart.
STANDS_OUT = 4.0


@dataclass(frozen=True)
class Flaw:
    kind: Literal["overexposed", "dark", "empty", "cuvette", "dim", "odd"]
    reason: str

    @property
    def keepable(self) -> bool:
        """An unusual sample can look like this, so the operator has the last word."""
        return self.kind not in ("overexposed", "dark")


def scan_flaws(scan: Spectra, overexposed: bool, mode: str, expected: Expectation | None) -> Iterator[Flaw]:
    """The gravest first."""
    if overexposed:
        yield Flaw(
            "overexposed", "the detector was saturated. Keep other light out, or take a new reference."
        )
    if np.isfinite(scan.values[0]).mean() < LEAST_LIT:
        yield Flaw("dark", "too little light came through. Check the lamp, the beam and the sample.")
        return
    if relief(scan.values[0]) < EMPTY_RELIEF_AU * 10 ** (max(np.nanmin(scan.values), 0) / 2):
        yield Flaw(
            "empty", "the spectrum has no bands, as from an empty cell. Check that the sample is there."
        )
    if expected is None:
        return
    asked = path_mm(mode)
    ratio = path_ratio(scan, expected.typical) if asked else 1.0
    if asked and max(ratio, 1 / ratio) > OTHER_PATH_RATIO:
        path = f"{asked * ratio:.2g}" if asked * ratio < 1 else f"{asked * ratio:.0f}"
        yield Flaw("cuvette", f"it looks like a path of {path} mm, not {asked:g} mm. Check the cuvette.")
    if np.isfinite(expected.view(scan)).mean() < LEAST_LIT_OF_TYPICAL:
        yield Flaw("dim", "far less light came through than is usual. Check the cuvette and the sample.")


def path_ratio(scan: Spectra, typical: Spectra) -> float:
    """By Beer-Lambert, the scan's path over the typical one. 1 if it is not the same liquid, scaled."""
    typical = typical.converted("nm", "absorbance")
    pair = np.array([typical.values[0], Expectation(typical, None).view(scan)])
    pair = pair[:, np.isfinite(pair).all(axis=0)]
    if pair.shape[1] < SHORTEST_STRETCH:
        return 1.0
    (typical_variance, covariance), (_, scan_variance) = np.cov(pair)
    if covariance <= SAME_SHAPE_CORRELATION * np.sqrt(typical_variance * scan_variance):
        return 1.0
    return float(covariance / typical_variance)


def odd_replicate(scans: Sequence[Spectra], expected: Expectation | None) -> tuple[int, Flaw] | None:
    """The one that disagrees with the others, if any does."""
    expected = expected or Expectation(scans[0], None)
    values = np.array([expected.view(scan) for scan in scans])
    values = values[:, np.isfinite(values).all(axis=0)]
    if not values.size:
        return None
    distances = disagreement(values)
    limit = expected.limit
    limit = min(max(STANDS_OUT * distances.min(), limit), expected.leeway * limit)
    odd = int(distances.argmax())
    if distances[odd] <= limit:
        return None
    reason = f"it disagrees with the others by {distances[odd]:.2g}, where the limit is {limit:.2g}."
    return odd, Flaw("odd", f"{reason} Look for a bubble, or a sample that moved.")

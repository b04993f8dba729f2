"""What scans in one mode are like, by a model's account or by the project's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Self

import numpy as np

from nirfield.project import StoredScan
from nirfield_models.arrays import Floats
from nirfield_models.frozen.inputs import ModeInput
from nirfield_models.frozen.quality import replicate_limit, usable_range
from nirfield_models.frozen.spectra import Spectra

#: With fewer samples, the project has not yet shown how far good replicates can lie apart.
FEWEST_FOR_A_LIMIT = 10
#: Until it has, they may lie apart by this share of the spectrum's relief.
FIRST_LIMIT = 0.05
LEARNT_LEEWAY = 4.0
_FEATURES = 40


@dataclass(frozen=True, eq=False)
class Expectation:
    #: The typical spectrum on the usable range, as one row.
    typical: Spectra
    replicate_limit: float | None
    #: How many times the limit a sample may scatter by, if all its replicates do so alike.
    leeway: float = math.inf

    @classmethod
    def of_model(cls, mode: ModeInput) -> Self:
        typical = Spectra(
            axis=mode.axis, values=mode.typical[None], samples=[""], unit=mode.unit, quantity=mode.quantity
        )
        # The model itself allows none, and a scan is better retaken now than refused at the verdict.
        return cls(typical, mode.replicate_limit, leeway=1.0 if mode.replicate_limit else math.inf)

    @classmethod
    def of_scans(cls, scans: Sequence[StoredScan]) -> Self | None:
        """From those of `scans` that are like the first. None if they say nothing."""
        alike = [s for s in scans if s.quantity == "absorbance" and np.array_equal(s.axis, scans[0].axis)]
        if not alike:
            return None
        values = np.array([scan.masked for scan in alike])
        names, samples = np.unique([scan.sample for scan in alike], return_inverse=True)
        usable = usable_range(values, samples) & np.isfinite(values).all(axis=0)
        if not usable.any():
            return None
        values = values[:, usable]
        typical = measured(alike[0].axis[usable], np.median(values, axis=0))
        limit = replicate_limit(values, samples)
        if len(names) < FEWEST_FOR_A_LIMIT:
            return cls(typical, max(limit or 0.0, cls(typical, None).limit))
        return cls(typical, limit, LEARNT_LEEWAY)

    @property
    def limit(self) -> float:
        """How far a replicate may lie from the nearer of the others."""
        return self.replicate_limit or FIRST_LIMIT * relief(self.typical.values[0])

    def view(self, scan: Spectra) -> Floats:
        """A scan as the typical spectrum is given. Points that it lacks are NaN."""
        scan = scan.converted(self.typical.unit, self.typical.quantity)
        return np.where(scan.reaches(self.typical.axis), scan.resampled(self.typical.axis)[0], np.nan)


def relief(values: Floats) -> float:
    """The height of a spectrum's features, without its noise and its wildest points."""
    lit = values[np.isfinite(values)]
    width = 1 + len(lit) // _FEATURES
    smooth = np.sort(lit[: len(lit) // width * width].reshape(-1, width).mean(axis=1))
    low, high = smooth[[len(smooth) // 20, -1 - len(smooth) // 20]]
    return float(high - low)


def measured(wavelengths_nm: Floats, absorbance: Floats) -> Spectra:
    return Spectra(
        axis=wavelengths_nm, values=absorbance[None], samples=[""], unit="nm", quantity="absorbance"
    )


def spectra_of(scan: StoredScan) -> Spectra:
    return Spectra(
        axis=scan.axis,
        values=scan.masked[None],
        samples=[scan.sample],
        mode=scan.mode,
        unit=scan.unit,
        quantity=scan.quantity,
        instrument=scan.instrument,
        configuration=scan.configuration,
        reference_kind=scan.reference_kind,
        simulated=scan.simulated,
    )


def batches_of(scans: Sequence[StoredScan]) -> list[Spectra]:
    """Replicates together, since each head of a model fits each batch to its own axis."""
    runs = (list(alike) for _, alike in groupby(scans, lambda s: (s.mode, s.instrument, s.axis.tobytes())))
    return [
        replace(spectra_of(run[0]), values=np.array([s.masked for s in run]), samples=[s.sample for s in run])
        for run in runs
    ]

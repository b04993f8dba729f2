"""The corrections that a transfer may choose from, and a model with one of them applied."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np

from nirfield.modelling.transfer.standards import Standards
from nirfield_models.arrays import Floats, Mask
from nirfield_models.fitting.fit import Fit
from nirfield_models.fitting.standardisation import bias_and_slope, piecewise_direct, spectral_offset
from nirfield_models.frozen.head import Head
from nirfield_models.frozen.judges.classes import Classifier
from nirfield_models.frozen.judges.quantity import Quantifier
from nirfield_models.frozen.steps import Chain, Step

_PDS_WINDOWS, _PDS_RIDGES = (1, 5, 11), (1e-1, 1e-3)
_FEWEST_FOR_A_SLOPE = 8


@dataclass(frozen=True)
class Correction:
    name: str
    #: Fits an adapter to new spectra and what they should have been.
    of_spectra: Callable[[Floats, Floats], Step] | None = None
    #: None leaves the values alone; False corrects their bias, and True their slope too.
    slope: bool | None = None

    def applied(self, head: Head, standards: Standards, measurements: Mask) -> Fit:
        """The parent with this correction, fitted to those measurements of the standards."""
        adapters = [
            self.of_spectra(new[measurements], expected[measurements]) if self.of_spectra else Chain(())
            for new, expected in zip(standards.new, _expected(head, standards), strict=True)
        ]
        inputs = tuple(replace(mode, adapter=a) for mode, a in zip(standards.inputs, adapters, strict=True))
        judge = head.judge
        if isinstance(judge, Quantifier) and self.slope is not None:
            members = []
            for member, adapter, new in zip(judge.members, adapters, standards.new, strict=True):
                line = bias_and_slope(
                    member.step(adapter(new[measurements])), standards.truth[measurements], self.slope
                )
                members.append(replace(member, step=Chain((member.step, line)), witness=None))
            judge = replace(judge, members=tuple(members))
        return Fit(inputs, judge)


def corrections(head: Head, standards: Standards) -> list[Correction]:
    """The first changes nothing, and simpler ones come earlier."""
    spectral = [Correction("spectral offset", spectral_offset)]
    if standards.original is not None:
        spectral += [
            Correction(f"PDS ({w} points, ridge {r:g})", partial(piecewise_direct, window=w, ridge=r))
            for w, r in product(_PDS_WINDOWS, _PDS_RIDGES)
        ]
    if not head.classes:
        # A slope from a narrow range, or from a few samples, is mostly noise.
        wide = standards.truth.std() > 0.5 * head.calibration_spread
        lines = {"bias": False} | (
            {"bias and slope": True} if wide and len(standards.data) >= _FEWEST_FOR_A_SLOPE else {}
        )
        spectral = [
            replace(c, name=f"{c.name}, {line}", slope=lines[line]) for c in spectral for line in lines
        ]
    return [Correction("no correction"), *spectral]


def _expected(head: Head, standards: Standards) -> list[Floats]:
    """What the parent's instrument gave for each measurement; failing that, its mean for such samples."""
    if standards.original is not None:
        return standards.original
    if isinstance(head.judge, Classifier):
        return [band.mean[np.searchsorted(head.classes, standards.truth)] for band in head.judge.bands]
    return [np.tile(mode.typical, (len(standards.truth), 1)) for mode in head.inputs]

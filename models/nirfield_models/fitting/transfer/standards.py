"""The known samples of a transfer, as the parent head reads them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nirfield_models.arrays import Array, Floats, Indices, Mask
from nirfield_models.errors import ModelError
from nirfield_models.fitting.dataset import Dataset, ModeScans
from nirfield_models.fitting.fit import Fit
from nirfield_models.fitting.prepared import Prepared
from nirfield_models.frozen.head import Head, sort_by_mode
from nirfield_models.frozen.inputs import ModeInput, Origin
from nirfield_models.frozen.judges.classes import Classifier
from nirfield_models.frozen.quality import replicate_limit
from nirfield_models.frozen.spectra import Spectra
from nirfield_models.frozen.steps import Chain
from nirfield_models.words import some_of

_FEWEST_SAMPLES = 4
_OUTLYING, _MOST_COMPARED = 6.0, 15


@dataclass(frozen=True, eq=False)
class Standards:
    """`new` and `original` have, for each mode, one row a measurement. `origin` numbers each one's sample."""

    data: Dataset
    #: The parent's, set up for the new instrument.
    inputs: tuple[ModeInput, ...]
    origin: Indices
    #: Before any adapter.
    new: list[Floats]
    #: The same samples on the parent's instrument, after its adapter.
    original: list[Floats] | None
    #: What the parent was fitted to, if that is at hand.
    calibration: Prepared | None
    #: Whether the parent would take these scans for another instrument's.
    other_instrument: bool

    @property
    def truth(self) -> Array:
        return self.data.truth[self.origin]

    @classmethod
    def read(
        cls, parent: Head, data: Dataset, originals: Sequence[Spectra], calibration: Prepared | None
    ) -> Self:
        """`data` has the parent's modes, in its order. Samples without good scans are left out."""
        modes = list(zip(parent.inputs, data.modes, strict=True))
        inputs = tuple(_on_new_instrument(*pair) for pair in modes)
        uncorrected = Fit(tuple(replace(mode, adapter=Chain(())) for mode in inputs), parent.judge)
        data = data.subset(np.all([mode.flaws == 0 for mode in uncorrected.read(data)], axis=0))
        check_enough(parent, data.truth, data.groups)
        stray = _strays(parent, [mode.spectra for mode in uncorrected.read(data)], data.truth)
        if originals:
            stray |= _strays(parent, _paired(parent, originals, data), data.truth)
        data = data.subset(~stray)
        check_enough(parent, data.truth, data.groups)
        measurements, origin = data.in_measurements([mode.replicates for mode in inputs])
        return cls(
            data,
            inputs,
            origin,
            [mode.spectra for mode in uncorrected.read(measurements)],
            [X[origin] for X in _paired(parent, originals, data)] if originals else None,
            calibration,
            any(_is_other(*pair) for pair in modes),
        )


def check_enough(parent: Head, truth: Array, groups: Indices) -> None:
    if (samples := len(np.unique(groups))) < _FEWEST_SAMPLES:
        raise ModelError(
            f"A transfer needs good scans of at least {_FEWEST_SAMPLES} samples of a class or value that the "
            f"model knows, outside the test set, and the data has {samples}. Ten to twenty are best."
        )
    if (truth == truth[0]).all() and len(parent.classes) != 1:
        raise ModelError(
            f"Every transfer sample is {truth[0]}. A correction can make anything look like one class or "
            "value, so nothing would show that the model still works. Add samples that differ."
        )


def expected(parent: Head, truth: Array) -> list[Floats]:
    """By mode, the calibration's mean spectrum for samples with each of these answers."""
    if not isinstance(parent.judge, Classifier):
        return [np.tile(mode.typical, (len(truth), 1)) for mode in parent.inputs]
    classes = np.searchsorted(parent.classes, truth)
    # An earlier transfer moved the bands to where its instrument's uncorrected spectra lie.
    return [
        mode.adapter(band.mean)[classes] for mode, band in zip(parent.inputs, parent.judge.bands, strict=True)
    ]


def _strays(parent: Head, spectra: Sequence[Floats], truth: Array) -> Mask:
    """The samples that lie far beyond the rest, whichever of the others is taken to show the offset.

    Among so few, a single failed scan would decide the correction.
    """
    classes = np.searchsorted(parent.classes, truth) if parent.classes else None
    distances = [
        np.median([gate.distances(X - offset, classes)[0] for offset in (X - usual)[:_MOST_COMPARED]], axis=0)
        for gate, usual, X in zip(parent.judge.gates, expected(parent, truth), spectra, strict=True)
    ]
    furthest = np.max(distances, axis=0)
    far: Mask = furthest > _OUTLYING * max(np.median(furthest), 1)
    return far


def _on_new_instrument(mode: ModeInput, scans: ModeScans) -> ModeInput:
    spectra = scans.spectra
    mode = replace(mode, configuration=spectra.configuration, reference_kind=spectra.reference_kind)
    spectra = mode.accept(spectra)
    values = spectra.resampled(mode.axis)
    finite = np.isfinite(values).all(axis=1)
    limits = [mode.replicate_limit, replicate_limit(values[finite], scans.owners[finite])]
    return replace(
        mode,
        instruments=tuple(sorted(filter(None, set(scans.instruments.tolist())))),
        replicate_limit=mode.replicate_limit and max(filter(None, limits)),
        grid=spectra.axis[(spectra.axis >= mode.axis[0]) & (spectra.axis <= mode.axis[-1])],
    )


def _is_other(mode: ModeInput, scans: ModeScans) -> bool:
    spectra = replace(scans.spectra, instrument=str(scans.instruments[0]))
    return mode.origin(spectra) >= Origin.OTHER_AXIS or spectra.configuration not in ("", mode.configuration)


def _paired(parent: Head, originals: Sequence[Spectra], data: Dataset) -> list[Floats]:
    others = (sample for batch in originals for sample in batch.samples)
    numbers = {sample: n for n, sample in enumerate(dict.fromkeys([*data.samples.tolist(), *others]))}
    by_mode = sort_by_mode(parent.inputs, [(batch, batch.owners(numbers)) for batch in originals])
    readings = [mode.read(own, len(numbers)) for mode, own in zip(parent.inputs, by_mode, strict=True)]
    paired = np.all([mode.readable[: len(data)] for mode in readings], axis=0)
    if not paired.all():
        raise ModelError(
            f"The original instrument's data has no good scans of {some_of(data.samples[~paired])}. "
            "Give a sample the same id on both instruments, or leave that data out."
        )
    return [mode.spectra[: len(data)] for mode in readings]

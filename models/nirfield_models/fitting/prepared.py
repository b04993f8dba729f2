"""A dataset as estimators take it: measurements of replicate scans, on each mode's usable range."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nirfield_models.arrays import Array, Indices, Mask
from nirfield_models.errors import ModelError
from nirfield_models.fitting.dataset import Dataset, Measurements, ModeScans
from nirfield_models.frozen.adulterants import Adulterant
from nirfield_models.frozen.inputs import ModeInput, scan_flaws
from nirfield_models.frozen.quality import breaks_of, replicate_limit, usable_range
from nirfield_models.frozen.steps import Chain
from nirfield_models.words import some_of

_TRIPLICATE = 3


@dataclass(frozen=True, eq=False)
class Prepared:
    """`inputs` and `measurements` have one entry a mode; `samples` and `truth`, one a measurement."""

    inputs: tuple[ModeInput, ...]
    measurements: tuple[Measurements, ...]
    samples: Array
    truth: Array
    notes: list[str]
    adulterants: tuple[Adulterant, ...] = ()
    prediction_set: frozenset[str] = frozenset()

    @property
    def groups(self) -> Indices:
        return self.measurements[0].groups

    @property
    def replicates(self) -> list[int]:
        return [mode.replicates for mode in self.inputs]

    @property
    def class_names(self) -> tuple[str, ...]:
        """Empty for a quantity."""
        return tuple(np.unique(self.truth).tolist()) if self.truth.dtype.kind == "U" else ()

    @property
    def classes(self) -> Indices:
        return np.unique(self.truth, return_inverse=True)[1]

    def preprocessed(self, steps: str) -> tuple[tuple[Chain, ...], Self]:
        """The named `steps` as fitted to each mode, and the spectra that a method then gets."""
        chains, measurements = zip(*(own.preprocessed(steps) for own in self.measurements), strict=True)
        return chains, replace(self, measurements=measurements)


def prepare(dataset: Dataset, replicates: Sequence[int | None]) -> Prepared:
    """`replicates` has each mode's scans to a measurement, or None for as many as the data allows."""
    notes: list[str] = []
    usable = [_usable(mode) for mode in dataset.modes]
    modes = tuple(
        _readable(dataset, mode, points, notes) for mode, points in zip(dataset.modes, usable, strict=True)
    )
    counts = [count or _usual_count(mode) for count, mode in zip(replicates, modes, strict=True)]
    measurements, origin = replace(dataset, modes=modes).in_measurements(counts)
    if not len(measurements):
        raise ModelError(
            f"No sample has {max(counts)} usable scans. Ask for fewer replicates."
            if all(len(mode.owners) for mode in modes)
            else "Every scan is dark, flat or incomplete. Check that the table holds spectra."
        )
    if len(short := np.delete(dataset.samples, origin)):
        notes.append(f"Samples skipped for having too few usable scans: {len(short)} ({some_of(short)}).")
    inputs, prepared = [], []
    for whole, mode, points, count in zip(modes, measurements.modes, usable, counts, strict=True):
        scans = mode.spectra.values.reshape(len(measurements), count, -1)
        # Replicates are compared within measurements, as in the field; single scans, within their samples.
        alike = mode if count > 1 else whole
        model_input = ModeInput(
            name=mode.spectra.mode,
            axis=mode.spectra.axis,
            typical=scans.mean(axis=(0, 1)),
            unit=mode.spectra.unit,
            quantity=mode.spectra.quantity,
            replicates=count,
            replicate_limit=replicate_limit(alike.spectra.values, alike.owners),
            instruments=tuple(sorted(filter(None, set(mode.instruments.tolist())))),
            configuration=mode.spectra.configuration,
            reference_kind=mode.spectra.reference_kind,
        )
        inputs.append(model_input)
        prepared.append(
            Measurements(scans, origin, measurements.groups, breaks_of(np.insert(points, mode.breaks, False)))
        )
    return Prepared(
        tuple(inputs),
        tuple(prepared),
        dataset.samples[origin],
        measurements.truth,
        notes,
        dataset.adulterants,
        dataset.prediction_set,
    )


def _usable(mode: ModeScans) -> Mask:
    usable = usable_range(mode.spectra.values, mode.owners, mode.spectra.quantity)
    if usable.sum() < 2:
        raise ModelError(
            f"The spectra{' in ' + mode.spectra.mode if mode.spectra.mode else ''} have no usable range: "
            "under two points are unsaturated and complete. Remove the failed scans, or use a shorter path."
        )
    return usable


def _readable(dataset: Dataset, mode: ModeScans, usable: Mask, notes: list[str]) -> ModeScans:
    """The mode cut to its usable range, without the scans that are dark or have gaps there."""
    cut = replace(mode.spectra, axis=mode.spectra.axis[usable], values=mode.spectra.values[:, usable])
    flawed = scan_flaws(cut.values, cut.quantity) != 0
    if flawed.any():
        samples = some_of(dict.fromkeys(dataset.samples[mode.owners[flawed]]))
        notes.append(f"Scans skipped for being dark, saturated or incomplete: {flawed.sum()} (of {samples}).")
    if len(cut.values) > 1 and len(fixed := cut.axis[(cut.values == cut.values[0]).all(axis=0)]):
        notes.append(
            f"The column at {some_of(f'{point:g}' for point in fixed)} is constant, so it tells nothing. "
            "If it is a dead pixel or padding, remove it from the table."
        )
    return replace(mode, spectra=cut).take(np.flatnonzero(~flawed), mode.owners[~flawed], dataset.samples)


def _usual_count(mode: ModeScans) -> int:
    """Three, or as many scans as four samples in five have."""
    counts = np.unique(mode.owners, return_counts=True)[1]
    return min(_TRIPLICATE, int(np.quantile(counts, 0.2, method="lower"))) if len(counts) else 1

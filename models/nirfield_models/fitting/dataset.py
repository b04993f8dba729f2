"""Samples whose class or value is known, with their scans in each mode."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from nirfield_models.arrays import Array, Floats, Indices, Mask
from nirfield_models.errors import ModelError
from nirfield_models.frozen.adulterants import Adulterant
from nirfield_models.frozen.spectra import Owned, Spectra, describe_range
from nirfield_models.frozen.steps import Chain
from nirfield_models.preprocessing.named import fit_steps
from nirfield_models.words import some_of


@dataclass(frozen=True, eq=False)
class ModeScans:
    """All scans of one mode on one axis, with each one's sample number and instrument."""

    spectra: Spectra
    owners: Indices
    instruments: Array
    #: The columns that follow a range which was cut out.
    breaks: tuple[int, ...] = ()

    @classmethod
    def merged(cls, batches: Sequence[Spectra], numbers: dict[str, int]) -> Self:
        """On the first batch's grid, over the range that all of them cover."""
        stated = {
            name: _stated(batches, name) for name in ("unit", "quantity", "configuration", "reference_kind")
        }
        for name, what in (
            ("configuration", "scan configurations"),
            ("reference_kind", "kinds of reference"),
        ):
            if len(stated[name]) > 1:
                raise ModelError(
                    f"The scans mix {what} ({some_of(stated[name])}), and a model holds for only one. "
                    "Train on one of them, or give each its own mode, as in MODE=FILE."
                )
        first: dict[str, Any] = {name: values[0] for name, values in stated.items() if values}
        batches = [batch.converted(first.get("unit"), first.get("quantity")) for batch in batches]
        axis = batches[0].axis
        for batch in batches[1:]:
            axis = axis[batch.reaches(axis)]
            if 2 * len(axis) < len(batches[0].axis) or not batch.resolves(axis):
                ranges = " and ".join(describe_range(b.axis, b.unit) for b in (batches[0], batch))
                raise ModelError(
                    f"The spectra differ too much in range or resolution ({ranges}). If they are different "
                    "measurements of the same samples, name each file's mode, as in nir=a.csv mir=b.csv."
                )
        samples = [sample for batch in batches for sample in batch.samples]
        spectra = replace(
            batches[0],
            axis=axis,
            values=np.vstack([batch.resampled(axis) for batch in batches]),
            samples=samples,
            instrument="",
            simulated=any(batch.simulated for batch in batches),
            **first,
        )
        instruments = np.repeat([batch.instrument for batch in batches], [len(b.samples) for b in batches])
        return cls(spectra, spectra.owners(numbers), instruments)

    def take(self, rows: Indices, owners: Indices, samples: Array) -> Self:
        spectra = replace(self.spectra, values=self.spectra.values[rows], samples=samples[owners].tolist())
        return replace(self, spectra=spectra, owners=owners, instruments=self.instruments[rows])

    def rows_by_sample(self, samples: int) -> list[Indices]:
        counts = np.bincount(self.owners, minlength=samples)
        return np.split(np.argsort(self.owners, kind="stable"), np.cumsum(counts)[:-1])


def _stated(batches: Sequence[Spectra], name: str) -> list[str]:
    return list(dict.fromkeys(filter(None, (getattr(batch, name) for batch in batches))))


@dataclass(frozen=True, eq=False)
class Dataset:
    """`samples`, `truth` and `groups` have one entry a sample. A group is never split."""

    samples: Array
    truth: Array
    groups: Indices
    modes: tuple[ModeScans, ...]
    #: What the samples of a class are to be tested for.
    adulterants: tuple[Adulterant, ...] = ()
    #: The ids that the user wants a search by two halves to be scored on. Empty leaves it to the search.
    prediction_set: frozenset[str] = frozenset()

    def __len__(self) -> int:
        return len(self.samples)

    @property
    def batches(self) -> list[Owned]:
        return [(mode.spectra, mode.owners) for mode in self.modes]

    @property
    def simulated(self) -> bool:
        return any(mode.spectra.simulated for mode in self.modes) or any(
            a.simulated for a in self.adulterants
        )

    def subset(self, keep: Mask) -> Self:
        samples, renumbered = self.samples[keep], np.cumsum(keep) - 1
        modes = []
        for mode in self.modes:
            rows = np.flatnonzero(keep[mode.owners])
            modes.append(mode.take(rows, renumbered[mode.owners[rows]], samples))
        return replace(
            self, samples=samples, truth=self.truth[keep], groups=self.groups[keep], modes=tuple(modes)
        )

    def in_measurements(self, replicates: Sequence[int]) -> tuple[Self, Indices]:
        """A dataset whose samples are this one's measurements, and the sample of each.

        A measurement is `replicates` consecutive scans in each mode; a sample's last one may overlap the one
        before, so that no scan is wasted. A sample with too few scans gives none.
        """
        windows = [
            [_windows(rows, count) for rows in mode.rows_by_sample(len(self))]
            for mode, count in zip(self.modes, replicates, strict=True)
        ]
        counts = np.array([[len(measurements) for measurements in mode] for mode in windows])
        measurements = np.where(counts.all(axis=0), counts.max(axis=0), 0)
        origin = np.repeat(np.arange(len(self)), measurements)
        names = np.arange(len(origin)).astype(str)
        modes = []
        for mode, count, by_sample in zip(self.modes, replicates, windows, strict=True):
            rows = [np.resize(own, n * count) for own, n in zip(by_sample, measurements, strict=True)]
            modes.append(mode.take(np.concatenate(rows), np.arange(len(origin)).repeat(count), names))
        return type(self)(names, self.truth[origin], self.groups[origin], tuple(modes)), origin


@dataclass(frozen=True, eq=False)
class Measurements:
    """`scans` is shaped (measurement, replicate, point). The others number each one's sample and group."""

    scans: Floats
    samples: Indices
    groups: Indices
    breaks: tuple[int, ...] = ()

    @cached_property
    def means(self) -> Floats:
        means: Floats = self.scans.mean(axis=1)
        return means

    def preprocessed(self, steps: str) -> tuple[Chain, Self]:
        """The named `steps`, fitted, and these measurements after them."""
        chain = fit_steps(steps, self.means, self.breaks)
        if not chain.steps:
            return chain, self
        scans = chain(np.concatenate(self.scans)).reshape(self.scans.shape)
        # A model preprocesses the mean of the scans, which is not quite the mean of the preprocessed scans.
        scans += (chain(self.means) - scans.mean(axis=1))[:, None]
        return chain, replace(self, scans=scans)


def _windows(rows: Indices, count: int) -> Indices:
    starts = np.minimum(np.arange(0, len(rows) * (len(rows) >= count), count), len(rows) - count)
    return rows[starts[:, None] + np.arange(count)]

"""Data from several instruments. Their scans of one sample are separate measurements, never replicates."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle

import numpy as np

from nirfield_models.arrays import Array, Mask
from nirfield_models.fitting.dataset import Dataset, ModeScans


def by_instrument(data: Dataset) -> Dataset:
    """With a sample once for each instrument that measured it, under the same id and in the same group."""
    if not any(map(_several, data.modes)):
        return data
    parts = [
        [
            [rows[mode.instruments[rows] == name] for name in np.unique(mode.instruments[rows])]
            for rows in mode.rows_by_sample(len(data))
        ]
        for mode in data.modes
    ]
    counts = np.max([list(map(len, mode)) for mode in parts], axis=0)
    origin, modes = np.repeat(np.arange(len(data)), counts), []
    for mode, by_sample in zip(data.modes, parts, strict=True):
        # A mode that was measured on fewer instruments serves each of the others.
        rows = [own[n % len(own)] for own, count in zip(by_sample, counts, strict=True) for n in range(count)]
        owners = np.arange(len(rows)).repeat(list(map(len, rows)))
        modes.append(mode.take(np.concatenate(rows), owners, data.samples[origin]))
    samples, truth, groups = data.samples[origin], data.truth[origin], data.groups[origin]
    return replace(data, samples=samples, truth=truth, groups=groups, modes=tuple(modes))


def instruments(data: Dataset) -> Array:
    """Each sample's, after `by_instrument`, in the first mode that has several."""
    mode = next(filter(_several, data.modes), data.modes[0])
    names = np.zeros(len(data), mode.instruments.dtype)
    names[mode.owners] = mode.instruments
    return names


def across_instruments(data: Dataset, held_out: list[Mask]) -> Iterator[tuple[Mask, Mask]]:
    """Samples to fit and to judge, which share neither a group nor an instrument.

    Instruments take turns over the folds, so that a few fits hold out each of them and each group.
    """
    names = instruments(data)
    distinct = np.unique(names[names != ""])
    if len(distinct) < 2:
        return
    for _, name, fold in zip(range(max(len(distinct), len(held_out))), cycle(distinct), cycle(held_out)):
        judged = (names == name) & fold
        if judged.any():
            yield (names != name) & ~fold, judged


def _several(mode: ModeScans) -> bool:
    return len(set(mode.instruments.tolist()) - {""}) > 1

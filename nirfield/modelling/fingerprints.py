"""Recognising a model's training samples later, without keeping their ids or spectra in it."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from nirfield_drivers.table import SpectraTable


def fingerprints(tables: Sequence[SpectraTable], samples: Iterable[str]) -> list[str]:
    """One for each scan of `samples`."""
    wanted = set(samples)
    return sorted({mark for sample, mark in _marks(tables) if sample in wanted})


def recognised(tables: Sequence[SpectraTable], known: Iterable[str]) -> set[str]:
    marks = set(known)
    return {sample for sample, mark in _marks(tables) if mark in marks}


def _marks(tables: Sequence[SpectraTable]) -> Iterator[tuple[str, str]]:
    for table in tables:
        for sample, scan in zip(table.columns["sample"], table.values.astype(np.float32), strict=True):
            yield sample, hashlib.blake2b(scan[np.isfinite(scan)].tobytes(), digest_size=6).hexdigest()

"""Recognising a model's training samples later, without keeping their ids or spectra in it."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from nirfield.data import select
from nirfield_drivers.table import SpectraTable
from nirfield_models.frozen.head import Head
from nirfield_models.frozen.judges.classes import Classifier


def fingerprints(tables: Sequence[SpectraTable], samples: Iterable[str]) -> list[str]:
    """One for each scan of `samples`."""
    wanted = set(samples)
    return sorted({mark for sample, mark in _marks(tables) if sample in wanted})


def recognised(tables: Sequence[SpectraTable], known: Iterable[str]) -> set[str]:
    marks = set(known)
    return {sample for sample, mark in _marks(tables) if mark in marks}


def seen_by(head: Head, tables: Sequence[SpectraTable]) -> set[str]:
    """The samples that it or its tests were trained or corrected with, or that its training excluded."""
    record, named = head.provenance, head.judge.adulterants if isinstance(head.judge, Classifier) else ()
    marks = record["fingerprints"] + record.get("corrected_with", []) + record.get("excluded_scans", [])
    return recognised(tables, marks + [mark for adulterant in named for mark in adulterant.fingerprints])


def unseen(tables: Sequence[SpectraTable], known: Iterable[str]) -> list[SpectraTable]:
    """The scans that are not recognised."""
    marks = set(known)
    kept = (select(table, [mark not in marks for _, mark in _marks([table])]) for table in tables)
    return [table for table in kept if len(table)]


def _marks(tables: Sequence[SpectraTable]) -> Iterator[tuple[str, str]]:
    for table in tables:
        for sample, scan in zip(table.columns["sample"], table.values.astype(np.float32), strict=True):
            yield sample, hashlib.blake2b(scan[np.isfinite(scan)].tobytes(), digest_size=6).hexdigest()

"""What tables say of adulterants: the samples that a named test is made from, and the spiked ones."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from nirfield.data import Source, load_tables, select, to_spectra
from nirfield.errors import NirfieldError
from nirfield.modelling import columns
from nirfield.modelling.fingerprints import fingerprints
from nirfield_drivers.table import SpectraTable
from nirfield_models.fitting.challenge import Spike
from nirfield_models.fitting.dataset import ModeScans
from nirfield_models.frozen.adulterants import Adulterant, AdulterantScans
from nirfield_models.splits import group_means
from nirfield_models.words import some_of

_UNNAMED = "spiked"


def read_adulterants(
    sources: Mapping[str, Source | Iterable[Source]], targets: Sequence[str]
) -> tuple[Adulterant, ...]:
    """`sources` are by name, and `targets` are the columns of classes that are being trained."""
    if sources and not targets:
        raise NirfieldError("Adulterants are tested for in a class, but every target is a quantity.")
    if len({name.strip().casefold() for name in sources}) < len(sources):
        raise NirfieldError(f"Spell each adulterant in one way. These are: {some_of(sources, 20)}.")
    return tuple(_adulterant(name, load_tables(data), targets[0]) for name, data in sources.items())


def _adulterant(name: str, tables: Sequence[SpectraTable], target: str) -> Adulterant:
    """Where the column `adulterant`, or else `target`, has the name, only those samples are taken.

    A sample without a `level` is the pure adulterant.
    """
    if not (name := name.strip()):
        raise NirfieldError("An adulterant needs a name, as in water=spiked.csv.")
    stated, labels = _cells(tables, "adulterant"), _cells(tables, target)
    everything = [sample for table in tables for sample in table.columns["sample"]]
    chosen = _saying(name, stated) or _saying(name, labels)
    for cells in () if chosen else (stated, {} if _cells(tables, "level") else labels):
        if len(others := {cell.casefold() for cell in cells.values()} - {"none"}) > 1:
            raise NirfieldError(
                f"The data for the adulterant '{name}' holds {some_of(sorted(others))}. Use one of these "
                "names, or give only its own scans."
            )
    numbers = {sample: number for number, sample in enumerate(dict.fromkeys(chosen or everything))}
    tables = [select(table, [sample in numbers for sample in table.columns["sample"]]) for table in tables]
    tables = [table for table in tables if len(table)]
    levels = {sample: _level(sample, cell) for sample, cell in _cells(tables, "level").items()}
    for table in tables:
        if columns.has_cells([table], "level") and (blank := set(table.columns["sample"]) - levels.keys()):
            raise NirfieldError(f"The column 'level' is empty for {some_of(sorted(blank))}. Pure is 100.")
    shares = np.array([levels.get(sample, 100) / 100 for sample in numbers])
    if not shares.any():
        raise NirfieldError(f"No sample holds any of the adulterant '{name}': every level is 0.")
    by_mode = defaultdict(list)
    for batch in to_spectra(tables):
        by_mode[batch.mode].append(batch)
    scans = tuple(_mean_scans(name, ModeScans.merged(own, numbers), numbers) for own in by_mode.values())
    simulated = any(batch.simulated for own in by_mode.values() for batch in own)
    marks = fingerprints(tables, compress(numbers, shares))
    return Adulterant(name, scans, shares, tuple(labels.get(s, "") for s in numbers), simulated, tuple(marks))


def labelled_as(
    tables: Sequence[SpectraTable], target: str, roles: Mapping[str, tuple[str, str]]
) -> dict[str, list[SpectraTable]]:
    """Each adulterant's scans, from the labels that `roles` gives a name and perhaps a level."""
    labels, sources = _cells(tables, target), defaultdict[str, list[SpectraTable]](list)
    for label, (name, level) in roles.items():
        if not (samples := set(_saying(label, labels))):
            raise NirfieldError(f"No sample with the label '{label}' has been measured yet.")
        for own in (select(table, [s in samples for s in table.columns["sample"]]) for table in tables):
            stated = {"adulterant": [name] * len(own)} | ({"level": [level] * len(own)} if level else {})
            sources[name] += [replace(own, columns=own.columns | stated)] * bool(len(own))
    return sources


def spiked_samples(tables: Sequence[SpectraTable]) -> dict[str, Spike]:
    """Those with a `level` above 0: each one's `adulterant`, and its level in per cent."""
    names = _cells(tables, "adulterant")
    levels = {
        sample: columns.as_number(cell.removesuffix("%")) for sample, cell in _cells(tables, "level").items()
    }
    return {s: (names.get(s, _UNNAMED), level) for s, level in levels.items() if level and level > 0}


def _mean_scans(name: str, mode: ModeScans, numbers: dict[str, int]) -> AdulterantScans:
    spectra = mode.spectra
    if lacking := numbers.keys() - set(spectra.samples):
        raise NirfieldError(
            f"The adulterant '{name}' has no scans of {some_of(sorted(lacking))} in "
            f"{spectra.mode or 'an unnamed mode'}. Give a sample the same id in every mode."
        )
    return AdulterantScans(
        mode=spectra.mode,
        axis=spectra.axis,
        values=group_means(spectra.values, mode.owners),
        unit=spectra.unit,
        quantity=spectra.quantity,
        configuration=spectra.configuration,
        reference_kind=spectra.reference_kind,
    )


def _cells(tables: Sequence[SpectraTable], name: str) -> dict[str, str]:
    having = [table for table in tables if columns.has_cells([table], name)]
    return {s: cell for t in having for s, cell in columns.by_sample([t], columns.heading(t, name)).items()}


def _saying(name: str, cells: dict[str, str]) -> list[str]:
    return [sample for sample, cell in cells.items() if cell.casefold() == name.casefold()]


def _level(sample: str, cell: str) -> float:
    level = columns.as_number(cell.removesuffix("%"))
    if level is None or not 0 <= level <= 100:
        raise NirfieldError(
            f"Sample '{sample}' has the level '{cell}'. A level is in per cent, from 0 to 100."
        )
    return level

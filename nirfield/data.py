"""From DATA arguments to tables, and from tables to what a model takes."""

import re
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import replace
from itertools import compress
from os import PathLike
from pathlib import Path

import numpy as np

from nirfield.errors import NirfieldError
from nirfield.project import Project, is_project
from nirfield_drivers.formats import Reader, ReadOptions
from nirfield_drivers.table import SpectraTable
from nirfield_models.frozen.spectra import Spectra
from nirfield_models.words import some_of

#: A file, a folder or a project, perhaps as `MODE=path`; or a table that is already in memory.
Source = str | PathLike[str] | SpectraTable


def load_tables(
    sources: Source | Iterable[Source],
    options: ReadOptions | None = None,
    progress: Callable[[int, int], None] | None = None,
    *,
    keep_blank: bool = False,
) -> list[SpectraTable]:
    """A scan without any reading is left out with a note, unless `keep_blank` asks for its row of NaN."""
    return load_groups([sources], options, progress, keep_blank=keep_blank)[0]


def load_groups(
    groups: Iterable[Source | Iterable[Source]],
    options: ReadOptions | None = None,
    progress: Callable[[int, int], None] | None = None,
    *,
    keep_blank: bool = False,
) -> list[list[SpectraTable]]:
    """The tables of each group of sources. Every option must apply to some file in one of the groups."""
    reader, loaded = Reader(options or ReadOptions(), progress), []
    for group in groups:
        sources = [group] if isinstance(group, str | PathLike | SpectraTable) else group
        tables = [table for source in sources for table in source_tables(reader, source)]
        loaded.append(tables if keep_blank else without_blank_scans(tables))
    reader.check_used()
    return loaded


def source_tables(
    reader: Reader, source: Source, samples: Container[str] | None = None
) -> list[SpectraTable]:
    """`samples` are as for `Reader.spectra`."""
    if isinstance(source, SpectraTable):
        return [source]
    mode, path = split_mode(source)
    found = _project_tables(path) if is_project(path) else reader.spectra(path, samples)
    if not found:
        raise NirfieldError(f"{path} holds no spectra.")
    return _in_mode(found, mode, path) if mode else found


def without_blank_scans(tables: Sequence[SpectraTable]) -> list[SpectraTable]:
    kept, blank = [], list[str]()
    for table in tables:
        is_blank = [bool(np.isnan(scan).all()) for scan in table.values]
        blank += compress(table.columns["sample"], is_blank)
        kept += [] if all(is_blank) else [select(table, [not flag for flag in is_blank])]
    if blank and not kept:
        raise NirfieldError(f"No scan has a reading: {some_of(blank)}.")
    notes = [f"Left out, without a spectrum: {some_of(dict.fromkeys(blank))}."] if blank else []
    return [replace(first, notes=(*first.notes, *notes)) for first in kept[:1]] + kept[1:]


def split_mode(source: str | PathLike[str]) -> tuple[str, Path]:
    """`4mm=a.csv` as its mode and path. A file that really has such a name wins."""
    named = re.fullmatch(r"([^=/\\]+)=(.+)", source) if isinstance(source, str) else None
    if named and not Path(source).exists():
        return named[1], Path(named[2]).expanduser()
    return "", Path(source)


def _project_tables(path: Path) -> list[SpectraTable]:
    with Project(path, read_only=True) as project:
        return project.tables()


def _in_mode(tables: list[SpectraTable], mode: str, path: Path) -> list[SpectraTable]:
    """Name the mode of rows that state none; of rows that do, keep those in this mode."""
    stated = {cell for table in tables for cell in column(table, "mode")}
    if not stated & {"", mode}:
        raise NirfieldError(f"{path} was measured in {', '.join(sorted(stated))}, not in {mode}.")
    kept = [select(table, [cell in ("", mode) for cell in column(table, "mode")]) for table in tables]
    return [replace(t, columns={**t.columns, "mode": [mode] * len(t)}) for t in kept if len(t)]


def column(table: SpectraTable, name: str) -> list[str]:
    """A column's cells, all empty if the table lacks it."""
    return table.columns.get(name) or [""] * len(table)


def select(table: SpectraTable, keep: Sequence[bool]) -> SpectraTable:
    if all(keep):
        return table
    rows = np.flatnonzero(keep)
    columns = {name: [cells[row] for row in rows] for name, cells in table.columns.items()}
    return replace(table, values=table.values[rows], columns=columns)


def of_samples(
    tables: Sequence[SpectraTable], samples: Container[str], keep: bool = True
) -> list[SpectraTable]:
    """The scans of `samples` or, without `keep`, of all others."""
    kept = (select(table, [(s in samples) == keep for s in table.columns["sample"]]) for table in tables)
    return [table for table in kept if len(table)]


def _check_ids_across_files(tables: Sequence[SpectraTable]) -> None:
    """Scans with one id get averaged, so two files may share one only if something tells the scans apart."""
    first_seen: dict[tuple[str, ...], int] = {}
    for index, table in enumerate(tables if len(tables) > 1 else ()):
        names = ("sample", "replicate", "mode", "instrument", "scan_config", "time")
        for scan in zip(*(column(table, name) for name in names), strict=True):
            if (earlier := first_seen.setdefault(scan, index)) != index:
                raise NirfieldError(
                    f"{tables[earlier].source} and {table.source} both have sample '{scan[0]}'. If they are "
                    "different measurements of it, name their modes, as in nir=a.csv raman=b.csv. If they "
                    "are replicates, number them in a column 'replicate'. Else give each sample its own id."
                )


def to_spectra(tables: Sequence[SpectraTable]) -> list[Spectra]:
    """One batch for each way in which scans were taken."""
    _check_ids_across_files(tables)
    batches = []
    for table in tables:
        names = ("mode", "instrument", "scan_config", "reference_kind", "simulated", "portion")
        origins = list(zip(*(column(table, name) for name in names), strict=True))
        distinct = dict.fromkeys(origins)
        for origin in distinct:
            alike = table if len(distinct) == 1 else select(table, [row == origin for row in origins])
            mode, instrument, configuration, reference_kind, simulated, portion = origin
            batches.append(
                Spectra(
                    axis=table.axis,
                    values=alike.values,
                    samples=alike.columns["sample"],
                    mode=mode,
                    unit=table.unit,
                    quantity=table.quantity,
                    instrument=instrument,
                    configuration=configuration,
                    reference_kind=reference_kind,
                    simulated=bool(simulated),
                    portion=2 if portion == "2" else 1,
                )
            )
    return batches

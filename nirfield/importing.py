"""Files on their way into a project: reading them, and saying what was understood and what was added."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from nirfield.data import column, source_tables, split_mode, without_blank_scans
from nirfield.errors import NirfieldError
from nirfield.project import Imported, Project, is_project
from nirfield.project.imports import Sheet
from nirfield.project.samples import SCAN_COLUMNS
from nirfield.text import counted
from nirfield_drivers.formats import NoSpectra, Reader, ReadOptions
from nirfield_drivers.table import SpectraTable
from nirfield_models.words import some_of


@dataclass(frozen=True)
class Contents:
    tables: list[SpectraTable] = field(default_factory=list)
    sheets: list[Sheet] = field(default_factory=list)
    projects: list[Path] = field(default_factory=list)

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for table in self.tables for note in table.notes))

    def describe(self) -> list[str]:
        return [
            *(line for table in self.tables for line in _describe_table(table)),
            *(
                line
                for sheet in self.sheets
                for line in ["A table without spectra.", *_describe_columns(sheet)]
            ),
            *(f"The project {path}, with its checks, references and history." for path in self.projects),
        ]


def read_contents(
    sources: Iterable[str],
    options: ReadOptions,
    progress: Callable[[int, int], None] | None = None,
    samples: Iterable[str] = (),
) -> Contents:
    """`samples` are the project's, by which a column of ids is told from one of wavelengths."""
    contents, reader, known = Contents(), Reader(options, progress), set(samples)
    for source in sources:
        mode, path = split_mode(source)
        if is_project(path):
            if not mode:
                contents.projects.append(path)
                continue
            with Project(path, read_only=True) as project:
                if project.checks.recent(1):
                    raise NirfieldError(f"{path} has checks, so it is imported whole. Leave out '{mode}='.")
        try:
            tables = without_blank_scans(source_tables(reader, source, known))
        except NoSpectra:
            if mode:
                raise
            contents.sheets.append(reader.sheet(path))
        else:
            contents.tables.extend(tables)
            known.update(sample for table in tables for sample in table.columns["sample"])
    reader.check_used()
    return contents


def additions(outcome: Imported) -> str:
    """Empty if nothing is new."""
    counts = [
        (outcome.scans, "scan", "scans"),
        (outcome.checks, "check", "checks"),
        (outcome.listed, "sample to measure", "samples to measure"),
        (outcome.values, "label or value", "labels and values"),
    ]
    return ", ".join(f"{count:,} {one if count == 1 else many}" for count, one, many in counts if count)


def remarks(outcome: Imported, most: int) -> list[str]:
    """`most` limits the ids that a remark lists."""
    named = {
        "Left out, since no sample has the id": outcome.unmatched,
        "Kept apart under a new id": outcome.separated,
        "Labelled, but their checks train no class until they are confirmed": outcome.unconfirmed,
        "Identical spectra under different ids, which would flatter a model": list(
            map(" = ".join, outcome.identical)
        ),
    }
    lines = [f"Scans that were there already: {outcome.repeats}."] if outcome.repeats else []
    lines += [f"{remark}: {some_of(ids, most)}." for remark, ids in named.items() if ids]
    return [*lines, outcome.spelling_hint] if outcome.spelling_hint else lines


def _describe_table(table: SpectraTable) -> list[str]:
    first, last = table.axis[[0, -1]]
    setups = (dict.fromkeys(filter(None, column(table, name))) for name in ("mode", "instrument"))
    scans = f"{counted(len(table), 'scan')} of {table.quantity or 'an unstated quantity'}"
    axis = f"{len(table.axis)} points from {first:g} to {last:g} {table.unit or '(unit unstated)'}"
    return [
        "; ".join([f"{scans}, {axis}", *map(some_of, filter(None, setups))]) + ".",
        *_describe_columns(table.columns),
    ]


def _describe_columns(columns: Sheet, most: int = 8) -> list[str]:
    shown = [name for name in columns if name == "sample" or name not in SCAN_COLUMNS]
    lines = []
    for name in shown[:most]:
        distinct = dict.fromkeys(filter(None, columns[name]))
        lines.append(f"  {name}: {some_of(distinct, 3) or 'empty'}")
    return lines + [f"  Further columns: {some_of(shown[most:])}"] * (len(shown) > most)

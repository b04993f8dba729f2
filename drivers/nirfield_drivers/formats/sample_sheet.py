"""Columns from a sample sheet, joined by file name or by sample id."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats.source import Source, ignore_progress, listing
from nirfield_drivers.formats.tables import Columns, Files
from nirfield_drivers.formats.tabular.numbers import plain
from nirfield_drivers.formats.tabular.sheet import sheet_columns
from nirfield_drivers.formats.vocabulary import key
from nirfield_drivers.table import SpectraTable


def apply_sheet(source: Source, files: Files, path: Path) -> tuple[Files, list[str]]:
    options, alone = source.options, not source.path.is_dir()
    folder = source.path.parent if alone else source.path
    # The name of a sheet is meant for the scans' workbook, if there is one.
    options = replace(options, sheet=None) if "sheet" in source.used else options
    sheet = sheet_columns(replace(source, path=path, options=options, progress=ignore_progress))
    rows = [dict(zip(sheet, cells, strict=True)) for cells in zip(*sheet.values(), strict=True)]
    by_file = "file" in sheet
    index: dict[str, list[dict[str, str]]] = defaultdict(list)
    for row in rows:
        index[_spelling(row.pop("file")) if by_file else row["sample"]].append(row)
    if by_file and alone:
        # A file that is read alone may have been moved out of the folder that the sheet names.
        for name in [name for name in index if "/" in name]:
            index[name.rpartition("/")[2]] += index[name]
    used: set[str] = set()
    unlisted: dict[str, None] = {}

    def look_up(names: list[str], shown: str) -> dict[str, str]:
        name = next((name for name in names if name in index), None)
        if name is None:
            unlisted[shown] = None
            return {}
        used.add(name)
        return _agreed(index[name], f"{path} lists {shown}")

    def joined(file: Path, table: SpectraTable) -> SpectraTable:
        if by_file:
            names = [_spelling(name.as_posix()) for name in _names_of(folder, file, path.parent)]
            found = [look_up(names, file.as_posix())] * len(table)
        else:
            found = [look_up([sample], sample) for sample in table.columns["sample"]]
        return replace(table, columns=_overlay(table.columns, found))

    files = {file: [joined(file, table) for table in tables] for file, tables in files.items()}
    hint = "" if by_file else spelling_hint(index, unlisted)
    if unlisted and (by_file or not used):
        raise FormatError(
            f"{path} does not list {listing(list(unlisted))}. Add a row for each. {hint}".strip()
        )
    notes = [f"Not in {path.name}: {listing(list(unlisted))}. {hint}".strip()] if unlisted else []
    if not alone and (unused := [name for name in index if name not in used]):
        notes.append(f"{path.name} lists what has no spectrum: {listing(unused)}.")
    return files, notes


def spelling_hint(listed: Iterable[str], scanned: Iterable[str]) -> str:
    """Ids are text, so `1.00` is not `1`. A sentence that says so if that is why they differ, or nothing."""

    def loosely(sample: str) -> object:
        return float(number) if (number := plain(sample)) else key(sample)

    spellings = {loosely(sample): sample for sample in scanned}
    for sample in listed:
        if (other := spellings.get(loosely(sample), sample)) != sample:
            return f"The scans have {other} where the table has {sample}: ids must be spelt alike."
    return ""


def _names_of(folder: Path, file: Path, sheet_folder: Path) -> list[Path]:
    """From the most exact on. The last stand for the same scan in another format."""
    whole = (folder / file).absolute()
    paths = [file] if file.parent.parts else []
    if whole.drive == sheet_folder.absolute().drive:
        paths.append(Path(os.path.relpath(whole, sheet_folder)))
    paths += [whole, Path(file.name)]
    return [*paths, *(path.with_suffix(suffix) for suffix in ("", ".csv") for path in paths)]


def _spelling(name: str) -> str:
    return normalize("NFC", name).replace("\\", "/").removeprefix("./").casefold()


def _agreed(rows: list[dict[str, str]], subject: str) -> dict[str, str]:
    cells: dict[str, str] = {}
    for row in rows:
        for name, cell in row.items():
            if cell and cells.setdefault(name, cell) != cell:
                raise FormatError(f"{subject} twice, with {name} {cells[name]} and {cell}. Keep one.")
    return cells


def _overlay(columns: Columns, found: list[dict[str, str]]) -> Columns:
    if any(row.get("sample", old) != old for row, old in zip(found, columns["sample"], strict=True)):
        # Replicate numbers that came with another id say nothing about this one.
        columns = {name: cells for name, cells in columns.items() if name != "replicate"}
    names = dict.fromkeys(name for row in found for name in row)
    empty = [""] * len(found)
    return columns | {
        name: [row.get(name, old) for row, old in zip(found, columns.get(name, empty), strict=True)]
        for name in names
    }

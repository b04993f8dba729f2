"""Spectra and results out. `read` and `read_sheet` take all of it back."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import BinaryIO

import numpy as np

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats.source import Progress, ignore_progress, listing
from nirfield_drivers.formats.tables import same_axis, stack_columns
from nirfield_drivers.formats.tabular.cells import cell_text, guarded
from nirfield_drivers.formats.tabular.numbers import number_texts
from nirfield_drivers.formats.vendors.jcamp_writer import jcamp_blocks
from nirfield_drivers.formats.vocabulary import QUANTITY_COLUMN, UNIT_COLUMN, summary_in
from nirfield_drivers.table import SpectraTable

SPECTRA_SUFFIXES = (".csv", ".jdx", ".dx")
ROW_SUFFIXES = (".csv", ".xlsx", ".json")
#: These would drive the terminal that shows a CSV file.
_CONTROL_CHARACTER = r"[\x00-\x08\x0b-\x1f\x7f-\x9f]"


def write_spectra(
    tables: Sequence[SpectraTable], file: BinaryIO, suffix: str, progress: Progress | None = None
) -> None:
    """As a wide CSV, which has one axis, or as JCAMP-DX, in which each spectrum has its own."""
    _check_suffix(suffix, SPECTRA_SUFFIXES, "Spectra")
    total = sum(map(len, tables))
    if not total:
        raise FormatError("There are no spectra to write.")
    pieces = _wide_lines(tables) if suffix.lower() == ".csv" else jcamp_blocks(tables)
    for done, piece in enumerate(pieces):
        file.write(piece.encode(errors="replace"))
        (progress or ignore_progress)(min(done, total), total)


def write_rows(rows: Sequence[Mapping[str, object]], file: BinaryIO, suffix: str) -> None:
    """One column for each key that any row has. None and NaN are empty cells, or null in JSON."""
    _check_suffix(suffix, ROW_SUFFIXES, "Results")
    names = list(dict.fromkeys(name for row in rows for name in row))
    table: list[Sequence[object]] = [[_plain_value(row.get(name)) for name in names] for row in rows]
    if suffix.lower() == ".json":
        records = [dict(zip(names, values, strict=True)) for values in table]
        file.write(json.dumps(records, indent=2, allow_nan=False).encode() + b"\n")
    elif suffix.lower() == ".xlsx":
        _write_workbook([names, *table], file)
    else:
        for values in [names, *table]:
            file.write(f"{_csv_cells(map(cell_text, values))}\n".encode(errors="replace"))


def _check_suffix(suffix: str, known: Sequence[str], what: str) -> None:
    if suffix.lower() not in known:
        raise FormatError(
            f"{what} cannot be written as {suffix or 'that'}. End the name in one of: {listing(known)}."
        )


def _wide_lines(tables: Sequence[SpectraTable]) -> Iterable[str]:
    axis = tables[0].axis
    if other := next((table for table in tables if not same_axis(axis, table.axis)), None):
        raise FormatError(
            f"One CSV has one axis, but {_describe(tables[0])} and {_describe(other)} differ. "
            "Write them to separate files, or to one .jdx file, which takes any mix."
        )
    columns = stack_columns(tables)
    if summary_in(columns["sample"][-1]):
        # Or it would read back as a spreadsheet's row of totals.
        columns["sample"][-1] = f"'{columns['sample'][-1]}"
    columns = {
        name: columns[name] for name in ("sample", "replicate", "set", "label") if name in columns
    } | columns
    # A heading such as 2024 must not stand next to the wavelengths.
    needs_fence = any(re.search(r"\d{3}", name) for name in list(columns)[-2:])
    for name, stated in (
        (UNIT_COLUMN, [t.unit for t in tables]),
        (QUANTITY_COLUMN, [t.quantity for t in tables]),
    ):
        if any(stated) or needs_fence:
            columns[name] = [
                cell or "" for cell, table in zip(stated, tables, strict=True) for _ in table.values
            ]
    yield f"{_csv_cells(columns)},{','.join(number.removesuffix('.0') for number in number_texts(axis))}\n"
    spectra = (spectrum for table in tables for spectrum in table.values)
    for cells, spectrum in zip(zip(*columns.values(), strict=True), spectra, strict=True):
        yield f"{_csv_cells(cells)},{','.join(number_texts(spectrum))}\n"


def _describe(table: SpectraTable) -> str:
    first, last = table.axis[[0, -1]]
    return f"{table.columns['sample'][0]} ({len(table.axis)} points, {first:g} to {last:g})"


def _csv_cells(cells: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(guarded, cells))
    text = line.getvalue().removesuffix("\r\n")
    return re.sub(_CONTROL_CHARACTER, lambda found: f"\\x{ord(found[0]):02x}", text)


def _plain_value(value: object) -> object:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, Mapping):
        return {name: _plain_value(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain_value(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value.isoformat() if isinstance(value, date) else value


def _write_workbook(table: Sequence[Sequence[object]], file: BinaryIO) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Results")
    sheet.freeze_panes = "B2"

    def cell(value: object) -> object:
        if value is None or isinstance(value, int | float):
            return value
        text = cell_text(value)
        # The cell's type keeps it text, but reading takes a guarding apostrophe off.
        text = guarded(text) if text.startswith("'") else text
        # XML cannot hold control characters, so the format spells them as _x001B_.
        text = re.sub(r"[\x00-\x08\x0b-\x1f]|_(?=x[0-9A-Fa-f]{4}_)", lambda c: f"_x{ord(c[0]):04X}_", text)
        made = WriteOnlyCell(sheet, text)
        made.data_type = "s"
        return made

    for values in table:
        sheet.append([cell(value) for value in values])
    workbook.save(file)

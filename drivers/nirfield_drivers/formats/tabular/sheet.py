"""Tables without spectra: sample lists, lab values and results."""

from collections.abc import Iterable
from itertools import islice
from os import PathLike
from pathlib import Path

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats import limits
from nirfield_drivers.formats.options import DEFAULTS, ReadOptions
from nirfield_drivers.formats.source import Source, listing, naming
from nirfield_drivers.formats.tables import Columns
from nirfield_drivers.formats.tabular import cells
from nirfield_drivers.formats.tabular.block import check_width
from nirfield_drivers.formats.tabular.containers import sheets
from nirfield_drivers.formats.tabular.numbers import decimal_mark, is_number
from nirfield_drivers.formats.tabular.rows import Row
from nirfield_drivers.formats.vocabulary import is_summary, key, names_file, names_sample


def read_sheet(path: str | PathLike[str], options: ReadOptions = DEFAULTS) -> Columns:
    """The columns by name, `sample` first. Numbers get a decimal point, and no row is left out."""
    source = Source(Path(path), options)
    with naming(source.path):
        source.check_size()
        found = {name: rows for name, stream in sheets(source) if (rows := _gathered(stream))}
        headed = {name: rows for name, rows in found.items() if _id_row(rows, options) is not None}
        found = headed or found
        if len(found) > 1:
            raise FormatError(
                f"Several sheets list samples. Pass --sheet with one of: {listing(list(found))}."
            )
        if not found:
            raise FormatError("It holds no cells. Export it again.")
        return _columns(found.popitem()[1], options)


def _gathered(stream: Iterable[Row]) -> list[Row]:
    rows = list(islice(stream, limits.MAX_SPECTRA + 1))
    limits.check(len(rows), limits.MAX_SPECTRA, "rows")
    return rows


def _id_row(rows: list[Row], options: ReadOptions) -> int | None:
    """The first row with a heading for the ids. `Sample:` and a value beside it are part of a title."""
    asked = key(options.sample_column or "")
    for index, row in enumerate(rows[:100]):
        headings = row.cells
        is_title = len(headings) == 1 and any(len(below.cells) > 1 for below in rows[index + 1 :][:3])
        ids = (h for h in headings if (key(h) == asked if asked else names_sample(h) or names_file(h)))
        if not is_title and any(not heading.endswith(":") or len(headings) != 2 for heading in ids):
            return index
    return None


def _columns(rows: list[Row], options: ReadOptions) -> Columns:
    start = _id_row(rows, options)
    if start is None:
        widths = [len(row.cells) for row in rows[:100]]
        start = widths.index(max(widths))
        if options.sample_column is None and (max(widths) == 1 or any(map(is_number, rows[start].cells))):
            raise FormatError("It has no row of headings. Add one, with sample above the ids.")
    headings = rows[start].cells
    body = [row for row in rows[start + 1 :] if row.text != rows[start].text]
    table = [row.cells for row in body]
    for row, row_cells in zip(body, table, strict=True):
        check_width(row.line, row_cells, len(headings))
    columns = cells.named_columns(headings, table)
    name = cells.sample_column(columns, options)
    if name is None:
        raise FormatError(f"It has no column of ids. Pass --sample-column with one of: {listing(headings)}.")
    columns = cells.with_sample(columns, name, [row.line for row in body])
    if (
        len(body) > 1
        and is_summary(columns["sample"][-1])
        and all(not c or is_number(c) for c in table[-1][1:])
    ):
        raise FormatError(
            f"Line {body[-1].line} is a summary, {columns['sample'][-1]}, and no sample. Remove it."
        )
    lab_cells = (cell for name, column in columns.items() if not cells.is_reserved(name) for cell in column)
    return cells.tidied(columns, options, decimal_mark(lab_cells))

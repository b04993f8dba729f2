"""Tables without spectra: sample lists, lab values and results."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats import limits
from nirfield_drivers.formats.options import ReadOptions
from nirfield_drivers.formats.source import Source, listing, naming
from nirfield_drivers.formats.tables import Columns
from nirfield_drivers.formats.tabular import cells
from nirfield_drivers.formats.tabular.axis import has_long_run
from nirfield_drivers.formats.tabular.block import check_width
from nirfield_drivers.formats.tabular.containers import sheets
from nirfield_drivers.formats.tabular.ids import asked_columns, id_columns, with_sample
from nirfield_drivers.formats.tabular.numbers import decimal_mark, is_number
from nirfield_drivers.formats.tabular.rows import Row
from nirfield_drivers.formats.vocabulary import names_file, names_sample, summary_in


def sheet_columns(source: Source) -> Columns:
    with naming(source.path):
        return _columns(source, _rows(source))


def sheet_headings(source: Source) -> list[str]:
    with naming(source.path):
        rows = _rows(source)
        return rows[_heading_row(rows, source.options)].cells


def _rows(source: Source) -> list[Row]:
    source.check_size()
    found = {name: rows for name, stream in sheets(source) if (rows := _gathered(stream))}
    headed = {name: rows for name, rows in found.items() if _id_row(rows, source.options) is not None}
    found = headed or found
    if len(found) > 1:
        raise FormatError(f"Several sheets list samples. Pass `sheet` with one of: {listing(list(found))}.")
    if not found:
        raise FormatError("It holds no cells. Export it again.")
    return found.popitem()[1]


def _gathered(stream: Iterable[Row]) -> list[Row]:
    rows = list(islice(stream, limits.MAX_SPECTRA + 1))
    limits.check(len(rows), limits.MAX_SPECTRA, "rows")
    return rows


def _id_row(rows: list[Row], options: ReadOptions) -> int | None:
    """The first row with a heading for the ids. `Sample:` and a value beside it are part of a title."""
    for index, row in enumerate(rows[:100]):
        headings = row.cells
        is_title = len(headings) == 1 and any(len(below.cells) > 1 for below in rows[index + 1 :][:3])
        ids = asked_columns(headings, options.sample_column) or [
            heading for heading in headings if names_sample(heading) or names_file(heading)
        ]
        if not is_title and any(not heading.endswith(":") or len(headings) != 2 for heading in ids):
            return index
    return None


def _heading_row(rows: list[Row], options: ReadOptions) -> int:
    start = _id_row(rows, options)
    if start is None:
        widths = [len(row.cells) for row in rows[:100]]
        start = widths.index(max(widths))
        if max(widths) == 1 or any(map(is_number, rows[start].cells)):
            raise FormatError("It has no row of headings. Add one, with sample above the ids.")
    return start


def _columns(source: Source, rows: list[Row]) -> Columns:
    options = source.options
    if any(has_long_run(row.cells) for row in rows[: (_id_row(rows, options) or 0) + 1]):
        raise FormatError("It holds spectra, and is no list of samples or lab values.")
    start = _heading_row(rows, options)
    headings = rows[start].cells
    body = [row for row in rows[start + 1 :] if row.text != rows[start].text]
    table = [row.cells for row in body]
    for row, row_cells in zip(body, table, strict=True):
        check_width(row.line, row_cells, len(headings))
    columns = cells.named_columns(headings, table)
    # That each spectrum is a sample of its own says nothing about a sheet.
    asked = None if options.sample_column == "none" else options.sample_column
    ids = id_columns(replace(source, options=replace(options, sample_column=asked)), columns)
    if not ids:
        raise FormatError(f"It has no column of ids. Pass `sample_column` with one of: {listing(headings)}.")
    columns = with_sample(columns, ids, [row.line for row in body])
    if (
        len(body) > 1
        and summary_in(columns["sample"][-1])
        and all(not c or is_number(c) for c in table[-1][1:])
    ):
        raise FormatError(
            f"Line {body[-1].line} is a summary, {columns['sample'][-1]}, and no sample. Remove it."
        )
    lab_cells = (cell for name, column in columns.items() if not cells.is_reserved(name) for cell in column)
    return cells.tidied(columns, options, decimal_mark(lab_cells))

"""Where a table's axis lies: along a row, down a column, or nowhere."""

import re
from collections.abc import Iterator
from itertools import chain, islice, takewhile
from typing import NamedTuple

import numpy as np

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats.options import ReadOptions
from nirfield_drivers.formats.source import NoSpectra, Source
from nirfield_drivers.formats.tables import with_notes
from nirfield_drivers.formats.tabular.axis import (
    FEW_POINTS,
    Run,
    has_long_run,
    heading_runs,
    is_axis,
    is_regular,
    position,
    to_axis,
)
from nirfield_drivers.formats.tabular.cells import is_reserved
from nirfield_drivers.formats.tabular.containers import sheets
from nirfield_drivers.formats.tabular.ids import asked_columns
from nirfield_drivers.formats.tabular.in_columns import axis_first, cell_at, read_in_columns
from nirfield_drivers.formats.tabular.in_rows import read_in_rows
from nirfield_drivers.formats.tabular.long import read_long
from nirfield_drivers.formats.tabular.nirscan_csv import is_export, read_export
from nirfield_drivers.formats.tabular.numbers import Mark, decimal_mark, is_number, plain
from nirfield_drivers.formats.tabular.rows import GAP, Row, take_head
from nirfield_drivers.formats.tabular.unnumbered import read_unnumbered
from nirfield_drivers.formats.vocabulary import UNIT_COLUMN, names_axis, names_sample, names_signal, unit_in
from nirfield_drivers.spectrum import Floats
from nirfield_drivers.table import SpectraTable

#: A table with so many numbers in a row is no sheet of lab values.
_SURELY_SPECTRAL = 50
#: So many evenly spaced numbers in a column are no sample ids.
_SURELY_POINTS = 100


class _Across(NamedTuple):
    header: int
    runs: list[Run]


class _Down(NamedTuple):
    first_point: int
    column: int
    axis: Floats
    corner: str


def read(source: Source) -> list[SpectraTable]:
    """The first sheet that holds spectra."""
    remaining, refusals = sheets(source), []
    for name, rows in remaining:
        try:
            tables = _read_sheet(source, rows)
        except NoSpectra as refusal:
            refusals.append(refusal)
            continue
        if unread := [other for other, rows in remaining if next(rows, None)]:
            return with_notes(tables, [f"The sheet {name} was read. Pass `sheet` for {', '.join(unread)}."])
        return tables
    raise refusals[0]


def _read_sheet(source: Source, rows: Iterator[Row]) -> list[SpectraTable]:
    options, head = source.options, take_head(rows, lambda row: len(row.text))
    if not head:
        raise NoSpectra("It holds no cells. Export it again.")
    head = _with_headings_uncommented(head)
    mark = options.decimal or decimal_mark(
        c for row in head[:-20:-1] for c in row.text.rsplit(GAP, 50)[:0:-1]
    )
    if is_export(head):
        return read_export(source, [*head, *rows], mark)
    across = _axis_across(source, head, mark) if options.layout != "columns" else None
    if not across and (header := _long_header(head)) is not None:
        return read_long(source, head[header], chain(head[header + 1 :], rows), mark)
    source.used.add("layout")
    down = _axis_down(head, options, mark, anywhere=not across) if options.layout != "rows" else None
    if across and not (down and _prefers_down(head, across, down)):
        heading_row, runs = _with_row_names(head, across)
        mark = mark or decimal_mark(heading_row.cells[runs[0].start : runs[0].stop])
        return read_in_rows(source, heading_row, runs, chain(head[across.header + 1 :], rows), mark)
    if down and (across or options.layout or _surely_an_axis(source, head, down)):
        _check_commas(head[down.first_point :], options)
        mark = mark or decimal_mark(cell_at(row, down.column) for row in head[down.first_point :])
        ordered, notes = axis_first(head, rows, down.first_point, down.column)
        body = iter(ordered)
        return with_notes(read_in_columns(source, list(islice(body, down.first_point)), body, mark), notes)
    if options.axis and (tables := read_unnumbered(source, head, rows, mark)):
        return tables
    raise _no_axis(head, down)


def _with_headings_uncommented(head: list[Row]) -> list[Row]:
    """NumPy writes them as the last line of a comment."""
    count = len(list(takewhile(lambda row: row.text.startswith("#"), head)))
    if not 0 < count < len(head):
        return head
    last = Row(head[count - 1].line, re.sub(f"^#[ {GAP}]", "", head[count - 1].text))
    cells = last.cells
    are_headings = not any(map(is_number, cells)) or has_long_run(cells, numbered=True)
    fits = are_headings and len(cells) == len(head[count].cells)
    return [*head[: count - 1], last, *head[count:]] if fits else head


def _check_commas(points: list[Row], options: ReadOptions) -> None:
    """Where the comma is both separator and decimal mark, x and y fall into four whole numbers."""
    halves = rf"\d+{GAP}\d+{GAP}-?\d{{1,3}}{GAP}\d+(?:[eE][-+]\d+)?"
    if options.decimal != "point" and all(re.fullmatch(halves, row.text) for row in points):
        raise FormatError(
            "Its commas seem to be both separators and decimal marks. Export it with semicolons or tabs. "
            "If it does hold three spectra of whole numbers, pass `decimal=point`."
        )


def _axis_across(source: Source, head: list[Row], mark: Mark | None) -> _Across | None:
    options, widest = source.options, max(row.text.rstrip(GAP).count(GAP) for row in head)
    for index, row in enumerate(head):
        cells, below = row.cells, head[index + 1 :]
        if 2 * len(cells) < widest:
            continue
        ids = asked_columns(cells, options.sample_column)
        units = [cell_at(other, cells.index(UNIT_COLUMN)) for other in below[:1] if UNIT_COLUMN in cells]
        runs = list(
            heading_runs(
                ["" if cell in ids else cell for cell in cells],
                mark,
                unit_is_stated=bool(options.states_unit or units),
                numbered=bool(options.axis and not any(units)) or units == ["points"],
            )
        )
        if runs and not (
            _is_lab_values(source, head, index, runs[0]) or _is_readings(source, head, index, runs[0], mark)
        ):
            return _Across(index, runs)
        if sum(map(is_number, cells)) > max(1, widest / 2):
            break
    return None


def _is_lab_values(source: Source, head: list[Row], index: int, run: Run) -> bool:
    """A few numbers fall in order by chance. Then they lie far apart, or have headings of their own."""
    if len(run.axis) >= FEW_POINTS or UNIT_COLUMN in head[index].cells:
        return False
    if source.samples is not None and (np.diff(run.axis) == 1).all() and not unit_in(run.words):
        # Such as years, or repeated analyses.
        return True
    if run.words or run.numbered:
        return False
    has_headings = any(len(row.cells) >= len(head[index].cells) for row in head[:index])
    return has_headings or (run.start == 0 and bool(run.axis.max() > 10 * run.axis.min()))


def _is_readings(source: Source, head: list[Row], index: int, run: Run, mark: Mark | None) -> bool:
    """Detector counts can rise like wavelengths, but unevenly, and the next row looks much the same."""
    lead = head[index].cells[: run.start]
    if run.words or any(is_reserved(c) or names_sample(c) or names_axis(c) for c in lead):
        return False
    if index + 1 == len(head):
        return True
    steps, below = np.diff(run.axis), head[index + 1].cells
    numbers = np.array([plain(c, mark or "point") or "nan" for c in below[run.start : run.stop]], float)
    if len(numbers) < len(run.axis) or np.isnan(numbers).any():
        return False
    if (np.abs(numbers - run.axis) < np.abs(run.axis) / 2).mean() < 0.5:
        return False
    down = None if source.options.layout else _axis_down(head, source.options, mark, anywhere=False)
    if down and (is_regular(down.axis) or not is_regular(run.axis)):
        return True
    is_headed = bool(lead and lead[0]) and not is_number(lead[0]) and is_number(below[0])
    return not (is_headed or (len(run.axis) >= FEW_POINTS and np.allclose(steps, steps[0], rtol=0.05)))


def _with_row_names(head: list[Row], across: _Across) -> tuple[Row, list[Run]]:
    """R writes no heading above its row names."""
    header, runs = head[across.header], across.runs
    body = head[across.header + 1 :][:5]
    headings = header.cells
    one_short = body and all(len(row.cells) == len(headings) + 1 for row in body)
    if one_short and not any(map(names_sample, headings[: runs[0].start])):
        shifted = [run._replace(start=run.start + 1, stop=run.stop + 1) for run in runs]
        return Row(header.line, GAP + header.text), shifted
    return header, runs


def _long_header(head: list[Row]) -> int | None:
    for index, row in enumerate(head[:20]):
        cells = row.cells
        at = next((at for at, cell in enumerate(cells[:10]) if names_axis(cell)), 0)
        if 0 < at < len(cells) - 1 and any(map(names_sample, cells[:at])):
            return index if all(is_number(cell_at(below, at)) for below in head[index + 1 :][:3]) else None
    return None


def _axis_down(head: list[Row], options: ReadOptions, mark: Mark | None, anywhere: bool) -> _Down | None:
    """In the first column or, if `anywhere`, in a later one that is headed as the axis."""
    rows = takewhile(
        lambda cells: not all(map(is_number, cells)), (row.cells for row in head[:40] if anywhere)
    )
    headed = (
        at for cells in rows for at, cell in enumerate(cells) if names_axis(cell) and not position(cell)
    )
    for column in dict.fromkeys([next(headed, 0), 0]):
        positions = [position(cell_at(row, column)) for row in head]
        for first, found in enumerate(positions):
            if not found or not _starts_readings(head, first, column):
                continue
            alike = [p for p in takewhile(bool, positions[first:]) if p and p.prefix == found.prefix]
            if len(alike) < 2 or (found.prefix not in ("", "x") and not unit_in(found.prefix)):
                continue
            corners = [cell_at(row, column) for row in head[:first] if len(row.cells) > 1]
            corner = next(filter(names_axis, corners[::-1]), corners[-1] if corners else "")
            if asked_columns([corner], options.sample_column) and options.layout != "columns":
                break
            axis = to_axis(alike, mark)
            if is_axis(axis, bool(options.states_unit or unit_in(f"{corner} {found.unit}"))):
                return _Down(first, column, axis, found.unit or corner)
            break
    return None


def _starts_readings(head: list[Row], row: int, column: int) -> bool:
    has_numbers = any(map(is_number, head[row].cells[column + 1 :][:20]))
    return has_numbers or (row > 0 and names_axis(cell_at(head[row - 1], column)))


def _prefers_down(head: list[Row], across: _Across, down: _Down) -> bool:
    """Both the headings and the first column could be the axis, the other being ids."""
    run, column = across.runs[0], down.axis
    if run.start > 1 or unit_in(run.words):
        return False
    if names_sample(down.corner) and (is_regular(run.axis) or not is_regular(column)):
        return False
    column_counts_ids = (np.diff(column) == 1).all() and (np.diff(run.axis) != 1).any()
    if names_axis(down.corner) and (is_regular(column) or not (is_regular(run.axis) or column_counts_ids)):
        return True
    if down.first_point > across.header + 1 and is_reserved(head[across.header].cells[0]):
        return True
    starts_in_header = down.first_point == across.header and not is_axis(column[1:], unit_is_stated=False)
    steps = np.abs(np.diff(column))
    has_ids_that_jump = steps.min() == 1 and steps.max() > 2 and not names_axis(down.corner)
    if starts_in_header or (is_regular(run.axis) and has_ids_that_jump):
        return False
    raise FormatError(
        "Both its first row and its first column could be the wavelengths. Pass `layout=rows` "
        "if each row is a spectrum, or `layout=columns` if each column is."
    )


def _surely_an_axis(source: Source, head: list[Row], down: _Down) -> bool:
    """Rising lab numbers look like an axis too."""
    above = [cell_at(row, down.column) for row in head[: down.first_point]]
    if names_axis(down.corner) or sum(map(is_reserved, above)) > 1:
        return True
    is_wide = len(head[-1].cells) >= _SURELY_SPECTRAL
    is_unheaded = not down.corner or down.corner.endswith(":")
    looks_like_axis = bool((down.axis % 1).any() or (is_unheaded and not is_wide) or is_regular(down.axis))
    if source.samples is None or not looks_like_axis or not down.first_point:
        return looks_like_axis
    ids = [cell_at(row, down.column) for row in head[down.first_point :]]
    if 2 * sum(cell in source.samples for cell in ids) >= len(ids):
        return False
    has_signal = any(map(names_signal, head[down.first_point - 1].cells[1:]))
    if not (is_unheaded or is_wide or has_signal or len(down.axis) >= _SURELY_POINTS):
        raise FormatError(
            "Its first column could be sample ids or wavelengths. Pass `layout=rows` if each row is "
            "a sample's lab values, or `layout=columns` if each column is a spectrum."
        )
    return True


def _no_axis(head: list[Row], down: _Down | None) -> FormatError:
    """`NoSpectra` only for what may be lab values."""
    numbers = max(sum(map(is_number, row.cells)) for row in head[-3:])
    is_unheaded = sum(map(is_number, head[0].cells)) >= FEW_POINTS
    is_numbered = any(has_long_run(row.cells, numbered=True) for row in head[:3])
    refusal = FormatError if numbers >= _SURELY_SPECTRAL or is_unheaded or is_numbered else NoSpectra
    message = (
        "It has no row or column of wavelengths, and column numbers are no axis. Pass `axis=FIRST:LAST` "
        "with the first and last wavelength, or `axis=points` if they are unknown. "
    )
    if down:
        return refusal(message + "If its first column is the axis, pass `layout=columns`.")
    return refusal(message + "If the axis is in micrometres, pass `axis_unit=um`.")

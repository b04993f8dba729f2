"""Tables without wavelengths or numbered headings, whose points the `axis` option has us count."""

from collections.abc import Iterable, Iterator
from itertools import chain, count, groupby, islice

import numpy as np

from nirfield_drivers.formats.source import Source
from nirfield_drivers.formats.tables import with_notes
from nirfield_drivers.formats.tabular.axis import FEW_POINTS, Run, numbers_points
from nirfield_drivers.formats.tabular.block import continues
from nirfield_drivers.formats.tabular.cells import UNNAMED
from nirfield_drivers.formats.tabular.in_columns import cell_at, read_in_columns
from nirfield_drivers.formats.tabular.in_rows import read_in_rows
from nirfield_drivers.formats.tabular.numbers import Mark, is_missing, is_number, plain
from nirfield_drivers.formats.tabular.rows import GAP, Row, join
from nirfield_drivers.formats.vocabulary import names_points, names_signal
from nirfield_drivers.table import SpectraTable


def read_unnumbered(
    source: Source, head: list[Row], rest: Iterable[Row], mark: Mark | None
) -> list[SpectraTable]:
    """Nothing if the columns have headings of their own, as lab values do."""
    width = len(head[-1].cells)
    first = next((at for at, row in enumerate(head) if _is_readings(row, width)), None)
    if first is None:
        return []
    headings = head[first - 1].cells if first and len(head[first - 1].cells) >= width else []
    is_one_spectrum = width <= 2 and len(head) >= FEW_POINTS and (not headings or names_signal(headings[-1]))
    is_down = is_one_spectrum or any(map(names_points, headings[:1]))
    if source.options.layout == "columns" or (is_down and not source.options.layout):
        return _down(source, head, first, rest, mark)
    return [] if headings else _across(source, head[first:], rest, mark)


def _is_readings(row: Row, width: int) -> bool:
    return 2 * sum(map(is_number, row.cells)) > width


def _down(
    source: Source, head: list[Row], first: int, rest: Iterable[Row], mark: Mark | None
) -> list[SpectraTable]:
    rows: Iterator[Row] = chain(head, rest)
    column = np.array([plain(cell_at(row, 0)) or "nan" for row in head[first:]], float)
    if len(head[first].cells) == 1 or not numbers_points(column):
        numbers = chain([""] * first, count(1))
        rows = (Row(row.line, f"{number}{GAP}{row.text}") for number, row in zip(numbers, rows, strict=False))
    return read_in_columns(source, list(islice(rows, first)), rows, mark)


def _across(source: Source, head: list[Row], rest: Iterable[Row], mark: Mark | None) -> list[SpectraTable]:
    """The points are the longest run of numbers, less any ids or lab values at its ends."""
    width = len(head[0].cells)
    rows = [head[0], *(row for row in head[1:20] if _is_readings(row, width))]
    grid = [(row.cells + [""] * width)[:width] for row in rows]
    numeric = [all(is_number(c) or is_missing(c) for c in column) for column in zip(*grid, strict=True)]
    runs = [list(run) for is_numeric, run in groupby(range(width), numeric.__getitem__) if is_numeric]
    points = max(runs, key=len, default=[])
    values = np.array([[plain(cell, mark or "point") or "nan" for cell in row] for row in grid], float)
    for _end in ("first", "last"):
        while len(points) > 2 and not continues(values[:, points[0]], values[:, points[1:]]):
            del points[0]
        points.reverse()
    if len(points) < 2:
        return []
    start, stop = points[0], points[-1] + 1
    headings = [UNNAMED.format(at + 1) for at in range(width)]
    run = Run(start, stop, np.arange(1.0, len(points) + 1), "", numbered=True)
    tables = read_in_rows(source, Row(0, join(headings)), [run], chain(head, rest), mark)
    return with_notes(tables, [f"It has no headings. Columns {start + 1} to {stop} were read as the points."])

"""One point a row, as databases and R hand spectra over."""

from collections import defaultdict
from collections.abc import Iterable

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats.source import Source
from nirfield_drivers.formats.tables import make_table
from nirfield_drivers.formats.tabular import cells
from nirfield_drivers.formats.tabular.block import Block
from nirfield_drivers.formats.tabular.ids import id_columns, with_sample
from nirfield_drivers.formats.tabular.numbers import Mark
from nirfield_drivers.formats.tabular.rows import Row
from nirfield_drivers.formats.vocabulary import names_axis, quantity_in, unit_in
from nirfield_drivers.table import SpectraTable


def read_long(source: Source, header: Row, body: Iterable[Row], mark: Mark | None) -> list[SpectraTable]:
    """The sample's columns come first, then the wavelength and, next to it, the reading."""
    headings = header.cells
    axis_at = next(index for index, heading in enumerate(headings) if names_axis(heading))
    block = Block(source, body, axis_at, axis_at + 2, len(headings), mark)
    points: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for row, beside in enumerate(block.beside):
        points[tuple(beside)].append(row)
    columns = cells.named_columns(headings[:axis_at] + headings[axis_at + 2 :], list(points))
    columns = with_sample(
        columns, id_columns(source, columns), [block.lines[rows[0]] for rows in points.values()]
    )
    columns = cells.tidied(columns, source.options, mark)
    x, y = block.values.T
    if not points or any(len(rows) < 2 or len(set(x[rows])) < len(rows) for rows in points.values()):
        raise FormatError(
            "Its rows do not add up to spectra. Beside the wavelength and the reading, keep only columns "
            "that describe the scan, and number repeated scans in a column called replicate."
        )
    unit, quantity = unit_in(headings[axis_at]), quantity_in(headings[axis_at + 1])
    return [
        make_table(source, x[rows], y[rows], {n: [c[scan]] for n, c in columns.items()}, unit, quantity)
        for scan, rows in enumerate(points.values())
    ]

"""A spectrum in each row, below a row of wavelengths."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import get_args

import numpy as np

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats.options import StatedUnit
from nirfield_drivers.formats.source import Source, listing
from nirfield_drivers.formats.tables import Columns, make_table
from nirfield_drivers.formats.tabular import cells
from nirfield_drivers.formats.tabular.axis import FEW_POINTS, Run, check_whole
from nirfield_drivers.formats.tabular.block import continues, gaps
from nirfield_drivers.formats.tabular.body import Body
from nirfield_drivers.formats.tabular.ids import id_columns, with_sample
from nirfield_drivers.formats.tabular.numbers import Mark, is_missing, is_number, plain
from nirfield_drivers.formats.tabular.rows import Row
from nirfield_drivers.formats.vocabulary import (
    QUANTITY_COLUMN,
    UNIT_COLUMN,
    best_quantity,
    key,
    names_axis,
    quantity_in,
    stated_unit,
    unit_in,
)
from nirfield_drivers.spectrum import Floats
from nirfield_drivers.table import Quantity, SpectraTable


def read_in_rows(
    source: Source, header: Row, runs: Sequence[Run], rows: Iterable[Row], mark: Mark | None
) -> list[SpectraTable]:
    """`runs` are the header's rows of wavelengths, of which one is read."""
    runs = [run for run in runs if run is runs[0] or len(run.axis) >= FEW_POINTS]
    run = _chosen(source, runs)
    unread = [other for other in runs if other is not run]
    skipped = {at for other in unread for at in range(other.start, other.stop)}
    check_whole(run, ["" if at in skipped else heading for at, heading in enumerate(header.cells)])
    body = Body(source, header, run, rows, mark, skipped)
    notes = body.notes + gaps(body.values)
    if unread:
        others = listing([other.words or "the plain numbers" for other in unread])
        notes.append(f"The columns of {run.words} were read. Pass `variable` for {others}.")

    columns = body.columns
    if run.start and is_missing(header.cells[run.start - 1]):
        name = header.cells[run.start - 1] or cells.UNNAMED.format(run.start)
        _check_unheaded(columns.get(name, []), run.start, body.values)
    ids = id_columns(source, columns)
    columns = with_sample(columns, ids, body.lines)
    if not ids and "replicate" in columns and len(body.lines) > 1 and source.options.sample_column != "none":
        columns["sample"] = _ids_from_replicates(source, columns["replicate"])
        notes.append("It holds no sample ids, so a sample starts wherever the replicate numbers start again.")
    columns = cells.tidied(columns, source.options, mark)
    corner = header.cells[0]
    corner = corner if ids == [corner] and (names_axis(corner) or unit_in(corner) in ("nm", "cm-1")) else ""
    unit = "points" if run.numbered else unit_in(f"{run.words} {corner}")
    quantity = quantity_in(run.words) or quantity_in(corner)
    return split_by_kind(source, run.axis, body.values, columns, unit, quantity, notes)


def _chosen(source: Source, runs: Sequence[Run]) -> Run:
    """Some instruments write the reference and the raw counts beside the spectrum, each under a prefix."""
    names = [key(run.words) for run in runs]
    if len(set(names)) < len(names):
        raise FormatError(
            f"It has two rows of wavelengths side by side, from {listing([f'{r.axis[0]:g}' for r in runs])}. "
            "Give each a file of its own, or remove what stands between them."
        )
    if source.options.sheet and key(source.options.sheet) in names:
        source.used.add("sheet")
        return runs[names.index(key(source.options.sheet))]
    if len(runs) == 1:
        return runs[0]
    held = [quantity_in(run.words) for run in runs]
    best = best_quantity(held, source.options.quantity)
    if best is None or held[best] == "intensity" != source.options.quantity:
        best = next((at for at, name in enumerate(names) if re.fullmatch("spec(tr(um|a))?|spc", name)), None)
    if best is None:
        raise FormatError(
            "It has two rows of wavelengths side by side. "
            f"Pass `variable` with one of: {listing([run.words for run in runs if run.words])}."
        )
    return runs[best]


def _check_unheaded(column: list[str], number: int, values: Floats) -> None:
    """It may hold ids or a lab value, but also the first point."""
    numbers = np.array([plain(cell) or "nan" for cell in column], float)
    if any(map(is_number, column)) and cells.are_measurements(column) and continues(numbers, values):
        raise FormatError(f"Column {number} has readings, but no wavelength above them. Fill it in.")


def _ids_from_replicates(source: Source, replicates: list[str]) -> list[str]:
    ids, seen, count = [], set[str](), 1
    for replicate in replicates:
        if replicate in seen:
            seen, count = set(), count + 1
        seen.add(replicate)
        ids.append(f"{source.path.stem}-{count}")
    return ids


def split_by_kind(
    source: Source,
    axis: Floats,
    values: Floats,
    columns: Columns,
    unit: StatedUnit | None,
    quantity: Quantity | None,
    notes: list[str],
) -> list[SpectraTable]:
    """One table for each unit and quantity that the rows state."""
    notes = notes + cells.near_spellings(columns)
    stated = [columns.pop(name, [""] * len(values)) for name in (UNIT_COLUMN, QUANTITY_COLUMN)]
    kinds: dict[tuple[str, str], list[int]] = defaultdict(list)
    for row, kind in enumerate(zip(*stated, strict=True)):
        kinds[kind].append(row)
    tables: list[SpectraTable] = []
    for (unit_cell, quantity_cell), rows in kinds.items():
        if (unit_cell and not stated_unit(unit_cell)) or (quantity_cell and not quantity_in(quantity_cell)):
            raise FormatError(
                f"Its {UNIT_COLUMN} or {QUANTITY_COLUMN} is unknown: {unit_cell[:30]} {quantity_cell[:30]}. "
                f"Write nm, cm-1 or points, and one of: {', '.join(get_args(Quantity))}."
            )
        table = make_table(
            source,
            axis,
            values if len(kinds) == 1 else values[rows],
            {name: [column[row] for row in rows] for name, column in columns.items()},
            stated_unit(unit_cell) or unit,
            quantity_in(quantity_cell) or quantity,
            [] if tables else notes,
            scale_is_stated=bool(quantity_cell),
        )
        tables.append(table)
    return tables

"""A spectrum in each column, beside a column of wavelengths. A two-column file is the simplest case."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, compress, islice, pairwise, zip_longest

import numpy as np

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats.options import StatedUnit
from nirfield_drivers.formats.source import Source, listing
from nirfield_drivers.formats.tables import Columns, with_notes
from nirfield_drivers.formats.tabular import cells
from nirfield_drivers.formats.tabular.axis import (
    Position,
    counts_up,
    is_axis,
    is_other_unit,
    numbers_points,
    position,
    to_axis,
)
from nirfield_drivers.formats.tabular.block import Block, gaps, has_readings, left_out
from nirfield_drivers.formats.tabular.in_rows import split_by_kind
from nirfield_drivers.formats.tabular.numbers import Mark, is_missing, is_number
from nirfield_drivers.formats.tabular.rows import GAP, Row, join
from nirfield_drivers.formats.vocabulary import (
    best_quantity,
    is_signal_unit,
    key,
    names_axis,
    names_sample,
    names_signal,
    names_spread,
    quantity_in,
    unit_in,
)
from nirfield_drivers.spectrum import Floats
from nirfield_drivers.table import SpectraTable


def cell_at(row: Row, index: int) -> str:
    found = row.text.split(GAP, index + 1)
    return found[index].strip() if index < len(found) else ""


def axis_first(
    head: list[Row], rest: Iterable[Row], first_point: int, axis_at: int
) -> tuple[Iterable[Row], list[str]]:
    """The rows with the axis in front, and without columns of remarks or of row numbers."""
    sample = [row.cells for row in head[first_point:][:20] if position(cell_at(row, axis_at))]
    headings = head[first_point - 1].cells if first_point else []
    columns = list(zip_longest(*sample, fillvalue=""))

    def is_other(index: int) -> bool:
        known = [cell for cell in columns[index] if not is_missing(cell)]
        if index < axis_at and all(map(str.isdecimal, known)):
            return not known or counts_up(np.array(known, float))
        return bool(known) and not any(map(is_number, known))

    others = {index for index in range(len(columns)) if index != axis_at and is_other(index)}
    if not others and not axis_at:
        return chain(head, rest), []

    def reordered(row: Row) -> Row:
        kept = (cell for at, cell in enumerate(row.text.split(GAP)) if at != axis_at and at not in others)
        return Row(row.line, GAP.join([cell_at(row, axis_at), *kept]))

    names = [
        "".join(headings[at : at + 1]) or f"column {at + 1}" for at in sorted(others) if any(columns[at])
    ]
    notes = [f"Left out, as they hold no readings: {listing(names)}."] if names else []
    return map(reordered, chain(head, rest)), notes


def read_in_columns(
    source: Source, above: list[Row], body: Iterable[Row], mark: Mark | None
) -> list[SpectraTable]:
    """The axis is the first column. `above` lies over its first point, and may end in headings."""
    remaining = iter(body)
    first = list(islice(remaining, 20))
    heading_rows = _heading_rows(_with_units_joined(above))
    points = [row for row in first if position(cell_at(row, 0))]
    width = max((len(row.cells) for row in heading_rows or points), default=0)
    if width < 2:
        raise FormatError("It has wavelengths, but no readings beside them. Export it again.")
    header = [(row.cells + [""] * width)[:width] for row in heading_rows]
    positions: list[Position] = []
    others: list[Row] = []
    block = Block(source, _points(chain(first, remaining), positions, others), 1, width, width, mark)
    if not positions:
        raise FormatError("It has headings, but no wavelengths below them. Export it again.")
    axis, values = to_axis(positions, mark), block.values.T
    words = f"{positions[0].prefix} {positions[0].unit}"

    # Some programs repeat the axis beside each spectrum.
    repeats = [i for i in range(1, width) if any(row[i] == row[0] and names_axis(row[0]) for row in header)]
    tables = []
    for start, stop in pairwise([0, *repeats, width]):
        own_axis, readings = axis, values[start : stop - 1]
        if start:
            known = ~np.isnan(values[start - 1])
            own_axis, readings = values[start - 1, known], readings[:, known]
        tables += _spectra(source, own_axis, readings, [row[start:stop] for row in header], words, mark)
    return with_notes(tables, left_out(others, "without a wavelength"))


def _with_units_joined(above: list[Row]) -> list[Row]:
    """A row of units belongs to the headings over it. It holds no sample ids."""
    if len(above) < 2:
        return above
    names, units = above[-2:]
    corner, *others = units.cells
    is_units = unit_in(corner) and others and all(map(is_signal_unit, others))
    if not (is_units and names_axis(f"{names.cells[0]} {corner}") and len(names.cells) == len(units.cells)):
        return above
    pairs = zip(names.cells[1:], others, strict=True)
    headings = (f"{name} ({unit.strip('[]()')})" if names_signal(name) else name for name, unit in pairs)
    return [*above[:-2], Row(names.line, join([f"{names.cells[0]} {corner}", *headings]))]


def _heading_rows(above: list[Row]) -> list[Row]:
    """Those from the row of sample names on. What lies higher is a title."""
    rows = [row for row in above if len(row.cells) > 1]
    if not rows:
        return []
    corner, *last = rows[-1].cells
    if (
        (is_missing(corner) or re.search(r"\d{3}", corner))
        and cells.are_measurements(last)
        and any(map(is_number, last))
    ):
        raise _no_wavelength(rows[-1])
    for marks_names in (names_sample, names_axis):
        for index, row in enumerate(rows):
            # A merged cell that holds the ids of several replicates leaves the row short.
            if marks_names(row.cells[0]) and (len(row.cells) > len(last) or key(corner) == "replicate"):
                return rows[index:]
    is_setting = corner.endswith(":") or (
        len(last) == 1 and not names_signal(last[0]) and (len(rows) > 1 or is_number(last[0]))
    )
    return rows[-1:] if rows[-1] == above[-1] and not is_setting else []


def _points(rows: Iterable[Row], positions: list[Position], others: list[Row]) -> Iterator[Row]:
    for row in rows:
        found = position(cell_at(row, 0))
        if found is None or (positions and found.prefix != positions[0].prefix):
            others.append(row)
            continue
        if others and has_readings(others[-1], 1):
            raise _no_wavelength(others[-1])
        positions.append(found)
        yield row


def _no_wavelength(row: Row) -> FormatError:
    return FormatError(f"Line {row.line} has readings, but no wavelength. Fill it in.")


def _spectra(
    source: Source, axis: Floats, values: Floats, header: list[list[str]], words: str, mark: Mark | None
) -> list[SpectraTable]:
    corners = [row[0] for row in header if names_axis(row[0])]
    unit = _unit(source, axis, " ".join([words, *corners]))
    held = _are_spectra(axis, values, header[0][1:] if header else [""] * len(values))
    unheld = (
        [name for name, kept in zip(header[0][1:], held, strict=True) if name and not kept] if header else []
    )
    notes = [f"Left out, as they hold no readings: {listing(unheld)}."] if unheld else []
    if not all(held):
        values, header = values[held], [[row[0], *compress(row[1:], held)] for row in header]
    columns: Columns = {}
    signals: list[str] = []
    for corner, *headings in header:
        if _are_signals(headings) and not cells.is_reserved(corner):
            signals = headings if any(headings) else signals
        elif not columns:
            columns["sample"] = cells.named_columns(["sample"], [[heading] for heading in headings])["sample"]
        elif not names_axis(corner) and not is_missing(corner):
            columns |= cells.named_columns([corner], [[heading] for heading in headings])
    if not columns and len(set(signals)) > 1:
        chosen = best_quantity([quantity_in(heading) for heading in signals], source.options.quantity)
        if chosen is None:
            raise FormatError("None of its columns holds a sample's readings. Head one of them Absorbance.")
        values, signals = values[chosen : chosen + 1], [signals[chosen]]
    if not all(columns.get("sample", [])):
        raise FormatError("One of its spectra has no heading. Put the sample id above each.")
    quantities = {quantity_in(text) for text in signals or corners} - {None}
    if len(quantities) > 1:
        raise FormatError("Its columns hold different quantities. Give each quantity a file of its own.")
    columns = cells.tidied(columns, source.options, mark)
    return split_by_kind(
        source, axis, values, columns, unit, next(iter(quantities), None), notes + gaps(values)
    )


def _unit(source: Source, axis: Floats, words: str) -> StatedUnit | None:
    unit = unit_in(words)
    if source.options.axis and not unit and numbers_points(axis):
        return "points"
    if not is_axis(axis, bool(unit or source.options.states_unit)):
        raise FormatError(
            "Its column of wavelengths does not run one way, or only counts the rows. "
            "Give each spectrum a column of its own, beside the real wavelengths."
        )
    return unit


def _are_spectra(axis: Floats, values: Floats, headings: list[str]) -> list[bool]:
    """The axis in another unit is none, nor is a signal's spread, nor an empty column without a sample id."""
    has_signal = any(map(names_signal, headings))
    empty = [np.isnan(column).all() for column in values]
    return [
        not (
            (is_empty and (has_signal or not heading or all(empty)))
            or (names_axis(heading) and is_axis(column, unit_is_stated=True))
            or (column[0] > 1 and is_other_unit(column, axis))
            or (has_signal and names_spread(heading))
        )
        for column, heading, is_empty in zip(values, headings, empty, strict=True)
    ]


def _are_signals(headings: list[str]) -> bool:
    """`A` alone is absorbance, but `A`, `R` and `T` side by side may well be samples."""
    letters = {heading for heading in headings if len(heading) == 1}
    return len(letters) <= 1 and all(names_signal(heading) for heading in headings if heading)

"""Making and joining tables, which every reader does alike."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats import limits
from nirfield_drivers.formats.options import StatedUnit
from nirfield_drivers.formats.source import Source
from nirfield_drivers.formats.vocabulary import in_percent
from nirfield_drivers.spectrum import Floats
from nirfield_drivers.table import Quantity, SpectraTable

Columns = dict[str, list[str]]
#: Each file's tables, by its path inside the folder that was read.
Files = dict[Path, list[SpectraTable]]

#: A tenth of the values above this is no fraction. Reflectance against a poor white can reach 3.
_LARGEST_FRACTION = {"transmittance": 1.5, "reflectance": 4.0}
#: Programs without NaN write a number below this, as the USGS library does -1.23e34.
_STANDS_FOR_MISSING = -1e20


def make_table(
    source: Source,
    axis: ArrayLike,
    values: ArrayLike,
    columns: Columns,
    unit: StatedUnit | None,
    quantity: Quantity | None,
    notes: Iterable[str] = (),
    *,
    scale_is_stated: bool = False,
) -> SpectraTable:
    """On an ascending axis, with the options filling in what the file does not state.

    `columns` may lack `sample`, which `read` then takes from the file's name.
    """
    options, remarks = source.options, list(notes)
    with np.errstate(invalid="ignore"):
        positions, spectra = np.array(axis, np.float64), np.atleast_2d(np.asarray(values, np.float64))
    limits.check_shape(*spectra.shape)
    if not spectra.size:
        raise FormatError("It holds no spectrum. Export it again.")
    if spectra.shape[1:] != positions.shape or not (np.abs(positions) < 1e12).all():
        raise FormatError("Its axis is damaged or does not fit its values. Export it again.")
    spectra = _with_missing_as_nan(spectra, remarks)
    if unit == "points" and options.axis:
        source.used.add("axis")
        if options.axis != "points":
            positions, unit = np.interp(positions, positions[[0, -1]], options.axis).round(9), None
    elif options.axis:
        remarks.append("It states its own wavelengths, which were kept.")
    positions, spectra = _ascending(positions, spectra, remarks)

    if options.quantity and (not quantity or in_percent(quantity) == options.quantity):
        quantity = options.quantity
    if not scale_is_stated and _is_percent(spectra, quantity):
        quantity = in_percent(quantity)
    unit = unit or options.axis_unit
    for name, held, asked in (
        ("axis_unit", unit, options.axis_unit),
        ("quantity", quantity, options.quantity),
    ):
        if asked and held in (asked, f"percent {asked}"):
            source.used.add(name)
        if asked and held != asked:
            remarks.append(f"It was read as {held}, which it holds, and not as {asked}.")
    if unit == "um":
        positions, unit = (positions * 1000).round(9), "nm"
    return SpectraTable(
        axis=positions,
        values=np.ascontiguousarray(spectra),
        columns=columns,
        unit=unit,
        quantity=quantity,
        source=str(source.path),
        notes=tuple(remarks),
    )


def _with_missing_as_nan(values: Floats, notes: list[str]) -> Floats:
    missing = np.isinf(values) | (values < _STANDS_FOR_MISSING)
    if marked := np.isfinite(values[missing]).sum():
        notes.append(f"Values below {_STANDS_FOR_MISSING:g}, taken to mark a missing reading: {marked}.")
    return np.where(missing, np.nan, values) if missing.any() else values


def _ascending(axis: Floats, values: Floats, notes: list[str]) -> tuple[Floats, Floats]:
    if (np.diff(axis) > 0).all():
        return axis, values
    order = np.argsort(axis, kind="stable")
    axis, values = axis[order], values.take(order, axis=1)
    distinct, starts, counts = np.unique(axis, return_index=True, return_counts=True)
    if len(distinct) == len(axis):
        return axis, values
    if 2 * len(distinct) <= len(axis):
        raise FormatError("Its axis holds the same positions again and again. Give each spectrum a column.")
    notes.append(f"{(counts > 1).sum()} positions were measured more than once, and hold the mean.")
    return distinct, np.add.reduceat(values / counts.repeat(counts), starts, axis=1)


def _is_percent(values: Floats, quantity: Quantity | None) -> bool:
    largest = _LARGEST_FRACTION.get(quantity or "")
    return largest is not None and bool((values > largest).mean() > 0.1)


def filled(columns: Columns) -> Columns:
    """Without the fields that the instrument left empty."""
    return {name: cells for name, cells in columns.items() if any(cells)}


def same_axis(one: Floats, other: Floats) -> bool:
    """To the digits that the vendors' text exports keep."""
    return one.shape == other.shape and bool((np.abs(one - other) <= 1e-6).all())


def merge(tables: Iterable[SpectraTable]) -> list[SpectraTable]:
    """One table for each axis, unit and quantity."""
    groups: list[list[SpectraTable]] = []
    near: dict[object, list[list[SpectraTable]]] = {}
    for table in tables:
        candidates = near.setdefault((table.unit, table.quantity, round(table.axis[0], 3)), [])
        group = next((group for group in candidates if same_axis(group[0].axis, table.axis)), None)
        if group is None:
            candidates.append(group := [])
            groups.append(group)
        group.append(table)
    return [_stack(group) for group in groups]


def _stack(tables: Sequence[SpectraTable]) -> SpectraTable:
    if len(tables) == 1:
        return tables[0]
    limits.check_shape(sum(map(len, tables)), len(tables[0].axis))
    return replace(
        tables[0],
        values=np.concatenate([table.values for table in tables]),
        columns=stack_columns(tables),
        notes=tuple(dict.fromkeys(note for table in tables for note in table.notes)),
    )


def stack_columns(tables: Sequence[SpectraTable]) -> Columns:
    names = dict.fromkeys(name for table in tables for name in table.columns)
    return {name: [cell for t in tables for cell in t.columns.get(name, [""] * len(t))] for name in names}


def with_notes(tables: list[SpectraTable], notes: Iterable[str]) -> list[SpectraTable]:
    """What concerns a whole file or folder goes on its first table."""
    return [replace(first, notes=(*first.notes, *notes)) for first in tables[:1]] + tables[1:]

"""Telling an axis from ids, column numbers and readings."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats.tabular.numbers import Mark, decimal_mark, plain
from nirfield_drivers.formats.vocabulary import UNITS, names_axis, unit_in
from nirfield_drivers.spectrum import Floats

#: Every axis in nm or cm-1 reaches this value, and few readings do.
_LOWEST_END = 150
#: How often an axis may step back, as it does between a NIRscan's sections or in headings sorted as text.
_MOST_TURNS = 4
#: Fewer headings than this, such as D4052 and D4053, are lab values unless they are plain numbers.
_FEWEST_WITH_PREFIX = 8
#: So many numbers do not fall in order by chance.
FEW_POINTS = 16
_UNIT = "|".join(UNITS.values())
_POSITION = rf"(\D*?)[ _.]*((?<![\w])-)?(\d[\d.,' ]*?(?:e[-+]\d+)?)[ _.(\[]*({_UNIT})?[)\].]?"


class Position(NamedTuple):
    prefix: str
    number: str
    unit: str = ""


class Run(NamedTuple):
    """Adjacent headings that are positions."""

    start: int
    stop: int
    axis: Floats
    #: Their prefix and unit.
    words: str
    #: Whether they only number the points.
    numbered: bool = False


def position(cell: str) -> Position | None:
    """From `1100`, `1100 nm`, `X1100`, `abs_1100,5` and the like."""
    if plain(cell) is not None:
        return Position("", cell)
    if len(cell) < 60 and (match := re.fullmatch(_POSITION, _spelt_plainly(cell))):
        number = (match[2] or "") + match[3]
        return Position(match[1], number, match[4] or "") if plain(number) else None
    return None


def _spelt_plainly(heading: str) -> str:
    """MATLAB makes `x1100_5` of 1100.5."""
    return re.sub(r"(?<=\d{3})_(?=\d+$)", ".", " ".join(heading.casefold().split()))


def to_axis(positions: Sequence[Position], table_mark: Mark | None) -> Floats:
    numbers = [found.number for found in positions]
    mark = decimal_mark(numbers) or table_mark or "point"
    return np.array([plain(number, mark) for number in numbers], float)


def is_axis(axis: Floats, unit_is_stated: bool) -> bool:
    if len(axis) < 2 or not (np.abs(axis) < 1e12).all():
        return False
    steps = np.diff(axis)
    turns = min((steps > 0).sum(), (steps < 0).sum()) + (steps == 0).sum() / 2
    if turns > min(_MOST_TURNS + len(axis) // 50, (len(axis) + 4) // 8) or counts_up(axis):
        return False
    return unit_is_stated or bool(axis.max() >= _LOWEST_END)


def counts_up(axis: Floats) -> bool:
    """Column or row numbers. They start above 1 where they also count a few columns of ids."""
    return bool(0 <= axis[0] <= 30 and axis[0].is_integer() and (axis[1:] == axis[:-1] + 1).all())


def numbers_points(axis: Floats) -> bool:
    """Rising whole numbers that start low or leave none out. Only the user knows that they are no axis."""
    if len(axis) < 2 or not (np.abs(axis) < 1e12).all() or (axis % 1).any():
        return False
    steps = np.diff(axis)
    return bool((steps > 0).all() and (axis[0] <= 30 or (steps == 1).all()))


def is_regular(axis: Floats) -> bool:
    """Spaced like an instrument's points, and unlike ids, which mostly count up by one, or jump."""
    steps = np.abs(np.diff(axis))
    return bool(len(axis) >= FEW_POINTS and steps.max() <= 3 * steps.min() and (steps != 1).mean() > 0.3)


def is_other_unit(values: Floats, axis: Floats) -> bool:
    """Whether `values` are the wavenumbers of these wavelengths, or the reverse."""
    with np.errstate(all="ignore"):
        return any(np.allclose(values * axis, product, rtol=2e-3) for product in (1e7, 1e4))


def heading_runs(
    headings: Sequence[str], mark: Mark | None, unit_is_stated: bool = False, numbered: bool = False
) -> Iterator[Run]:
    """The runs of headings that make an axis or, if `numbered`, count the points. The longest comes first."""
    positions = [position(heading) for heading in headings]
    runs, start = [], 0
    for prefix, group in groupby(positions, lambda found: found and found.prefix):
        members = list(group)
        if prefix is not None and len(members) > 1:
            runs.append((start, [member for member in members if member]))
        start += len(members)
    for start, found in sorted(runs, key=lambda run: -len(run[1])):
        prefix, axis = found[0].prefix, to_axis(found, mark)
        words = " ".join(dict.fromkeys([prefix, *(member.unit for member in found)])).strip()
        stated = unit_in(words) is not None
        if numbered and not stated and numbers_points(axis):
            yield Run(start, start + len(found), axis, words, numbered=True)
        elif is_axis(axis, stated or unit_is_stated):
            is_named = stated or prefix in ("", "x", "w") or names_axis(prefix)
            if is_named or len(found) >= _FEWEST_WITH_PREFIX or (axis % 1).any():
                yield Run(start, start + len(found), axis, words)


def has_long_run(headings: Sequence[str], numbered: bool = False) -> bool:
    return any(len(run.axis) >= FEW_POINTS for run in heading_runs(headings, None, numbered=numbered))


def check_whole(run: Run, headings: Sequence[str]) -> None:
    """One mistyped heading must not turn part of a spectrum into lab values."""
    distinct, counts = np.unique(run.axis, return_counts=True)
    if (counts > 1).any():
        raise FormatError(f"It has two columns headed {distinct[counts > 1][0]:g}. Remove one.")
    if run.numbered:
        return
    reach = 3 * np.abs(np.diff(run.axis)).max()
    for edge, outwards, end in ((run.start - 1, -1, run.axis[0]), (run.stop, 1, run.axis[-1])):
        for index in (edge, edge + outwards):
            number = re.search(r"\d+", headings[index]) if 0 <= index < len(headings) else None
            if number and abs(float(number[0]) - end) <= min(reach, end / 20):
                raise FormatError(
                    f"The heading of column {edge + 1}, {headings[edge]!r}, breaks the row of wavelengths. "
                    "Write it like its neighbours."
                )

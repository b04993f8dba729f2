"""The rectangle of readings in a table, and the text cells on either side of it."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

import numpy as np

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats import limits
from nirfield_drivers.formats.source import Source, listing
from nirfield_drivers.formats.tabular.numbers import Mark, is_missing, is_number, plain_value
from nirfield_drivers.formats.tabular.rows import GAP, Row, has_content
from nirfield_drivers.spectrum import Floats

_BATCH_VALUES = 50_000
#: By decimal mark, a cell that holds anything but a plain number.
_ODD_CELL = {
    mark: re.compile(rf"\0(?!-?[0-9]++(?:\{mark}[0-9]*+)?+(?:[eE][-+]?[0-9]++)?+(?:\0|\Z))([^\0]*)")
    for mark in ".,"
}


class Block:
    """Columns `start` to `stop` of `rows`, in a table of `width` columns."""

    def __init__(
        self, source: Source, rows: Iterable[Row], start: int, stop: int, width: int, mark: Mark | None
    ) -> None:
        self._start, self._points, self._width = start, stop - start, width
        self._mark, self._stated_mark = mark, source.options.decimal
        self.lines: list[int] = []
        self.beside: list[list[str]] = []
        batches = [np.empty((0, self._points))]
        remaining = iter(rows)
        while batch := list(islice(remaining, _BATCH_VALUES // self._points + 1)):
            self.lines += (row.line for row in batch)
            limits.check(len(self.lines), limits.MAX_SPECTRA, "rows")
            limits.check(len(self.lines) * self._points, limits.MAX_VALUES, "values")
            batches.append(self._parse([self._cut(row) for row in batch]))
        self.values: Floats = np.concatenate(batches)

    def _cut(self, row: Row) -> str:
        *before, readings = row.text.split(GAP, self._start)
        count = len(before) + readings.count(GAP) + 1
        extra = count - self._start - self._points
        if extra < 0:
            raise FormatError(
                f"Line {row.line} has {count} cells where the table has {self._width}. "
                "If the file was cut short, export it again."
            )
        if extra:
            readings, *after = readings.rsplit(GAP, extra)
            before += after
            check_width(row.line, before, self._width - self._points, self._points)
        self.beside.append(before)
        return readings

    def _parse(self, texts: list[str]) -> Floats:
        """Plain numbers go as they are. Other rows are rewritten as such, which names any faulty cell."""
        is_comma = self._mark == "comma"
        if all(texts) and not (is_comma and any("." in text for text in texts)):
            plain = [text.replace(",", ".") for text in texts] if is_comma else texts
            for attempt in (plain, map(_with_gaps_as_nan, plain)):
                with suppress(ValueError):
                    return _load(attempt)
        return _load(map(self._rewritten, self.lines[-len(texts) :], texts))

    def _rewritten(self, line: int, text: str) -> str:
        def number(odd: re.Match[str]) -> str:
            return GAP + self._number(line, odd.string.count(GAP, 0, odd.start()), odd[1])

        return _ODD_CELL["," if self._mark == "comma" else "."].sub(number, GAP + text)[1:].replace(",", ".")

    def _number(self, line: int, index: int, cell: str) -> str:
        if number := plain_value(cell, self._mark, self._stated_mark):
            return number
        if is_missing(cell):
            return "nan"
        raise FormatError(
            f"Line {line}, column {self._start + index + 1} holds {cell[:40]!r}, which is no number. "
            "Correct it, or empty the cell."
        )


def _with_gaps_as_nan(text: str) -> str:
    """The gaps that spreadsheets and R leave."""
    parts = (text.replace("NA", "nan") if "N" in text else text).split(2 * GAP)
    text = f"{GAP}nan{GAP}".join(f"nan{part}" if part[:1] in GAP else part for part in parts)
    return f"{text}nan" if text.endswith(GAP) else text


def _load(texts: Iterable[str]) -> Floats:
    return np.loadtxt(list(texts), delimiter=GAP, comments=None, ndmin=2)


def check_width(line: int, cells: list[str], width: int, elsewhere: int = 0) -> None:
    if len(cells) > width and has_content("".join(cells[width:])):
        raise FormatError(
            f"Line {line} has {len(cells) + elsewhere} cells, but there are {width + elsewhere} headings. "
            "Add the missing heading, or put quotes around any text or number that holds the separator."
        )


def has_readings(row: Row, start: int) -> bool:
    cells = row.text.split(GAP, start + 1)[start:]
    if cells and is_number(cells[0]):
        return True
    return any(is_number(cell) or cell.casefold() == "nan" for cell in row.cells[start:])


@np.errstate(all="ignore")
def continues(column: Floats, values: Floats) -> bool:
    """Whether `column` lies as close to the first of `values` as neighbouring points lie to each other."""
    steps = np.abs(np.diff(np.column_stack([column, values[:, :8]]), axis=1))
    steps = steps[np.isfinite(steps).all(axis=1)]
    if not len(steps) or steps.shape[1] < 2:
        return True
    first, *others = np.median(steps, axis=0)
    return bool(first <= 20 * max(others))


def left_out(rows: list[Row], reason: str) -> list[str]:
    shown = [f"line {row.line} ({next(filter(None, row.cells), '')[:30]})" for row in rows]
    return [f"Left out, {reason}: {listing(shown)}."] if rows else []


def gaps(values: Floats) -> list[str]:
    count = values.size - np.count_nonzero(np.isfinite(values))
    return [f"Cells without a reading: {count}."] if count else []

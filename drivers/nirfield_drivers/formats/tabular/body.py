"""The rows below a row of wavelengths: which are samples, and which are remarks or summaries."""

import re
from collections.abc import Container, Iterable, Iterator
from itertools import compress

import numpy as np

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats.source import Source
from nirfield_drivers.formats.tables import Columns
from nirfield_drivers.formats.tabular.axis import Run, has_long_run, is_other_unit
from nirfield_drivers.formats.tabular.block import Block, has_readings, left_out
from nirfield_drivers.formats.tabular.cells import is_reserved, named_columns
from nirfield_drivers.formats.tabular.ids import id_columns
from nirfield_drivers.formats.tabular.numbers import Mark, is_missing, plain
from nirfield_drivers.formats.tabular.rows import GAP, Row, join
from nirfield_drivers.formats.vocabulary import names_axis, summary_in
from nirfield_drivers.spectrum import Floats


class Body:
    """The samples' readings and other columns. A sample without readings has a row of NaN."""

    def __init__(
        self,
        source: Source,
        header: Row,
        run: Run,
        rows: Iterable[Row],
        mark: Mark | None,
        skipped: Container[int],
    ) -> None:
        self._header, self._run, self._mark = header, run, mark
        self._blank: dict[int, Row] = {}
        self._remarks: list[Row] = []
        self._axes = [run.axis]
        self.notes: list[str] = []
        headings = header.cells
        block = self._block = Block(source, self._candidates(rows), run.start, run.stop, len(headings), mark)
        beside = [*range(run.start), *range(run.stop, len(headings))]
        self._headings = [None if at in skipped else headings[at] for at in beside]

        keep = [line not in self._blank for line in block.lines]
        if not any(keep):
            raise FormatError("It has a row of wavelengths, but no spectrum below it. Export it again.")
        summaries = self._summaries()
        for row in summaries:
            keep[row] = False
        for row in self._named_blanks(source, keep) if self._blank else ():
            keep[row] = row not in summaries
        self.lines = list(compress(block.lines, keep))
        self.values: Floats = block.values if all(keep) else block.values[keep]
        self.columns = self._columns(keep)
        placed = {*self.lines, *(block.lines[row] for row in summaries)}
        self._remarks += (row for line, row in self._blank.items() if line not in placed)
        self.notes += left_out(sorted(self._remarks), "without a spectrum") + left_out(
            [Row(block.lines[row], join(block.beside[row])) for row in summaries], "as a summary"
        )

    def _columns(self, keep: Iterable[bool]) -> Columns:
        return named_columns(self._headings, list(compress(self._block.beside, keep)))

    def _candidates(self, rows: Iterable[Row]) -> Iterator[Row]:
        header, start, stop = self._header, self._run.start, self._run.stop
        names, width = header.text.split(GAP)[:start], len(header.cells)
        lead = join([*names, ""]) if any(map(is_reserved, names)) else None
        for index, row in enumerate(rows):
            # Tables pasted one below the other repeat their header.
            if row.text == header.text:
                continue
            if index < 2 and self._is_second_axis(row, is_first=not index):
                self._remarks.append(row)
            elif lead and row.text.startswith(lead):
                raise FormatError(
                    f"Line {row.line} starts a table with other wavelengths. Give each its own file."
                )
            elif has_readings(row, start):
                yield row
            elif len(cells := row.cells) <= width and all(map(is_missing, cells[start:stop])):
                self._blank[row.line] = row
                yield Row(row.line, join(cells + [""] * (width - len(cells))))
            else:
                self._remarks.append(row)

    def _is_second_axis(self, row: Row, is_first: bool) -> bool:
        """Such as the wavenumbers, just below the wavelengths."""
        cells, run = row.cells, self._run
        numbers = np.array(
            [plain(c, self._mark or "point") or "nan" for c in cells[run.start : run.stop]], float
        )
        if len(numbers) == len(run.axis) and is_other_unit(numbers, run.axis):
            self._axes.append(numbers)
            return True
        return is_first and run.start > 0 and names_axis(cells[0]) and has_long_run(cells)

    def _summaries(self) -> list[int]:
        """The last rows, if they are called Total, Mean or the like and hold just that."""
        block, words = self._block, {}
        for row in range(len(block.lines) - 1, 0, -1):
            texts = [cell for cell in block.beside[row][: self._run.start] if re.search(r"[^\W\d]", cell)]
            if len(texts) == 1 and (statistic := summary_in(texts[0])):
                words[row] = statistic
            elif block.lines[row] not in self._blank:
                break
        summaries = []
        for row, statistic in sorted(words.items()):
            if _is_summary(statistic, block.values[row], block.values[: min(words)], self._axes):
                summaries.append(row)
            else:
                self.notes.append(
                    f"Line {block.lines[row]} is a sample, and not the {statistic} of those above."
                )
        return summaries

    def _named_blanks(self, source: Source, measured: list[bool]) -> Iterator[int]:
        """Above or below the spectra, a line of text or a phrase much longer than the ids is a remark."""
        names = id_columns(source, self._columns(measured))
        columns = self._columns([True] * len(measured))
        ids = [columns.get(name, [""] * len(measured)) for name in names]
        if not ids:
            return
        most_words = max(len(cell.split()) for cell in compress(ids[0], measured)) + 1
        first, last = np.flatnonzero(measured)[[0, -1]]
        for row, line in enumerate(self._block.lines):
            if (
                line in self._blank
                and all(cells[row] for cells in ids)
                and not re.search("^#|:$", ids[0][row])
            ):
                looks_like_id = GAP in self._blank[line].text and len(ids[0][row].split()) <= most_words
                if first < row < last or looks_like_id:
                    yield row


def _is_summary(statistic: str, row: Floats, above: Floats, axes: list[Floats]) -> bool:
    """At a few points, to the digits that the row shows. A formula over whole columns takes in the axis."""
    points = np.flatnonzero(np.isfinite(row))
    points = points[:: len(points) // 32 + 1]
    row = row[points]
    whole = np.ma.masked_invalid(np.vstack([np.array(axes)[:, points], above[:, points]]))
    spectra = whole[len(axes) :]
    with np.errstate(all="ignore"):
        decimals = next((d for d in range(12) if (row.round(d) == row).all()), 12)
        choices = [getattr(rows, statistic)(0) for rows in (spectra, whole)]
        choices += [spectra.std(0, ddof=1)] if statistic == "std" else []
        return any(np.ma.allclose(row, choice, rtol=1e-3, atol=10.0**-decimals) for choice in choices)

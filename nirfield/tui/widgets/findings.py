from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, ScrollableContainer, VerticalScroll
from textual.widgets import Static

from nirfield.tui.style import BAD, DOUBT, FAINT, GOOD, SERIES, plain
from nirfield.tui.widgets.plot import Curve, Plot
from nirfield.wording.models import cautions, head_facts, leaderboard_table, validation_facts
from nirfield_models.frozen.head import Head

if TYPE_CHECKING:
    from nirfield.modelling.train import Training
    from nirfield_models.fitting.validation import Validation


class Findings(Horizontal):
    """A new model's figures and leaderboard, beside its confusion matrix or its predictions."""

    def __init__(self) -> None:
        super().__init__()
        self._words, self._matrix, self.plot = Static(), Static(), Plot()
        self._figures = VerticalScroll(self._words, id="figures")
        self._confusion = ScrollableContainer(self._matrix, id="confusion")
        self._confusion.border_title, self._confusion.border_subtitle = "Confusion matrix", "true ↓ named →"

    def compose(self) -> ComposeResult:
        yield from (self._figures, self._confusion, self.plot)

    def show(self, training: "Training", path: Path) -> None:
        head = training.model.heads[0]
        self._figures.border_title, self._figures.border_subtitle = plain(f"Saved {path.name}"), "PgDn"
        self._words.update(_words(head))
        self._figures.scroll_home(animate=False)
        self._confusion.display, self.plot.display = bool(head.classes), not head.classes
        if head.classes:
            self._matrix.update(_confusion(head))
        else:
            self.plot.show("Predicted against reference", _predictions(training.validation))

    def turn(self, pages: int) -> None:
        self._figures.scroll_relative(y=pages * (self._figures.size.height - 1), animate=False)


def _words(head: Head) -> RenderableType:
    parts: list[RenderableType] = [
        plain(line, f"bold {DOUBT if head.useful else BAD}") for line in cautions(head)
    ]
    facts = validation_facts(head.validation, head.unit) + head_facts(head)
    parts.append(_grid([plain(name, FAINT), plain(fact)] for name, fact in facts))
    if (board := leaderboard_table(head)).rows:
        header = [plain(name, FAINT) for name in board.header]
        parts += [
            Text(),
            plain(board.title, "bold"),
            _grid([header, *(list(map(plain, row)) for row in board.rows)]),
        ]
    parts += [Text.assemble("\n", plain(f"Note: {note}")) for note in head.provenance["notes"]]
    return Group(*parts)


def _grid(rows: Iterable[Sequence[Text]]) -> Table:
    grid = Table.grid(padding=(0, 1))
    for row in rows:
        grid.add_row(*row)
    return grid


def _confusion(head: Head) -> Text:
    """Columns are numbered as the rows are, since names would not fit."""
    counts, names = head.validation["confusion"], [plain(name) for name in head.classes]
    width, digits = 1 + len(str(max(len(names), *map(max, counts)))), len(str(len(names)))
    name_width = min(max(name.cell_len for name in names), 14)
    heading = "".join(f"{number:>{width}}" for number in range(1, len(names) + 1))
    lines = [Text(" " * (digits + 1 + name_width) + heading, FAINT)]
    for true, (name, row) in enumerate(zip(names, counts, strict=True)):
        name.truncate(name_width, overflow="ellipsis", pad=True)
        cells = [
            (f"{count or '·':>{width}}", FAINT if not count else GOOD if named == true else f"bold {BAD}")
            for named, count in enumerate(row)
        ]
        lines.append(Text.assemble((f"{true + 1:>{digits}} ", FAINT), name, *cells))
    return Text("\n").join(lines)


def _predictions(validation: "Validation") -> list[Curve]:
    truth, answers, trusted = validation.truth, validation.answers, validation.trusted
    ends = np.array([truth.min(), truth.max()])
    return [
        Curve(ends, ends, FAINT, "1:1"),
        Curve(truth[trusted], answers[trusted], SERIES[0], "accepted", joined=False),
        Curve(truth[~trusted], answers[~trusted], SERIES[1], "refused", joined=False),
    ]

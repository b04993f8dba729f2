from collections.abc import Iterable, Sequence

import numpy as np
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, ScrollableContainer, VerticalScroll
from textual.widgets import Static

from nirfield.tui.model_work import Tested
from nirfield.tui.style import BAD, DOUBT, FAINT, GOOD, SERIES, plain
from nirfield.tui.widgets.plot import Curve, Plot
from nirfield.wording.authenticity import challenge_table, detection_table
from nirfield.wording.health import health_facts
from nirfield.wording.models import (
    cautions,
    error_in_brief,
    head_facts,
    leaderboard_table,
    title,
    validation_facts,
)
from nirfield_models.arrays import Array, Mask

_MOST_LIMITS = 10


class Findings(Horizontal):
    """Each head in brief, and one head's figures beside its confusion matrix or its predictions."""

    def __init__(self) -> None:
        super().__init__()
        self._words, self._matrix, self.plot = Static(), Static(), Plot()
        self._figures = VerticalScroll(self._words, id="figures")
        self._confusion = ScrollableContainer(self._matrix, id="confusion")
        self._confusion.border_subtitle = "true ↓ named →"
        self._heads: Sequence[Tested] = ()
        self._shown = 0

    def compose(self) -> ComposeResult:
        yield from (self._figures, self._confusion, self.plot)

    def show(self, heading: str, heads: Sequence[Tested]) -> None:
        """It opens on a head that fails, or else stays with the target that was shown."""
        before = title(self._heads[self._shown].head) if self._heads else None
        self._heads = heads
        self._shown = min(
            range(len(heads)), key=lambda n: (not _fails(heads[n]), title(heads[n].head) != before)
        )
        self._figures.border_title = plain(heading)
        self._show_head()

    def next_head(self) -> None:
        if self._heads:
            self._shown = (self._shown + 1) % len(self._heads)
            self._show_head()

    def turn(self, pages: int) -> None:
        self._figures.scroll_relative(y=pages * (self._figures.size.height - 1), animate=False)

    def _show_head(self) -> None:
        tested, several = self._heads[self._shown], len(self._heads) > 1
        overview: list[RenderableType] = [_overview(self._heads, tested), Text()] if several else []
        self._words.update(Group(*overview, *_words(tested)))
        hints = "Ctrl+X outliers" * bool(tested.outliers), "Ctrl+F next" * several, "PgDn"
        self._figures.border_subtitle = " · ".join(filter(None, hints))
        self._figures.scroll_home(animate=False)
        self._confusion.display = len(tested.head.classes) > 1 and bool(tested.figures["samples"])
        self.plot.display = bool(tested.samples) and not tested.head.classes
        if self._confusion.display:
            self._confusion.border_title = plain("Confusion matrix" + f": {title(tested.head)}" * several)
            self._matrix.update(_confusion(tested))
        elif self.plot.display and tested.samples:
            subject = title(tested.head) if several else "Predicted"
            self.plot.show(f"{subject} vs reference", _predictions(*tested.samples))


def _fails(tested: Tested) -> bool:
    return tested.history is not None and tested.history.health.holds is False


def _overview(heads: Sequence[Tested], shown: Tested) -> Table:
    return _grid(
        [
            plain(f"{'▸' if each is shown else ' '} {title(each.head)}", "bold" * (each is shown)),
            plain(error_in_brief(each.head, each.figures), BAD * (not each.head.useful)),
            Text("does not hold" * _fails(each), BAD),
        ]
        for each in heads
    )


def _words(tested: Tested) -> list[RenderableType]:
    head = tested.head
    parts: list[RenderableType] = [
        plain(line, f"bold {DOUBT if head.useful else BAD}") for line in cautions(head)
    ]
    parts += [plain(f"Note: {note}", DOUBT) for note in tested.notes]
    facts = validation_facts(tested.figures, head.unit) + head_facts(head)
    holding = health_facts(tested.history) if tested.history else []
    rows = [[plain(name, FAINT), plain(fact, f"bold {BAD}" * _fails(tested))] for name, fact in holding]
    parts.append(_grid([*rows, *([plain(name, FAINT), plain(fact)] for name, fact in facts)]))
    tables = challenge_table(tested.figures), detection_table(head, _MOST_LIMITS), leaderboard_table(head)
    for table in (table for table in tables if table.rows):
        header = [plain(name, FAINT) for name in table.header]
        rows = [list(map(plain, row)) for row in table.rows]
        parts += [Text(), plain(table.title, "bold"), _grid([header, *rows])]
    return parts


def _grid(rows: Iterable[Sequence[Text]]) -> Table:
    grid = Table.grid(padding=(0, 1))
    for row in rows:
        grid.add_row(*row)
    return grid


def _confusion(tested: Tested) -> Text:
    """Columns are numbered as the rows are, since names would not fit."""
    counts, names = tested.figures["confusion"], [plain(name) for name in tested.head.classes]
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


def _predictions(truth: Array, answers: Array, trusted: Mask) -> list[Curve]:
    ends = np.array([truth.min(), truth.max()])
    return [
        Curve(ends, ends, FAINT, "1:1"),
        Curve(truth[trusted], answers[trusted], SERIES[0], "accepted", joined=False),
        Curve(truth[~trusted], answers[~trusted], SERIES[1], "refused", joined=False),
    ]

from collections.abc import Iterable, Sequence

from rich.cells import cell_len
from rich.text import Text
from textual.widget import Widget

from nirfield.tui.style import FAINT


class Ledger(Widget):
    """Rows in columns, as many as fit, one of which may be marked. It draws far sooner than a `DataTable`."""

    def __init__(self, title: str, empty: str, name: str | None = None) -> None:
        super().__init__(id=name)
        self.border_title = title
        self.rows: Sequence[Sequence[Text]] = []
        self.cursor: int | None = None
        self.empty = empty

    def show(self, rows: Iterable[Sequence[Text]], cursor: int | None = None) -> None:
        self.rows, self.cursor = list(rows), cursor
        self.refresh()

    def mark(self, cursor: int | None) -> None:
        self.show(self.rows, cursor)

    def render(self) -> Text:
        if not self.rows:
            return Text(self.empty, FAINT)
        height = max(self.size.height, 1)
        first = (self.cursor or 0) // height * height
        rows = self.rows[first : first + height]
        widths = [max(cell_len(cell.plain) for cell in column) for column in zip(*rows, strict=True)]
        room = self.size.width - (self.cursor is not None) * 2 - 2 * (len(widths) - 1)
        while sum(widths) > max(room, len(widths)):
            widths[widths.index(max(widths))] = max(max(widths) - max((sum(widths) - room) // 2, 1), 1)
        lines = []
        for number, row in enumerate(rows, first):
            line = Text("  ").join(_fitted(cell, width) for cell, width in zip(row, widths, strict=True))
            if self.cursor is not None:
                marked = number == self.cursor
                line = Text.assemble("▸ " if marked else "  ", line, style="bold on #2b3542" * marked)
            lines.append(line)
        return Text("\n").join(lines)


def _fitted(cell: Text, width: int) -> Text:
    """An id is cut in the middle, since ids differ most at their ends."""
    if len(cell) > width > 4 and " " not in cell.plain:
        cell = Text.assemble(cell[: width // 2], "…", cell[width // 2 + 1 - width :], style=cell.style)
    cell = cell.copy()
    cell.truncate(width, overflow="ellipsis", pad=True)
    return cell

from collections.abc import Iterable, Sequence

from rich.cells import cell_len
from rich.text import Text
from textual.widget import Widget

from nirfield.tui.style import FAINT

_NARROWEST = 9


class Ledger(Widget):
    """Rows in columns, as many as fit, one of which may be marked. It draws far sooner than a `DataTable`."""

    def __init__(self, title: str, empty: str, name: str | None = None, gives_way: int | None = None) -> None:
        """The column `gives_way` is narrowed before any other."""
        super().__init__(id=name)
        self._gives_way = gives_way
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
        lines = in_columns(rows, self.size.width - (self.cursor is not None) * 2, self._gives_way)
        if self.cursor is not None:
            lines = [
                Text.assemble("▸ ", line, style="bold on #2b3542")
                if number == self.cursor
                else Text("  ") + line
                for number, line in enumerate(lines, first)
            ]
        return Text("\n").join(lines)


def in_columns(rows: Sequence[Sequence[Text]], width: int, first: int | None = None) -> list[Text]:
    """The column `first` gives way, and then the widest. A row of one cell spans them all."""
    columns = zip(*(row for row in rows if len(row) > 1), strict=True)
    widths = [max(cell_len(cell.plain) for cell in column) for column in columns]
    room = width - 2 * (len(widths) - 1)
    if first is not None and widths:
        widths[first] = min(widths[first], max(widths[first] + room - sum(widths), _NARROWEST))
    while sum(widths) > max(room, len(widths)):
        widths[widths.index(max(widths))] = max(max(widths) - max((sum(widths) - room) // 2, 1), 1)
    return [Text("  ").join(map(_fitted, row, widths if len(row) > 1 else [width])) for row in rows]


def _fitted(cell: Text, width: int) -> Text:
    """An id is cut in the middle, since ids differ most at their ends."""
    if len(cell) > width > 4 and " " not in cell.plain:
        cell = Text.assemble(cell[: width // 2], "…", cell[width // 2 + 1 - width :], style=cell.style)
    cell = cell.copy()
    cell.truncate(width, overflow="ellipsis", pad=True)
    return cell

from collections.abc import Callable, Sequence
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, VerticalScroll
from textual.widgets import Label, Static

from nirfield.errors import USER_ERRORS
from nirfield.text import error_message
from nirfield.tui.dialogs.dialog import Dialog
from nirfield.tui.style import BAD, FAINT, paragraphs, plain
from nirfield.tui.widgets.field import Field
from nirfield.tui.widgets.selector import Selector

T = TypeVar("T")

YES, NO = "yes", "no"
#: So that a long caption leaves room for its fields.
_WIDEST_CAPTION = 35


class Grid(Dialog[T]):
    """A form in rows and columns. A cell that starts as a bool is a choice of yes or no, and any other text.

    `read` makes the answer from the filled rows. If it refuses them, the dialog stays and says why.
    """

    HINT = "Tab ↑ ↓ move · ← → change · Enter go on · Esc back"
    AUTO_FOCUS = "Field, Selector"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", priority=True),
        Binding("down", "move(1)", priority=True),
    ]

    def __init__(
        self,
        title: str,
        note: str,
        header: Sequence[str],
        rows: Sequence[tuple[str, Sequence[str | bool]]],
        read: Callable[[list[list[str]]], T],
    ) -> None:
        super().__init__(title)
        self._note, self._header, self._read = Static(paragraphs(note), classes="note"), header, read
        self._problem = Static(classes="note")
        self._problem.display = False
        self._captions = [plain(caption) for caption, _ in rows]
        self._cells = [[_cell(column, value) for column, value in enumerate(row)] for _, row in rows]

    def body(self) -> ComposeResult:
        captions = [Label(caption) for caption in (plain(""), *self._captions)]
        for label in captions:
            label.styles.width = min(max(each.cell_len for each in self._captions), _WIDEST_CAPTION) + 1
        yield from (self._note, self._problem)
        if self._header:
            yield HorizontalGroup(captions[0], *(Static(plain(name, FAINT)) for name in self._header))
        with VerticalScroll(can_focus=False):
            for label, cells in zip(captions[1:], self._cells, strict=True):
                yield HorizontalGroup(label, *cells)

    def action_move(self, by: int) -> None:
        for column in zip(*self._cells, strict=True):
            if self.focused in column:
                self.set_focus(column[(column.index(self.focused) + by) % len(column)])
                return

    def on_field_entered(self) -> None:
        try:
            self.finish(self._read([[cell.value.strip() for cell in row] for row in self._cells]))
        except USER_ERRORS as error:
            self._problem.update(paragraphs(error_message(error), f"bold {BAD}"))
            self._problem.display = True


def _cell(column: int, value: str | bool) -> Field | Selector:
    name = f"column-{column}"
    return Selector(name, [NO, YES], YES if value else NO) if isinstance(value, bool) else Field(name, value)

from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen

from nirfield.tui.style import plain

T = TypeVar("T")

#: With priority, or the text that follows Tab in a burst would reach the field before it.
FOCUS_KEYS = (
    Binding("tab", "app.focus_next", show=False, priority=True),
    Binding("shift+tab", "app.focus_previous", show=False, priority=True),
)


class Dialog(ModalScreen[T | None]):
    """Esc closes it with None."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss"), *FOCUS_KEYS]
    HINT = "Enter choose · Esc back"

    def __init__(self, title: str) -> None:
        super().__init__()
        self.title = title

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with Vertical(id="dialog") as frame:
            frame.border_title, frame.border_subtitle = plain(self.title or ""), self.HINT
            yield from self.body()

    def finish(self, answer: T) -> None:
        """Once only, however many times Enter arrives."""
        if self.is_current:
            self.dismiss(answer)

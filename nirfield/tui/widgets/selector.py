from collections.abc import Sequence

from rich.text import Text
from textual import events
from textual.reactive import reactive
from textual.widget import Widget

from nirfield.tui.style import FAINT, plain
from nirfield.tui.widgets.field import Field

_TURNS = {"left": -1, "up": -1, "right": 1, "down": 1, "space": 1}


class Selector(Widget, can_focus=True):
    """One of a few options, changed with the arrows. Enter does what it does in a `Field`."""

    value = reactive("")

    def __init__(self, name: str, options: Sequence[str], value: str = "") -> None:
        super().__init__(id=name)
        self.set_reactive(Selector.value, value)
        self.offer(options)

    def offer(self, options: Sequence[str]) -> None:
        self.options = list(options)
        if self.value not in self.options:
            self.value = next(iter(options), "")

    def render(self) -> Text:
        return Text.assemble(("◂ ", FAINT), plain(self.value), (" ▸", FAINT), no_wrap=True)

    def on_click(self) -> None:
        self._turn(1)

    def on_key(self, event: events.Key) -> None:
        # Not as bindings, which a Tab that follows in a burst would overtake.
        if event.key == "enter":
            event.stop()
            self.post_message(Field.Entered(self, self.value))
        elif event.key in _TURNS:
            event.stop()
            self._turn(_TURNS[event.key])

    def _turn(self, by: int) -> None:
        if self.options:
            self.value = self.options[(self.options.index(self.value) + by) % len(self.options)]

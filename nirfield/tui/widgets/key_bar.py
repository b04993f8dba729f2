from collections.abc import Sequence

from rich.text import Text
from textual.widget import Widget

from nirfield.tui.style import keys

_ALWAYS = (("Ctrl+P", "More"), ("Ctrl+Q", "Quit"))


class KeyBar(Widget):
    """As many of a screen's keys as fit, and the way to the rest."""

    def __init__(self, captioned: Sequence[tuple[str, str]]) -> None:
        super().__init__(id="keys")
        self._captioned = captioned

    def render(self) -> Text:
        lines = (keys(*self._captioned[:count], *_ALWAYS) for count in range(len(self._captioned), 0, -1))
        return next((line for line in lines if line.cell_len <= self.size.width), keys(*_ALWAYS))

from typing import NamedTuple

from rich.text import Text
from textual.widget import Widget

from nirfield.tui.style import ACCENT, FAINT


class Tab(NamedTuple):
    key: str
    title: str
    #: `screens/check.py` holds `CheckScreen`, and so on.
    screen: str


TABS = (
    Tab("f2", "Check", "check"),
    Tab("f3", "Bench", "bench"),
    Tab("f4", "Samples", "samples"),
    Tab("f5", "Train", "train"),
    Tab("f6", "Instrument", "control"),
    Tab("f7", "Review", "review"),
    Tab("f8", "Health", "health"),
)


class TabBar(Widget):
    def __init__(self, current: str) -> None:
        super().__init__()
        self._current = current

    def render(self) -> Text:
        spaced = self._tabs(gap=" ")
        lines = Text.assemble((" nirfield ", "bold"), spaced), spaced
        return next((line for line in lines if line.cell_len <= self.size.width), self._tabs(gap=""))

    def _tabs(self, gap: str) -> Text:
        line = Text()
        for tab in (*TABS, Tab("f1", "Help", "")):
            if tab.screen == self._current:
                line.append(" " * (not gap)).append(
                    f"{gap}{tab.key.upper()} {tab.title}{gap}", f"bold reverse {ACCENT}"
                )
            else:
                line.append(f" {tab.key.upper()} ", FAINT).append(f"{tab.title}{gap}")
        return line

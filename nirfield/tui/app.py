import asyncio
import signal
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, ClassVar

from textual.app import App
from textual.binding import Binding, BindingType
from textual.filter import LineFilter
from textual.message import Message
from textual.reactive import var
from textual.screen import Screen

from nirfield.errors import USER_ERRORS
from nirfield.text import error_message
from nirfield.tui.model_files import ModelFile
from nirfield.tui.no_colour import StyleEverySegment
from nirfield.tui.remedies import REMEDIES
from nirfield.tui.screens.page import Page
from nirfield.tui.state import State
from nirfield.tui.station import Station
from nirfield.tui.style import THEME
from nirfield.tui.widgets.tab_bar import TABS

if TYPE_CHECKING:
    from nirfield.demo import Demo, Exhibit

#: A closed terminal or a shutdown. Each system has only some of them.
_ENDING_SIGNALS = ("SIGTERM", "SIGHUP", "SIGINT", "SIGBREAK")
#: Between making each of the other screens ready, so that no key waits for all of them.
_PREPARE_S = 0.15
_STYLE_EVERY_SEGMENT = StyleEverySegment()


def _screen(name: str) -> Screen[None]:
    """Imported late, so that the first frame waits for one screen only."""
    screen: Screen[None] = getattr(import_module(f"nirfield.tui.screens.{name}"), f"{name.title()}Screen")()
    return screen


class NirfieldApp(App[None]):
    """Holds what the screens share: the station, its latest state, and the model."""

    TITLE = "nirfield"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (34, "-tall")]  # noqa: RUF012
    SCREENS: ClassVar = {tab.screen: partial(_screen, tab.screen) for tab in TABS}
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+q,ctrl+c", "quit", show=False, priority=True)]

    state: var[State] = var(State(), always_update=True)
    chosen: var[ModelFile | None] = var(None)

    @dataclass
    class Changed(Message):
        state: State

    @dataclass
    class Failed(Message):
        error: Exception

    def __init__(
        self,
        station: Station,
        device: str | None = None,
        model: ModelFile | None = None,
        demo: "Demo | None" = None,
    ) -> None:
        super().__init__()
        self.station, self.project, self.demo = station, station.project, demo
        self.register_theme(THEME)
        self.theme = THEME.name
        self.animation_level = "none"
        self._address = ""
        if demo and model is None:
            model = ModelFile.open(demo.exhibits[0].model)
        self.set_reactive(NirfieldApp.chosen, model)
        if address := device or (self.exhibit and self.exhibit.device):
            self.connect(address)
            self.set_reactive(NirfieldApp.state, State(opening=address))

    @property
    def exhibit(self) -> "Exhibit | None":
        """What the demo has to show with the chosen model."""
        exhibits = self.demo.exhibits if self.demo and self.chosen else ()
        return next((each for each in exhibits if self.chosen and each.model == self.chosen.path), None)

    def get_line_filters(self) -> Sequence[LineFilter]:
        filters = super().get_line_filters()
        return [_STYLE_EVERY_SEGMENT, *filters] if self.no_color else filters

    def connect(self, address: str) -> None:
        self._address = address
        self.station.connect(address)

    def use(self, model: ModelFile) -> None:
        self.chosen = model
        if self.exhibit and self.exhibit.device != self._address:
            self.connect(self.exhibit.device)

    def run_until_signalled(self) -> None:
        names = [name for name in _ENDING_SIGNALS if hasattr(signal, name)]
        before = {
            number: signal.signal(number, self._end) for number in map(signal.Signals.__getitem__, names)
        }
        try:
            self.run()
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def _end(self, number: int, _: object) -> None:
        # The station first: it needs no terminal to put the lamp back.
        self.station.stop()
        if self.is_running:
            asyncio.get_running_loop().call_soon_threadsafe(self.exit)
        else:
            # Only a worker can be left, such as a training that is slow to stop.
            self.station.close()
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)

    async def on_mount(self) -> None:
        # Not Textual's modes: each switch of those waits 50 ms, and a new one parses all styles twice.
        await self.push_screen("check")
        for place, tab in enumerate(TABS, 1):
            self.set_timer(place * _PREPARE_S, partial(self._prepare_screen, tab.screen))
        self.call_after_refresh(
            self.station.start,
            lambda state: self.post_message(self.Changed(state)),
            lambda error: self.post_message(self.Failed(error)),
        )

    def _prepare_screen(self, name: str) -> None:
        # On a quick exit the timers outlive the screens.
        if self.is_screen_installed(name):
            self.get_screen(name)

    def on_unmount(self) -> None:
        self.station.stop()

    def on_nirfield_app_changed(self, message: Changed) -> None:
        if message.state != self.state:
            self.state = message.state

    def on_nirfield_app_failed(self, message: Failed) -> None:
        """The one error handler. What the user cannot put right ends the program, with its traceback."""
        if not isinstance(message.error, USER_ERRORS):
            raise message.error
        page = next(screen for screen in reversed(self.screen_stack) if isinstance(screen, Page))
        page.complain(error_message(message.error, REMEDIES))

import asyncio
import signal
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import ClassVar

from textual.app import SystemCommand
from textual.binding import Binding, BindingType
from textual.filter import LineFilter
from textual.message import Message
from textual.screen import Screen

from nirfield.ending import ENDING_SIGNALS
from nirfield.errors import USER_ERRORS
from nirfield.measuring.prompts import BELL_GAP_S, Prompt
from nirfield.text import error_message
from nirfield.tui.no_colour import StyleEverySegment
from nirfield.tui.remedies import REMEDIES
from nirfield.tui.screens.page import Page
from nirfield.tui.shared import Shared
from nirfield.tui.state import State
from nirfield.tui.style import THEME
from nirfield.tui.widgets.tab_bar import TABS

#: Between making each of the other screens ready, so that no key waits for all of them.
_PREPARE_S = 0.15
_STYLE_EVERY_SEGMENT = StyleEverySegment()


def _screen(name: str) -> Screen[None]:
    """Imported late, so that the first frame waits for one screen only."""
    screen: Screen[None] = getattr(import_module(f"nirfield.tui.screens.{name}"), f"{name.title()}Screen")()
    return screen


class NirfieldApp(Shared):
    """The screens, the command palette, and the ways in which the program ends."""

    TITLE = "nirfield"
    CSS_PATH = "app.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (34, "-tall")]  # noqa: RUF012
    SCREENS: ClassVar = {tab.screen: partial(_screen, tab.screen) for tab in TABS}
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+q,ctrl+c", "quit", show=False, priority=True)]

    @dataclass
    class Changed(Message):
        state: State

    def on_load(self) -> None:
        self.register_theme(THEME)
        self.theme = THEME.name
        self.animation_level = "none"
        self._rung: Prompt | None = None

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        return screen.commands() if isinstance(screen, Page) else ()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "command_palette" or isinstance(self.screen, Page)

    def get_line_filters(self) -> Sequence[LineFilter]:
        filters = super().get_line_filters()
        return [_STYLE_EVERY_SEGMENT, *filters] if self.no_color else filters

    def run_until_signalled(self) -> None:
        before = {number: signal.signal(number, self._end) for number in (signal.SIGINT, *ENDING_SIGNALS)}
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
        prompt = message.state.prompt
        if prompt and prompt is not self._rung:
            self._rung = prompt
            for ring in range(prompt.bells):
                asyncio.get_running_loop().call_later(ring * BELL_GAP_S, self.bell)
        if message.state != self.state or prompt is not self.state.prompt:
            self.state = message.state

    def on_shared_failed(self, message: Shared.Failed) -> None:
        """The one error handler. What the user cannot put right ends the program, with its traceback."""
        if not isinstance(message.error, USER_ERRORS):
            raise message.error
        page = next(screen for screen in reversed(self.screen_stack) if isinstance(screen, Page))
        page.complain(error_message(message.error, REMEDIES))

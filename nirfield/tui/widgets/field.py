from dataclasses import dataclass

from textual import events
from textual.binding import Binding
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input

from nirfield.text import printable

_EDITING = {binding.key: binding.action for binding in Binding.make_bindings(Input.BINDINGS)}


class Field(Input):
    """One line of text, without control characters.

    Enter at once `clears` the text or `selects` it, if asked to. A barcode reader types faster than
    messages travel, so its next code would otherwise be joined to the last.
    """

    @dataclass
    class Entered(Message):
        field: Widget
        text: str

    def __init__(
        self,
        name: str,
        value: str = "",
        placeholder: str = "",
        *,
        clears: bool = False,
        selects: bool = False,
    ) -> None:
        super().__init__(printable(value), placeholder, id=name, compact=True, select_on_focus=not clears)
        self.cursor_blink = False
        self._clears, self._selects = clears, selects

    def replace(self, text: str, start: int, end: int) -> None:
        super().replace("".join(filter(str.isprintable, text)), start, end)

    async def on_key(self, event: events.Key) -> None:
        if event.key == "enter":
            event.stop()
            self.post_message(self.Entered(self, self.value.strip()))
            if self._clears:
                self.clear()
            elif self._selects:
                self.select_all()
        elif action := _EDITING.get(event.key):
            # As a binding it would travel to the app and back, and the letters after it would overtake it.
            event.stop()
            await self.run_action(action)

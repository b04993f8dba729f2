from dataclasses import dataclass
from typing import TYPE_CHECKING

from textual.app import App
from textual.message import Message
from textual.reactive import var

from nirfield.tui.model_files import ModelFile
from nirfield.tui.state import State
from nirfield.tui.station import Station

if TYPE_CHECKING:
    from nirfield.demo import Demo, Exhibit


class Shared(App[None]):
    """The app as its screens see it: the project, the station with its latest state, and the model."""

    state: var[State] = var(State(), always_update=True)
    chosen: var[ModelFile | None] = var(None)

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
        self._address = ""
        if demo and model is None:
            model = ModelFile.open(demo.exhibits[0].model)
        self.set_reactive(Shared.chosen, model)
        if address := device or (self.exhibit and self.exhibit.device):
            self.connect(address)
            self.set_reactive(Shared.state, State(opening=address))

    @property
    def exhibit(self) -> "Exhibit | None":
        """What the demo has to show with the chosen model."""
        exhibits = self.demo.exhibits if self.demo and self.chosen else ()
        return next((each for each in exhibits if self.chosen and each.model == self.chosen.path), None)

    def connect(self, address: str) -> None:
        self._address = address
        self.station.connect(address)

    def use(self, model: ModelFile) -> None:
        self.chosen = model
        if self.exhibit and self.exhibit.device != self._address:
            self.connect(self.exhibit.device)

"""What the three screens that measure share: a sample field, and a board that follows their run."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Generic, TypeVar

from textual.binding import BindingType

from nirfield.measuring import Answer, Bench, Run
from nirfield.project import StoredScan
from nirfield.tui.cards import offered, prompt_card
from nirfield.tui.curves import scan_curves
from nirfield.tui.dialogs.picker import Choice, Picker
from nirfield.tui.screens.page import Page, key
from nirfield.tui.state import State
from nirfield.tui.widgets.board import Board, Card
from nirfield.tui.widgets.field import Field
from nirfield.tui.widgets.plot import Plot

R = TypeVar("R", bound=Run)


class MeasuringScreen(Page, Generic[R]):
    AUTO_FOCUS = "#sample"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("ctrl+d", "pick_instrument", "Instrument", "Choose the instrument"),
        key("ctrl+r", "pick_reference", "Reference", "Take a new reference, or use the factory's"),
        key(
            "ctrl+g", "switch_trigger", "", "Let the instrument's own button answer the prompts, or no longer"
        ),
        key("ctrl+s", "answer('skip')", "", "Skip the warm-up, or the sample"),
        key("ctrl+k", "answer('keep')", "", "Keep a scan that was rejected, where that is offered"),
        key("escape", "stop", "", "Stop measuring. The scans so far are saved"),
    ]

    def __init__(self, kind: type[R]) -> None:
        super().__init__()
        self.sample, self.board, self.plot = Field("sample", clears=True), Board(), Plot()
        self._kind = kind
        #: The run whose outcome is on the board, and the last that ever was.
        self.finished: R | None = None
        self._concluded: R | None = None
        self._plotted: object = None

    def start(self, sample: str) -> None:
        """Enter was pressed with nothing under way. `sample` may be empty."""
        raise NotImplementedError

    def idle_card(self, state: State) -> Card:
        raise NotImplementedError

    def outcome_card(self, run: R) -> Card:
        raise NotImplementedError

    def concluded(self, run: R) -> None:
        """Called once for each run that comes to its end."""

    def draw(self, scans: Sequence[StoredScan], mode: str) -> None:
        self.plot.show(" ".join(filter(None, ["Absorbance", mode])), scan_curves(scans))

    def begin(self, make_run: Callable[[Bench], R]) -> None:
        self.clear_outcome()
        self.shared.station.begin(make_run)

    def clear_outcome(self) -> None:
        self.finished = None
        self.show_state(self.shared.state)

    def replot(self) -> None:
        self._plotted = None
        self.show_state(self.shared.state)

    def own_run(self, state: State) -> R | None:
        return state.run if isinstance(state.run, self._kind) else None

    def show_state(self, state: State) -> None:
        super().show_state(state)
        run = self.own_run(state)
        if run is None or state.measuring:
            self.finished = None
        elif run is not self._concluded:
            self.finished = self._concluded = run
            self.concluded(run)
        if run and state.prompt and state.measuring:
            self.board.show(prompt_card(state, state.prompt))
        else:
            self.board.show(self.outcome_card(self.finished) if self.finished else self.idle_card(state))
        shown = run and (state.measuring or self.finished)
        scans = state.scans if shown else ()
        if (plotted := (scans, state.mode if shown else "")) != self._plotted:
            self._plotted = plotted
            self.draw(scans, scans[0].mode if scans else plotted[1])

    def on_field_entered(self, message: Field.Entered) -> None:
        state = self.shared.state
        typed = message.text if message.field is self.sample else self.sample.value.strip()
        if message.field is not self.sample:
            self.sample.clear()
            self.sample.focus()
        self.tell()
        if not state.measuring:
            if state.readout or state.opening:
                self.start(typed)
            else:
                self.sample.insert_text_at_cursor(typed)
                self.action_pick_instrument()
        elif not self.own_run(state):
            self.complain(f"{state.sample} is being measured on another screen. Finish it, or press Esc.")
        # A barcode ends in Enter too, and must not be taken for "the reference is in place".
        elif not typed or (typed == state.sample and state.prompt and state.prompt.kind == "load"):
            self.action_answer("go")
        else:
            self.complain(f"'{typed}' was not taken: {state.sample} is being measured. Esc stops that.")

    def action_answer(self, answer: Answer) -> None:
        state = self.shared.state
        if state.prompt and self.own_run(state) and not state.busy and answer in offered(state.prompt):
            self.shared.station.answer(state.prompt, answer)

    def action_stop(self) -> None:
        state = self.shared.state
        self.tell(f"Stopped at {state.sample}. The scans so far are saved." if state.measuring else "")
        self.sample.clear()
        self.shared.station.cancel()

    def action_switch_trigger(self) -> None:
        self.tell()
        self.shared.station.switch_trigger()

    def action_pick_reference(self) -> None:
        def chosen(kind: str) -> None:
            self.shared.station.renew_reference(factory=kind == "factory")
            self.tell("The next sample starts with a new reference." if kind == "white" else "")

        if self.free_to_change():
            white = Choice("white", "white", "a new one, asked for before the next sample")
            factory = Choice("factory", "factory", "the one stored in an NIR-M-R2")
            self.choose(Picker("Reference", [white, factory]), chosen)

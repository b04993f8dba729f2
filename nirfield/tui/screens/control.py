from contextlib import suppress

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal

from nirfield.errors import NirfieldError
from nirfield.measuring import Bench, ControlRun, parse_cuvettes
from nirfield.measuring.control import DRIFT_LIMIT_AU, NOISE_LIMIT_AU
from nirfield.project import InstrumentCheck
from nirfield.tui.cards import NO_INSTRUMENT, when_cell
from nirfield.tui.screens.measuring import MeasuringScreen
from nirfield.tui.state import State
from nirfield.tui.style import BAD, GOOD, keys, plain
from nirfield.tui.widgets.board import Card
from nirfield.tui.widgets.field import Field
from nirfield.tui.widgets.ledger import Ledger
from nirfield.tui.widgets.row import Row


class ControlScreen(MeasuringScreen[ControlRun]):
    ABOUT = (
        "Five scans of a stable control sample give the instrument's noise, and its drift from the first "
        "check of that control which passed. Use the same control, id and cuvette each time. The limits "
        "are in absorbance units."
    )

    def __init__(self) -> None:
        super().__init__(ControlRun)
        self.sample.placeholder = "control"
        self._cuvette = Field("cuvette", placeholder="mm, if it has one")
        self._noise, self._drift = (
            Field("noise", f"{NOISE_LIMIT_AU:g}"),
            Field("drift", f"{DRIFT_LIMIT_AU:g}"),
        )
        self.earlier = Ledger("Earlier checks", "None yet.")

    def body(self) -> ComposeResult:
        yield Row(("Control", self.sample), ("Cuvette", self._cuvette))
        yield Row(("Max noise", self._noise), ("Max drift", self._drift))
        yield self.board
        yield Horizontal(self.plot, self.earlier, classes="panes")

    def on_mount(self) -> None:
        self._load_earlier()

    def start(self, sample: str) -> None:
        cuvette, noise, drift = self._cuvette.value.strip(), self._noise.value, self._drift.value

        def check(bench: Bench) -> ControlRun:
            mode, *others = parse_cuvettes(cuvette) if cuvette else ("",)
            if others:
                raise NirfieldError("An instrument check takes one cuvette at a time.")
            return ControlRun(
                bench, sample or "control", mode=mode, noise_limit=_limit(noise), drift_limit=_limit(drift)
            )

        self.begin(check)

    def idle_card(self, state: State) -> Card:
        if not (state.readout or state.opening):
            return NO_INSTRUMENT
        what = Text("Noise, and the drift of a control sample from its first record.", "bold")
        return Card(title="Instrument check", lines=(what, keys(("Enter", "starts."))))

    def outcome_card(self, run: ControlRun) -> Card:
        check = run.check
        if check is None:
            why = run.skipped[run.sample] or "The control was skipped."
            return Card(title="Instrument check given up", tone="doubt", lines=(plain(why, "bold"),))
        word, _, figures = check.summary.partition(": ")
        return Card(
            title=f"{word}: {check.instrument} with {check.sample}",
            tone="good" if check.passed else "bad",
            headline=word,
            lines=(plain(figures, "bold"),),
            footnote="SIMULATED" * check.simulated,
        )

    def concluded(self, run: ControlRun) -> None:
        self._load_earlier()

    def _load_earlier(self) -> None:
        journal = self.shared.project.journal
        self.background(lambda: list(map(_row, journal.instrument_checks())), self.earlier.show, "earlier")


def _limit(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) <= 10:
            return float(text)
    raise NirfieldError(f"'{text}' is not a limit in absorbance units. Write one such as 0.005.")


def _row(check: InstrumentCheck) -> list[Text]:
    mark = Text("✓ PASS", GOOD) if check.passed else Text("✗ FAIL", BAD)
    return [when_cell(check.time, check.simulated), mark, plain(check.instrument)]

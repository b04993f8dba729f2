from functools import partial
from typing import ClassVar, cast

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal

from nirfield.measuring import Bench, Order, Study, parse_cuvettes
from nirfield.project import StoredScan
from nirfield.project.journal import Entry
from nirfield.tui.cards import NO_INSTRUMENT
from nirfield.tui.screens.measuring import MeasuringScreen
from nirfield.tui.screens.page import key
from nirfield.tui.state import State
from nirfield.tui.style import DOUBT, GOOD, keys, plain
from nirfield.tui.widgets.board import Card
from nirfield.tui.widgets.field import Field
from nirfield.tui.widgets.ledger import Ledger
from nirfield.tui.widgets.row import Row
from nirfield.tui.widgets.selector import Selector
from nirfield_models.words import some_of

_LATEST = 40


class BenchScreen(MeasuringScreen[Study]):
    ABOUT = (
        "Measure known samples, to build a model from. Type or scan an id and give its label, or import a "
        "sample list and press Enter alone: the list goes on where it was left, with the classes "
        "interleaved. Tab moves between the fields, and ← → change a choice. For a powder or grain, set "
        "Repack to yes: each scan is then of a new packing, and so are the checks of a model built from them."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        key("ctrl+o", "import(True)", "Import", "Import a list of samples to measure, or spectra")
    ]

    def __init__(self) -> None:
        super().__init__(Study)
        self.sample.placeholder = "type or scan its id"
        self._label = Field("label", placeholder="its class, if known")
        self._cuvettes = Field("cuvettes", placeholder="mm: 1,4,10")
        self._order, self._again = Selector("order", ["sample", "cuvette"]), Selector("again", ["no", "yes"])
        self._repack = Selector("repack", ["no", "yes"])
        self.latest = Ledger("Latest scans", "None yet.")
        self._listed = 0
        self._seen: object = None
        self._instrument: str | None = None

    def body(self) -> ComposeResult:
        yield Row(("Sample", self.sample), ("Label", self._label))
        yield Row(
            ("Cuvettes", self._cuvettes),
            ("Order by", self._order),
            ("Repeat", self._again),
            ("Repack", self._repack),
        )
        yield self.board
        yield Horizontal(self.plot, self.latest, classes="panes")

    def on_screen_resume(self) -> None:
        self._count_list()
        self._load_latest()

    def start(self, sample: str) -> None:
        label, cuvettes = self._label.value, self._cuvettes.value.strip()
        order, again = cast(Order, self._order.value), self._again.value == "yes"
        repack = self._repack.value == "yes"

        def study(bench: Bench) -> Study:
            modes = parse_cuvettes(cuvettes) if cuvettes else ("",)
            return Study(
                bench,
                sample or None,
                label=label if sample else "",
                modes=modes,
                order=order,
                repack=repack,
                again=again,
            )

        self.begin(study)

    def show_state(self, state: State) -> None:
        super().show_state(state)
        instrument = state.readout.instrument if state.readout else None
        if instrument and instrument != self._instrument:
            self.background(partial(self.shared.project.journal.last, "plan", instrument), self._take_plan)
        self._instrument = instrument
        if self.own_run(state) and not state.busy and (seen := (state.scans, state.prompt)) != self._seen:
            self._seen = seen
            self._load_latest()

    def idle_card(self, state: State) -> Card:
        if not (state.readout or state.opening):
            return NO_INSTRUMENT
        by_list = ("Enter", f"alone goes through the list of {self._listed} samples.")
        other = keys(by_list if self._listed else ("Ctrl+O", "imports a list of samples to go through."))
        return Card(title="Ready", lines=(Text("Type or scan a sample's id, then Enter.", "bold"), other))

    def outcome_card(self, run: Study) -> Card:
        done, wanted = run.progress
        lines = [plain(f"{done} of {wanted} scans are saved.", "bold")]
        if run.skipped:
            lines.append(plain(f"Skipped: {some_of(run.skipped)}", DOUBT))
        lines.append(Text("Type or scan the next id. F5 trains a model."))
        return Card(
            title=f"Done: {run.sample or 'the list'}",
            tone="doubt" if run.skipped else "good",
            lines=tuple(lines),
        )

    def concluded(self, run: Study) -> None:
        self._again.value = "no"

    def reload(self) -> None:
        self.finished = None
        self.on_screen_resume()

    def _count_list(self) -> None:
        def show(listed: dict[str, str]) -> None:
            self._listed = len(listed)
            self.show_state(self.shared.state)

        self.background(self.shared.project.samples.listed, show, "list")

    def _take_plan(self, plan: Entry | None) -> None:
        """The plan last used with this instrument, so that a study resumes as it was."""
        if plan:
            self._cuvettes.value = ",".join(mode.removesuffix("mm") for mode in plan.details["modes"])
            self._order.value = plan.details["order"]
            self._repack.value = "yes" if plan.details.get("repack") else "no"

    def _load_latest(self) -> None:
        scans = self.shared.project.scans

        def rows() -> list[list[Text]]:
            last = scans.count()
            return [
                _row(scan) for scan in scans.get(range(last, last - _LATEST, -1)) if scan.purpose == "study"
            ]

        self.background(rows, self.latest.show, "latest")


def _row(scan: StoredScan) -> list[Text]:
    name = " ".join(filter(None, [scan.sample, scan.mode, f"#{scan.replicate}"]))
    mark = Text("✓", GOOD) if scan.exclusion is None else Text("✗ rejected", DOUBT)
    return [Text.assemble(plain(name), (" sim" * scan.simulated, DOUBT)), mark]

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.widgets import Input, Static

from nirfield.measuring import FieldCheck
from nirfield.modelling.health import alarm
from nirfield.project import StoredScan
from nirfield.tui.cards import model_line, welcome_card
from nirfield.tui.curves import band_curves, difference_curves, from_middle, scan_curves
from nirfield.tui.dialogs.form import Form
from nirfield.tui.dialogs.picker import Choice, Picker
from nirfield.tui.job import Job
from nirfield.tui.model_files import ModelFile
from nirfield.tui.model_picker import model_choices, model_picker
from nirfield.tui.screens.measuring import MeasuringScreen
from nirfield.tui.screens.page import key
from nirfield.tui.state import State
from nirfield.tui.style import keys, plain
from nirfield.tui.verdict_card import recent_rows, verdict_card
from nirfield.tui.widgets.alarm_line import AlarmLine
from nirfield.tui.widgets.board import Card
from nirfield.tui.widgets.claim_line import ClaimLine
from nirfield.tui.widgets.ledger import Ledger
from nirfield.tui.widgets.notes_line import NotesLine
from nirfield.tui.widgets.panes import Panes
from nirfield.tui.widgets.row import Row

if TYPE_CHECKING:
    from nirfield.demo import Exhibit

_RECENT = 40


class CheckScreen(MeasuringScreen[FieldCheck]):
    ABOUT = (
        "Choose a model and what the sample is claimed to be. Type or scan its id, press Enter, and do as "
        "the screen asks. Only GENUINE confirms a claim. UNKNOWN means that the sample is like nothing that "
        "the model knows. INCONCLUSIVE asks for one further portion, whose result is final. "
        "MEASURE AGAIN and NOT TRANSFERRED say nothing about the sample. A listed sample is held to its own "
        "claim, unless you choose another after typing its id."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        key("ctrl+o", "pick_model", "Model", "Open a model"),
        key("ctrl+l", "pick_claim", "Claim", "Choose the claim from a list"),
        key("ctrl+t", "edit_notes", "Notes", "Note the place, the lot and a comment with the checks"),
        key("up", "turn_claim(-1)", "", "The claim before"),
        key("down", "turn_claim(1)", "", "The next claim"),
        key("ctrl+b", "magnify", "", "Plot the difference from the middle of the band, or the spectra again"),
    ]

    def __init__(self) -> None:
        super().__init__(FieldCheck)
        #: The id that stood in the field when the claim was chosen, whose listed claim gives way to it.
        self._claimed_for = ""
        self.recent = Ledger("Recent checks", "None yet.", gives_way=1)
        self._model_line, self._claim_line, self._notes_line = Static(), ClaimLine(), NotesLine()
        self._alarm_line = AlarmLine()
        #: What Enter alone measures: the sample of this check once more, or else the demo's next.
        self._unsettled: FieldCheck | None = None
        self._offers: list[tuple[str, str | None]] = []
        self._magnified = self._verdict_due = False
        #: The demo builds each of its other models when that is first chosen.
        self._building: Job | None = None

    @property
    def claim(self) -> str | None:
        return self._claim_line.claim

    def body(self) -> ComposeResult:
        yield Row(("Model", self._model_line))
        yield Row(("Claim", self._claim_line))
        yield Row(("Sample", self.sample), ("Notes", self._notes_line))
        yield self._alarm_line
        yield Vertical(self.board, Panes(self.plot, self.recent))

    def on_mount(self) -> None:
        self.watch(self.app, "chosen", self._take_model)
        self.reload()

    def on_screen_resume(self) -> None:
        self._load_alarm()

    def reload(self) -> None:
        self._load_recent()
        self.background(self.shared.project.checks.notes, self._notes_line.show, "notes")

    def on_input_changed(self, message: Input.Changed) -> None:
        if message.value and self.finished:
            self.clear_outcome()

    def start(self, sample: str) -> None:
        chosen = self.shared.chosen
        if self._building:
            self.sample.insert_text_at_cursor(sample)
            return
        if chosen is None:
            self.sample.insert_text_at_cursor(sample)
            self.action_pick_model()
            return
        if not sample and self._unsettled:
            self.begin(self._unsettled.again)
            return
        if not sample and not self._offers:
            self.tell("Type or scan the sample's id first.")
            return
        if not sample:
            sample, claim = self._offers[0]
            # Now, or one that is refused would be offered for ever.
            self._offer(self._offers[1:] + self._offers[:1])
            self._set_claim(claim)
        check = partial(FieldCheck, sample=sample, model=chosen.model, model_name=chosen.file_names)
        by_hand, self._claimed_for = sample == self._claimed_for, ""
        self.begin(partial(check, claim=self.claim if by_hand else None, default_claim=self.claim))

    def show_state(self, state: State) -> None:
        super().show_state(state)
        check = self.own_run(state) if state.measuring else self.finished
        self._claim_line.show(check.claim if check else None)
        prompt = state.prompt
        # The demo's simulators present their own references and samples. Only a change of cuvette is shown.
        by_itself = self.shared.demo and state.readout and state.readout.simulated
        if (
            by_itself
            and prompt
            and (prompt.kind == "reference" or (prompt.kind, state.progress[0]) == ("load", 0))
        ):
            self.action_answer("go")

    def idle_card(self, state: State) -> Card:
        chosen, exhibit = self.shared.chosen, self.shared.exhibit
        if chosen is None or not (state.readout or state.opening):
            return welcome_card(state.readout is not None, chosen is not None)
        if exhibit and self._offers and not (self.sample.value or self._unsettled):
            others = keys(("Enter", f"checks {self._offers[0][0]}"), ("Ctrl+O", "shows the other models"))
            return Card(title="Demo", lines=(plain(exhibit.title, "bold"), Text(), others))
        lines = [Text("Type or scan the sample's id, then press Enter.", "bold")]
        if state.readout and not state.readout.checked_today:
            lines += [Text(), keys(("F6", "checks the instrument. That has not been done today."))]
        return Card(title="Ready", lines=tuple(lines))

    def outcome_card(self, run: FieldCheck) -> Card:
        return verdict_card(run)

    def concluded(self, run: FieldCheck) -> None:
        self._magnified &= not any(result.difference for result in run.results)
        trials = list(self.shared.exhibit.samples if self.shared.exhibit else ())
        names = [name for name, _ in trials]
        after = names.index(run.sample) + 1 if run.sample in names else 0
        again = run.awaits_portion or (run.result is not None and run.result.status == "bad_scan")
        self._offer(trials[after:] + trials[:after], run if again else None)
        self._verdict_due, self._plotted = True, None

    def draw(self, scans: Sequence[StoredScan], mode: str) -> None:
        if self._verdict_due:
            # The plot takes as long to draw as all the rest, so it follows the verdict by a frame.
            self._verdict_due = False
            self.plot.clear()
            self.call_after_refresh(self.replot)
            self.call_after_refresh(self._load_recent)
            return
        check, chosen = self.finished, self.shared.chosen
        difference = next((r.difference for r in check.results if r.difference), None) if check else None
        # A failed check opens on its difference, so there the key leads to the spectra.
        if difference and not self._magnified:
            title = f"Difference {difference['mode']}".strip()
            self.plot.show(f"{title} · Ctrl+B spectra", difference_curves(difference))
            return
        if check and check.results:
            named = next((result.label for result in check.results if result.label), None)
            band = band_curves(check.model, check.claim or named, mode)
        else:
            band = band_curves(chosen.model, self.claim, mode) if chosen else []
        curves, title = [*band, *scan_curves(scans)], f"Absorbance {mode}".strip()
        magnified = self._magnified and not difference
        if band and magnified:
            curves, title = from_middle(curves), f"Difference {mode}".strip()
        other_view = "spectra" if magnified else "magnify"
        self.plot.show(title + f" · Ctrl+B {other_view}" * bool(band), curves)

    def action_magnify(self) -> None:
        self._magnified = not self._magnified
        self.replot()

    def action_edit_notes(self) -> None:
        notes, change = self._notes_line.notes, self.shared.project.checks.change_notes
        fields = {"Place": notes.place, "Lot": notes.lot, "Comment": notes.comment}
        form = Form("Notes", "These are stored with each check, until you change them.", fields)
        self.change(form, lambda given: change(place=given[0], lot=given[1], comment=given[2]))

    def action_pick_model(self) -> None:
        if self._building or not self.free_to_change():
            return
        shared = self.shared
        titles = {each.model: each.title for each in shared.demo.exhibits} if shared.demo else {}
        current = shared.chosen.path if shared.chosen else None
        self.background(
            partial(model_choices, shared.project.path, titles),
            lambda choices: self.choose(model_picker("Model", choices, current), self._open_model),
            "models",
        )

    def action_pick_claim(self) -> None:
        if classes := self._claimable():
            listed = [*(Choice(name, name) for name in classes), Choice("", "No claim", "only identify")]
            picker = Picker("The sample is claimed to be", listed, current=self.claim)
            self.choose(picker, lambda name: self._claim_by_hand(name or None))

    def action_turn_claim(self, by: int) -> None:
        if classes := self._claimable():
            claims = [None, *classes]
            self._claim_by_hand(claims[(claims.index(self.claim) + by) % len(claims)])

    def action_stop(self) -> None:
        self._stop_building()
        super().action_stop()

    def on_unmount(self) -> None:
        self._stop_building()

    def _open_model(self, name: str) -> None:
        path, demo = Path(name).expanduser(), self.shared.demo
        unbuilt = [each for each in demo.exhibits if each.model == path and not path.exists()] if demo else []
        if unbuilt:
            self._build(unbuilt[0])
        else:
            self.background(partial(ModelFile.open, path), self.shared.use)

    def _build(self, exhibit: "Exhibit") -> None:
        from nirfield.demo import build_exhibit

        def show(doing: str, share: float) -> None:
            if self._building:
                self.tell(f"Building this model on its simulator: {share:.0%}. Esc stops.")

        def finish(*_: None) -> None:
            self._building = None
            self.tell()
            if exhibit.model.exists() and not job.stopped and self.free_to_change():
                self._open_model(str(exhibit.model))

        self._building = job = Job(self, show)
        self.background(
            partial(job.run_in_subprocess, partial(build_exhibit, exhibit)), finish, otherwise=finish
        )

    def _stop_building(self) -> None:
        if self._building:
            self._building.stop()

    def _claimable(self) -> tuple[str, ...]:
        classes = self.shared.chosen.model.classes if self.shared.chosen else ()
        if not classes:
            self.tell("A claim needs a model of classes. Open one with Ctrl+O.")
        return classes if classes and self.free_to_change() else ()

    def _claim_by_hand(self, claim: str | None) -> None:
        self._claimed_for = self.sample.value.strip()
        self._offer([(sample, claim) for sample, _ in self._offers[:1]])
        self._set_claim(claim)

    def _take_model(self, chosen: ModelFile | None) -> None:
        self._model_line.update(model_line(chosen), layout=False)
        self._claim_line.model = chosen.model if chosen else None
        self._load_alarm()
        self._offer(list(self.shared.exhibit.samples if self.shared.exhibit else ()))
        self._set_claim(self._offers[0][1] if self._offers else self._claim_line.wanted)

    def _set_claim(self, claim: str | None) -> None:
        self._claim_line.wanted, self.finished = claim, None
        self.replot()

    def _offer(self, offers: list[tuple[str, str | None]], unsettled: FieldCheck | None = None) -> None:
        self._offers, self._unsettled = offers, unsettled
        due = f"{unsettled.sample} again" if unsettled else offers[0][0] if offers else ""
        self.sample.placeholder = plain(f"Enter: {due}" if due else "type or scan its id").plain

    def _load_recent(self) -> None:
        checks = self.shared.project.checks
        self.background(lambda: recent_rows(checks.recent(_RECENT)), self.recent.show, "recent")
        self._load_alarm()

    def _load_alarm(self) -> None:
        if chosen := self.shared.chosen:
            self.background(partial(alarm, self.shared.project, chosen.model), self._alarm_line.show, "alarm")

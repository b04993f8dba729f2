from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.widgets import Input

from nirfield.project import Fact, Sample, StoredScan
from nirfield.tui.curves import ClassColours, class_curves, scan_curves
from nirfield.tui.dialogs.form import Form
from nirfield.tui.dialogs.picker import Choice, Picker
from nirfield.tui.screens.first_look import FirstLookScreen
from nirfield.tui.screens.page import Page, key
from nirfield.tui.style import DOUBT, FAINT, GOOD, plain
from nirfield.tui.widgets.field import Field
from nirfield.tui.widgets.ledger import Ledger
from nirfield.tui.widgets.plot import Plot
from nirfield.tui.widgets.row import Row

#: Only one page of samples is ever in memory.
PAGE = 50
_OVERLAID = 16
_EMPTY = "None. Measure on F3.\nCtrl+O imports spectra or lab values."
#: Pauses in typing or moving, after which the details and then the plot catch up with the list.
_GLANCE_S, _SETTLE_S = 0.04, 0.15


class SamplesScreen(Page):
    ABOUT = (
        "Type to search ids and labels. Nothing here deletes anything: a corrected value and an excluded "
        "scan stay on record, with who changed them, when and why."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        key("ctrl+e", "correct", "Edit", "Correct or add a label or a lab value"),
        key("ctrl+x", "pick_scan", "Exclude", "Exclude one of the sample's scans, or take it back in"),
        key("ctrl+l", "first_look", "Look", "First look: derivatives, PCA scores, outliers and noise"),
        key("ctrl+b", "switch_plot", "", "Plot the sample's own scans, or the classes again"),
        key("ctrl+u", "next_mode", "", "Plot the next cuvette"),
        key("ctrl+o", "import", "Import", "Import spectra, a sample list, lab values or a project"),
        key("ctrl+s", "export", "Export", "Export the spectra of known samples"),
        key("up", "move(-1)", "", "The sample above"),
        key("down", "move(1)", "", "The sample below"),
        key("pageup", "turn(-1)", "", "A page up"),
        key("pagedown", "turn(1)", "", "A page down"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._search = Field("search", placeholder="part of an id or a label", selects=True)
        self.found = Ledger("Samples and their number of scans", _EMPTY, "found")
        self.scans, self.facts = Ledger("Scans", "None.", "scans"), Ledger("On record", "Nothing.", "facts")
        self.plot = Plot()
        self._page: list[Sample] = []
        self._offset = self._position = self._count = self._mode_number = 0
        self._by_class, self._colours = True, ClassColours()
        self._own_scans: list[StoredScan] = []
        self._overlaid: object = None
        self._typing = False

    @property
    def current(self) -> Sample | None:
        row = self._position - self._offset
        return self._page[row] if 0 <= row < len(self._page) else None

    def body(self) -> ComposeResult:
        yield Row(("Search", self._search))
        yield Horizontal(self.found, self.plot, classes="panes")
        yield Horizontal(self.scans, self.facts, id="details")

    def on_screen_resume(self) -> None:
        self.reload()

    def on_input_changed(self, message: Input.Changed) -> None:
        self._position, self._typing = 0, True
        self._load_page()

    def on_field_entered(self) -> None:
        """The Enter that ends a barcode only ends the search."""
        if not self._typing:
            self.action_correct()
        self._typing = False

    def action_move(self, by: int) -> None:
        self._typing = False
        self._position = max(min(self._position + by, self._count - 1), 0)
        if self.current:
            self._mark()
        else:
            self._load_page()

    def action_turn(self, by: int) -> None:
        self.action_move(by * self.found.size.height)

    def action_export(self) -> None:
        from nirfield.exporting import write_scans
        from nirfield_drivers.formats import SPECTRA_SUFFIXES

        note = "The accepted scans of known samples. A .csv holds one axis, and a .jdx any mix."
        write = partial(write_scans, self.shared.project, False)
        self.save("Export the spectra", note, "spectra", SPECTRA_SUFFIXES, write)

    def action_first_look(self) -> None:
        self.app.switch_screen(FirstLookScreen())

    def action_switch_plot(self) -> None:
        self._by_class = not self._by_class
        self._load_plot()

    def action_next_mode(self) -> None:
        self._mode_number += 1
        self._load_plot()

    def action_correct(self) -> None:
        if not (sample := self.current):
            return
        samples = self.shared.project.samples

        def ask(name: str) -> None:
            note = "The old value stays on record. An empty one withdraws it."
            if name == "label" and any(scan.purpose == "check" for scan in self._own_scans):
                note += " A check trains a class only once you confirm it on F7."
            form = Form(f"{name} of {sample.name}", note, {"Value": sample.facts.get(name, ""), "Reason": ""})
            self.change(form, lambda given: samples.correct(sample.name, name, *given))

        def offer(in_use: list[str]) -> None:
            listed = [
                Choice(name, name, sample.facts.get(name, "")) for name in dict.fromkeys(["label", *in_use])
            ]
            self.choose(Picker(f"Edit {sample.name}", listed, own="a new lab value's name"), ask)

        self.background(samples.fact_names, offer, "edit")

    def action_pick_scan(self) -> None:
        store = self.shared.project.scans

        def ask(scan: StoredScan) -> None:
            verb, rule = ("Exclude", store.exclude) if scan.exclusion is None else ("Restore", store.restore)
            note = "An excluded scan stays in the project, but out of training and export."
            form = Form(f"{verb} {scan.sample} {_name(scan)}", note, {"Reason": ""})
            self.change(form, lambda given: rule(scan.id, *given))

        def offer(scans: list[StoredScan]) -> None:
            listed = [
                Choice(f"row {row}", _name(scan), _standing(scan).plain) for row, scan in enumerate(scans)
            ]
            by_value = {choice.value: scan for choice, scan in zip(listed, scans, strict=True)}
            self.choose(Picker("Exclude a scan, or restore one", listed), lambda row: ask(by_value[row]))

        if self.current:
            self.background(partial(store.of_sample, self.current.name), offer, "edit")

    def reload(self) -> None:
        self._overlaid = None
        self._load_page()

    def _load_page(self) -> None:
        samples, text = self.shared.project.samples, self._search.value.strip()
        offset = self._position // PAGE * PAGE

        def show(found: tuple[list[Sample], int]) -> None:
            (self._page, self._count), self._offset = found, offset
            self.found.empty = "No id or label matches the search." if text else _EMPTY
            self.found.rows = [_sample_row(sample, self._colours[sample.label]) for sample in self._page]
            self._position = max(min(self._position, self._count - 1), 0)
            self._mark()

        self.background(
            lambda: (samples.search(text, limit=PAGE, offset=offset), samples.count(text)), show, "page"
        )

    def _mark(self) -> None:
        project, sample = self.shared.project, self.current
        self.found.mark(self._position - self._offset)
        self.found.border_subtitle = f"{self._position + 1:,} of {self._count:,}" if sample else ""
        name = sample.name if sample else ""

        def show(found: tuple[list[StoredScan], list[Fact]]) -> None:
            self._own_scans, history = found
            self.scans.border_title = plain(f"Scans of {name}" if name else "Scans")
            self.scans.show([plain(_name(scan)), _standing(scan)] for scan in self._own_scans)
            self.facts.show(_fact_rows(history))
            self._load_plot()

        self.background(
            lambda: (project.scans.of_sample(name), project.samples.history(name)),
            show,
            "sample",
            after_s=_GLANCE_S,
        )

    def _load_plot(self) -> None:
        project, text = self.shared.project, self._search.value.strip()
        name = self.current.name if self.current else ""
        modes = list(dict.fromkeys(mode for each in self._page for mode in each.scans)) or [""]
        mode = modes[self._mode_number % len(modes)]
        wanted = (text, mode) if self._by_class else None
        if wanted and wanted == self._overlaid:
            return
        own = [scan for scan in self._own_scans if scan.mode == mode and scan.exclusion is None]

        def read() -> list[StoredScan]:
            return (
                project.scans.overlay(project.samples.spread(text, mode, _OVERLAID), mode) if wanted else own
            )

        def show(scans: list[StoredScan]) -> None:
            self._overlaid = wanted
            # Spectra in other units have no place on the same axes.
            scans = [
                scan for scan in scans if (scan.unit, scan.quantity) == (scans[0].unit, scans[0].quantity)
            ]
            simulated = "SIMULATED" * any(scan.simulated for scan in scans)
            overlaid = "By class" if any(scan.label for scan in scans) else "Spectra"
            title = " · ".join(filter(None, [overlaid if wanted else name, mode, simulated]))
            self.plot.show(title, class_curves(scans, self._colours) if wanted else scan_curves(scans))

        self.background(read, show, "plot", after_s=_SETTLE_S)


def _sample_row(sample: Sample, colour: str) -> list[Text]:
    scans = Text.assemble(
        (str(sum(sample.scans.values())), FAINT),
        (f" ✗{sample.excluded}" * bool(sample.excluded), DOUBT),
    )
    return [plain(sample.name), plain(sample.label, colour), scans]


def _name(scan: StoredScan) -> str:
    return f"{scan.mode} #{scan.replicate}".strip()


def _standing(scan: StoredScan) -> Text:
    when = " ".join(filter(None, [scan.time[:16].replace("T", " "), scan.purpose, "sim" * scan.simulated]))
    if scan.exclusion is None:
        return Text.assemble(("✓ ", GOOD), plain(when, FAINT))
    return plain(f"✗ {scan.exclusion}", DOUBT)


def _fact_rows(history: list[Fact]) -> list[list[Text]]:
    """Newest first, with the values that were replaced marked so."""
    rows, seen = [], set()
    for fact in reversed(history):
        value = fact.value or "withdrawn"
        shown = plain(f"was {value}", FAINT) if fact.name in seen else plain(value, "bold")
        rows.append([plain(fact.name), shown, plain(f"{fact.operator} {fact.reason}", FAINT)])
        seen.add(fact.name)
    return rows

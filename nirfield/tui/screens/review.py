from collections import Counter
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from nirfield.project import CheckFilter, StoredCheck
from nirfield.project.filters import parse_days
from nirfield.text import counted
from nirfield.tui.dialogs.form import Form
from nirfield.tui.dialogs.picker import Choice, Picker
from nirfield.tui.screens.page import Page, key
from nirfield.tui.style import BAD, DOUBT, FAINT, GOOD, plain
from nirfield.tui.widgets.field import Field
from nirfield.tui.widgets.ledger import Ledger
from nirfield.tui.widgets.row import Row
from nirfield.tui.widgets.selector import Selector
from nirfield.wording.checks import Verdict, answers, instrument_facts, overall, record_line, still_needs

_MARKS = {"good": ("✓", GOOD), "bad": ("✗", BAD), "open": ("?", DOUBT)}


class ReviewScreen(Page):
    ABOUT = (
        "The checks of a day, or of FIRST:LAST; an empty day means all. Enter applies what you typed. The "
        "report and the export hold the checks that are listed. A check trains a class only once you have "
        "confirmed what the sample really was."
    )
    AUTO_FOCUS = "#day"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("ctrl+r", "write_report", "Report", "Write the report of these checks, to print and sign"),
        key("ctrl+s", "export", "Export", "Export these checks as a table, for a LIMS"),
        key("ctrl+y", "confirm", "Confirm", "Confirm the marked check's class, so that it trains"),
        key("ctrl+o", "import", "Import", "Import lab values, spectra or a project"),
        key("up", "move(-1)", "", "The check above"),
        key("down", "move(1)", "", "The check below"),
        key("pageup", "turn(-1)", "", "A page up"),
        key("pagedown", "turn(1)", "", "A page down"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._day = Field("day", "today", "all")
        self._operator = Field("operator", placeholder="all")
        self._show = Selector("show", ["all", "failures"])
        self._tally, self._details = Static(id="tally"), Static()
        self._record = VerticalScroll(self._details, id="record")
        self.listed = Ledger(
            "Checks", "None. Change the day, or check a sample on F2.", "listed", gives_way=1
        )
        self._checks: list[StoredCheck] = []
        self._position = 0

    @property
    def current(self) -> StoredCheck | None:
        return self._checks[self._position] if self._checks else None

    def body(self) -> ComposeResult:
        yield Row(("Day", self._day), ("Operator", self._operator), ("Show", self._show))
        yield self._tally
        yield self.listed
        yield self._record

    def on_mount(self) -> None:
        self.watch(self._show, "value", self.reload, init=False)

    def on_screen_resume(self) -> None:
        self.reload()

    def on_field_entered(self) -> None:
        self.tell()
        self.reload()

    def reload(self) -> None:
        results, wanted, marked = self.shared.project.results, self._filter, self.current

        def read() -> tuple[list[StoredCheck], list[list[Text]], Text]:
            checks = list({r.check.id: r.check for r in reversed(results.select(wanted()))}.values())
            return checks, list(map(_row, checks)), _tally(checks)

        def show(found: tuple[list[StoredCheck], list[list[Text]], Text]) -> None:
            self._checks, self.listed.rows, tally = found
            self._tally.update(tally, layout=False)
            self._position = next((n for n, c in enumerate(self._checks) if marked and c.id == marked.id), 0)
            self.action_move(0)

        self.background(read, show, "checks")

    def action_move(self, by: int) -> None:
        if by and self._record.has_focus:
            self._record.scroll_relative(y=by, animate=False)
            return
        self._position = max(min(self._position + by, len(self._checks) - 1), 0)
        self.listed.mark(self._position)
        self.listed.border_subtitle = (
            f"{self._position + 1:,} of {len(self._checks):,}" if self._checks else ""
        )
        self._details.update(_details(self.current) if self.current else "")

    def action_turn(self, by: int) -> None:
        self.action_move(by * self.listed.size.height)

    def action_write_report(self) -> None:
        from nirfield.exporting import REPORT_SUFFIXES

        self._write(
            "Write the report", "One HTML file. Print it from a browser.", REPORT_SUFFIXES, wide=False
        )

    def action_export(self) -> None:
        from nirfield_drivers.formats import ROW_SUFFIXES

        def write(form: str) -> None:
            note = f"End the name in one of {', '.join(ROW_SUFFIXES)}."
            self._write("Export the checks", note, ROW_SUFFIXES, wide=form == "check")

        forms = [
            Choice("check", "One row a check", "with columns for each target"),
            Choice("result", "One row a result", "for each check and target"),
        ]
        self.choose(Picker("Export the checks", forms), write)

    def action_confirm(self) -> None:
        if not (check := self.current):
            return
        project, target = self.shared.project, check.class_target

        def ask(label: str) -> None:
            title = f"Confirm {check.sample} as {label}" if label else f"Withdraw the class of {check.sample}"
            form = Form(title, "How is it known? This stays on record, with your name.", {"Reason": ""})
            self.change(form, lambda given: project.checks.confirm({check.id: label}, reason=given[0]))

        def offer(in_use: list[str]) -> None:
            named = [check.claim, *(answer.get("nearest") for answer in check.answers), *in_use]
            listed = [
                Choice(name, name, "claimed" * (name == check.claim)) for name in dict.fromkeys(named) if name
            ]
            listed += [Choice("", "Withdraw the confirmation")] * (target in check.confirmed)
            note = "Its scans will train that class. Confirm only what you know by other means."
            current = check.proposed_label or ""
            self.choose(
                Picker(f"{check.sample} really is", listed, current=current, own="a class", note=note), ask
            )

        self.background(partial(project.samples.values_of, target), offer, "confirm")

    def _write(self, title: str, note: str, suffixes: tuple[str, ...], wide: bool) -> None:
        from nirfield.exporting import write_checks

        project, wanted = self.shared.project, self._filter
        name = f"checks-{datetime.now().astimezone():%Y-%m-%d}"
        self.save(
            title,
            note,
            name,
            suffixes,
            lambda file, suffix: write_checks(project, wanted(), file, suffix, wide),
        )

    @property
    def _filter(self) -> Callable[[], CheckFilter]:
        """Made in the background, where a mistyped day becomes a message."""
        days, operator, failures = (
            self._day.value,
            self._operator.value.strip(),
            self._show.value == "failures",
        )

        def made() -> CheckFilter:
            first, last = parse_days(days, datetime.now().astimezone().date())
            return CheckFilter(first_day=first, last_day=last, operator=operator or None, failures=failures)

        return made


def _marked(verdict: Verdict) -> Text:
    mark, colour = _MARKS[verdict.tone]
    return Text(f"{mark} {verdict.word}", colour)


def _tally(checks: list[StoredCheck]) -> Text:
    counts = Counter(overall(check) for check in checks if check.superseded_by is None)
    parts = [Text.assemble(_marked(verdict), f" {count:,}") for verdict, count in counts.most_common()]
    return Text("  ").join([Text(f"{counted(counts.total(), 'verdict')}", "bold"), *parts])


def _row(check: StoredCheck) -> list[Text]:
    verdict = Text("superseded", FAINT) if check.superseded_by else _marked(overall(check))
    return [
        Text(f"{check.time:%m-%d %H:%M}" + " sim" * check.simulated, FAINT),
        plain(check.sample),
        plain(check.claim or ""),
        verdict,
        Text("confirmed", GOOD) if check.confirmed else Text(still_needs(check), FAINT),
    ]


def _details(check: StoredCheck) -> Text:
    lines = [plain(f"Alarm on the model: {check.alarm}", f"bold {BAD}")] if check.alarm else []
    for answer in answers(check):
        found = plain(f"  {answer.target}: {answer.text or 'no answer'}", "bold")
        known = plain(f" ({answer.known})" * bool(answer.known), GOOD)
        why = plain(f"  {answer.reason}" * (answer.verdict.tone != "good"))
        lines.append(Text.assemble(_marked(answer.verdict), found, known, why))
    state = instrument_facts(check)
    for facts in (
        [("Notes", str(check.notes))],
        [("Operator", check.operator), ("Model", check.model_name)],
        state[:3],
        state[3:],
        [("Record", record_line(check))],
    ):
        if said := [Text.assemble((f"{name}: ", FAINT), plain(text)) for name, text in facts if text]:
            lines.append(Text("  ").join(said))
    return Text("\n").join(lines)

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from nirfield.modelling.recipe import Recipe, parse_limits
from nirfield.tui.cards import progress_line
from nirfield.tui.job import Job
from nirfield.tui.model_files import SUFFIX, ModelFile, unused_path
from nirfield.tui.screens.page import Page, key
from nirfield.tui.style import keys, plain
from nirfield.tui.widgets.board import Board, Card
from nirfield.tui.widgets.field import Field
from nirfield.tui.widgets.findings import Findings
from nirfield.tui.widgets.row import Row
from nirfield.tui.widgets.selector import Selector
from nirfield_models.files import atomic_write
from nirfield_models.methods import EFFORTS, method_names

if TYPE_CHECKING:
    from nirfield.modelling.train import Training


class TrainScreen(Page):
    ABOUT = (
        "Builds a model from the project's known samples, validates it on samples that it has not seen, and "
        "saves it beside the project under a new name. Tab moves between the fields, ← → change a choice, "
        "and Enter trains. Unit and limits are for a lab value; write limits as 3.2:3.8, or 3.2: or :3.8. "
        "'Hold out' names a column, such as a batch, whose groups are validated whole; 'day' always works."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        key("ctrl+u", "use", "Use the model", "Check samples with the new model"),
        key("ctrl+r", "report", "Report", "Write an HTML report beside the model"),
        key("escape", "stop", "Stop", "Stop the training"),
        key("pageup", "scroll_findings(-1)", "", "Scroll the figures up"),
        key("pagedown", "scroll_findings(1)", "", "Scroll the figures down"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._target, self._method = Selector("target", []), Selector("method", method_names())
        self._effort = Selector("effort", EFFORTS, Recipe.effort)
        self._unit, self._limits = (
            Field("unit", placeholder="as in %"),
            Field("limits", placeholder="low:high"),
        )
        self._group = Field("group", placeholder="as in day")
        self.board, self.findings = Board(), Findings()
        #: The training that is under way.
        self._job: Job | None = None
        self._trained: tuple[Training, ModelFile] | None = None

    def body(self) -> ComposeResult:
        yield Row(("Target", self._target), ("Method", self._method), ("Effort", self._effort))
        yield Row(("Unit", self._unit), ("Limits", self._limits), ("Hold out", self._group))
        yield self.board
        yield self.findings

    def on_screen_resume(self) -> None:
        def offer(names: list[str]) -> None:
            self._target.offer([name for name in names if name != "set"])
            self._show_idle()

        self.background(self.shared.project.samples.fact_names, offer, "targets")

    def on_unmount(self) -> None:
        if self._job:
            self._job.stop()

    def on_field_entered(self) -> None:
        if self._job or not self._target.value:
            return
        self.tell()
        self._job, self._trained = Job(self, self._show_progress), None
        self.remove_class("trained")
        self._show_progress("Loading the methods", 0)
        self.background(self._training(self._job), self._finish, otherwise=lambda: self._finish(None))

    def action_stop(self) -> None:
        if self._job:
            self._job.stop()
            self.board.show(Card(title="Training", tone="asking", lines=(plain("Stopping …", "bold"),)))

    def action_scroll_findings(self, by: int) -> None:
        self.findings.turn(by)

    def action_use(self) -> None:
        if self._trained is None:
            self.tell("Train a model first, with Enter.")
        elif self.free_to_change():
            self.shared.use(self._trained[1])
            self.app.switch_screen("check")

    def action_report(self) -> None:
        if self._trained is None:
            self.tell("Train a model first, with Enter.")
            return
        training, saved = self._trained

        def write() -> str:
            from nirfield.reports import model_report

            page, path = model_report(training), unused_path(saved.path.parent, saved.path.stem, ".html")
            with atomic_write(path) as file:
                file.write(page.encode())
            return f"Saved {path}. Open it in a browser."

        self.tell("Writing the report …")
        self.background(write, self.tell)

    def _training(self, job: Job) -> Callable[[], "tuple[Training, ModelFile] | None"]:
        project, target, limits = self.shared.project.path, self._target.value, self._limits.value.strip()
        choices: dict[str, Any] = {
            "method": self._method.value,
            "effort": self._effort.value,
            "unit": self._unit.value.strip(),
            "group": self._group.value.strip() or None,
        }

        def work() -> "tuple[Training, ModelFile] | None":
            from nirfield.modelling.train import train

            training = job.run(lambda: train(project, target, limits=parse_limits(limits), **choices))
            if training is None:
                return None
            path = unused_path(project.parent, f"{project.stem}-{target}", SUFFIX)
            training.model.save(path)
            return training, ModelFile(path, training.model)

        return work

    def _finish(self, trained: "tuple[Training, ModelFile] | None") -> None:
        if self._job and self._job.stopped and trained is None:
            self.tell("Stopped. Nothing was saved.")
        self._job, self._trained = None, trained
        if trained:
            self.add_class("trained")
            self.findings.show(trained[0], trained[1].path)
        self._show_idle()

    def _show_progress(self, doing: str, share: float) -> None:
        if self._job is None:
            return
        lines = plain(doing, "bold"), progress_line(share, f"{share:.0%}"), keys(("Esc", "stop"))
        self.board.show(Card(title="Training", tone="asking", lines=lines))

    def _show_idle(self) -> None:
        if self._job:
            return
        if self._target.value:
            what = "The method 'auto' tries many, and keeps the best."
            how = keys(("Tab", "next field"), ("← →", "change"), ("Enter", "train"))
        else:
            what = "No sample in this project has a label or a lab value yet."
            how = keys(("F3", "measures known samples"), ("F4", "adds labels and lab values"))
        self.board.show(Card(title="Build a model", lines=(plain(what, "bold"), how)))

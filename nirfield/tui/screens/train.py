from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import BindingType

from nirfield.errors import USER_ERRORS
from nirfield.tui.cards import progress_line
from nirfield.tui.dialogs.authenticity import Roles, roles_dialog
from nirfield.tui.dialogs.exclude import Exclusions, exclusions_dialog
from nirfield.tui.dialogs.picker import Choice, Picker
from nirfield.tui.job import Job
from nirfield.tui.model_files import SUFFIX, ModelFile, entries_near, models_near, unused_path
from nirfield.tui.model_picker import model_choices, model_picker
from nirfield.tui.model_work import Outcome, report_page, train_model, validate_model
from nirfield.tui.recipe_form import RecipeForm, target_kinds
from nirfield.tui.screens.page import Page, key
from nirfield.tui.style import keys, plain
from nirfield.tui.widgets.board import Board, Card
from nirfield.tui.widgets.findings import Findings
from nirfield_models.files import atomic_write
from nirfield_models.frozen.model import Model
from nirfield_models.kinds import Kind

T = TypeVar("T")


class TrainScreen(Page):
    ABOUT = (
        "Builds a model from the project's known samples, validates it on samples that it has not seen, and "
        "saves it beside the project under a new name. Tab moves between the fields, ← → change a choice, "
        "and Enter trains. Only the target is needed. Write limits as 3.2:3.8, or 3.2: or :3.8. 'Hold out' "
        "names a column, such as a batch, whose groups are validated whole. 'Range' is all that the model "
        "reads, as in 950:1350,1500:1650, and 'Preprocess' your own steps, as in snv,d1:15."
    )
    AUTO_FOCUS = "#target"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("ctrl+u", "use", "Use", "Check samples with this model"),
        key("ctrl+r", "report", "Report", "Write an HTML report beside the model"),
        key("ctrl+t", "pick_targets", "Targets", "Choose several targets, with their units and limits"),
        key("ctrl+l", "validate", "Validate", "Validate a saved model against known samples"),
        key("ctrl+b", "combine", "Combine", "Combine saved models, or change a model's name and limits"),
        key("ctrl+x", "exclude", "Exclude", "Exclude outliers, with a reason, and train again"),
        key("ctrl+g", "pick_roles", "", "Choose the genuine label and add adulterants, and train"),
        key("ctrl+f", "next_head", "", "Show the next target's figures"),
        key("escape", "stop", "", "Stop the work that is under way"),
        key("pageup", "scroll_findings(-1)", "", "Scroll the figures up"),
        key("pagedown", "scroll_findings(1)", "", "Scroll the figures down"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.form, self.board, self.findings = RecipeForm(), Board(), Findings()
        self._job: Job | None = None
        #: What the findings are of.
        self._shown: tuple[ModelFile, Outcome] | None = None
        #: Kept from one training to the next, until they are taken back.
        self._exclusions: Exclusions = {}

    def body(self) -> ComposeResult:
        yield from (self.form, self.board, self.findings)

    def on_screen_resume(self) -> None:
        self.reload()

    def reload(self) -> None:
        def offer(kinds: Mapping[str, Kind | None]) -> None:
            self.form.offer(kinds)
            self._show_idle()

        self.background(partial(target_kinds, self.shared.project), offer, "targets")

    def on_unmount(self) -> None:
        self.action_stop()

    def work(self, title: str, work: Callable[[], T], then: Callable[[T], object]) -> None:
        """`work` in a subprocess, with its progress on the board. If it is stopped, no `then` follows."""

        def show(doing: str, share: float) -> None:
            if self._job is job:
                lines = plain(doing, "bold"), progress_line(share, f"{share:.0%}"), keys(("Esc", "stop"))
                self.board.show(Card(title=title, tone="asking", lines=lines))

        def end(outcome: T | None = None) -> None:
            self._job = None
            self._show_idle()
            if job.stopped:
                self.tell("Stopped. Nothing was saved.")
            elif outcome is not None:
                then(outcome)

        if self._free():
            self._job = job = Job(self, show)
            self.remove_class("trained")
            show("Loading the methods", 0)
            self.background(partial(job.run_in_subprocess, work), end, otherwise=end)

    def save_model(self, stem: str, outcome: Outcome) -> None:
        """Beside the project, under the model's own name or else `stem`. Then show its findings."""

        def save() -> ModelFile:
            path = unused_path(self.shared.project.path.parent, outcome.model.name or stem, SUFFIX)
            outcome.model.save(path)
            return ModelFile(path, outcome.model)

        self.background(save, lambda saved: self.show_findings(f"Saved {saved.path.name}", saved, outcome))

    def show_findings(self, heading: str, file: ModelFile, outcome: Outcome) -> None:
        self._shown = file, outcome
        self.findings.show(heading, outcome.heads)
        self._show_idle()

    def pick_model(self, title: str, then: Callable[[ModelFile], object]) -> None:
        def chosen(path: str) -> None:
            self.background(partial(ModelFile.open, Path(path).expanduser()), then)

        def offer(choices: list[Choice]) -> None:
            self.choose(model_picker(title, choices, self._current()), chosen)

        if self._free():
            self.background(partial(model_choices, self.shared.project.path), offer, "models")

    def pick_data(self, title: str, note: str, then: Callable[[Path], object]) -> None:
        def offer(paths: list[Path]) -> None:
            listed = [Choice(str(project), "This project", "its known samples and confirmed checks")]
            others = (path for path in paths if path.suffix.lower() not in (SUFFIX, ".html"))
            listed += [Choice(str(path), str(path), "folder" * path.is_dir()) for path in others]
            picker = Picker(title, listed, own="a path", note=note)
            self.choose(picker, lambda path: then(Path(path).expanduser()))

        project = self.shared.project.path
        self.background(partial(entries_near, project), offer, "data")

    def on_field_entered(self) -> None:
        if self._job or not (targets := self.form.targets):
            return
        try:
            choices = self.form.choices() | {"exclude": _by_target(self._exclusions, targets)}
        except USER_ERRORS as error:
            self.app.post_message(self.shared.Failed(error))
            return
        project = self.shared.project.path
        save = partial(self.save_model, "-".join([project.stem, *targets]))
        self.work("Training", partial(train_model, project, targets, choices), save)

    def action_pick_targets(self) -> None:
        if self.form.targets and self._free():
            self.choose(self.form.targets_dialog(), self.form.pick)

    def action_pick_roles(self) -> None:
        if not (target := self.form.class_target):
            self.tell("Adulterants are tested for in a class. Choose a target that holds labels.")
            return

        def train(roles: Roles) -> None:
            self.form.roles[target] = roles
            self.on_field_entered()

        def offer(labels: Iterable[str]) -> None:
            self.choose(roles_dialog(sorted(set(labels)), self.form.roles.get(target, Roles())), train)

        if self._free():
            self.background(partial(self.shared.project.samples.values_of, target), offer, "labels")

    def action_exclude(self) -> None:
        heads = self._shown[1].heads if self._shown else ()
        outliers = {
            (each.head.target, sample): why for each in heads for sample, why in each.outliers.items()
        }
        listed = dict.fromkeys(self._exclusions, "excluded") | outliers
        if not (listed := {pair: why for pair, why in listed.items() if pair[0] in self.form.targets}):
            self.tell(
                "The last training found no outliers for this target." if heads else "Train a model first."
            )
        elif self._free():
            self.choose(exclusions_dialog(listed, self._exclusions), self._train_without)

    def action_validate(self) -> None:
        def validate(file: ModelFile, data: Path) -> None:
            show = partial(self.show_findings, f"{file.path.name} on {data.name}", file)
            self.work("Validating", partial(validate_model, file.model, data), show)

        note = "Samples with a label or a lab value. Those that the model was trained on are left out."
        self.pick_model(
            "Validate: the model",
            lambda file: self.pick_data("Validate: the data", note, partial(validate, file)),
        )

    def action_combine(self) -> None:
        from nirfield.tui.dialogs.combine import limits_dialog, models_dialog

        def save(model: Model) -> None:
            self.save_model("-".join(model.targets), Outcome.as_saved(model))

        def offer(files: list[ModelFile]) -> None:
            if files:
                self.choose(
                    models_dialog(files, self._current()), lambda m: self.choose(limits_dialog(m), save)
                )
            else:
                self.tell(f"No {SUFFIX} file is here. Train a model first, with Enter.")

        if self._free():
            self.background(partial(models_near, self.shared.project.path), offer, "models")

    def action_use(self) -> None:
        if self._shown is None:
            self.tell("Train a model first, with Enter.")
        elif self._free() and self.free_to_change():
            self.shared.use(self._shown[0])
            self.app.switch_screen("check")

    def action_report(self) -> None:
        if self._shown is None or not self._shown[1].report:
            self.tell("A report is of a training (Enter) or of a validation (Ctrl+L). Run one first.")
            return
        model, outcome = self._shown[0].path, self._shown[1]

        def write(page: str) -> str:
            path = unused_path(model.parent, model.stem, ".html")
            with atomic_write(path) as file:
                file.write(page.encode())
            return f"Saved {path}. Open it in a browser."

        report = partial(report_page, outcome.report)
        self.work("Writing the report", report, lambda page: self.background(partial(write, page), self.tell))

    def action_stop(self) -> None:
        if self._job:
            self._job.stop()

    def action_next_head(self) -> None:
        self.findings.next_head()

    def action_scroll_findings(self, by: int) -> None:
        self.findings.turn(by)

    def _train_without(self, exclusions: Exclusions) -> None:
        self._exclusions = exclusions
        self.on_field_entered()

    def _current(self) -> Path | None:
        file = self._shown[0] if self._shown else self.shared.chosen
        return file.path if file else None

    def _free(self) -> bool:
        self.tell("Wait for the work that is under way, or stop it with Esc." if self._job else "")
        return self._job is None

    def _show_idle(self) -> None:
        if self._job:
            return
        self.set_class(self._shown is not None, "trained")
        if self.form.targets:
            what = "The method 'auto' tries many, and keeps the best."
            how = keys(
                ("Tab", "next field"), ("← →", "change"), ("Enter", "train"), ("Ctrl+G", "adulterants")
            )
        else:
            what = "No sample in this project has a label or a lab value yet."
            how = keys(("F3", "measures known samples"), ("F4", "adds labels and lab values"))
        saved = keys(("Ctrl+L", "validates a saved model"), ("Ctrl+B", "combines saved models"))
        self.board.show(Card(title="Build a model", lines=(plain(what, "bold"), how, plain(""), saved)))


def _by_target(exclusions: Exclusions, targets: Sequence[str]) -> dict[str, Any]:
    return {
        target: [(sample, reason) for (own, sample), reason in exclusions.items() if own == target]
        for target in targets
    }

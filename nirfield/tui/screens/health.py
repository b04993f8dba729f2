from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import ClassVar

import numpy as np
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.widgets import Static

from nirfield.modelling.health import HeadHealth, model_health
from nirfield.tui.cards import model_line
from nirfield.tui.model_work import Outcome, transfer_model, update_model
from nirfield.tui.screens.page import Page, key
from nirfield.tui.screens.train import TrainScreen
from nirfield.tui.style import BAD, DOUBT, FAINT, GOOD, SERIES, keys, plain
from nirfield.tui.widgets.ledger import Ledger
from nirfield.tui.widgets.plot import Curve, Plot
from nirfield.tui.widgets.row import Row
from nirfield.wording.health import holding
from nirfield.wording.models import CHANGES, title
from nirfield_models.frozen.model import Model
from nirfield_models.monitoring.health import ACTION_LIMIT, WARNING_LIMIT, promised_error
from nirfield_models.monitoring.runs import gate_distance

_CHARTED = 60
_WHAT_COUNTS = "A check counts once its answer is known. For a file: F5, then Ctrl+L."


class HealthScreen(Page):
    ABOUT = (
        "Whether the chosen model still holds in this project. Its checks are compared with the lab values "
        "and confirmed classes that came later: import those with Ctrl+O, or confirm them on F7. The control "
        "chart has NIR minus lab, with warning and action limits. Without lab values it has each check's "
        "distance from the calibration. An update or a transfer saves a new model, and keeps this one."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        key("ctrl+u", "update", "Update", "Refit the model with this project's new known samples"),
        key("ctrl+b", "correct_bias", "Bias", "Correct only the model's bias, without its old samples"),
        key("ctrl+t", "transfer", "Transfer", "Adapt the model to another instrument"),
        key("ctrl+f", "next_head", "Target", "Show the next target's chart"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._model_line, self._standing = Static(), Static(id="standing")
        self._standing.border_title = "Does the model still hold?"
        self.plot, self._history = Plot(), Ledger("History", "")
        self._heads: list[HeadHealth] = []
        self._shown = 0

    def body(self) -> ComposeResult:
        yield Row(("Model", self._model_line))
        yield self._standing
        yield Horizontal(self.plot, self._history, classes="panes")

    def on_screen_resume(self) -> None:
        self.reload()

    def reload(self) -> None:
        chosen = self.shared.chosen
        self._model_line.update(model_line(chosen) if chosen else Text("none", FAINT))
        if chosen:
            self.background(
                partial(model_health, self.shared.project, chosen.model, _CHARTED), self._take, "health"
            )
        else:
            self._standing.update(keys(("F2", "and then"), ("Ctrl+O", "opens a model.")))
            self.plot.show("Control chart", [])

    def action_next_head(self) -> None:
        if self._heads:
            self._shown = (self._shown + 1) % len(self._heads)
            self._show()

    async def action_update(self) -> None:
        project = self.shared.project.path
        await self._derive(
            "Update: the samples",
            "It takes the model's old samples and new ones. This project's are always used: choose a file "
            "if some are not in it.",
            lambda model, data: partial(
                update_model, model, sorted({project.resolve(), data.resolve()}), False
            ),
        )

    async def action_correct_bias(self) -> None:
        await self._derive(
            "Bias: the new samples",
            "Four or more with lab values. A bias is corrected only if it is significant.",
            lambda model, data: partial(update_model, model, [data], True),
        )

    async def action_transfer(self) -> None:
        await self._derive(
            "Transfer: the known samples",
            "Ten to twenty, measured on the new instrument.",
            lambda model, data: partial(transfer_model, model, data),
        )

    async def _derive(
        self, asking: str, note: str, work: Callable[[Model, Path], Callable[[], Outcome]]
    ) -> None:
        """On the train screen, which shows the progress and then the new model's figures."""
        if (chosen := self.shared.chosen) is None:
            self.tell("Open a model first, on F2 with Ctrl+O.")
            return
        train = self.app.get_screen("train", TrainScreen)
        await self.app.switch_screen(train)
        save = partial(train.save_model, chosen.path.stem)
        train.pick_data(
            asking, note, lambda data: train.work(asking.split(":")[0], work(chosen.model, data), save)
        )

    def _take(self, heads: list[HeadHealth]) -> None:
        self._heads = heads
        self._shown = next((number for number, each in enumerate(heads) if each.alarm), 0)
        self._show()

    def _show(self) -> None:
        shown, several = self._heads[self._shown], len(self._heads) > 1
        lines = [plain(shown.alarm, f"bold {BAD}")] * bool(shown.alarm)
        lines += [_standing(each, several * ("▸ " if each is shown else "  ")) for each in self._heads]
        if not any(each.history.latest.samples for each in self._heads):
            lines.append(plain(_WHAT_COUNTS))
        self._standing.update(Text("\n").join(lines))
        self._standing.set_class(any(each.alarm for each in self._heads), "bad")
        self.plot.show(*_chart(shown))
        self._history.show(_history(shown))


def _standing(each: HeadHealth, mark: str) -> Text:
    health = each.history.latest
    words, colour = (
        ("ALARM", BAD) if each.alarm else (holding(each.history, health), GOOD if health.holds else FAINT)
    )
    return Text.assemble(plain(f"{mark}{title(each.history.head)}: ", "bold"), plain(words, colour))


def _chart(each: HeadHealth) -> tuple[str, list[Curve]]:
    head = each.history.head
    if head.classes or not np.isfinite(each.history.errors).any():
        name, points = "Gate distance of each check", np.array(list(map(gate_distance, each.recent)))
        limits = [(1.0, DOUBT, "limit"), (0.0, FAINT, "")]
    else:
        name, points, sigma = (
            f"NIR minus lab: {title(head)}",
            each.history.errors,
            promised_error(head.promised),
        )
        limits = [(0.0, FAINT, "")]
        for side in (-sigma, sigma):
            limits += [(WARNING_LIMIT * side, DOUBT, "warning"), (ACTION_LIMIT * side, BAD, "action")]
    points = points[-_CHARTED:]
    ends = np.array([0.0, max(len(points), 10) + 1])
    lines = [Curve(ends, np.full(2, level), colour, label) for level, colour, label in limits]
    return name, [*lines, Curve(np.arange(1.0, len(points) + 1), points, SERIES[0], joined=False)]


def _history(each: HeadHealth) -> list[list[Text]]:
    """Newest first: the days with known answers, and then the changes that made the model."""
    head, rows = each.history.head, []
    for day in reversed(each.history.by_day[-8:]):
        figure = f"{day.right or 0:.0%} right" if day.bias is None else f"bias {day.bias:+.2g}"
        rows.append(
            [plain(day.day), plain(f"n={day.samples}", FAINT), plain(figure, BAD * (day.holds is False))]
        )
    for step in reversed(head.ancestry):
        rows.append(
            [plain(CHANGES[step["change"]]), plain(f"n={step['samples']}", FAINT), plain(step["how"])]
        )
    return [*rows, [plain("Last fit"), plain(f"n={head.provenance['samples']}", FAINT), plain(head.method)]]

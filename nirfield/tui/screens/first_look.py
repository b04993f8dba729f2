from functools import partial
from typing import TYPE_CHECKING, BinaryIO, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from nirfield.errors import NirfieldError
from nirfield.text import counted
from nirfield.tui.screens.page import Page, key
from nirfield.tui.style import DOUBT, FAINT, plain
from nirfield.tui.widgets.plot import Curve, Plot
from nirfield.tui.widgets.row import Row
from nirfield.tui.widgets.selector import Selector

if TYPE_CHECKING:
    from nirfield.inspecting.spectra import FirstLook

_NOTHING = "nothing"


class FirstLookScreen(Page):
    """A view of the samples screen, which it stands in for until Esc."""

    ABOUT = (
        "The project's spectra before any model. The arrows change the view, and Tab goes to the column that "
        "colours it and to the mode. An outlier may be a bad measurement, or only a rare sample."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        key("escape", "app.switch_screen('samples')", "Back", "Back to the list of samples"),
        key("ctrl+s", "report", "Report", "Write all of this as a report"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._tab = "samples"
        self._view, self._colour, self._mode = (Selector(name, []) for name in ("view", "colour", "mode"))
        self.plot, self._findings = Plot(), Static("Looking at the spectra …")
        self._look: FirstLook | None = None

    def body(self) -> ComposeResult:
        yield Row(("View", self._view), ("Colour by", self._colour), ("Mode", self._mode))
        yield self.plot
        yield VerticalScroll(self._findings, id="record")

    def on_mount(self) -> None:
        for selector in (self._view, self._colour, self._mode):
            self.watch(selector, "value", self._draw, init=False)
        self.plot.show("", [])
        self.reload()

    def reload(self) -> None:
        def look() -> "FirstLook":
            from nirfield.inspecting.spectra import first_look

            if not (tables := self.shared.project.tables()):
                raise NirfieldError("There are no spectra yet. Measure on F3, or import with Ctrl+O.")
            return first_look(tables)

        self.background(look, self._offer, "look", otherwise=self._findings.update)

    def _offer(self, look: "FirstLook") -> None:
        self._look = None  # Each offer would draw, before the other is made.
        self._colour.offer([*(column.name for column in look.columns), _NOTHING])
        self._mode.offer([mode.name or "only one" for mode in look.modes])
        self._look = look
        self._draw()

    def _draw(self) -> None:
        if not (look := self._look):
            return
        mode = look.modes[self._mode.options.index(self._mode.value)]
        column = next((each for each in look.columns if each.name == self._colour.value), None)

        def drawn(view: str) -> tuple[list[str], str, list[Curve], Text]:
            from nirfield.inspecting.findings import mode_facts
            from nirfield.tui.first_look_curves import plots

            available = plots(mode)
            title, curves = available.get(view, available["Raw"])(column)
            lines = [plain(warning, DOUBT) for warning in look.warnings]
            lines += (
                Text.assemble((f"{name}: ", FAINT), plain(text)) for name, text in reversed(mode_facts(mode))
            )
            return list(available), title + " · SIMULATED" * look.simulated, curves, Text("\n").join(lines)

        def show(found: tuple[list[str], str, list[Curve], Text]) -> None:
            views, title, curves, findings = found
            self._view.offer(views)
            self.plot.show(title, curves)
            self._findings.update(findings)

        self.background(partial(drawn, self._view.value), show, "plot")

    def action_report(self) -> None:
        if not (look := self._look):
            return

        def write(file: BinaryIO, suffix: str) -> str:
            from nirfield.reports import first_look_report

            file.write(first_look_report(look).encode())
            return counted(look.samples, "sample")

        self.save("Write the first look", "One HTML file, with every view.", "first-look", (".html",), write)

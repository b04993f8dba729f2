from textual.containers import Horizontal

from nirfield.tui.widgets.ledger import Ledger
from nirfield.tui.widgets.plot import Plot

_LEAST_PLOT_HEIGHT, _LEAST_LEDGER_HEIGHT = 6, 3


class Panes(Horizontal):
    """Each is left out where a verdict of many answers leaves too little room to read it."""

    def __init__(self, plot: Plot, ledger: Ledger) -> None:
        super().__init__(plot, ledger, classes="panes")
        self._plot, self._ledger = plot, ledger

    def on_resize(self) -> None:
        self._plot.display = self.size.height >= _LEAST_PLOT_HEIGHT
        self.set_class(not self._plot.display, "without-plot")
        self._ledger.visible = self.size.height >= _LEAST_LEDGER_HEIGHT

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rich.text import Text
from textual_plot import HiResMode, PlotWidget

from nirfield.tui.style import plain
from nirfield_models.arrays import Floats

#: Over all curves, since each point is drawn in Python and a terminal has few to show.
_MOST_POINTS = 1200
_ROWS_A_TICK = 3
_COLUMNS_A_TICK = 9


class Curve(NamedTuple):
    x: Floats
    y: Floats
    colour: str
    #: Curves with one name share an entry in the legend.
    name: str = ""
    joined: bool = True


class Plot(PlotWidget, can_focus=False):
    """Curves with gaps where they are masked, and a legend in the border."""

    def __init__(self) -> None:
        super().__init__(allow_pan_and_zoom=False)
        self.curves: Sequence[Curve] = ()
        self.set_reactive(PlotWidget.margin_top, 0)
        self.set_reactive(PlotWidget.margin_bottom, 1)
        self.set_reactive(PlotWidget.margin_left, 7)

    def show(self, title: str, curves: Sequence[Curve]) -> None:
        if not self.query("#legend"):
            return  # The curves came as the screen was being left, and the library has lost its parts.
        self.curves = curves = [curve for curve in curves if np.isfinite(curve.y).any()]
        colours = {curve.name: curve.colour for curve in curves if curve.name}
        self.border_title = plain(title)
        self.border_subtitle = Text(" ").join(plain(f"■ {name}", colour) for name, colour in colours.items())
        self.set_class(not curves, "empty")
        self.clear()
        for curve in curves:
            step = -(-sum(len(each.x) for each in curves) // _MOST_POINTS)
            x, y = curve.x[::step], curve.y[::step]
            if not curve.joined:
                self.scatter(x, y, marker="•", marker_style=curve.colour)
                continue
            # The library would draw a line across a gap.
            for part in np.split(np.arange(len(y)), np.flatnonzero(np.diff(np.isfinite(y))) + 1):
                self.plot(x[part], y[part], curve.colour, HiResMode.BRAILLE)
        self._scale()

    def on_resize(self) -> None:
        self._scale()

    def _scale(self) -> None:
        if not self.curves:
            self.set_xticks([])
            self.set_yticks([])
            return
        x = _span([curve.x[np.isfinite(curve.y)] for curve in self.curves], margin=0.005)
        y = _span([curve.y for curve in self.curves], margin=0.05)
        self.set_xlimits(*x)
        self.set_ylimits(*y)
        # The frame would cut a label at the very end, and show 2500 as 250.
        room = 2 * (x[1] - x[0]) / max(self.size.width, _COLUMNS_A_TICK)
        self.set_xticks(_ticks(x[0], x[1] - room, self.size.width // _COLUMNS_A_TICK))
        self.set_yticks(_ticks(*y, self.size.height // _ROWS_A_TICK))


def _span(arrays: Sequence[Floats], margin: float) -> tuple[float, float]:
    values = np.concatenate(arrays)
    values = values[np.isfinite(values)]
    low, high = values.min(), values.max()
    room = margin * (high - low) or 0.5
    return float(low - room), float(high + room)


def _ticks(low: float, high: float, most: int) -> list[float]:
    """The most round numbers that there is room for, and two at least."""
    decade = 10.0 ** np.floor(np.log10(high - low))
    steps = decade * np.array([0.1, 0.2, 0.5, 1, 2, 5])
    rows = [step * np.arange(np.ceil(low / step), high / step) + 0.0 for step in steps]
    rows = [row for row in rows if len(row) >= 2]
    return [float(tick) for tick in next((row for row in rows if len(row) <= most), rows[-1])]

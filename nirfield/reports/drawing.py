"""The house style of charts, and the few shapes that several of them share."""

import threading
import warnings
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from nirfield.reports.page import Chart, Key, visible
from nirfield_models.arrays import Array, Floats
from nirfield_models.frozen.inputs import ModeInput

INK, GREY, BLUE, RED, AMBER, SHADE = "#1c2430", "#8b95a3", "#1f63a8", "#c4322b", "#d98a00", "#ffedb8"
#: For a sample that has no class or value, and for curves in the background.
BLANK = "#c9ced6"
CHOSEN = Key("chosen", RED, "○")

#: The first six stay apart for the colour-blind.
_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#5b3a9e", "#7a7f1f"),
    *("#1c2430", "#8c564b", "#e7298a", "#7fc93a", "#12838f", "#9aa3af", "#b69cf0", "#8f1030"),
)
_MARKERS = (("o", "●"), ("s", "■"), ("^", "▲"), ("D", "◆"), ("v", "▼"))
#: Viridis without its yellow, which would vanish against the shading.
_BY_VALUE = ListedColormap(matplotlib.colormaps["viridis"](np.linspace(0, 0.85)))
_WIDTH_INCHES = 7.4
_LONGEST_NAME = 24
#: More marks than this are smaller as pixels than as shapes.
_MOST_MARKS = 1000

_STYLE: dict[str, Any] = {
    # Text stays text, and the browser finds a font for any script.
    "svg.fonttype": "none",
    "svg.hashsalt": "nirfield",
    "text.parse_math": False,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 7.5,
    "text.color": INK,
    "axes.titlesize": 8,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    # Spares a measurement of every tick label, which is much of a layout's time.
    "axes.titley": 1.0,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "lines.linewidth": 1.0,
    "lines.markersize": 3.5,
    "lines.markeredgewidth": 0,
}
_DRAWING = threading.Lock()


@contextmanager
def house_style() -> Iterator[None]:
    """Charts are made inside this. Matplotlib's settings are global, so threads take turns."""
    with _DRAWING, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        yield


def panels(columns: int = 1, rows: int = 1, height: float = 2.4, **layout: Any) -> tuple[Figure, list[Axes]]:
    """A figure as wide as the page, and its axes in reading order. `height` is a row's, in inches."""
    figure = Figure((_WIDTH_INCHES, min(rows * height, 8.5)), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False, **layout).flat)


def mode_panels(modes: Sequence[ModeInput], height: float = 2.4) -> tuple[Figure, list[Axes]]:
    """One titled panel a mode, up to three in a row."""
    columns = 2 if len(modes) == 4 else min(len(modes), 3)
    figure, axes = panels(columns, -(-len(modes) // columns), height)
    for spare in axes[len(modes) :]:
        spare.remove()
    for ax, mode in zip(axes, modes, strict=False):
        ax.set_title(short(mode.name))
    return figure, axes[: len(modes)]


def chart(figure: Figure, title: str, caption: str, legend: Sequence[Key] = ()) -> Chart:
    for ax in figure.axes:
        if sum(len(line.get_path()) for line in ax.lines if line.get_linestyle() == "None") > _MOST_MARKS:
            for line in ax.lines:
                line.set_rasterized(True)
    svg = BytesIO()
    figure.savefig(svg, format="svg", dpi=200, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return Chart(title, caption, f"data:image/svg+xml;base64,{b64encode(svg.getvalue()).decode()}", legend)


def short(name: str) -> str:
    """A user's text, fit for a chart. Long names tend to differ at their ends, so the middle goes."""
    name, half = visible(name), _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"


def with_unit(name: str, unit: str | None) -> str:
    return f"{name} ({short(unit)})" if unit else name


def axis_name(unit: str | None) -> str:
    return {"nm": "Wavelength (nm)", "cm-1": "Wavenumber (cm⁻¹)"}.get(
        unit or "", "Point" if unit else "Axis (unit unstated)"
    )


def colour(number: int) -> str:
    return _COLOURS[number % len(_COLOURS)]


def marker(number: int) -> tuple[str, str]:
    """As matplotlib names it, and as a character."""
    return _MARKERS[number % len(_MARKERS)]


def line_legend(names: Sequence[str]) -> list[Key]:
    return [Key(name, colour(number), "━") for number, name in enumerate(names)]


def value_scale(values: Floats) -> ScalarMappable:
    return ScalarMappable(Normalize(np.nanmin(values), np.nanmax(values)), _BY_VALUE)


def score_pairs(axes: Sequence[Axes], scores: Floats, names: Sequence[str], colours: Array) -> None:
    """The second score against the first, then the third against it. Without one, the samples in order."""
    # Drawn in the table's order, the last class would hide the others.
    order = np.random.default_rng(0).permutation(len(scores))
    for ax, up in zip(axes, (1, 2), strict=True):
        y, name = (scores[:, up], names[up]) if up < len(names) else (np.arange(len(scores)) + 1, "Sample")
        ax.scatter(
            scores[order, 0],
            y[order],
            12,
            colours[order],
            lw=0,
            alpha=0.85,
            rasterized=len(y) > _MOST_MARKS // 4,
        )
        ax.set(xlabel=names[0], ylabel=name)


def with_gaps(axis: Floats, values: Floats) -> tuple[Floats, Floats]:
    """With a NaN wherever the axis skips a masked range, so that nothing is drawn across it."""
    steps = np.diff(axis)
    beside = np.minimum(np.append(np.inf, steps)[:-1], np.append(steps, np.inf)[1:])
    gaps = np.flatnonzero(steps > 3 * beside)
    return np.insert(axis, gaps + 1, axis[gaps] + beside[gaps]), np.insert(values, gaps + 1, np.nan, axis=-1)


def heat_map(ax: Axes, x: Array, y: Array, values: Floats, **colours: Any) -> ScalarMappable:
    """`values` has a row for each of `y`, and a column for each of `x`."""
    x, values = with_gaps(x.astype(float), values)
    image: ScalarMappable = ax.pcolorfast(_edges(x), _edges(y), np.ma.masked_invalid(values), **colours)
    return image


def _edges(centres: Array) -> Floats:
    first, last = np.diff(centres)[[0, -1]] if len(centres) > 1 else (1, 1)
    extended = np.concatenate([[centres[0] - first], centres, [centres[-1] + last]])
    edges: Floats = (extended[1:] + extended[:-1]) / 2
    return edges


def colour_bar(
    figure: Figure, image: ScalarMappable, axes: Sequence[Axes], name: str, **options: Any
) -> None:
    figure.colorbar(image, ax=axes, label=name, pad=0.02, aspect=25, **options).ax.spines[:].set_linewidth(0)


def log_ticks(axis: Axis) -> None:
    """Plain numbers on a logarithmic axis whose limits are set, with 2 and 5 where there is room."""
    low, high = axis.get_view_interval()
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_locator(NullLocator())


def mark_choice(ax: Axes, x: float, y: float) -> None:
    ax.plot(x, y, "o", ms=7, mfc="none", mec=RED, mew=1.5, clip_on=False, zorder=5)

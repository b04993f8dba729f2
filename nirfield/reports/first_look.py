"""The report on spectra that have no model yet."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from nirfield.inspecting.findings import SIMULATED, columns_table, mode_facts, outliers_table, preprocessing
from nirfield.inspecting.spectra import Column, FirstLook, ModeLook
from nirfield.reports import drawing
from nirfield.reports.page import Chart, Key, Section, first_rows, render
from nirfield.text import counted
from nirfield_models.arrays import Floats
from nirfield_models.progress import track
from nirfield_models.words import some_of

_MOST_CURVES = 150
_MOST_COLUMNS = 8
#: With more classes, colours repeat, and a legend would mislead.
_MOST_IN_LEGEND = 16
_MOST_OUTLIERS = 30
_MOST_DRAWN_OUTLIERS = 6


def first_look_report(look: FirstLook, colour_by: Sequence[str] = ()) -> str:
    """Scores are drawn for each of `colour_by`, or the first few columns. The first colours the spectra."""
    columns = [look.column(name) for name in colour_by] or _telling(look.columns)
    with drawing.house_style():
        modes = [_section(mode, columns) for mode in track(look.modes, len(look.modes), "Drawing the report")]
    return render(
        "inspection.html",
        kind="First look",
        subject=some_of(look.sources, 3) or "spectra",
        byline=f"{counted(look.scans, 'scan')} of {counted(look.samples, 'sample')}",
        simulated=look.simulated,
        cautions=[SIMULATED] * look.simulated,
        notes=look.warnings,
        sections=[Section("Samples", tables=[columns_table(look)])] * bool(look.columns) + modes,
    )


def _telling(columns: Sequence[Column]) -> list[Column]:
    """Without names and remarks, and with room for the days and instruments, which come last."""
    grouping = [c for c in columns if c.kind == "quantity" or 1 < len(c.counts) <= len(c.known) / 2]
    others = [column for column in grouping if not column.target][: _MOST_COLUMNS // 2]
    return [column for column in grouping if column.target][: _MOST_COLUMNS - len(others)] + others


def _section(mode: ModeLook, columns: Sequence[Column]) -> Section:
    charts = [_spectra(mode, next(iter(columns), None))]
    if mode.has_components:
        charts += [_scores(mode, column) for column in columns] or [_scores(mode, None)]
    if mode.influence is not None:
        charts.append(_influence(mode, mode.influence))
    if mode.noise is not None:
        charts.append(_noise(mode, mode.noise))
    tables = [first_rows(outliers_table(mode), _MOST_OUTLIERS)]
    return Section(mode.name or "Spectra", facts=mode_facts(mode), charts=charts, tables=tables)


def _colours(
    figure: Figure, axes: Sequence[Axes], mode: ModeLook, column: Column | None
) -> tuple[Any, list[Key]]:
    """One colour a sample, and their legend. A quantity gets a colour bar."""
    if column is None:
        return to_rgba_array([drawing.BLUE] * len(mode.samples)), []
    cells = column.of(mode.samples)
    if column.kind == "quantity":
        scale = drawing.value_scale(np.array(list(column.known.values())))
        drawing.colour_bar(figure, scale, axes, drawing.short(column.name))
        colours, blank, legend = scale.to_rgba(cells), np.isnan(cells), []
    else:
        labels, blank = list(column.counts), cells == ""
        colours = to_rgba_array(list(map(drawing.colour, range(len(labels)))))[np.searchsorted(labels, cells)]
        legend = [
            Key(label, drawing.colour(n)) for n, label in enumerate(labels) if len(labels) <= _MOST_IN_LEGEND
        ]
    colours[blank] = to_rgba_array(drawing.BLANK)
    return colours, legend + [Key("not stated", drawing.BLANK)] * bool(blank.any())


def _spectra(mode: ModeLook, column: Column | None) -> Chart:
    figure, axes = drawing.panels(min(len(mode.views), 2), -(-len(mode.views) // 2), height=2.1)
    colours, legend = _colours(figure, axes, mode, column)
    rows = np.random.default_rng(0).permutation(len(mode.samples))[:_MOST_CURVES]
    for ax, view in zip(axes, mode.views, strict=True):
        _curves(ax, mode, mode.viewed(view, rows), colours[rows], lw=0.5, alpha=0.8)
        ax.set_title(view)
    axes[0].set_ylabel((mode.measured.quantity or "value").capitalize())
    caption = (
        "Each sample's mean" if len(rows) == len(mode.samples) else f"The means of {len(rows)} random samples"
    )
    caption += f", coloured by {column.name}." if column else "."
    caption += " The derivatives are Savitzky-Golay, over 11 points." * (len(mode.views) > 2)
    return drawing.chart(figure, "Spectra", caption, legend)


def _curves(ax: Axes, mode: ModeLook, spectra: Floats, colours: Any, **style: Any) -> None:
    x, y = (np.insert(each, mode.breaks, np.nan, axis=-1) for each in (mode.axis, spectra))
    lines = list(np.stack(np.broadcast_arrays(x, y), axis=-1))
    ax.add_collection(LineCollection(lines, colors=colours, rasterized=True, **style))
    ax.set(xlabel=drawing.axis_name(mode.measured.unit), xmargin=0)
    ax.autoscale_view()


def _scores(mode: ModeLook, column: Column | None) -> Chart:
    figure, axes = drawing.panels(2, height=2.4)
    colours, legend = _colours(figure, axes, mode, column)
    names = [f"PC {n} ({100 * share:.1f} %)" for n, share in enumerate(mode.components.explained, 1)]
    drawing.score_pairs(axes, mode.components.scores, names, colours)
    caption = f"One mark a sample, {preprocessing(mode)}."
    if column and column.kind == "class" and len(column.counts) > _MOST_IN_LEGEND:
        caption += f" Colours repeat among its {len(column.counts)} classes."
    return drawing.chart(figure, "PCA scores" + (f" by {column.name}" if column else ""), caption, legend)


def _influence(mode: ModeLook, distances: Floats) -> Chart:
    figure, (left, right) = drawing.panels(2, height=2.5)
    worst = distances.max(axis=0)
    named = np.argsort(-worst, kind="stable")[: min(len(mode.outliers), _MOST_DRAWN_OUTLIERS)]
    colours = list(map(drawing.colour, range(len(named))))
    left.plot(*distances.clip(1e-3), "o", c=drawing.GREY, alpha=0.6)
    for row, colour in zip(named, colours, strict=True):
        left.plot(*distances[:, row].clip(1e-3), "o", c=colour, ms=5)
    left.set(xscale="log", yscale="log", xlabel="Score distance", ylabel="Spectral residual")
    for axis, line in ((left.xaxis, left.axvline), (left.yaxis, left.axhline)):
        line(1, c=drawing.INK, lw=0.7, ls="--")
        drawing.log_ticks(axis)
    usual = np.flatnonzero(worst <= 1)
    _curves(right, mode, mode.means[usual[:: len(usual) // _MOST_CURVES + 1]], drawing.BLANK, lw=0.5)
    _curves(right, mode, mode.means[named], colours, lw=0.9)
    right.set_ylabel((mode.measured.quantity or "value").capitalize())
    caption = (
        "Each sample's distance from the others, within their principal components and off them, as a "
        "share of the dashed limit (left). The worst outliers among the other spectra (right). An outlier "
        "may be a bad measurement, or a rare sample that a model needs: look before you exclude it."
    )
    legend = [Key(str(sample), colour) for sample, colour in zip(mode.samples[named], colours, strict=True)]
    return drawing.chart(figure, "Outliers", caption, legend)


def _noise(mode: ModeLook, noise: Floats) -> Chart:
    figure, (ax,) = drawing.panels(height=2.0)
    curves = np.array([mode.means.std(axis=0), noise])
    legend = [Key("between samples", drawing.BLUE, "━"), Key("between a sample's scans", drawing.AMBER, "━")]
    _curves(ax, mode, curves, [key.colour for key in legend], lw=1.0)
    ax.set_ylabel("Standard deviation")
    if len(drawn := curves[curves > 1e-9 * curves.max()]):
        ax.set(yscale="log", ylim=(drawn.min() / 1.6, drawn.max() * 1.6))
        drawing.log_ticks(ax.yaxis)
    caption = (
        "Where the two come close, a single scan tells little about its sample. Repacking counts as noise."
    )
    return drawing.chart(figure, "Replicate noise", caption, legend)

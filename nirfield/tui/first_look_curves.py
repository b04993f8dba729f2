"""The views of a first look, as curves to plot."""

from collections.abc import Callable
from functools import partial

import numpy as np

from nirfield.inspecting.findings import preprocessing
from nirfield.inspecting.spectra import Column, ModeLook
from nirfield.tui.style import BAD, FAINT, SERIES
from nirfield.tui.widgets.plot import Curve
from nirfield_models.arrays import Floats, Indices

#: A title and its curves.
Drawn = tuple[str, list[Curve]]

_MOST_CURVES = 16
_MOST_OUTLIERS = 4
_LOW_TO_HIGH = ("#8c8cff", "#56b4e9", "#2fc49a", "#f0e442")


def plots(mode: ModeLook) -> dict[str, Callable[[Column | None], Drawn]]:
    """Each view that the mode allows, to be coloured by a column."""
    views: dict[str, Callable[[Column | None], Drawn]] = {v: partial(_spectra, mode, v) for v in mode.views}
    if mode.has_components and len(mode.components.explained) > 1:
        views["PCA scores"] = partial(_scores, mode)
    if mode.outliers:
        views["Outliers"] = lambda _: _outliers(mode)
    if (noise := mode.noise) is not None:
        views["Noise"] = lambda _: _noise(mode, noise)
    return views


def _groups(mode: ModeLook, column: Column | None) -> list[tuple[str, str, Indices]]:
    """The name, colour and samples of each class, or of each quarter of the values."""
    if column is None:
        return [("", SERIES[0], np.arange(len(mode.samples)))]
    cells = column.of(mode.samples)
    if column.kind == "class":
        blank = cells == ""
        named = enumerate(column.counts)
        groups = [(label, SERIES[n % len(SERIES)], np.flatnonzero(cells == label)) for n, label in named]
    else:
        blank = np.isnan(cells)
        quarters = zip(_LOW_TO_HIGH, np.array_split(np.argsort(cells)[: (~blank).sum()], 4), strict=True)
        groups = [
            ("{:.3g}-{:.3g}".format(*cells[rows[[0, -1]]]), c, rows) for c, rows in quarters if len(rows)
        ]
    return [group for group in [("", FAINT, np.flatnonzero(blank)), *groups] if len(group[2])]


def _curve(mode: ModeLook, values: Floats, colour: str, name: str = "") -> Curve:
    x = np.insert(mode.axis, mode.breaks, mode.axis[list(mode.breaks)])
    return Curve(x, np.insert(values, mode.breaks, np.nan), colour, name)


def _some(rows: Indices, most: int) -> Indices:
    return rows[:: -(-len(rows) // max(most, 1))]


def _spectra(mode: ModeLook, view: str, column: Column | None) -> Drawn:
    groups = _groups(mode, column)[:_MOST_CURVES]
    chosen = [
        (name, colour, row)
        for name, colour, rows in groups
        for row in _some(rows, _MOST_CURVES // len(groups))
    ]
    spectra = mode.viewed(view, np.array([row for *_, row in chosen]))
    curves = [_curve(mode, y, colour, name) for y, (name, colour, _) in zip(spectra, chosen, strict=True)]
    return f"{view}, {len(curves)} of {len(mode.samples):,} samples", curves


def _scores(mode: ModeLook, column: Column | None) -> Drawn:
    scores, (first, second) = mode.components.scores, 100 * mode.components.explained[:2]
    groups = _groups(mode, column)
    curves = [
        Curve(scores[rows, 0], scores[rows, 1], colour, name, joined=False) for name, colour, rows in groups
    ]
    return f"PC 2 ({second:.0f} %) against PC 1 ({first:.0f} %), {preprocessing(mode)}", curves


def _outliers(mode: ModeLook) -> Drawn:
    ids = [outlier.sample for outlier in mode.outliers]
    others = _some(np.flatnonzero(~np.isin(mode.samples, ids)), _MOST_CURVES // 2)
    curves = [_curve(mode, mode.means[row], FAINT) for row in others]
    for sample, colour in zip(ids[:_MOST_OUTLIERS], (BAD, *SERIES), strict=False):
        curves.append(_curve(mode, mode.means[mode.samples == sample][0], colour, sample))
    return "The worst outliers, among other samples", curves


def _noise(mode: ModeLook, noise: Floats) -> Drawn:
    return "Standard deviation between a sample's scans", [_curve(mode, noise, SERIES[1])]

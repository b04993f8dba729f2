"""The spectra of each mode, with the wavelengths that decide the answer."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import to_hex

from nirfield.reports import drawing
from nirfield.reports.page import Key, Section
from nirfield_models.arrays import Array, Floats
from nirfield_models.frozen.head import Head
from nirfield_models.frozen.inputs import ModeInput

_MOST_CURVES = 40
_MOST_CLASSES = 80


class ModeSpectra(NamedTuple):
    """Spectra on a mode's axis, and the class or value of each."""

    mode: ModeInput
    spectra: Floats
    truth: Array


def spectra_section(head: Head, modes: Sequence[ModeSpectra], whose: str) -> Section:
    figure, axes = drawing.panels(2, len(modes), height=2.5 if len(modes) == 1 else 2.0)
    truths = np.concatenate([each.truth for each in modes])
    if head.classes:
        names = [*head.classes, *sorted(set(truths.tolist()) - set(head.classes))][:_MOST_CLASSES]
        drawn = "The mean of each class among" if len(names) > 1 else f"Up to {_MOST_CURVES} spectra of"
        legend, what = drawing.line_legend(names), f"{drawn} {whose}"
    else:
        scale = drawing.value_scale(truths)
        name = drawing.with_unit(drawing.short(head.target), head.unit)
        drawing.colour_bar(figure, scale, axes, name)
        legend, what = [], f"Up to {_MOST_CURVES} spectra of {whose}, from the lowest value to the highest"

    shaded = False
    for (mode, spectra, truth), left, right in zip(modes, axes[::2], axes[1::2], strict=True):
        curves = _of_classes(spectra, truth, names) if head.classes else _spread(spectra, truth, scale)
        for colour, curve in curves:
            for ax, values in ((left, curve), (right, curve - mode.typical)):
                ax.plot(*drawing.with_gaps(mode.axis, values), c=colour, lw=0.7, rasterized=not head.classes)
        runs = head.provenance["wavelengths"].get(mode.name, [])
        left.set_title(drawing.short(mode.name) + ("" if runs else " (the model does without it)"))
        for ax, name in ((left, (mode.quantity or "value").capitalize()), (right, "Difference")):
            ax.set(xlabel=drawing.axis_name(mode.unit), ylabel=name)
            ax.margins(x=0)
            shaded |= shade_runs(ax, mode, runs)

    caption = f"{what}, on the usable range (left), and their difference from the calibration's mean (right)."
    if shaded:
        legend = [*legend, Key("wavelengths that decide the answer", drawing.SHADE, "█")]
        caption += " The gate reads all that is drawn."
    else:
        caption += " The model reads all that is drawn."
    return Section("Spectra", charts=[drawing.chart(figure, "Spectra and wavelengths", caption, legend)])


def shade_runs(ax: Axes, mode: ModeInput, runs: Sequence[Sequence[float]]) -> bool:
    """Shade the chosen runs of points, and say whether there was a choice to show."""
    if not runs or runs == [[mode.axis[0], mode.axis[-1]]]:
        return False
    spans = [(first, last - first) for first, last in runs]
    ax.broken_barh(spans, (0, 1), transform=ax.get_xaxis_transform(), color=drawing.SHADE, lw=0.8, zorder=0)
    return True


def _of_classes(spectra: Floats, truth: Array, names: Sequence[str]) -> list[tuple[str, Floats]]:
    """Their means. A lone class's mean is the calibration's, so that shows its spectra."""
    if len(names) == 1:
        return [(drawing.colour(0), each) for each in spectra[:: -(-len(spectra) // _MOST_CURVES)]]
    return [
        (drawing.colour(number), spectra[truth == name].mean(axis=0))
        for number, name in enumerate(names)
        if name in truth
    ]


def _spread(spectra: Floats, truth: Array, scale: ScalarMappable) -> list[tuple[str, Floats]]:
    ranks = np.linspace(0, len(truth) - 1, min(len(truth), _MOST_CURVES)).round().astype(int)
    rows = np.argsort(truth)[ranks]
    return list(zip(map(to_hex, scale.to_rgba(truth[rows])), spectra[rows], strict=True))

"""The milk paper's figures: discriminant scores and fuzzy memberships."""

from itertools import product

import numpy as np

from nirfield.modelling.train import TrainedHead
from nirfield.reports import drawing
from nirfield.reports.page import Chart, Key
from nirfield_models.discriminant.finlda import FiNLDA
from nirfield_models.discriminant.scatter import Discriminant

_MOST_NAMED = 40


def scores(trained: TrainedHead, found: dict[int, Discriminant]) -> Chart:
    _, prepared = trained.prepared.preprocessed(trained.head.provenance["recipe"]["preprocess"])
    names, classes = prepared.class_names, prepared.classes
    firsts = (0, 2) if len(names) > 4 else (0,)
    figure, axes = drawing.panels(len(firsts), len(found), height=3.0 if len(found) == 1 else 2.2)
    for ax, (mode, first) in zip(axes, product(found, firsts), strict=True):
        projected = trained.fit.estimators[mode][:-1].transform(prepared.measurements[mode].means)[:, first:]
        if not projected.size:  # A few bands allow fewer discriminants than the classes would.
            ax.remove()
            continue
        several = projected.shape[1] > 1
        x, y = projected[:, 0], projected[:, 1] if several else np.arange(1, len(projected) + 1)
        for number in range(len(names)):
            own = classes == number
            ax.plot(x[own], y[own], drawing.marker(number)[0], c=drawing.colour(number), alpha=0.8, ms=4)
        ax.set(
            xlabel=f"Discriminant {first + 1}", ylabel=f"Discriminant {first + 2}" if several else "Spectrum"
        )
        ax.set_title("" if first else drawing.short(prepared.inputs[mode].name))
    caption = "The training spectra, in the space where their nearest neighbours are sought."
    if len(names) > 1 + 2 * len(firsts):
        caption += " Classes that overlap here may part along the further discriminants."
    legend = [Key(name, drawing.colour(n), drawing.marker(n)[1]) for n, name in enumerate(names)]
    return drawing.chart(figure, "Discriminant scores", caption, legend)


def memberships(trained: TrainedHead, found: dict[int, FiNLDA]) -> Chart:
    prepared = trained.prepared
    names = prepared.class_names
    figure, axes = drawing.panels(1, len(found), height=1.0 + 0.14 * min(len(names), _MOST_NAMED))
    for ax, (mode, finlda) in zip(axes, found.items(), strict=True):
        classes = prepared.classes.repeat(prepared.inputs[mode].replicates)
        grades = finlda.memberships_[np.argsort(classes, kind="stable")].T
        scans, rows = np.arange(1, len(classes) + 1), np.arange(len(names))
        image = drawing.heat_map(ax, scans, rows, grades, cmap="Blues", vmin=0, vmax=1)
        ax.vlines(np.cumsum(np.bincount(classes))[:-1] + 0.5, -0.5, len(names) - 0.5, drawing.GREY, lw=0.4)
        if len(names) <= _MOST_NAMED:
            ax.set_yticks(rows, map(drawing.short, names))
        ax.set(title=drawing.short(prepared.inputs[mode].name), xlabel="Training scans, by true class")
        ax.invert_yaxis()
    drawing.colour_bar(figure, image, axes, "Membership")
    caption = (
        "How much each scan belongs to each class; a column sums to 1. "
        "Dark blocks along the diagonal mean that scans lie near their own class's centre."
    )
    return drawing.chart(figure, "Fuzzy memberships", caption)

"""What a calibration reads in the spectra, whatever its method: coefficients, band relevance and scores."""

import numpy as np
from matplotlib.ticker import PercentFormatter

from nirfield.modelling.train import TrainedHead
from nirfield.reports import drawing
from nirfield.reports.page import Chart, Section
from nirfield_models.arrays import Floats
from nirfield_models.frozen.judges.quantity import Quantifier
from nirfield_models.frozen.steps import Step, in_blocks

#: The slopes of a model that is not linear are averaged over samples at these quantiles of the target.
_QUANTILES = (0.125, 0.375, 0.625, 0.875)
#: Of a finite difference, as a share of the spectra's spread.
_NUDGE = 1e-5
_BANDS = 20


def regression_section(trained: TrainedHead) -> Section | None:
    judge = trained.head.judge
    if not isinstance(judge, Quantifier):
        return None
    return Section("What the model reads", charts=[_coefficients(trained, judge), _scores(trained, judge)])


def slopes(step: Step, spectra: Floats, nudge: float) -> Floats:
    """For each of `spectra`, the change in the answer per unit of change at each point."""
    points = np.arange(spectra.shape[1])

    def nudged(spectrum: Floats) -> Floats:
        return in_blocks(
            lambda rows: step(spectrum + nudge * (points[rows, None] == points)), points.shape * 2
        )

    change: Floats = (np.array(list(map(nudged, spectra))) - step(spectra)[:, None]) / nudge
    return change


def _coefficients(trained: TrainedHead, judge: Quantifier) -> Chart:
    prepared, modes = trained.prepared, trained.head.inputs
    rows = np.argsort(prepared.truth)[(len(prepared.truth) * np.array(_QUANTILES)).astype(int)]
    figure, axes = drawing.panels(2, len(modes), height=2.2 if len(modes) == 1 else 1.7, width_ratios=(3, 2))
    linear = True
    for mode, member, own, left, right in zip(
        modes, judge.members, prepared.measurements, axes[::2], axes[1::2], strict=True
    ):
        spread = own.means.std(axis=0)
        each = slopes(member.step, own.means[rows], _NUDGE * spread.mean())
        coefficients = each.mean(axis=0)
        linear &= bool(np.abs(each - coefficients).max() <= 1e-4 * np.abs(coefficients).max())
        left.axhline(0, c=drawing.GREY, lw=0.6)
        left.plot(*drawing.with_gaps(mode.axis, coefficients), c=drawing.BLUE, lw=0.7)
        left.set(title=drawing.short(mode.name), ylabel="Coefficient")

        weights = (np.abs(each) * spread).sum(axis=0)
        bands = min(_BANDS, len(mode.axis))
        right.hist(mode.axis, bands, weights=weights / (weights.sum() or 1), color=drawing.BLUE, rwidth=0.85)
        right.set_ylabel("Relevance")
        right.yaxis.set_major_formatter(PercentFormatter(1, 0, " %"))
        right.locator_params("y", steps=[1, 2, 5, 10])
        for ax in (left, right):
            ax.set(xlabel=drawing.axis_name(mode.unit), xmargin=0)
    caption = (
        "The regression coefficients, on the spectra as measured (left)."
        if linear
        else "How far the answer moves per unit of change at each point of a measured spectrum (left). "
        f"The model is not linear in it, so this is the mean of {len(rows)} samples across the range."
    )
    caption += (
        " Relevance (right) is each band's share of coefficient size times the spectra's standard deviation."
    )
    return drawing.chart(figure, "Coefficients and band relevance", caption)


def _scores(trained: TrainedHead, judge: Quantifier) -> Chart:
    head, prepared = trained.head, trained.prepared
    figure, axes = drawing.panels(2, len(head.inputs), height=2.6 if len(head.inputs) == 1 else 1.9)
    scale = drawing.value_scale(prepared.truth)
    factors = []
    for mode, member, own, left, right in zip(
        head.inputs, judge.members, prepared.measurements, axes[::2], axes[1::2], strict=True
    ):
        scores = member.leverage.step(own.means)
        factors.append(f"{scores.shape[1]}" + f" in {mode.name}" * bool(mode.name))
        names = [f"Factor {number + 1}" for number in range(scores.shape[1])]
        drawing.score_pairs((left, right), scores, names, scale.to_rgba(prepared.truth))
        left.set_title(drawing.short(mode.name))
    drawing.colour_bar(figure, scale, axes, drawing.with_unit(drawing.short(head.target), head.unit))
    caption = (
        f"The training samples on the first factors of a PLS of the whole range (factors: "
        f"{', '.join(factors)}). A sample far from the others has high leverage, and a cluster may be "
        "another batch or instrument."
    )
    return drawing.chart(figure, "PLS scores", caption)

"""How the model's answers compare with the known classes or values."""

import numpy as np
from matplotlib.axes import Axes

from nirfield.reports import drawing
from nirfield.reports.page import Chart, Confusion, Key, Section, first_rows
from nirfield.wording.models import Table, class_table, error_name
from nirfield.wording.verdicts import headline
from nirfield_models.arrays import Floats, Mask
from nirfield_models.fitting.validation import Validation
from nirfield_models.frozen.head import Head

_WIDEST_MATRIX = 30
_MOST_MISSES = 25
_LARGEST_ERRORS = 8


def performance_section(head: Head, validation: Validation, title: str = "Validation") -> Section:
    figures = validation.figures
    text = f"{figures['samples']} samples: {validation.design}."
    if not head.classes:
        charts = [_predicted_against_reference(head, validation)]
        if len(head.inputs) > 1:
            charts.append(_mdw_weights(head, validation))
        return Section(title, text, charts=charts, tables=[_largest_errors(head, validation)])
    fits = 1 < len(head.classes) <= _WIDEST_MATRIX
    return Section(
        title,
        text,
        confusion=Confusion(head.classes, figures["confusion"]) if fits else None,
        tables=[class_table(figures, head.classes), _misses(validation)],
    )


def plot_samples(ax: Axes, x: Floats, y: Floats, given_a_value: Mask) -> list[Key]:
    ax.plot(x[given_a_value], y[given_a_value], "o", c=drawing.BLUE, alpha=0.7)
    ax.plot(x[~given_a_value], y[~given_a_value], "^", c=drawing.AMBER, ms=4.5)
    return [Key("got a value", drawing.BLUE), Key("got no value", drawing.AMBER, "▲")]


def _misses(validation: Validation) -> Table:
    """Wrong verdicts first, since people act on those."""
    wrong, trusted = (validation.answers != validation.truth) | ~validation.scored, validation.trusted
    rightly_refused = ~trusted & ~validation.scored & validation.judged
    rows = []
    for row in np.lexsort((~wrong, ~trusted)):
        result = validation.results[row]
        if (wrong[row] or not trusted[row]) and not rightly_refused[row]:
            verdict = "WRONG" if trusted[row] else headline(result)
            rows.append([result.sample, str(validation.truth[row]), verdict, result.reason])
    header = ["Sample", "Class", "Verdict", "Reason"]
    return first_rows(Table("Samples named wrongly or not at all", header, rows), _MOST_MISSES)


def _largest_errors(head: Head, validation: Validation) -> Table:
    errors = validation.answers - validation.truth
    rows = [
        [
            validation.results[row].sample,
            f"{validation.truth[row]:.5g}",
            f"{validation.answers[row]:.5g}",
            f"{errors[row]:+.3g}",
            "yes" if validation.trusted[row] else "no",
        ]
        for row in np.argsort(-np.abs(errors))[: min(_LARGEST_ERRORS, validation.scored.sum())]
    ]
    header = ["Sample", "Reference", "Predicted", "Error", "Got a value"]
    return Table(drawing.with_unit("Largest errors", head.unit), header, rows)


def _predicted_against_reference(head: Head, validation: Validation) -> Chart:
    figure, (fit, residuals) = drawing.panels(2, height=3.1)
    truth, answers, unit = validation.truth, validation.answers, head.unit
    for ax, y, name in ((fit, answers, "Predicted"), (residuals, answers - truth, "Error")):
        legend = plot_samples(ax, truth, y, validation.trusted)
        ax.set(xlabel=drawing.with_unit("Reference", unit), ylabel=drawing.with_unit(name, unit))
    ends = min(fit.get_xlim() + fit.get_ylim()), max(fit.get_xlim() + fit.get_ylim())
    fit.plot(ends, ends, c=drawing.GREY, lw=0.8, zorder=1)
    fit.set(xlim=ends, ylim=ends)
    residuals.axhline(0, c=drawing.GREY, lw=0.8, zorder=1)
    for side in (-1, 1):
        residuals.axhline(2 * side * validation.figures["rmsep"], c=drawing.GREY, lw=0.8, ls="--", zorder=1)
    caption = (
        "An error is predicted minus reference. The solid lines are perfect agreement, and the dashed ones "
        f"twice the {error_name(validation.figures)}, which also counts the samples that got no value."
    )
    return drawing.chart(figure, "Predicted against reference, and residuals", caption, legend)


def _mdw_weights(head: Head, validation: Validation) -> Chart:
    figure, (shares, errors) = drawing.panels(2, width_ratios=(2, 1))
    names = [mode.name for mode in head.inputs]
    colours = [drawing.colour(number) for number in range(len(names))]
    order = np.argsort(validation.truth, kind="stable")
    weights = np.nan_to_num([validation.of_mode(name, "weight")[order] for name in names])
    # A step needs both of its edges, so the last sample is given twice.
    steps = np.column_stack([weights, weights[:, -1]])
    shares.stackplot(np.arange(len(order) + 1) + 0.5, steps, colors=colours, step="post", lw=0)
    shares.set(xlabel="Samples, by rising reference value", ylabel="Weight", ylim=(0, 1), xmargin=0)

    by_mode = validation.figures["rmsep_by_mode"]
    rmseps = np.array([*map(by_mode.get, names), validation.figures["rmsep"]], float)
    bars = errors.barh(range(len(rmseps)), rmseps, 0.6, color=[*colours, drawing.INK])
    errors.bar_label(bars, fmt="{:.3g}", padding=2)
    errors.set_yticks(range(len(bars)), [*map(drawing.short, names), "fused"])
    errors.set(xlabel=drawing.with_unit(error_name(validation.figures), head.unit), xmargin=0.25)
    errors.invert_yaxis()
    caption = (
        "Each mode's share in a sample's value, by Mahalanobis distance weighting (left); a gap is a "
        "sample that every mode rejected. The error of each mode alone, and of their fusion (right)."
    )
    legend = [Key(name, colour, "■") for name, colour in zip(names, colours, strict=True)]
    return drawing.chart(figure, "MDW weights", caption, legend)

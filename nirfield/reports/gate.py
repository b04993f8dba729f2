"""How far the validation samples lie from the gate's limit, and how many it rejects."""

import numpy as np
from matplotlib.axes import Axes

from nirfield.reports import drawing
from nirfield.reports.page import Chart, Key, Section, first_rows
from nirfield.reports.performance import plot_samples
from nirfield.reports.summary import OVERLAPS_AT_THE_TOP, overlaps
from nirfield.wording.models import Table, error_name, percent
from nirfield_models.arrays import Floats
from nirfield_models.fitting.validation import Validation
from nirfield_models.frozen.head import Head

#: Further in or out than this is drawn at the edge.
_DRAWN = (1e-2, 1e3)
_MOST_ROWS = 40
_MOST_PAIRS = 20


def gate_section(head: Head, validation: Validation) -> Section:
    modes = dict.fromkeys(mode for result in validation.results for mode in result.modes)
    distances = {mode: validation.of_mode(mode, "distance") for mode in modes}
    # One failed mode refuses a class, while a value needs only one mode that passes.
    deciding = (np.fmax if head.classes else np.fmin).reduce(list(distances.values())).clip(*_DRAWN)
    draw = _by_class if head.classes else _against_error
    rejected = percent(validation.figures["rejected"])
    allowed = percent(head.provenance["recipe"]["false_rejection"])
    just_past = "is inconclusive" if head.classes else "gets a wider interval"
    text = (
        "The gate checks that a spectrum is like those of the calibration. Its limit lets about "
        f"{allowed} of genuine samples fall outside. A sample just outside {just_past}, and one far outside "
        f"is rejected as unknown. Here {rejected} were rejected."
    )
    if modes.keys() != {mode.name for mode in head.inputs}:
        text += " In validation the search chose other modes than the saved model uses."
    tables = [_rates(distances, validation)] if len(modes) > 1 else []
    if len(pairs := overlaps(head.validation)) > OVERLAPS_AT_THE_TOP:
        rows = [[pair["label"], pair["passes_as"], percent(pair["share"])] for pair in pairs]
        title = "Similar classes, in the training samples"
        tables.append(
            first_rows(Table(title, ["Class", "Lies within the limits of", "Share"], rows), _MOST_PAIRS)
        )
    return Section("Gate", text, charts=[draw(head, validation, deciding)], tables=tables)


def _rates(distances: dict[str, Floats], validation: Validation) -> Table:
    rows = []
    for mode, each in distances.items():
        if len(own := each[validation.scored & np.isfinite(each)]):
            rows.append([mode, str(len(own)), percent((own > 1).mean()), f"{np.median(own):.2f}"])
    return Table("Each mode's gate", ["Mode", "Samples", "Beyond the limit", "Median distance"], rows)


def _distance_axis(ax: Axes, distances: Floats) -> None:
    low, high = np.nanmin(distances, initial=0.5) / 1.15, np.nanmax(distances, initial=2.0) * 1.15
    ax.set(xscale="log", xlim=(low, high), xlabel="Distance from the calibration (1 is the gate's limit)")
    drawing.log_ticks(ax.xaxis)
    ax.axvline(1, c=drawing.INK, lw=0.8, ls="--")


def _by_class(head: Head, validation: Validation, distances: Floats) -> Chart:
    known = validation.scored | ~validation.judged
    present = [name for name in head.classes if name in validation.truth[known]]
    groups = [(drawing.short(name), known & (validation.truth == name)) for name in present]
    groups = groups if len(groups) <= _MOST_ROWS else [("known classes", known)]
    groups += [("foreign or spiked", ~known)] * (not known.all())
    heights = np.argmax([members for _, members in groups], axis=0)
    heights = heights + np.random.default_rng(0).uniform(-0.25, 0.25, len(heights))

    figure, (ax,) = drawing.panels(height=0.9 + 0.19 * len(groups))
    right = known & (validation.answers == validation.truth)
    kinds = (
        (Key("named rightly", drawing.BLUE), "o", validation.trusted & right),
        (Key("given no name", drawing.AMBER, "▲"), "^", ~validation.trusted),
        (Key("named wrongly", drawing.RED, "■"), "s", validation.trusted & ~right),
    )
    for key, marker, members in kinds:
        ax.plot(distances[members], heights[members], marker, c=key.colour, alpha=0.8, ms=4)
    ax.set_yticks(range(len(groups)), [name for name, _ in groups])
    ax.set_ylim(len(groups) - 0.5, -0.5)
    ax.hlines(np.arange(1, len(groups)) - 0.5, *_DRAWN, drawing.GREY, lw=0.25)
    _distance_axis(ax, distances)
    caption = "Each sample, in the row of its true class, at its distance from the class that was named."
    if len(head.inputs) > 1:
        caption += " Of several modes, the furthest counts."
    return drawing.chart(figure, "Distances", caption, [key for key, *_ in kinds])


def _against_error(head: Head, validation: Validation, distances: Floats) -> Chart:
    figure, (ax,) = drawing.panels(height=2.2)
    legend = plot_samples(ax, distances, np.abs(validation.answers - validation.truth), validation.trusted)
    ax.set_ylabel(drawing.with_unit("Size of the error", head.unit))
    _distance_axis(ax, distances)
    caption = "Each sample's error against its distance."
    if (~validation.trusted & (distances <= 1)).any():
        caption += " Those rejected within the limit lie outside the calibrated range, or have bad scans."
    if len(head.inputs) > 1:
        caption += " Of several modes, the nearest counts."
    if (accepted := validation.figures["rmsep_accepted"]) is not None:
        caption += (
            f" The {error_name(validation.figures)} of those that got a value is {accepted:.3g} {head.unit}"
        )
        caption = caption.rstrip() + "."
    return drawing.chart(figure, "Distances", caption, legend)

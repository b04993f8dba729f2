"""Whether a head still holds, and its control chart."""

import numpy as np

from nirfield.reports import drawing
from nirfield.reports.page import Chart, Key, Section
from nirfield.wording.health import day_table, health_facts
from nirfield_models.monitoring.health import ACTION_LIMIT, WARNING_LIMIT, promised_error
from nirfield_models.monitoring.history import History

_MOST_DATES = 8


def health_section(history: History) -> Section:
    charted = any(history.days) and not history.head.classes and np.isfinite(history.errors).any()
    return Section(
        "Does the model still hold?",
        "The tests are informed by ISO 12099. A departure counts if it is both significant and large.",
        facts=health_facts(history),
        charts=[_control_chart(history)] if charted else [],
        tables=[day_table(history)],
    )


def _control_chart(history: History) -> Chart:
    figure, (ax,) = drawing.panels(height=2.8)
    errors, sigma = history.errors, promised_error(history.head.promised)
    places = np.arange(len(errors))
    passed = np.digitize(np.abs(errors), [WARNING_LIMIT * sigma, ACTION_LIMIT * sigma])
    legend = [
        Key("inside the warning limits", drawing.BLUE),
        Key("past a warning limit", drawing.AMBER, "▲"),
        Key("past an action limit", drawing.RED, "■"),
    ]
    for zone, (key, marker) in enumerate(zip(legend, "o^s", strict=True)):
        ax.plot(places[passed == zone], errors[passed == zone], marker, c=key.colour, alpha=0.75)
    ax.axhline(0, c=drawing.GREY, lw=0.8, zorder=1)
    for side in (-sigma, sigma):
        ax.axhline(WARNING_LIMIT * side, c=drawing.AMBER, lw=0.8, ls="--", zorder=1)
        ax.axhline(ACTION_LIMIT * side, c=drawing.RED, lw=0.8, zorder=1)

    starts = np.flatnonzero(np.append(True, history.days[1:] != history.days[:-1]))
    given = np.add.reduceat(np.isfinite(errors), starts, dtype=float)
    means = np.add.reduceat(np.nan_to_num(errors), starts) / np.where(given > 0, given, np.nan)
    ax.hlines(means, starts - 0.5, np.append(starts[1:], len(errors)) - 0.5, drawing.INK, lw=1.4, zorder=3)
    labelled = [starts[0]]
    for start in starts:
        labelled += [start] * int(start - labelled[-1] >= len(errors) / _MOST_DATES)
    ax.set_xticks(labelled, [drawing.short(history.days[start]) for start in labelled])
    ax.set(xlabel="Samples, by day", ylabel=drawing.with_unit("NIR minus lab", history.head.unit))
    caption = (
        f"The samples that got a value. The warning limits are {WARNING_LIMIT}, and the action limits "
        f"{ACTION_LIMIT}, times the error that the model promised, which is {sigma:.3g}."
    )
    return drawing.chart(figure, "Control chart", caption, [*legend, Key("a day's mean", drawing.INK, "━")])

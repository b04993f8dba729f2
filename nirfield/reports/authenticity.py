"""What a class model catches: its closest pairs, its detection limits, and a challenge test."""

from collections.abc import Sequence

import numpy as np

from nirfield.reports import drawing
from nirfield.reports.page import Chart, Key, Section, first_rows
from nirfield.wording.authenticity import challenge_table, detection_table, selectivity_table
from nirfield_models.frozen.head import Head
from nirfield_models.frozen.judges.classes import Classifier
from nirfield_models.frozen.records import Challenge, Figures

_MOST_LIMITS = 120
_MOST_CHALLENGES = 100
_MOST_CURVES = 8
#: Of the level, between the marks of several adulterants at one level.
_SIDE_BY_SIDE = 0.03


def selectivity_section(head: Head) -> Section | None:
    text = (
        "Accuracy does not show how near a model is to a mistake. The lower a pair's distance, the sooner "
        "one passes for the other. These are the training samples."
    )
    table = selectivity_table(head.validation)
    return Section("Selectivity", text, tables=[table]) if table.rows else None


def detection_section(head: Head) -> Section | None:
    if not isinstance(judge := head.judge, Classifier):
        return None
    text = (
        "A sample that passes holds less of each adulterant than its limit, or is among the 5 % that are "
        "missed at that level. Of other adulterants, only what the gate notices is ruled out."
    )
    table = detection_table(head, _MOST_LIMITS)
    return Section(
        "What GENUINE rules out", text if table.rows else judge.rules_out(head.classes[0]), tables=[table]
    )


def challenge_section(figures: Figures) -> Section | None:
    if not (challenges := figures.get("challenge")):
        return None
    text = "Samples that should not pass. One is caught if it gets any verdict but a pass."
    spiked = [each for each in challenges if each["level"]]
    table = first_rows(challenge_table(figures), _MOST_CHALLENGES)
    return Section("Challenge test", text, charts=[_catch_rates(spiked)] if spiked else [], tables=[table])


def _catch_rates(spiked: Sequence[Challenge]) -> Chart:
    figure, (ax,) = drawing.panels(height=2.6)
    names = list(dict.fromkeys(each["name"] for each in spiked))[:_MOST_CURVES]
    for number, name in enumerate(names):
        own = [(c["level"], c["catch_rate"], c["low"], c["high"]) for c in spiked if c["name"] == name]
        levels, rate, low, high = np.array(own, float).T
        levels *= 1 + _SIDE_BY_SIDE * (number - (len(names) - 1) / 2)
        ax.vlines(levels, 100 * low, 100 * high, drawing.colour(number), lw=0.8, alpha=0.6)
        ax.plot(levels, 100 * rate, "o-", c=drawing.colour(number), ms=4)
    ax.axhline(95, c=drawing.INK, lw=0.8, ls="--")
    ax.set(xscale="log", xlabel="Level (%)", ylabel="Caught (%)", ylim=(-3, 103))
    drawing.log_ticks(ax.xaxis)
    caption = (
        "The bars are 95 % confidence limits. The detection limit is where a curve passes the dashed line."
    )
    legend = [Key(name, drawing.colour(number)) for number, name in enumerate(names)]
    return drawing.chart(figure, "Catch rate against level", caption, legend)

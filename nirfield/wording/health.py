"""Whether a head still holds, and what to do if it does not."""

from nirfield.wording.models import title
from nirfield.wording.tables import Table, percent
from nirfield_models.frozen.head import Head
from nirfield_models.monitoring.health import FEWEST_SAMPLES, Departure, Health, Remedy
from nirfield_models.monitoring.history import History
from nirfield_models.monitoring.runs import RUN, Run

HOLDS = {True: "yes", False: "NO", None: "cannot tell"}
_REMEDIES: dict[Remedy | None, str] = {
    "bias correction": "Update the model with these samples or, without its old ones, correct its bias.",
    "update": "Check the instrument and the known answers, and then update the model with these samples.",
    "transfer": "Transfer the model to this instrument.",
}


def departure(found: Departure, unit: str) -> str:
    match found.test:
        case "bias":
            return f"a bias of {found.found:+.3g} {unit}".rstrip()
        case "slope":
            return f"a slope of {found.found:.2f} (lab on NIR)"
        case "SEP":
            return f"{f'a SEP of {found.found:.3g} {unit}'.rstrip()} (promised: {found.promised:.3g})"
    what = {"coverage": "covered", "wrong names": "named wrongly", "rejected": "without an answer"}[
        found.test
    ]
    return f"{100 * found.found:.0f} % {what} (promised: {100 * found.promised:.0f} %)"


def departures(head: Head, health: Health) -> str:
    return " and ".join(departure(each, head.unit) for each in health.departures)


def remedy(health: Health) -> str:
    return _REMEDIES.get(health.remedy, "")


def health_facts(history: History) -> list[tuple[str, str]]:
    advice = remedy(history.health)
    return [("Holds", holding(history, history.health)), *[("Remedy", advice)] * bool(advice)]


def holding(history: History, health: Health) -> str:
    """The answer to whether it holds, with its grounds."""
    if health.holds is None:
        return (
            f"{HOLDS[None]}: it needs {FEWEST_SAMPLES} known samples with an answer, and has {health.samples}"
        )
    if health.holds:
        return f"{HOLDS[True]}: no significant and large departure in {health.samples} samples"
    which = "the latest " * (health is history.latest)
    return f"{HOLDS[False]}: {which}{health.samples} samples show {departures(history.head, health)}"


def alarm(head: Head, health: Health) -> str:
    return (
        f"'{title(head)}' no longer holds: the last {health.samples} known samples show "
        f"{departures(head, health)}. {remedy(health)}"
    )


def past_action_limit(head: Head) -> str:
    return (
        f"'{title(head)}' is out of control: two of the last three lab values are past the action limit. "
        "Check them and the instrument, and get more lab values."
    )


def suspect(run: Run) -> str:
    seen = (
        f"{run.refused} of the last {RUN} samples were refused"
        if run.of_refusals
        else f"The last {RUN} samples all lie further from the calibration than usual"
    )
    return f"{seen}: drift, or real counterfeits? Check a control sample, and record its known answer."


def day_table(history: History) -> Table:
    """Empty for a single day, whose figures are the whole's."""
    rows = []
    for day in history.by_day:
        figures = ["" if day.right is None else percent(day.right)]
        if not history.head.classes:
            figures += ["", ""] if day.bias is None else [f"{day.bias:+.3g}", f"{day.rmsep:.3g}"]
        holds = "" if day.holds is None else HOLDS[day.holds]
        rows.append([day.day, str(day.samples), str(day.answered), *figures, holds])
    names = ["Right"] if history.head.classes else ["Covered", "Bias", "RMSEP"]
    return Table("By day", ["Day", "Samples", "Answered", *names, "Holds"], rows * (len(rows) > 1))

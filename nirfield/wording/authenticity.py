"""What a class model catches, in words and small tables."""

from nirfield.text import counted
from nirfield.wording.tables import Table, percent
from nirfield_models.frozen.adulterants import Basis, DetectionLimit, rough
from nirfield_models.frozen.head import Head
from nirfield_models.frozen.judges.classes import Classifier
from nirfield_models.frozen.records import Figures
from nirfield_models.words import some_of

_BASES: dict[Basis, str] = {
    "measured": "measured on spiked samples",
    "extrapolation": "estimate, from spiked samples of other levels or classes",
    "linear mixing": "estimate, from linear mixing of spectra",
}
#: With fewer independent samples behind it, a limit is mostly Student's extrapolation.
_FEW = 15


def is_one_class(figures: Figures) -> bool:
    return len(figures.get("confusion", ())) == 1


def stopped(figures: Figures) -> float:
    """The share of genuine samples that did not pass at the first portion."""
    return figures["rejected"] + figures.get("inconclusive", 0) + figures.get("adulterated", 0)


def false_alarm_facts(figures: Figures) -> list[tuple[str, str]]:
    facts = []
    if "adulterated" in figures:
        total = f"{percent(stopped(figures))} of genuine samples were stopped in all"
        facts.append(("False alarms", f"{total}, and {percent(figures['adulterated'])} called adulterated"))
    if count := figures.get("independent_samples"):
        doubt = ", which is few: it is wide and uncertain, so add other lots" * (count < _FEW)
        facts.append(("The limit", f"rests on {count} independent samples or groups{doubt}"))
    return facts


def challenge_facts(figures: Figures) -> list[tuple[str, str]]:
    if not (count := figures.get("outsiders")):
        return []
    caught = count - figures["outsiders_accepted"]
    return [("Caught", f"{caught} of {count} foreign or spiked samples ({percent(caught / count)})")]


def challenge_table(figures: Figures) -> Table:
    rows = [
        [
            each["name"],
            "" if each["level"] is None else f"{each['level']:g} %",
            str(each["samples"]),
            percent(each["catch_rate"]),
            f"{100 * each['low']:.0f} to {100 * each['high']:.0f} %",
            str(each["adulterated"]),
        ]
        for each in figures.get("challenge", ())
    ]
    header = ["Samples of", "Level", "Samples", "Caught", "95 % limits", "Called adulterated"]
    return Table("Challenge test", header, rows)


def detection_limits(head: Head) -> list[tuple[str, DetectionLimit]]:
    """With each one's class: the named adulterants, and then the rest, the hardest to notice first."""
    if not (head.useful and isinstance(judge := head.judge, Classifier)):
        return []
    each = [(label, limit) for label in judge.classes for limit in judge.detection_limits(label)]
    return sorted(each, key=lambda pair: (not pair[1].named, -(pair[1].level or 2)))


def adulterant_facts(head: Head) -> list[tuple[str, str]]:
    named = head.judge.adulterants if isinstance(head.judge, Classifier) else ()
    each = (
        f"{a.name} (from {counted(len(a.levels), 'spiked sample' if a.levels.min() < 1 else 'pure sample')})"
        for a in named
    )
    return [("Adulterants", some_of(each, 10))] * bool(named)


def detection_cautions(head: Head) -> list[str]:
    pure = {
        limit.adulterant
        for _, limit in detection_limits(head)
        if limit.named and limit.basis == "linear mixing"
    }
    return [
        f"The limits for {some_of(sorted(pure))} assume linear mixing. In powders and turbid liquids the "
        "true ones can be many times higher: validate on spiked samples, or train with them."
    ] * bool(pure)


def detection_table(head: Head, most: int) -> Table:
    every = detection_limits(head)
    rows = [
        [label, limit.adulterant, rough(limit.level) if limit.level else "not even pure", _BASES[limit.basis]]
        for label, limit in every[:most]
    ]
    shown = f"; {most} of {len(every)}, named adulterants and the highest first" * (len(every) > most)
    title = f"Detection limits (the level that is stopped 95 % of the time{shown})"
    return Table(title, ["Class", "Adulterant", "Limit", "Basis"], rows)


def selectivity_table(figures: Figures) -> Table:
    rows = [
        [pair["label"], pair["other"], f"{pair['distance']:.2f}", percent(pair["share"])]
        for pair in figures.get("selectivity", ())
    ]
    header = ["Samples of", "Against the limits of", "Median distance", "Within the limits"]
    return Table("The closest pairs of classes (the limit is at a distance of 1)", header, rows)

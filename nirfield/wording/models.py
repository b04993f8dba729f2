"""A head and its validation in words and small tables, the same in the terminal and in reports."""

from collections.abc import Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any

from nirfield.text import counted
from nirfield.wording.authenticity import (
    adulterant_facts,
    challenge_facts,
    detection_cautions,
    false_alarm_facts,
    is_one_class,
    stopped,
)
from nirfield.wording.tables import Table as Table
from nirfield.wording.tables import percent as percent
from nirfield_models.frozen.head import Head
from nirfield_models.frozen.judges.quantity import Quantifier
from nirfield_models.frozen.records import Figures
from nirfield_models.frozen.spectra import describe_range
from nirfield_models.preprocessing.named import describe_steps
from nirfield_models.words import some_of

_PLURALS = {"instrument": "instruments", "batch": "batches", "lot": "lots", "day": "days"}

CHANGES = {"update": "Updated", "bias correction": "Corrected", "transfer": "Transferred"}
_COMPARED = {
    "across_instruments": "Instrument held out",
    "before_transfer": "Without transfer",
    "before_update": "Before the update",
}


def title(head: Head) -> str:
    return head.target + f" of {some_of(head.applies_to)}" * bool(head.applies_to)


def subject(head: Head) -> str:
    """Its title or, for a one-class model, the class that it passes."""
    return f"genuine {head.classes[0]}" if len(head.classes) == 1 else title(head)


def specification(head: Head) -> str:
    """Its limits, for each class that has its own. Empty if it has none."""
    labels = [limits.label for limits in head.judge.limits] if isinstance(head.judge, Quantifier) else []
    each = {label: head.judge.specification(label) for label in sorted(labels, key=lambda label: not label)}
    others = " for the others" if len(each) > 1 else ""
    return "; ".join(
        f"{words or 'none'}{f' for {label}' if label else others}"
        for label, words in each.items()
        if words or (label and head.judge.is_test)
    )


def tested_across(head: Head) -> str:
    tested = head.provenance["tested_across"]
    held_out = ", ".join(_PLURALS.get(name, f"values of '{name}'") for name in tested) or "samples"
    untested = ", ".join(plural for name, plural in _PLURALS.items() if name not in tested)
    return f"on {held_out} that it had not seen" + f"; not across {untested}" * bool(untested)


def cautions(head: Head) -> list[str]:
    """What anyone must know before acting on this model."""
    lines = []
    if not head.useful:
        lines.append(
            f"This model is of no use: in validation it did not clearly beat {head.judge.baseline}. "
            "It will call every sample unknown. Check the labels or lab values, or measure more samples."
        )
    elif head.validation["rejected"] > 0.5:
        lines.append(
            "In validation this model gave most samples no answer. Calibrate on more, and more varied, ones."
        )
    if head.simulated:
        lines.append("Trained on simulated data: these figures say nothing about real samples.")
    return lines + detection_cautions(head)


def head_facts(head: Head) -> list[tuple[str, str]]:
    facts = [("Model", f"{head.method} for '{subject(head)}', from {head.provenance['samples']} samples")]
    for mode in head.inputs:
        scans = f"{mode.replicates} scan{'s' * (mode.replicates > 1)}" + " with repacking" * head.repack
        text = f"{scans}, {describe_range(mode.axis, mode.unit)}"
        runs = head.provenance["wavelengths"][mode.name]
        if runs != [[mode.axis[0], mode.axis[-1]]]:
            text += "; the method uses " + some_of((f"{a:.6g}" + f"-{b:.6g}" * (a != b) for a, b in runs), 6)
        facts.append((f"Needs {mode.name}".strip(), text))
    if factors := head.provenance.get("factors"):
        facts.append(
            ("PLS factors", ", ".join(f"{count} in {m}".removesuffix(" in ") for m, count in factors.items()))
        )
    facts += adulterant_facts(head) + procedure_facts(head)
    facts += history(head)
    if limits := specification(head):
        facts.append(("Specification", limits))
    return [*facts, ("Tested", tested_across(head))]


def procedure_facts(head: Head) -> list[tuple[str, str]]:
    """What the user laid down: ranges, preprocessing and exclusions."""
    recipe, facts = head.provenance["recipe"], []
    if ranges := recipe.get("ranges"):
        listed = ", ".join(ranges)
        facts.append(
            ("Range", f"{listed}; the gate too reads only this, and misses an adulterant or fault outside it")
        )
    if steps := recipe.get("preprocess"):
        facts.append(("Preprocessing", describe_steps(steps)))
    if excluded := head.provenance.get("excluded"):
        each = (one["sample"] + f" ({one['reason']})" * bool(one["reason"]) for one in excluded)
        facts.append(("Excluded", some_of(each, 10)))
    return facts


def history(head: Head) -> list[tuple[str, str]]:
    """Each change that led to it, oldest first."""
    return [
        (
            CHANGES[step["change"]],
            f"from model {step['checksum'][:12]} with {counted(step['samples'], 'sample')}: {step['how']}",
        )
        for step in head.ancestry
    ]


def as_in_use(figures: Figures) -> Figures:
    """A head of several instruments answers on those alone, so their figures go first."""
    if "own_instruments" not in figures:
        return figures
    return {**figures, **figures["own_instruments"], "across_instruments": figures}


def validation_facts(figures: Figures, unit: str = "") -> list[tuple[str, str]]:
    figures = as_in_use(figures)
    if figures.get("outsiders") and not figures["samples"]:
        return [("Challenged with", figures["design"]), *challenge_facts(figures)]
    facts = [("Validated on", f"{counted(figures['samples'], 'sample')}: {figures['design']}")]
    if "other_modes" in figures:
        modes = some_of(figures["other_modes"])
        facts.append(("Other modes", f"the validation's fits used {modes}, unlike this model"))
    facts += _class_facts(figures) if "accuracy" in figures else _quantity_facts(figures, unit)
    if is_pooled(figures):
        facts.insert(1, ("", "the errors on those are pooled with the training set's, below"))
    else:
        facts.append(("Rejected", percent(figures["rejected"]) + " were called unknown"))
    if "wrong_inconclusive" in figures:
        facts += _further_portion_facts(figures) + false_alarm_facts(figures)
    if figures["bad_scans"]:
        facts.append(("Measure again", f"{figures['bad_scans']} of the samples"))
    if "by_measurement" in figures:
        facts.append(
            ("As in the field", "one set of scans at a time: " + in_brief(figures["by_measurement"], unit))
        )
    facts += _with_excluded(figures, unit)
    if "cross_validation" in figures:
        inner = figures["cross_validation"]
        facts.append(("Training set", f"{inner['design']}: {in_brief(inner, unit)}"))
        facts += _with_excluded(inner, unit)
    compared: Mapping[str, Any] = figures
    facts += [(name, in_brief(compared[key], unit)) for key, name in _COMPARED.items() if key in compared]
    for name, pairs in groupby(figures.get("overlaps", ()), itemgetter("label")):
        first, *others = pairs
        text = f"{100 * first['share']:.0f} % of {name} lie within the limits of {first['passes_as']}"
        shares = (f"{100 * pair['share']:.0f} % within those of {pair['passes_as']}" for pair in others)
        facts.append(("Similar classes", some_of([text, *shares], 3)))
    return facts


def is_pooled(figures: Figures) -> bool:
    """An updated calibration's figures, whose share rejected is the training set's alone."""
    return figures["design"].startswith("later ones")


def _with_excluded(figures: Figures, unit: str) -> list[tuple[str, str]]:
    if not (whole := figures.get("with_excluded")):
        return []
    return [("With exclusions", f"counting the excluded samples too: {in_brief(whole, unit)}")]


def _further_portion_facts(figures: Figures) -> list[tuple[str, str]]:
    """A further portion can turn an inconclusive sample either way, which bounds both error rates."""
    wrong = (figures["wrong_verdicts"] + figures["wrong_inconclusive"]) / max(figures["samples"], 1)
    misnamed = f", and up to {percent(wrong)} a wrong one" * (not is_one_class(figures))
    bounds = f"up to {percent(stopped(figures))} of genuine samples get no name{misnamed}"
    return [
        ("Inconclusive", f"{percent(figures['inconclusive'])} needed a further portion"),
        *[("With that portion", bounds)] * bool(figures["inconclusive"]),
    ]


def error_name(figures: Figures) -> str:
    return (
        "RMSECV"
        if "cross-validation" in figures["design"] or "leave-one-out" in figures["design"]
        else "RMSEP"
    )


def r_squared(figures: Figures) -> float | None:
    """The share of the reference values' variance that the answers explain, so bias counts against it."""
    return 1 - (figures["rmsep"] / figures["rmsep_of_mean"]) ** 2 if figures["rmsep_of_mean"] else None


def _class_facts(figures: Figures) -> list[tuple[str, str]]:
    facts = [
        ("Accuracy", f"{percent(figures['accuracy'])} (chance: {percent(figures['chance'])})"),
        ("Wrong verdicts", f"{figures['wrong_verdicts']} of {figures['samples']} samples got a wrong name"),
    ]
    return facts * (not is_one_class(figures)) + challenge_facts(figures)


def _quantity_facts(figures: Figures, unit: str) -> list[tuple[str, str]]:
    error, baseline, name = figures["rmsep"], figures["rmsep_of_mean"], error_name(figures)
    each = {
        "R²": r_squared(figures),
        "bias": figures["bias"],
        "SEP": figures["sep"],
        "slope": figures["slope"],
        "RPD": figures["rpd"],
    }
    fit = ", ".join(f"{label} {round(value, 12):z.3g}" for label, value in each.items() if value is not None)
    facts = [(name, f"{_amount(error, unit)} (guessing the mean: {_amount(baseline, unit)})"), ("Fit", fit)]
    if accepted := _error_with_a_value(figures):
        facts.insert(1, ("", f"{_amount(accepted, unit)} for the samples that got a value"))
    if len(by_mode := figures["rmsep_by_mode"]) > 1:
        modes = (f"{mode} {_amount(own, unit)}" for mode, own in by_mode.items() if own is not None)
        facts.append((f"{name} by mode", ", ".join(modes)))
    if figures["coverage"] is not None:
        facts.append(("95 % intervals", f"cover {percent(figures['coverage'])} of the reference values"))
    return facts


def _error_with_a_value(figures: Figures) -> float | None:
    """Where the rejected samples account for much of the error."""
    accepted = figures["rmsep_accepted"]
    return accepted if accepted and accepted < 0.9 * figures["rmsep"] else None


def in_brief(figures: Figures, unit: str) -> str:
    if is_one_class(figures):
        return f"false alarms {percent(stopped(figures))}"
    if "accuracy" in figures:
        return f"accuracy {percent(figures['accuracy'])}, rejected {percent(figures['rejected'])}"
    explained = "" if (share := r_squared(figures)) is None else f", R² {share:z.3g}"
    error = f"{error_name(figures)} {_amount(figures['rmsep'], unit)}"
    if accepted := _error_with_a_value(figures):
        error += f" ({accepted:.3g} for the samples that got a value)"
    return f"{error}{explained}, rejected {percent(figures['rejected'])}"


def error_in_brief(head: Head, figures: Figures | None = None) -> str:
    """By default, the error that the head records."""
    figures = figures or head.validation
    if not head.useful:
        return "OF NO USE"
    if not figures["samples"]:
        return "no known sample"
    if is_one_class(figures):
        return in_brief(figures, "")
    if "accuracy" in figures:
        return f"{percent(figures['accuracy'])} right"
    return f"{error_name(figures)} {_amount(figures['rmsep'], head.unit)}"


def _amount(number: float, unit: str) -> str:
    return f"{number:.3g} {unit}".rstrip()


def class_table(figures: Figures, classes: tuple[str, ...]) -> Table:
    rows, figures = [], as_in_use(figures)
    for name, named in zip(classes, figures.get("confusion", ()), strict=False):
        if own := figures["classes"].get(name):
            errors = (
                f"{other} ({n})" for other, n in zip(classes, named, strict=True) if n and other != name
            )
            rows.append(
                [
                    name,
                    str(own["samples"]),
                    percent(own["accuracy"]),
                    percent(own["rejected"]),
                    some_of(errors),
                ]
            )
    return Table("Classes", ["Class", "Samples", "Right", "Rejected", "Taken for"], rows * (len(classes) > 1))


def leaderboard_table(head: Head) -> Table:
    """The scores chose the model, so they flatter it: the validation is its error."""
    score = percent if head.classes else lambda error: f"{error:.3g}"
    rows = [
        ["*" * entry["chosen"], entry["name"], score(entry["score"])]
        for entry in head.provenance["leaderboard"]
    ]
    header = ["", "Candidate", "Accuracy" if head.classes else "RMSECV"]
    return Table(
        "Leaderboard (* is in the model; these scores chose it, so they are optimistic)", header, rows
    )

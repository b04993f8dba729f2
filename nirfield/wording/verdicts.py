"""Results in words, the same in the terminal UI, on the command line and in reports."""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter

from nirfield_models.frozen.results import UNDECIDED, Result, overall

_HEADLINES = {
    "adulterated": "ADULTERATED",
    "mismatch": "MISMATCH",
    "out_of_spec": "FAIL",
    "unknown": "UNKNOWN",
    "bad_scan": "MEASURE AGAIN",
    "not_transferred": "NOT TRANSFERRED",
    "inconclusive": "INCONCLUSIVE",
}


def headline(result: Result) -> str:
    """The verdict in a word or two. GENUINE appears only against a claim."""
    if result.status in _HEADLINES:
        return _HEADLINES[result.status]
    if result.kind == "quantity":
        return "PASS" if result.specification else "OK"
    return "IDENTIFIED" if result.claim is None else "GENUINE"


def by_sample(results: Iterable[Result]) -> list[list[Result]]:
    return [list(own) for _, own in groupby(results, attrgetter("sample"))]


def tally(results: Iterable[Result]) -> str:
    """How many samples got each overall verdict, the commonest first."""
    counts = Counter(headline(overall(own)) for own in by_sample(results))
    return ", ".join(f"{count:,} {verdict}" for verdict, count in counts.most_common())


def answer(result: Result) -> str:
    """The trusted class, or the value with its unit and interval; else nothing."""
    if result.value is None or result.low is None or result.high is None:
        return result.label or ""
    value = f"{rounded(result.value, result)} {result.unit}".rstrip()
    return f"{value} (95 %: {rounded(result.low, result)} to {rounded(result.high, result)})"


def rounded(number: float, result: Result) -> str:
    """To the second digit of the result's half interval, since further digits mean nothing."""
    if result.low is None or result.high is None or result.high <= result.low:
        return f"{number:.4g}"
    decimals = 1 - math.floor(math.log10((result.high - result.low) / 2))
    return f"{number:z.{min(max(decimals, 0), 9)}f}"


def mode_lines(result: Result) -> list[str]:
    """Each sub-model's vote, or each mode's value and weight. Nothing where there is only one."""
    lines = []
    for mode, details in result.modes.items():
        if result.kind == "class":
            lines += [f"{mode} votes {vote} ({voter})".lstrip() for voter, vote in details["votes"].items()]
        elif details["weight"] and result.value is not None:
            value = f"{rounded(details['value'], result)} {result.unit}".rstrip()
            lines.append(f"{mode}: {value}, weight {details['weight']:.2f}")
        elif result.value is not None:
            lines.append(f"{mode}: no value, weight 0")
    return lines if len(lines) > 1 else []


def evidence_lines(result: Result) -> list[str]:
    """What a GENUINE rules out; or for a class that failed, where it differs and what else it could be."""
    if result.status == "ok":
        return [result.rules_out] if result.rules_out and result.claim else []
    lines = []
    if (difference := result.difference) and difference["peaks"]:
        peaks = (
            ", ".join(f"{peak:g}" for peak in difference["peaks"]) + f" {difference['unit'] or ''}".rstrip()
        )
        lines.append(f"Differs most from {difference['label']} at {peaks}.")
    likely = sorted((c for c in result.candidates if round(c["score"], 2)), key=lambda c: -c["score"])
    if len(likely) > 1:
        lines.append(
            "Candidates: " + ", ".join(f"{each['label']} {each['score']:.2f}" for each in likely) + "."
        )
    return lines


def exit_code(results: Iterable[Result], model_is_test: bool) -> int:
    """Of the samples with a claim or limits: 0 if all passed, 3 if one failed, or else 4."""
    tested = (own for own in by_sample(results) if model_is_test or any(result.claim for result in own))
    others = {overall(own).status for own in tested} - {"ok"}
    return 0 if not others else 4 if others <= set(UNDECIDED) else 3

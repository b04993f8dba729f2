"""Stored checks in words, the same on the review screen and in the report."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from nirfield.project import StoredCheck, StoredResult
from nirfield.text import counted
from nirfield.wording import verdicts
from nirfield_models.frozen.results import UNDECIDED, Result
from nirfield_models.frozen.results import overall as deciding


class Verdict(NamedTuple):
    word: str
    #: `open` where the check has not settled what the sample is.
    tone: Literal["good", "bad", "open"]


@dataclass(frozen=True)
class Answer:
    target: str
    verdict: Verdict
    #: The trusted class or value, if there is one.
    text: str
    reason: str
    details: list[str]
    #: What the lab or a person has found since.
    known: str


def overall(check: StoredCheck) -> Verdict:
    return _verdict(deciding(map(Result.from_json, check.answers)))


def answers(check: StoredCheck) -> list[Answer]:
    return list(map(_answer, check.results))


def instrument_facts(check: StoredCheck) -> list[tuple[str, str]]:
    state = check.instrument_state
    reference = {"instrument": "kept by the instrument"}.get(state.reference_kind, state.reference_kind)
    if state.reference_time and state.reference_kind == "white":
        reference += f", {max((check.time - state.reference_time).total_seconds(), 0) / 60:.0f} min old"
    last = state.instrument_check
    facts = [
        ("Instrument", check.instrument),
        ("Warm-up", "complete" if state.warmed_up else "skipped"),
        ("Reference", reference),
        ("Instrument check", f"{last.time:%Y-%m-%d %H:%M}, {last.summary}" if last else "none on record"),
        ("Override", state.override),
    ]
    return [(name, text) for name, text in facts if text]


def still_needs(check: StoredCheck) -> str:
    """What would settle an inconclusive check. Empty for any other."""
    if check.status != "inconclusive" or check.superseded_by:
        return ""
    if check.awaits_other_claim:
        return "claim unknown"
    return "needs a portion" if check.awaits_portion else "for the lab"


def record_line(check: StoredCheck) -> str:
    line = f"check {check.id}, {counted(len(check.scan_ids), 'scan')}"
    if check.first_portion:
        return f"{line}; a further portion, judged together with check {check.first_portion}"
    if check.superseded_by:
        return f"{line}; superseded by a further portion, check {check.superseded_by}"
    return f"{line}; awaits a further portion" if check.awaits_portion else line


def _verdict(result: Result) -> Verdict:
    if result.status == "ok":
        return Verdict(verdicts.headline(result), "good")
    return Verdict(verdicts.headline(result), "open" if result.status in UNDECIDED else "bad")


def _answer(stored: StoredResult) -> Answer:
    result = Result.from_json(stored.answer)
    known = ""
    if confirmed := stored.check.confirmed.get(stored.target):
        known = f"confirmed as {confirmed}"
    elif stored.lab_value is not None:
        known = f"lab: {stored.lab_value:g} {result.unit}".rstrip()
    return Answer(
        stored.target,
        _verdict(result),
        verdicts.answer(result),
        result.reason,
        verdicts.evidence_lines(result) + verdicts.mode_lines(result),
        known,
    )

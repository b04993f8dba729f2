"""A check's verdict and answers, on the board and in the list of recent checks."""

from collections.abc import Sequence

from rich.text import Text

from nirfield.measuring import FieldCheck
from nirfield.project import StoredCheck
from nirfield.tui.cards import when_cell
from nirfield.tui.style import FAINT, keys, plain
from nirfield.tui.widgets.board import COLOURS, Card, Tone
from nirfield.wording.verdicts import answer, evidence_lines, headline, mode_lines, rounded
from nirfield_models.frozen.results import STATUSES, UNDECIDED, Result, overall

_MARKS = {"good": "✓", "bad": "✗", "doubt": "?"}
#: So many answers fit the smallest screen. Of more, the worst come first.
_ALWAYS_SHOWN = 10
_MOST_EVIDENCE = 2


def verdict_card(check: FieldCheck) -> Card:
    results, deciding = check.results, overall(check.results)
    word, tone, several = headline(deciding), _tone(deciding), len(results) > 1
    if len(results) > _ALWAYS_SHOWN:
        results = sorted(results, key=lambda result: STATUSES.index(result.status))
    lines = [] if several and deciding.status == "ok" else [_reason(deciding, several)]
    behind_verdict = (result for result in results if result.status == deciding.status)
    lines += [plain(line) for result in behind_verdict for line in evidence_lines(result)][:_MOST_EVIDENCE]
    if check.awaits_portion:
        lines.append(keys(("Enter", "measures the further portion. That result is final.")))
    elif deciding.status == "bad_scan":
        lines.append(keys(("Enter", "measures it again.")))
    final = any(result.final for result in results) and deciding.status != "bad_scan"
    when = f"{check.stored.time.astimezone():%H:%M:%S}" if check.stored else ""
    title = f"{_MARKS[tone]} {word}: {check.sample}" + f", claimed {check.claim}" * bool(check.claim)
    footnotes = ["FINAL: judged on two portions" * final, "SIMULATED" * deciding.simulated, when]
    return Card(
        title=title,
        tone=tone,
        headline=word if several else _with_value(deciding),
        name=next((result.label for result in results if result.label), ""),
        rows=tuple(_answer_row(result) for result in results if several or result.value is not None),
        lines=tuple(lines),
        details=() if several else tuple(mode_lines(deciding)),
        footnote=" · ".join(filter(None, footnotes)),
    )


def recent_rows(checks: Sequence[StoredCheck]) -> list[list[Text]]:
    """A row for each check, and under one of several answers a row of those."""
    rows = []
    for check in checks:
        results = list(map(Result.from_json, check.answers))
        deciding, several = overall(results), len(results) > 1
        word, tone = headline(deciding), _tone(deciding)
        if not several and deciding.value is not None:
            word = f"{_with_value(deciding)} {deciding.unit}".rstrip()
        elif not several and deciding.label and deciding.claim is None:
            word = deciding.label
        verdict = plain(f"{_MARKS[tone]} {word}", FAINT if check.superseded_by else COLOURS[tone])
        rows.append([when_cell(check.time, check.simulated), plain(check.sample), verdict])
        if several and (answers := [_in_brief(result) for result in results if result.trusted]):
            rows.append([Text("  ") + Text(", ", FAINT).join(answers)])
    return rows


def _tone(result: Result) -> Tone:
    return "good" if result.status == "ok" else "doubt" if result.status in UNDECIDED else "bad"


def _with_value(result: Result) -> str:
    if result.value is None:
        return headline(result)
    return f"{headline(result)} {rounded(result.value, result)}".removeprefix("OK ")


def _reason(result: Result, several: bool) -> Text:
    return plain(f"{result.target}: " * several + result.reason, "bold" * (several or result.value is None))


def _answer_row(result: Result) -> tuple[Text, ...]:
    tone = _tone(result)
    return (
        plain(result.target),
        plain(answer(result), "bold") if result.trusted else Text("no answer", FAINT),
        plain(f"claimed {result.claim}" if result.claim else result.specification),
        Text(f"{_MARKS[tone]} {headline(result)}", COLOURS[tone]),
    )


def _in_brief(result: Result) -> Text:
    text = (
        (result.label or "") if result.value is None else f"{result.target} {rounded(result.value, result)}"
    )
    return plain(text, FAINT if result.status == "ok" else COLOURS[_tone(result)])

"""The report on field checks: a record of each, which can be handed on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nirfield.project import Project, StoredCheck, StoredResult, StoredScan
from nirfield.reports import drawing
from nirfield.reports.page import Key, render
from nirfield.reports.sketch import HEIGHT, WIDTH, Sketch, sketch
from nirfield.wording.checks import (
    Answer,
    Verdict,
    answers,
    instrument_facts,
    overall,
    record_line,
    still_needs,
)
from nirfield_models.arrays import Floats
from nirfield_models.frozen.records import Difference
from nirfield_models.progress import track


@dataclass(frozen=True)
class Figure:
    sketch: Sketch | None
    #: One for each curve.
    colours: list[str]
    legend: list[Key]
    caption: str


@dataclass(frozen=True)
class Entry:
    check: StoredCheck
    verdict: Verdict
    answers: list[Answer]
    instrument: list[tuple[str, str]]
    record: str
    needs: str
    figures: list[Figure]
    #: The last check of the same sample and a target since, whether or not it is in the report.
    repeated_as: int | None


def checks_report(project: Project, results: Sequence[StoredResult], selection: str = "") -> str:
    """Of the checks that `results` belong to, each one whole. `selection` says how they were chosen."""
    checks = list({result.check.id: result.check for result in results}.values())
    since = project.checks.within(min((check.time.date() for check in checks), default=None), None)
    last = {(result.sample, result.target): check for check in since for result in check.results}
    entries = [
        Entry(
            check=check,
            verdict=overall(check),
            answers=answers(check),
            instrument=instrument_facts(check),
            record=record_line(check),
            needs=still_needs(check),
            figures=[
                _figure(project.scans.get(check.scan_ids), singly=check.status == "bad_scan"),
                *(_difference(answer["difference"]) for answer in check.answers if "difference" in answer),
            ],
            repeated_as=_repeated_as(check, [last[result.sample, result.target] for result in check.results]),
        )
        for check in track(checks, len(checks), "Drawing the report")
    ]
    standing = [entry for entry in entries if entry.check.superseded_by is None]
    return render(
        "checks.html",
        project=project.path.name,
        entries=entries,
        checks=checks,
        selection=selection,
        total=project.checks.count(),
        tally=Counter(entry.verdict for entry in standing).most_common(),
        superseded=len(entries) - len(standing),
        width=WIDTH,
        height=HEIGHT,
    )


def _repeated_as(check: StoredCheck, last_checks: Sequence[StoredCheck]) -> int | None:
    return max(
        (last.id for last in last_checks if last.id not in (check.id, check.superseded_by)), default=None
    )


def _figure(scans: Sequence[StoredScan], singly: bool) -> Figure:
    """Scans that could not be judged are drawn `singly`, since their mean would hide what was wrong."""
    modes = list(dict.fromkeys(scan.mode for scan in scans))
    curves = [
        (drawing.colour(number), curve)
        for number, mode in enumerate(modes)
        for curve in _curves([scan for scan in scans if scan.mode == mode], singly)
    ]
    quantity, axis = (scans[0].quantity or "value").capitalize(), drawing.axis_name(scans[0].unit).lower()
    return Figure(
        sketch=sketch([curve for _, curve in curves]),
        colours=[colour for colour, _ in curves],
        legend=drawing.line_legend(modes) if any(modes) else [],
        caption=f"{quantity} by {axis}, {'each scan' if singly else 'mean of the scans'}",
    )


def _difference(difference: Difference) -> Figure:
    axis, band, label = np.array(difference["axis"]), np.array(difference["band"]), difference["label"]
    curves = [drawing.with_gaps(axis, values) for values in (-band, band, np.array(difference["values"]))]
    where = f" in {difference['mode']}" * bool(difference["mode"])
    return Figure(
        sketch=sketch(curves),
        colours=[drawing.GREY, drawing.GREY, drawing.RED],
        legend=[Key("this sample", drawing.RED, "━"), Key(f"band of {label}", drawing.GREY, "━")],
        caption=f"Difference from {label}{where}, by {drawing.axis_name(difference['unit']).lower()}",
    )


def _curves(scans: Sequence[StoredScan], singly: bool) -> list[tuple[Floats, Floats]]:
    if singly or not all(np.array_equal(scan.axis, scans[0].axis) for scan in scans):
        return [(scan.axis, scan.masked) for scan in scans]
    return [(scans[0].axis, np.mean([scan.masked for scan in scans], axis=0))]

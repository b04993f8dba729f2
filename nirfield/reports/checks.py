"""The report on field checks: a record of each, which can be handed on."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nirfield import verdicts
from nirfield.project import Project, StoredCheck, StoredResult, StoredScan
from nirfield.reports import drawing
from nirfield.reports.page import Key, render
from nirfield.reports.sketch import HEIGHT, WIDTH, Sketch, sketch
from nirfield_models.arrays import Floats
from nirfield_models.frozen.results import NOT_JUDGED, Result
from nirfield_models.progress import track


@dataclass(frozen=True)
class Check:
    stored: StoredCheck
    result: Result
    verdict: str
    #: `good`, `bad`, or `open` where the check says nothing about the sample.
    tone: str
    answer: str
    mode_lines: list[str]
    scans: int
    spectrum: Sketch | None
    #: One colour a curve of `spectrum`.
    colours: list[str]
    legend: list[Key]
    caption: str
    #: Later checks of the same sample and target, whether or not they are in the report.
    later: list[int]


def checks_report(project: Project, results: Sequence[StoredResult]) -> str:
    history = defaultdict(list)
    for stored in project.results.all():
        history[stored.sample, stored.target].append(stored.check.id)
    checks = [
        _check(stored, project.scans.get(stored.check.scan_ids), history[stored.sample, stored.target])
        for stored in track(results, len(results), "Drawing the report")
    ]
    return render(
        "checks.html",
        project=project.path.name,
        checks=checks,
        simulated=sum(stored.check.simulated for stored in results),
        tally=Counter((check.verdict, check.tone) for check in checks).most_common(),
        width=WIDTH,
        height=HEIGHT,
    )


def _check(stored: StoredResult, scans: Sequence[StoredScan], history: Sequence[int]) -> Check:
    result = Result.from_json(stored.answer)
    # Scans that could not be judged are drawn singly, since their mean would hide what was wrong.
    singly = result.status == "bad_scan"
    modes = list(dict.fromkeys(scan.mode for scan in scans))
    curves = [
        (drawing.colour(number), curve)
        for number, mode in enumerate(modes)
        for curve in _curves([scan for scan in scans if scan.mode == mode], singly)
    ]
    quantity, axis = (scans[0].quantity or "value").capitalize(), drawing.axis_name(scans[0].unit).lower()
    return Check(
        stored=stored.check,
        result=result,
        verdict=verdicts.headline(result),
        tone="good" if result.status == "ok" else "open" if result.status in NOT_JUDGED else "bad",
        answer=verdicts.answer(result),
        mode_lines=verdicts.mode_lines(result),
        scans=len(scans),
        spectrum=sketch([curve for _, curve in curves]),
        colours=[colour for colour, _ in curves],
        legend=drawing.line_legend(modes) if any(modes) else [],
        caption=f"{quantity} by {axis}, {'each scan' if singly else 'mean of the scans'}",
        later=[number for number in history if number > stored.check.id],
    )


def _curves(scans: Sequence[StoredScan], singly: bool) -> list[tuple[Floats, Floats]]:
    if singly or not all(np.array_equal(scan.axis, scans[0].axis) for scan in scans):
        return [(scan.axis, scan.masked) for scan in scans]
    return [(scans[0].axis, np.mean([scan.masked for scan in scans], axis=0))]

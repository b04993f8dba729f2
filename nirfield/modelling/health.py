"""What a project's checks, and the answers that became known later, show of a model."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from nirfield.project import Project, StoredCheck
from nirfield.wording import health as wording
from nirfield_models.frozen.head import Head
from nirfield_models.frozen.model import Model
from nirfield_models.frozen.results import NOT_JUDGED, Result
from nirfield_models.monitoring.history import LATEST, History
from nirfield_models.monitoring.runs import RUN, suspect_run

#: Of the checks that are read, some are repeats, bad scans, or another head's.
_CHECKS_READ = 3


@dataclass(frozen=True, eq=False)
class HeadHealth:
    history: History
    #: The latest results, oldest first, whether or not their answers are known.
    recent: list[Result]
    #: Empty if nothing is wrong.
    alarm: str


def alarm(project: Project, model: Model) -> str:
    """Why the model is out of control in this project. Empty if it is not."""
    return " ".join(dict.fromkeys(each.alarm for each in model_health(project, model) if each.alarm))


def model_health(project: Project, model: Model, samples: int = LATEST) -> list[HeadHealth]:
    """For each head, with about so many of the latest `samples`."""
    recent = project.checks.recent(_CHECKS_READ * samples, model.checksum)[::-1]
    return [_of_head(project, model, head, recent, samples) for head in model.heads]


def _of_head(
    project: Project, model: Model, head: Head, recent: list[StoredCheck], samples: int
) -> HeadHealth:
    checks = project.checks.recent_known(_CHECKS_READ * samples, model.checksum, head.target)[::-1]
    known = [
        (c, result, truth) for c, result in _results(head, checks) if (truth := _truth(head, c)) is not None
    ]
    history = History(
        head,
        [result for _, result, _ in known],
        np.array([truth for *_, truth in known]),
        np.array([str(check.time.date()) for check, *_ in known], str),
    )
    # A control sample that was judged rightly shows that the run before it was not the model's fault.
    control = max(
        (check.id for (check, *_), right in zip(known, history.right, strict=True) if right), default=0
    )
    first = _results(head, project.checks.after(control, LATEST, model.checksum))
    results = list(_results(head, recent))
    last = list({result.sample: result for check, result in results if check.id > control}.values())[-RUN:]
    in_run = {result.sample for result in last}
    run = suspect_run([result for _, result in first if result.sample not in in_run], last, bool(control))
    if history.latest.holds is False:
        text = wording.alarm(head, history.latest)
    elif history.past_action_limit:
        text = wording.past_action_limit(head)
    else:
        text = wording.suspect(run) if run else ""
    return HeadHealth(history, [result for _, result in results], text)


def _results(head: Head, checks: Iterable[StoredCheck]) -> Iterator[tuple[StoredCheck, Result]]:
    """Those of this head that stand, and that say something of their sample."""
    for check in checks:
        answers = {answer["target"]: answer for answer in check.answers}
        own, found = answers.get(head.target), answers.get(head.depends_on, {}).get("label")
        applies = not head.applies_to or found in head.applies_to
        if own and applies and not check.superseded_by and own["status"] not in NOT_JUDGED:
            yield check, Result.from_json(own)


def _truth(head: Head, check: StoredCheck) -> str | float | None:
    known = check.confirmed if head.classes else check.lab_values
    truth = next((v for name, v in known.items() if name.casefold() == head.target.casefold()), None)
    return next((label for label in head.classes if label.casefold() == str(truth).casefold()), truth)

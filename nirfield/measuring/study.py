"""Measuring known samples, to build models from."""

from collections import Counter, deque
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from nirfield.errors import AlreadyMeasured
from nirfield.measuring.bench import Bench
from nirfield.measuring.expectation import Expectation
from nirfield.measuring.run import Run
from nirfield.measuring.triplicate import REPLICATES, Triplicate
from nirfield.project import Project
from nirfield.project.samples import clean_sample_id

#: `sample` finishes each sample in all cuvettes; `cuvette` takes all samples through one before the next.
Order = Literal["sample", "cuvette"]

_FIRST_PLAN = {"modes": [""], "order": "sample", "repack": False}
_REMEMBERED_SCANS = 240
#: An expectation is learnt again once the study has grown by this share.
_RELEARN_AFTER = 0.2


class Study(Run):
    """One sample or, without `sample`, the project's sample list, from where the project has got to.

    `modes`, `order` and `repack` default to those last used with the instrument. A sample that is complete
    is refused, unless `again` asks for one more triplicate of it.
    """

    purpose = "study"

    def __init__(
        self,
        bench: Bench,
        sample: str | None = None,
        *,
        label: str = "",
        modes: Sequence[str] | None = None,
        order: Order | None = None,
        repack: bool | None = None,
        again: bool = False,
    ) -> None:
        super().__init__(bench, label.strip())
        project = bench.project
        last = project.journal.last("plan", bench.instrument.name)
        before: dict[str, Any] = _FIRST_PLAN | (last.details if last else {})
        self.modes: tuple[str, ...] = tuple(modes or before["modes"])
        self.order: Order = order or before["order"]
        self.repack = before["repack"] if repack is None else repack
        bench.require_holder(self.modes)
        self._labels = bench.sample_list() if sample is None else _typed(project, sample, self._label)
        self._taken = project.scans.replicates(self._labels, bench.instrument.name, bench.configuration)
        visits = [(name, mode) for name in interleaved(self._labels) for mode in self.modes]
        if self.order == "cuvette":
            visits.sort(key=lambda visit: self.modes.index(visit[1]))
        counts = {visit: len(self._taken.get(visit, ())) for visit in visits}
        self._wanted = REPLICATES * (1 + (min(counts.values()) // REPLICATES if again else 0))
        self._queue = deque(visit for visit in visits if counts[visit] < self._wanted)
        if sample is not None and not self._queue:
            raise AlreadyMeasured(f"'{visits[0][0]}' has been measured already.")
        self._total = self._wanted * len(visits)
        self._done = sum(min(count, self._wanted) for count in counts.values())
        self._in_hand: tuple[Triplicate, int] | None = None
        self._learnt: dict[str, tuple[Expectation | None, float]] = {}
        self._visits: Counter[str] = Counter()
        if (plan := {"modes": list(self.modes), "order": self.order, "repack": self.repack}) != before:
            project.journal.add("plan", bench.instrument.name, bench.connection.clock.now(), **plan)

    @property
    def progress(self) -> tuple[int, int]:
        in_hand = self._in_hand
        return self._done + (len(in_hand[0].scans) - in_hand[1] if in_hand else 0), self._total

    @property
    def modes_left(self) -> list[str]:
        return [mode for sample, mode in self._queue if sample not in self.skipped]

    def _next_triplicate(self) -> Triplicate | None:
        if self._in_hand:
            self._done, self._in_hand = self.progress[0], None
            self._visits[self._queue.popleft()[1]] += 1
        while self._queue and self._queue[0][0] in self.skipped:
            self._queue.popleft()
        if not self._queue:
            return None
        sample, mode = self._queue[0]
        taken = self._taken.get((sample, mode), {})
        # Fill the gaps that rejections and exclusions left, and compare the new scans with the latest.
        gaps = [n for n in range(1, self._wanted + 1) if n not in taken][: self._wanted - len(taken)]
        latest = sorted(taken, reverse=True)[: max(REPLICATES - len(gaps), 0)]
        scans = {scan.replicate: scan for scan in self.bench.project.scans.get(taken[n] for n in latest)}
        triplicate = Triplicate(
            sample, mode, self._labels[sample], sorted([*gaps, *latest]), scans, repack=self.repack
        )
        self._learn(mode)
        self._in_hand = triplicate, len(scans)
        return triplicate

    def _expectation(self, mode: str) -> Expectation | None:
        return self._learnt[mode][0]

    def _learn(self, mode: str) -> None:
        if mode in self._learnt and self._visits[mode] < self._learnt[mode][1]:
            return
        bench = self.bench
        scans = bench.project.scans.latest(
            bench.instrument.name, bench.configuration, mode, _REMEMBERED_SCANS
        )
        next_time = self._visits[mode] + _RELEARN_AFTER * len(scans) / REPLICATES
        self._learnt[mode] = Expectation.of_scans(scans) if len(scans) >= REPLICATES else None, next_time


def interleaved(labels: Mapping[str, str]) -> list[str]:
    """The samples with each class spread evenly over the study, so that drift cannot pass for a class."""
    sizes, seen = Counter(labels.values()), Counter[str]()
    places = {}
    for sample, label in labels.items():
        places[sample] = (seen[label] + 0.5) / sizes[label]
        seen[label] += 1
    return sorted(places, key=places.__getitem__)


def _typed(project: Project, sample: str, label: str) -> dict[str, str]:
    sample = clean_sample_id(sample)
    return {sample: project.samples.agreed_label(sample, label)}

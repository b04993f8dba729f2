"""What a model says of samples."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self, get_args, overload

import numpy as np

from nirfield_models.arrays import Array, Indices
from nirfield_models.frozen.records import Difference
from nirfield_models.kinds import Kind

#: In the order in which they decide a sample's overall verdict.
Status = Literal[
    "adulterated", "mismatch", "out_of_spec", "unknown", "bad_scan", "not_transferred", "inconclusive", "ok"
]
STATUSES: tuple[Status, ...] = get_args(Status)
#: The statuses that say nothing about the sample.
NOT_JUDGED = ("bad_scan", "not_transferred")
#: The statuses that neither pass nor fail the sample.
UNDECIDED = (*NOT_JUDGED, "inconclusive")

_FIELDS = {
    "class": ("label", "nearest", "claim", "adulterant", "adulterants", "rules_out", "candidates"),
    "quantity": ("value", "low", "high", "estimate", "unit", "specification"),
}


@dataclass(frozen=True, kw_only=True)
class Result:
    """One head's answer for one sample.

    `nearest` and `estimate` are the model's raw answer; `label` and `value` only a trusted one. `modes` has,
    by mode, its `vote` and each voter's in `votes`, or its `value` and `weight`; and its `distance` from the
    calibration, where 1 is the gate's limit.
    """

    sample: str
    target: str = ""
    kind: Kind
    status: Status
    reason: str
    modes: dict[str, dict[str, Any]] = field(default_factory=dict)
    simulated: bool = False
    #: Judged on two portions, after which no further one counts.
    final: bool = False
    claim: str | None = None
    label: str | None = None
    nearest: str | None = None
    #: The name, or several that fit alike, joined by "or".
    adulterant: str | None = None
    #: The same, best first, each with its `name` and a rough `level` in per cent.
    adulterants: list[dict[str, Any]] = field(default_factory=list)
    #: For a sample that passed: the adulterants and levels that it would not have passed with.
    rules_out: str | None = None
    #: The best few classes, each with its `label` and a `score` from 0 to 1.
    candidates: list[dict[str, Any]] = field(default_factory=list)
    #: Of a field check that failed.
    difference: Difference | None = None
    value: float | None = None
    low: float | None = None
    high: float | None = None
    estimate: float | None = None
    unit: str = ""
    #: The limits in words, if the sample is held to any.
    specification: str = ""

    @property
    def trusted(self) -> bool:
        """Whether it gives a name or a value."""
        return self.label is not None or self.value is not None

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        return cls(kind="quantity" if "value" in fields else "class", **fields)

    def as_json(self) -> dict[str, Any]:
        names = ("sample", "target", "status", "reason", *_FIELDS[self.kind], "modes", "final", "simulated")
        return {name: getattr(self, name) for name in names + ("difference",) * bool(self.difference)}


#: What a result without a trusted answer has in place of one.
WITHHELD: dict[str, Any] = dict.fromkeys(("label", "rules_out", "value", "low", "high"))


def overall(results: Iterable[Result]) -> Result:
    """Of one sample's results, the one that decides its verdict. Among equals, one that was a test."""
    return min(results, key=lambda r: (STATUSES.index(r.status), not (r.claim or r.specification)))


@dataclass(frozen=True, eq=False)
class Results(Sequence[Result]):
    """One `Result` for each sample and target, with the samples in order of first appearance.

    For bulk work the same as arrays: `targets`, `status`, and `answers`, which holds each `nearest` (or "")
    or `estimate` (or NaN).
    """

    samples: Sequence[str]
    targets: Array
    status: Array
    answers: Array
    _result: Callable[[int], Result]

    def __len__(self) -> int:
        return len(self.samples)

    def __iter__(self) -> Iterator[Result]:
        return map(self._result, range(len(self)))

    @overload
    def __getitem__(self, index: int) -> Result: ...
    @overload
    def __getitem__(self, index: slice) -> list[Result]: ...
    def __getitem__(self, index: int | slice) -> Result | list[Result]:
        rows = range(len(self))[index]
        return self._result(rows) if isinstance(rows, int) else [self._result(row) for row in rows]

    @classmethod
    def interleaved(cls, parts: Sequence[tuple["Results", Indices]]) -> Self:
        """Those rows of each part, by sample. Each part has one row for every sample."""
        rows = np.concatenate([own for _, own in parts])
        order = np.argsort(rows, kind="stable")
        part, rows = np.repeat(np.arange(len(parts)), [len(own) for _, own in parts])[order], rows[order]
        mixed = len({results.answers.dtype.kind for results, _ in parts}) > 1

        def column(name: str, dtype: type | None = None) -> Array:
            return np.concatenate([getattr(results, name)[own] for results, own in parts], dtype=dtype)[order]

        return cls(
            [parts[0][0].samples[row] for row in rows.tolist()],
            column("targets"),
            column("status"),
            column("answers", object if mixed else None),
            lambda index: parts[part[index]][0][int(rows[index])],
        )

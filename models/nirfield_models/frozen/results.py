"""What a model says of samples."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self, overload

from nirfield_models.arrays import Array

Status = Literal["ok", "mismatch", "out_of_spec", "unknown", "bad_scan", "not_transferred"]

#: The statuses whose answer can be acted on.
TRUSTED = ("ok", "mismatch", "out_of_spec")
#: The statuses that say nothing about the sample.
NOT_JUDGED = ("bad_scan", "not_transferred")


def sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:]}."


@dataclass(frozen=True, kw_only=True)
class Result:
    """`nearest` and `estimate` are the model's raw answer; `label` and `value` only a trusted one.

    `modes` has, by mode, its `vote` and each voter's in `votes`, or its `value` and `weight`; and its
    `distance` from the calibration, where 1 is the gate's limit.
    """

    sample: str
    kind: Literal["class", "quantity"]
    status: Status
    reason: str
    modes: dict[str, dict[str, Any]] = field(default_factory=dict)
    simulated: bool = False
    claim: str | None = None
    label: str | None = None
    nearest: str | None = None
    value: float | None = None
    low: float | None = None
    high: float | None = None
    estimate: float | None = None
    unit: str = ""
    #: The limits in words, if the model has any.
    specification: str = ""

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        fields = {name: value for name, value in fields.items() if name != "target"}
        return cls(kind="quantity" if "value" in fields else "class", **fields)

    def as_json(self) -> dict[str, Any]:
        answer = (
            ("label", "nearest", "claim")
            if self.kind == "class"
            else ("value", "low", "high", "estimate", "unit", "specification")
        )
        return {
            name: getattr(self, name)
            for name in ("sample", "status", "reason", *answer, "modes", "simulated")
        }


@dataclass(frozen=True, eq=False)
class Judgement:
    """A judge's answers for many samples, and the words and details for any one of them."""

    status: Array
    answers: Array
    #: Gives a row's `Result` fields, the trusted ones included whatever its status.
    details: Callable[[int], dict[str, Any]]


@dataclass(frozen=True, eq=False)
class Results(Sequence[Result]):
    """One `Result` a sample, in order of first appearance. For bulk work the same as arrays:
    `status`, and `answers`, which holds each `nearest` (or "") or `estimate` (or NaN).
    """

    samples: Sequence[str]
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

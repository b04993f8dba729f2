"""What a head asks of its judge."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from nirfield_models.arrays import Array, Indices, Mask
from nirfield_models.frozen.gate import Gate
from nirfield_models.frozen.inputs import ModeInput, Readings
from nirfield_models.kinds import Kind


@dataclass(frozen=True, eq=False)
class Judgement:
    """A judge's answers for many samples, and the words and details for any one of them."""

    status: Array
    answers: Array
    #: Where the answer could not be trusted if the scans came from an instrument with another axis.
    doubtful: Mask
    #: Gives a row's `Result` fields, the trusted ones included whatever its status.
    details: Callable[[int], dict[str, Any]]


class Judge(Protocol):
    @property
    def kind(self) -> Kind: ...

    @property
    def classes(self) -> tuple[str, ...]:
        """Empty for a quantity."""

    @property
    def unit(self) -> str: ...

    @property
    def gates(self) -> tuple[Gate, ...]:
        """One for each mode."""

    @property
    def baseline(self) -> str:
        """What a model must beat to be of use."""

    @property
    def trusted(self) -> tuple[str, ...]:
        """The statuses that come with a name or a value."""

    @property
    def is_test(self) -> bool:
        """Whether a sample can fail without a claim."""

    @property
    def crosses_instruments(self) -> bool:
        """Whether an answer that passes the gate holds on an instrument that the model has never seen."""

    def specification(self, label: str = "") -> str:
        """In words, the limits for a sample of that class. Empty if there are none."""

    def judge(self, inputs: Sequence[ModeInput], readings: Sequence[Readings], claims: Array) -> Judgement:
        """`claims` has the class that each sample is held to, or empty text."""

    def disagree(self, inputs: Sequence[ModeInput], readings: Sequence[Readings], samples: Indices) -> Mask:
        """For each sample, whether its measurements are too far apart to be of one material.

        `samples` numbers each measurement's sample, in ascending order from 0.
        """

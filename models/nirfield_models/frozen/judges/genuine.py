"""The verdict of a one-class model: the gates and the adulterant tests, with no other class to vote for."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from nirfield_models.arrays import Array, Indices, Mask
from nirfield_models.frozen.inputs import ModeInput, Readings
from nirfield_models.frozen.judges.classes import Classifier, Evidence


class Authenticator(Classifier, tag="authenticator"):
    """Its panel is empty, and a sample without a claim is held to its one class."""

    is_test: ClassVar[bool] = True

    def _evidence(self, inputs: Sequence[ModeInput], readings: Sequence[Readings], claims: Array) -> Evidence:
        return _OneClass(self, inputs, readings, np.where(claims == "", self.classes[0], claims))


class _OneClass(Evidence):
    @cached_property
    def named(self) -> Indices:
        return np.zeros(len(self.claims), np.intp)

    @cached_property
    def majority(self) -> Mask:
        return np.ones(len(self.claims), bool)

    def _candidates(self, row: int) -> list[dict[str, Any]]:
        return []

    def _cast(self, row: int, mode: int) -> dict[str, str]:
        return {}

    def _unlike(self, row: int) -> str:
        return f"Unlike {self.answers[row]}: {self._past_gate(row)}."

    def _match(self, row: int) -> str:
        return f"Matches {self.answers[row]}."

"""A head's results on samples whose class or value is known, and the figures that follow."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nirfield_models.arrays import Array, Floats, Mask
from nirfield_models.errors import ModelError
from nirfield_models.frozen.records import Figures
from nirfield_models.frozen.results import Result
from nirfield_models.monitoring.history import History

#: Fewer samples cannot show that a model is of no use.
ENOUGH_TO_CONDEMN = 10


@dataclass(frozen=True, eq=False)
class Validation(ABC):
    """`design` says in words which samples these are. `classes` are the head's: none for a quantity.

    `calibration_spread` is the standard deviation of the values that the head was trained on.
    """

    design: str
    results: Sequence[Result]
    truth: Array
    classes: tuple[str, ...]
    notes: tuple[str, ...] = ()
    calibration_spread: float = 0.0
    #: For a saved head on samples that it has not seen.
    history: History | None = None

    @property
    def holds(self) -> bool | None:
        """Whether the head still does what it promised. None if these samples cannot tell."""
        return self.history.health.holds if self.history else None

    @property
    @abstractmethod
    def answers(self) -> Array:
        """The raw answers: empty text or NaN where the scans could not be read."""

    @property
    @abstractmethod
    def scored(self) -> Mask:
        """The samples whose raw answer can be compared with the truth."""

    @property
    @abstractmethod
    def convincing(self) -> bool:
        """Better than the baseline, by more than luck would be."""

    @property
    @abstractmethod
    def hopeless(self) -> bool:
        """No better than the baseline, on enough samples to tell."""

    @property
    @abstractmethod
    def outliers(self) -> list[int]:
        """The samples whose answer is so far off that their scans or truth may be wrong, worst first."""

    @property
    @abstractmethod
    def losses(self) -> Floats:
        """How bad each raw answer is, for comparing two fits."""

    @abstractmethod
    def _with_own_figures(self, common: Figures) -> Figures: ...

    @cached_property
    def figures(self) -> Figures:
        if not self.judged.any():
            raise ModelError(f"No sample in {self.design} could be read, so there is nothing to validate on.")
        return self._with_own_figures(
            {
                "design": self.design,
                "samples": int(self.scored.sum()),
                "rejected": self.share(self.scored, "unknown", "not_transferred"),
                "inconclusive": self.share(self.scored, "inconclusive"),
                "bad_scans": int((~self.judged).sum()),
            }
        )

    @cached_property
    def trusted(self) -> Mask:
        """The samples that were given a name or a value."""
        return np.array([result.trusted for result in self.results], bool)

    @cached_property
    def status(self) -> Array:
        return np.array([result.status for result in self.results], str)

    @property
    def judged(self) -> Mask:
        """A bad scan never reached the gate, so it counts neither way."""
        judged: Mask = self.status != "bad_scan"
        return judged

    def share(self, rows: Mask, *statuses: str) -> float:
        return float((rows & np.isin(self.status, statuses)).sum() / max((rows & self.judged).sum(), 1))

    def of_mode(self, mode: str, field: str) -> Floats:
        """One mode's `value`, `weight` or `distance` for each sample."""
        return np.array([result.modes.get(mode, {}).get(field) for result in self.results], float)

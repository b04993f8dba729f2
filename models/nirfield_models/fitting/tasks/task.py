"""What training asks of a kind of answer."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from nirfield_models.arrays import Array
from nirfield_models.fitting.dataset import Dataset
from nirfield_models.fitting.fit import Fit
from nirfield_models.fitting.folds import Fold
from nirfield_models.fitting.prepared import Prepared
from nirfield_models.fitting.transfer.transfer import Transfer
from nirfield_models.fitting.validation import Validation
from nirfield_models.frozen.records import Figures
from nirfield_models.methods import Settings


class Task(ABC):
    validation: ClassVar[type[Validation]]
    transfer: ClassVar[type[Transfer]]
    #: With fewer batches, lots or days, none can be held out.
    fewest_groups: ClassVar[int]
    #: Whether an exhaustive search must hold out every sample in turn, or can make do with one third.
    needs_every_fold: ClassVar[bool]

    @abstractmethod
    def strata(self, data: Dataset) -> Array | None:
        """What every training set must keep some of."""

    @abstractmethod
    def check_enough(self, data: Dataset, target: str) -> None: ...

    @abstractmethod
    def fit(self, data: Prepared, settings: Settings) -> Fit: ...

    @abstractmethod
    def calibrated(
        self, fit: Fit, folds: Sequence[Fold], replicates: Sequence[int]
    ) -> tuple[Fit, list[Fold]]:
        """With what only held-out answers can set. A fold's own comes from the other folds."""

    def with_training_figures(self, figures: Figures, data: Prepared, fit: Fit) -> Figures:
        return figures

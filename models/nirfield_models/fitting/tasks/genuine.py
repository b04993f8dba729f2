"""Knowing one class: a gate on every mode, and a test for each named adulterant."""

from collections.abc import Sequence

import numpy as np

from nirfield_models.arrays import Indices
from nirfield_models.errors import ModelError
from nirfield_models.fitting.dataset import Dataset
from nirfield_models.fitting.fit import Fit
from nirfield_models.fitting.folds import Fold
from nirfield_models.fitting.prepared import Prepared
from nirfield_models.fitting.tasks.classes import ClassTask, ClassValidation, guarded
from nirfield_models.frozen.judges.genuine import Authenticator
from nirfield_models.frozen.panel import Panel
from nirfield_models.frozen.records import Figures
from nirfield_models.methods import Settings

FEWEST_GENUINE = 4


class GenuineValidation(ClassValidation):
    @property
    def convincing(self) -> bool:
        """There is no chance to beat: the false alarms and the share caught say what it is worth."""
        return True


class GenuineTask(ClassTask):
    validation = GenuineValidation
    fewest_groups = FEWEST_GENUINE

    def check_enough(self, data: Dataset, target: str) -> None:
        check_genuine(data.groups)

    def fit(self, data: Prepared, settings: Settings) -> Fit:
        judge = guarded(Authenticator, Panel(()), data, range(len(data.inputs)), settings)
        return Fit(data.inputs, judge, tuple(np.arange(len(mode.axis)) for mode in data.inputs))

    def calibrated(
        self, fit: Fit, folds: Sequence[Fold], replicates: Sequence[int]
    ) -> tuple[Fit, list[Fold]]:
        return fit, list(folds)

    def with_training_figures(self, figures: Figures, data: Prepared, fit: Fit) -> Figures:
        return {**figures, "independent_samples": len(np.unique(data.groups))}


def check_genuine(groups: Indices) -> None:
    if (count := len(np.unique(groups))) < FEWEST_GENUINE:
        raise ModelError(
            f"A one-class model needs at least {FEWEST_GENUINE} independent genuine samples to set its "
            f"limit, and the training data has {count}. Scans with one id are one sample: measure more lots "
            "or packages, each under its own id."
        )

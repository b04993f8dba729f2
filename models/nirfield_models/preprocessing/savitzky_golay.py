from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.signal import savgol_filter

from nirfield_models.arrays import Floats
from nirfield_models.base import StepTransformer
from nirfield_models.errors import ModelError
from nirfield_models.frozen.steps import Banded
from nirfield_models.preprocessing.axis import stretches


class SavitzkyGolay(StepTransformer):
    """Smooths or differentiates, per point, by a polynomial through `window` points.

    Each stretch between `breaks` is filtered alone, with a shorter window if it must be.
    """

    def __init__(self, window: int = 11, order: int = 1, derivative: int = 0, breaks: tuple[int, ...] = ()):
        self.window = window
        self.order = order
        self.derivative = derivative
        self.breaks = breaks

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        self.step_ = self.freeze(self._spectra(X).shape[1])
        return self

    def freeze(self, points: int) -> Banded:
        if self.window % 2 == 0 or not 0 <= self.derivative <= self.order < self.window:
            raise ModelError("Savitzky-Golay needs an odd window, and derivative <= order < window.")
        breaks = [start for start, _ in stretches(self.breaks, points)[1:]]
        return Banded.of(self._filter, points, self.window - 1, breaks)

    def _filter(self, stretch: Floats) -> Floats:
        window = min(self.window, (stretch.shape[1] - 1) // 2 * 2 + 1)
        return np.asarray(savgol_filter(stretch, window, min(self.order, window - 1), self.derivative))

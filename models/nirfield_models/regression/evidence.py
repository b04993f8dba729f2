"""The weights of a sum of kernels, by MacKay's updates, which raise the marginal likelihood."""

from typing import NamedTuple

import numpy as np

from nirfield_models.arrays import Floats
from nirfield_models.regression.triangles import inverse_root

#: The prior variance of the constant, for a target of variance 1.
CONSTANT_VARIANCE = 10.0
#: The likelihood is flat near its peak, and further updates only fit a small calibration's noise.
_UPDATES = 10
#: The noise follows Student's t with this many degrees of freedom, so a wrong lab value weighs little.
_FREEDOM = 4.0
#: Until the kernels have rough weights, a large residual does not show a wrong value.
_UPDATES_WITH_EQUAL_NOISE = 2
_LEAST_NOISE = 1e-8


class Variances(NamedTuple):
    kernels: Floats
    noise: float
    #: Each row's noise, as a multiple of `noise`.
    inflation: Floats


def likeliest_variances(kernels: Floats, start: Floats, y: Floats) -> Variances:
    """For a stack of `kernels` and a standardised target, from the weights in `start`."""
    flat, weights, noise, inflation = kernels.reshape(len(kernels), -1), start, 0.01, np.ones(len(y))
    for update in range(_UPDATES):
        covariance = (weights @ flat).reshape(kernels.shape[1:]) + CONSTANT_VARIANCE
        covariance.flat[:: len(y) + 1] += noise * inflation + 1e-12 * covariance.trace() / len(y)
        root = inverse_root(covariance)
        precision = root @ root.T
        duals, precisions, expected = precision @ y, precision.diagonal(), flat @ precision.ravel()
        weights = weights * np.maximum(kernels @ duals @ duals, 0) / np.maximum(expected, 1e-300)
        noise = max(float(noise * (duals**2 @ inflation) / (precisions @ inflation)), _LEAST_NOISE)
        if update >= _UPDATES_WITH_EQUAL_NOISE:
            own = noise * inflation
            inflation = student_inflation(duals * own, np.maximum(own - own**2 * precisions, 0), noise)
    return Variances(weights, noise, inflation)


def student_inflation(residuals: Floats, uncertainties: Floats, noise: float) -> Floats:
    """Each row's noise over `noise`, from its residual and the variance of its fitted value."""
    return (_FREEDOM + (residuals**2 + uncertainties) / noise) / (_FREEDOM + 1)

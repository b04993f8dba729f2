"""Gaussian process regression on a sum of linear and Matérn kernels."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import block_diag

from nirfield_models.arrays import Floats, Indices
from nirfield_models.base import UncertainRegressor
from nirfield_models.frozen.gaussian_process import MaternKernel, Posterior, matern
from nirfield_models.frozen.steps import Step, in_blocks
from nirfield_models.preprocessing.folding import folded
from nirfield_models.preprocessing.treatments import NO_FILTER, Treatment, treatments
from nirfield_models.regression.calibrator import Calibrator, require_at_least, some_rows
from nirfield_models.regression.components import Components
from nirfield_models.regression.core import rmse
from nirfield_models.regression.evidence import (
    CONSTANT_VARIANCE,
    Variances,
    likeliest_variances,
    student_inflation,
)
from nirfield_models.regression.relevance import band_relevance
from nirfield_models.regression.ridge import Ridge, nystrom_root
from nirfield_models.regression.triangles import times_triangle

#: The kernels' weights are fitted on at most this many rows, since the time grows with their cube.
MOST_WEIGHING = 400
#: With more rows, only this many carry a kernel (Nyström's method), so the time grows as the rows do.
MOST_LANDMARKS = 1000
#: The Matérn length scale, over the root mean square distance between two spectra.
_LENGTH = 3.0
#: A linear kernel starts with this weight and a Matérn one with 1, as spectra are nearly linear in amounts.
_LINEAR_START = 10.0
#: The multiples of the noise deviation that are tried where groups have several rows.
_NOISIER = 3.0 ** np.arange(1, 8)
_FILTERS = (NO_FILTER, (1, 17), (2, 17))


class View(NamedTuple):
    """The calibration's principal components after one treatment."""

    #: From untreated spectra to scores.
    projection: Step
    scores: Floats
    #: From scores to where the Matérn kernel takes its distances.
    scale: Floats
    #: That of its band weights.
    optimism: float = 1.0

    @classmethod
    def of(cls, treatment: Treatment, X: Floats, y: Floats, groups: Indices, bands: int) -> Self:
        """With more than one, the `bands` are weighted by their relevance to `y`."""
        treated = treatment.step(X)
        weights, optimism = band_relevance(treated, y, groups, bands) if bands > 1 else (None, 1.0)
        components = Components.of(treated, weights)
        projection = folded([treatment.step, components.projection], X.shape[1])
        return cls(projection, components.scores, components.balance * np.sqrt(5 / 2) / _LENGTH, optimism)


class GaussianProcess(Calibrator, UncertainRegressor):
    """A Gaussian process with a linear and a Matérn kernel on each of six preprocessings of the spectra.

    The axis is cut into so many `bands`, each weighted by its relevance; 1 leaves it whole. `breaks` are
    the columns at which a new contiguous stretch of the axis begins. Without `preprocess`, the spectra
    are taken as they are.

    Fitting sets `rmsecv_`, with each of the groups left out in turn, in closed form.
    """

    step_: Posterior

    def __init__(
        self, bands: int = 10, breaks: Sequence[int] = (), random_state: int = 0, preprocess: bool = True
    ) -> None:
        self.bands = bands
        self.breaks = breaks
        self.random_state = random_state
        self.preprocess = preprocess

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        require_at_least(1, bands=self.bands)
        X, y, samples = self._calibration(X, y, groups)
        views = [
            View.of(each, X, y, samples, self.bands)
            for each in treatments(X, self.breaks, _FILTERS * self.preprocess)
        ]
        self.step_, predictions = fit_process(views, y, samples, self.random_state)
        self.rmsecv_ = rmse(predictions - y)
        return self


def fit_process(views: Sequence[View], y: Floats, groups: Indices, seed: int) -> tuple[Posterior, Floats]:
    """The posterior, and each row's prediction without its group, moved out by the views' optimism."""
    level, spread = y.mean(), y.std() or 1.0
    target = (y - level) / spread
    weighing, landmarks = (some_rows(len(y), most, seed) for most in (MOST_WEIGHING, MOST_LANDMARKS))
    variances = _variances(views, target, weighing)
    linear, curved = variances.kernels.reshape(-1, 2).T
    curved = np.maximum(curved, 1e-30)
    kernels = tuple(
        MaternKernel(view.projection, view.scale, view.scores[landmarks] * view.scale, float(variance))
        for view, variance in zip(views, curved, strict=True)
    )

    # The process as a linear model: `root` takes the posterior's terms to features of prior variance 1.
    def covariances(rows: slice) -> Floats:
        return np.asarray(sum(k.of_scores(v.scores[rows]) for k, v in zip(kernels, views, strict=True)))

    between = in_blocks(covariances, (len(y), len(landmarks)))
    nystrom = nystrom_root(between[landmarks])
    priors = np.sqrt([CONSTANT_VARIANCE, *linear.repeat([len(view.scale) for view in views])])
    scores = np.column_stack([np.ones(len(y)), *(view.scores for view in views)])
    features = np.hstack([scores * priors, times_triangle(between, nystrom)])
    del between
    deviations = _noise_deviations(features, target, variances, weighing)
    fit, deviations, errors = _validated_fit(features, target, deviations, groups)

    root = block_diag(np.diag(priors), nystrom)
    weights = spread * root @ fit.slopes
    weights[0] += level
    # The Matérn kernels' prior variance is in the baseline, so what the landmarks explain of it comes off.
    posterior_root = times_triangle(root, fit.root)
    covariance = posterior_root @ posterior_root.T
    covariance[len(priors) :, len(priors) :] -= nystrom @ nystrom.T
    noise = float(spread**2 * np.mean(deviations**2))
    step = Posterior(kernels, weights, spread**2 * covariance, float(noise + spread**2 * curved.sum()), noise)
    return step, y - spread * errors * max(view.optimism for view in views)


def _variances(views: Sequence[View], target: Floats, rows: Indices) -> Variances:
    """Each view's linear kernel, and then its Matérn one."""
    kernels = []
    for view in views:
        scores = view.scores[rows]
        kernels += [scores @ scores.T, matern(scores * view.scale, scores * view.scale)]
    return likeliest_variances(np.array(kernels), np.tile([_LINEAR_START, 1], len(views)), target[rows])


def _noise_deviations(features: Floats, target: Floats, variances: Variances, rows: Indices) -> Floats:
    """Each row's. Only those of `rows` are known, so a first fit must show any others."""
    deviations = np.full(len(target), np.sqrt(variances.noise))
    deviations[rows] *= np.sqrt(variances.inflation)
    if len(rows) == len(target):
        return deviations
    first = Ridge.of(features / deviations[:, None], target / deviations)
    residuals, uncertainties = first.residuals * deviations, first.leverages * deviations**2
    return np.sqrt(variances.noise * student_inflation(residuals, uncertainties, variances.noise))


def _validated_fit(
    features: Floats, target: Floats, deviations: Floats, groups: Indices
) -> tuple[Ridge, Floats, Floats]:
    """The fit, its noise deviations, and each row's residual when its group is left out.

    The likelihood takes rows for independent, and so finds too little noise where those of a group share
    their error. There, the noise is raised for as long as that helps left-out groups.
    """

    def fitted(deviations: Floats) -> tuple[Ridge, Floats, Floats]:
        fit = Ridge.of(features / deviations[:, None], target / deviations)
        return fit, deviations, deviations * fit.left_out_residuals(groups)

    best = fitted(deviations)
    for times in _NOISIER if groups.max() + 1 < len(groups) else ():
        noisier = fitted(times * deviations)
        if rmse(noisier[2]) >= rmse(best[2]):
            break
        best = noisier
    return best

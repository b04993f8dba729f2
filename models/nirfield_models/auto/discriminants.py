"""The methods that the search tries for classes. Each gives one score a class."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nirfield_models.arrays import Floats, Indices, Mask
from nirfield_models.auto.candidates import Candidate, SearchData, in_row_order
from nirfield_models.discriminant.finlda import FiNLDA
from nirfield_models.discriminant.lda import INLDA, LDA
from nirfield_models.discriminant.scatter import crisp
from nirfield_models.frozen.blends import Softmax
from nirfield_models.frozen.distances import Nearness
from nirfield_models.frozen.gaussian_process import MaternKernel
from nirfield_models.frozen.steps import Affine, Chain, Step, Take
from nirfield_models.preprocessing.folding import folded
from nirfield_models.preprocessing.treatments import Treatment
from nirfield_models.regression.calibrator import some_rows
from nirfield_models.regression.components import Components
from nirfield_models.regression.ridge import Ridge, nystrom_root
from nirfield_models.regression.triangles import times_triangle
from nirfield_models.splits import group_means

#: Fits steps that share work. It names the same ones, in the same order, for any rows.
ClassMethod = Callable[[SearchData], dict[str, Step]]

#: What is added to every variance within classes, as a share of their mean.
_SHRINKAGES = (0.1, 3e-3, 1e-4, 3e-6)
_KERNEL_SHRINKAGE = 0.02
#: Length scales, over the root mean square distance between two spectra, each with its penalty.
_KERNELS = {"narrow": (0.5, 0.2), "wide": (1.5, 0.005)}
#: With more rows, only some landmarks carry a kernel (Nyström's method), so the time grows as the rows do.
MOST_ROWS_IN_FULL, LANDMARKS = 1500, 900
_PAPER_COMPONENTS = 20
#: Over the usual lead of the highest score.
_SHARPNESSES = 2.0 ** np.arange(-2, 8.1, 0.5)
#: In the log likelihood: one standard error of the sharpness.
_NEARLY_AS_LIKELY = 0.5


@dataclass(frozen=True, eq=False)
class ScoreSpace:
    """The data as principal components after a treatment. They use no label, so the folds share them."""

    name: str
    projection: Step
    data: SearchData

    @classmethod
    def of(cls, data: SearchData, treatment: Treatment) -> Self:
        """As in the field, a measurement's mean is taken before it is treated."""
        components = Components.of(treatment.step(data.scans))
        projection = folded([treatment.step, components.projection], data.X.shape[1])
        return cls(treatment.name, projection, replace(data, X=projection(data.X), scans=components.scores))

    def candidates(self, method: ClassMethod, folds: list[Mask]) -> list[Candidate]:
        """Fitted on all rows, with class probabilities for those that `folds` hold out."""
        by_fold = [
            [step(self.data.X[fold]) for step in method(self.data.only(~fold)).values()] for fold in folds
        ]
        truth, candidates = self.data.y[np.any(folds, axis=0)], []
        for (name, step), *parts in zip(method(self.data).items(), *by_fold, strict=True):
            softmax = _calibrated(scores := in_row_order(parts, folds), truth)
            chain = Chain((self.projection, step, softmax))
            candidates.append(Candidate(f"{self.name}, {name}", chain, softmax(scores)))
        return candidates


def shrinkage_ldas(data: SearchData) -> dict[str, Step]:
    means, axes, variances, typical = _scatter(data)
    centre, priors = data.scans.mean(axis=0), np.log(np.bincount(data.y) / len(data.y))
    ldas: dict[str, Step] = {}
    for shrinkage in _SHRINKAGES:
        slopes = ((means - centre) @ axes / (variances + shrinkage * typical)) @ axes.T
        offsets = priors - np.vecdot(slopes, (means + centre) / 2)
        ldas[f"shrinkage LDA ({shrinkage:g})"] = Affine(slopes.T, offsets)
    return ldas


def kernel_ridges(data: SearchData) -> dict[str, Step]:
    """Of each class's indicator, with a Matérn kernel on the Mahalanobis distance within classes."""
    _, axes, variances, typical = _scatter(data)
    matrix = axes / np.sqrt(variances + _KERNEL_SHRINKAGE * typical)
    whitening = Affine(matrix, -data.X.mean(axis=0) @ matrix)
    rows, indicators = whitening(data.X), crisp(data.y)
    landmarks = some_rows(len(rows), LANDMARKS if len(rows) > MOST_ROWS_IN_FULL else len(rows), data.seed)
    shares = indicators.mean(axis=0)
    ridges: dict[str, Step] = {}
    for name, (length, penalty) in _KERNELS.items():
        scale = np.full(rows.shape[1], np.sqrt(5 / 2 / (rows.var(axis=0).sum() or 1)) / length)
        kernel = MaternKernel(whitening, scale, rows[landmarks] * scale, 1 / penalty)
        duals = _duals(kernel.of_scores(rows), indicators - shares, landmarks)
        ridges[f"{name} kernel ridge"] = Chain((kernel, Affine(duals, shares)))
    return ridges


def discriminant_neighbours(data: SearchData) -> dict[str, Step]:
    """The milk paper's pipelines, with distances to each class in place of the vote."""
    leading = Take(np.arange(min(_PAPER_COMPONENTS, data.X.shape[1])))
    pipelines: dict[str, Step] = {}
    for name, discriminant in (("LDA", LDA()), ("iNLDA", INLDA()), ("FiNLDA", FiNLDA())):
        projection = Chain((leading, discriminant.fit(leading(data.scans), data.y[data.owners]).step_))
        pipelines[f"{name} + 3-NN"] = Chain((projection, Nearness(projection(data.X), data.y, 3)))
    return pipelines


def _calibrated(scores: Floats, truth: Indices) -> Softmax:
    """The least sharpness that is nearly the likeliest, which keeps it finite when every name is right."""
    gaps = scores - scores.max(axis=1, keepdims=True)
    sharpnesses = _SHARPNESSES / max(-np.median(np.partition(gaps, -2)[:, -2]), -1e-6 * gaps.min(), 1e-100)
    odds = np.exp(np.maximum(np.multiply.outer(sharpnesses, gaps), -50), dtype=np.float32)
    # The floor allows for a wrong label, which would otherwise blunt every answer.
    likelihoods = np.log(odds[:, np.arange(len(truth)), truth] / odds.sum(axis=2) + 1 / gaps.size).sum(axis=1)
    return Softmax(float(sharpnesses[np.argmax(likelihoods >= likelihoods.max() - _NEARLY_AS_LIKELY)]))


def _scatter(data: SearchData) -> tuple[Floats, Floats, Floats, float]:
    """The class means, and the axes, variances and mean variance of single scans about them."""
    classes = data.y[data.owners]
    means = group_means(data.scans, classes)
    within = data.scans - means[classes]
    variances, axes = np.linalg.eigh(within.T @ within / len(within))
    variances = np.maximum(variances, 0)
    # The share of the total variance gives classes without any scatter a nearest-mean rule.
    return means, axes, variances, float(variances.mean() + 1e-9 * data.scans.var(axis=0).mean()) or 1.0


def _duals(covariances: Floats, targets: Floats, landmarks: Indices) -> Floats:
    """The weight of each landmark, from each row's `covariances` with them, for noise of variance 1."""
    if len(landmarks) == len(targets):
        covariances.flat[:: len(targets) + 1] += 1
        return np.asarray(np.linalg.solve(covariances, targets))
    root = nystrom_root(covariances[landmarks])
    return root @ Ridge.of(times_triangle(covariances, root), targets).slopes

"""The methods that the search tries for classes. Each candidate gives one score a class."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from nirfield_models.arrays import Mask
from nirfield_models.auto.candidates import Candidate, Family, SearchData
from nirfield_models.auto.efforts import Effort
from nirfield_models.auto.ridge import Components, kernel_ridge
from nirfield_models.auto.treatments import treatments
from nirfield_models.discriminant.finlda import FiNLDA
from nirfield_models.discriminant.lda import INLDA, LDA
from nirfield_models.discriminant.scatter import crisp
from nirfield_models.frozen.distances import Nearness
from nirfield_models.frozen.steps import Affine, Chain
from nirfield_models.regression.core import centred
from nirfield_models.splits import group_means

SHRINKAGE_LDA = "shrinkage LDA"
#: What is added to every variance within classes, as a share of their mean.
_SHRINKAGES = (0.3, 0.03, 3e-3, 3e-4, 1e-5)
#: Classes call for narrower kernels than quantities, which are nearly linear in the spectrum.
_NARROWING = 15
_PAPER_COMPONENTS = 20


def class_families(data: SearchData, effort: Effort, folds: Sequence[Mask]) -> Iterator[Family]:
    for treatment in treatments(data.scans, data.breaks, effort):
        treated = data.treated(treatment.step)
        yield Family(treatment, treated, shrinkage_ldas, folds)
        yield Family(treatment, treated, partial(by_distance, effort.gammas), folds)
        if treatment.main and effort.window_steps:
            yield Family(treatment, treated, discriminant_neighbours, folds)


def shrinkage_ldas(data: SearchData) -> list[Candidate]:
    """Fitted on single scans, which show what noise to ignore."""
    classes, centre = data.y[data.owners], data.scans.mean(axis=0)
    scans = centred(data.scans)
    means = group_means(scans, classes)
    within = Components.of(scans - means[classes])
    variances = np.square(within.scores).mean(axis=0)
    # The share of the total variance gives classes without any scatter a nearest-mean rule.
    typical = variances.sum() / len(centre) + 1e-9 * scans.var(axis=0).mean() or 1.0
    priors = np.log(np.bincount(data.y) / len(data.y))
    candidates = []
    for shrinkage in _SHRINKAGES:
        added = shrinkage * typical
        slopes = (means - (means @ within.axes * (variances / (variances + added))) @ within.axes.T) / added
        offsets = priors - np.vecdot(slopes, means / 2 + centre)
        candidates.append(Candidate(f"{SHRINKAGE_LDA} ({shrinkage:g})", Affine(slopes.T, offsets)))
    return candidates


def by_distance(gammas: tuple[float, ...], data: SearchData) -> list[Candidate]:
    """Fitted on measurements, since a measurement is what they will be asked about."""
    components = Components.of(data.X)
    projection, points = components.space()
    candidates = [Candidate(f"{k}-NN", Chain((projection, Nearness(points, data.y, k)))) for k in (1, 3)]
    for gamma in _NARROWING * np.array(gammas):
        fit = kernel_ridge(components, crisp(data.y), data.groups, gamma, balanced=True)
        candidates.append(Candidate(f"balanced RBF ridge ({gamma:.2g})", fit.step))
    return candidates


def discriminant_neighbours(data: SearchData) -> list[Candidate]:
    """The milk paper's pipelines, with distances to each class in place of the vote."""
    components = Components.of(data.scans)
    scores = components.scores[:, :_PAPER_COMPONENTS]
    candidates = []
    for name, discriminant in (("LDA", LDA()), ("iNLDA", INLDA()), ("FiNLDA", FiNLDA())):
        discriminant.fit(scores, data.y[data.owners])
        # The scores are centred, so the projection has no offset and the identity reads out its matrix.
        projection = components.through(discriminant.transform(np.eye(scores.shape[1])))
        candidates.append(
            Candidate(f"{name} + 3-NN", Chain((projection, Nearness(projection(data.X), data.y, 3))))
        )
    return candidates

"""Linear models beside a calibration, which show how uncertain it is of each sample."""

import numpy as np

from nirfield_models.arrays import Floats
from nirfield_models.frozen.part import Part
from nirfield_models.frozen.steps import Snv, Step


class Witness(Part, tag="witness"):
    """Ridge regressions of several preprocessings. They agree on spectra like the calibration's and part on
    others, and unlike a kernel model they do not flatten outside the calibrated range.
    """

    binning: Step
    #: One column for each regression on the binned spectra, and for each on their SNV.
    plain: Step
    normalised: Step
    #: Of each regression in their mean.
    weights: Floats
    #: Gives scores whose squared length is the leverage in the best regression, which may be one on the SNV.
    scores: Step
    scores_normalised: bool
    #: What a held-out calibration sample usually has: the regressions' variance, leverage, and squared error.
    usual: Floats

    def scored(self, X: Floats) -> Floats:
        binned = self.binning(X)
        return self.scores(Snv()(binned) if self.scores_normalised else binned)

    def __call__(self, X: Floats, estimates: Floats, variances: Floats) -> tuple[Floats, Floats]:
        """Each row's linear estimate, and the uncertainty of its own estimate, which is near 1 for most.

        `variances` are the calibration's own, as multiples of its usual squared error.
        """
        binned = self.binning(X)
        snv = Snv()(binned)
        each = np.hstack([self.plain(binned), self.normalised(snv)])
        linear = each @ self.weights
        scores = self.scores(snv if self.scores_normalised else binned)
        signs = (
            (each - linear[:, None]) ** 2 @ self.weights,
            np.vecdot(scores, scores),
            (estimates - linear) ** 2,
        )
        return linear, np.sqrt(0.3 + 0.3 * variances + np.array([0.15, 0.15, 0.3]) / self.usual @ signs)

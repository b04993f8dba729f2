"""Linear models beside a calibration, which show how uncertain it is of each sample."""

import numpy as np

from nirfield_models.arrays import Floats
from nirfield_models.frozen.part import Part
from nirfield_models.frozen.steps import Snv, Step


class Witness(Part, tag="witness"):
    """Ridge regressions of several preprocessings. They agree on spectra like the calibration's and part on
    others, and unlike a kernel model they do not flatten outside the calibrated range.
    """

    #: One column for each regression on the spectra as they are, and for each on their SNV.
    plain: Step
    normalised: Step
    #: Gives scores whose squared length is the leverage in the best regression, which may be one on the SNV.
    scores: Step
    scores_normalised: bool
    #: The cross-validated error of that regression.
    error: float

    def __call__(self, X: Floats, estimates: Floats) -> tuple[Floats, Floats]:
        """Each row's linear estimate, and the uncertainty of its estimate, which is near 1 for most."""
        snv = Snv()(X)
        each = np.hstack([self.plain(X), self.normalised(snv)])
        scores = self.scores(snv if self.scores_normalised else X)
        spread = np.column_stack([each, estimates]).std(axis=1) / self.error
        return each.mean(axis=1), np.sqrt(1 + np.vecdot(scores, scores) + (2 * spread) ** 2)

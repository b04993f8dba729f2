"""Figures of merit, from reference values and a model's raw answers, one of each a sample."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import stats

from nirfield_models.arrays import Array, Floats
from nirfield_models.frozen.records import Figures
from nirfield_models.regression.core import rmse as rmse


def with_regression_figures(figures: Figures, reference: Floats, estimates: Floats) -> Figures:
    """RMSEP, bias, SEP, the slope of estimate on reference, r and RPD. None where a figure is undefined."""
    errors = estimates - reference
    line = stats.linregress(reference, estimates) if np.ptp(reference) and np.ptp(estimates) else None
    return {
        **figures,
        "rmsep": rmse(errors),
        "bias": float(errors.mean()),
        "sep": float(errors.std(ddof=1)) if len(errors) > 1 else None,
        "slope": float(line.slope) if line else None,
        "r": float(line.rvalue) if line else None,
        "rpd": float(reference.std(ddof=1)) / rmse(errors) if line and errors.any() else None,
    }


def confusion_matrix(labels: Array, named: Array, classes: Sequence[str]) -> list[list[int]]:
    """One row a true class, one column a named class."""
    pairs = Counter(zip(labels.tolist(), named.tolist(), strict=True))
    return [[pairs[true, given] for given in classes] for true in classes]


def chance_accuracy(labels: Array, named: Array) -> float:
    """What the same answers would score if they were dealt to the samples at random."""
    return float(sum((labels == label).mean() * (named == label).mean() for label in np.unique(labels)))


def beats_chance(labels: Array, named: Array) -> bool:
    """Whether the same answers, dealt at random, do as well less than once in 200 times (mid-p).

    The binomial would ignore that the answers are fixed, and so doubt even a perfect score on a rare class.
    Cross-validated answers depend on each other, so luck really passes about once in a hundred times.
    """
    codes = np.unique([labels, named], return_inverse=True)[1].reshape(2, -1).astype(np.int32)
    deals = np.tile(codes[1], (np.clip(2_000_000 // len(labels), 1000, 20_000), 1))
    lucky = (np.random.default_rng(0).permuted(deals, axis=1, out=deals) == codes[0]).sum(axis=1)
    hits = (labels == named).sum()
    return bool((lucky > hits).mean() + (lucky == hits).mean() / 2 < 0.005)


def beats_the_mean(reference: Floats, estimates: Floats) -> bool:
    """Whether the RMSE is lower by more than its own sampling error allows, at the 5 % level."""
    return bool(rmse(estimates - reference) < reference.std() * (1 - 1.645 / np.sqrt(2 * len(reference))))

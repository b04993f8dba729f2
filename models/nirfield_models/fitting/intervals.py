"""The 95 % interval, from the errors on measurements that were held out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import stats

from nirfield_models.arrays import Floats, Indices, Mask
from nirfield_models.fitting.fit import Fit
from nirfield_models.fitting.folds import Fold
from nirfield_models.fitting.metrics import rmse
from nirfield_models.frozen.fusion import Estimates, Interval
from nirfield_models.frozen.judges.quantity import Quantifier

COVERAGE = 0.95

_SAMPLES_PER_LEVEL = 40
#: How many samples' worth of weight the overall error has at each level.
_POOLED_WEIGHT = 8.0
#: Degrees of freedom that a calibration uses up. A few samples that happen to be alike validate each other
#: too well, and are the ones whose model is accepted.
_SPENT = 6
#: A smaller group's own error is mostly chance.
_FEWEST_IN_A_BATCH = 20


def with_intervals(
    final: Fit, folds: Sequence[Fold], replicates: Sequence[int], only_wider: bool = False
) -> tuple[Fit, list[Fold]]:
    """With intervals, fused and of each mode, that cover the errors on what the folds held out."""
    parts = []
    for number, fold in enumerate(folds):
        data, origin = fold.measurements(replicates)
        assert isinstance(fold.fit.judge, Quantifier)
        if len(data):
            found = fold.fit.judge.estimates(fold.fit.read(data))
            parts.append(
                (found, data.truth, fold.held_out.samples[origin], data.groups, np.full(len(data), number))
            )
    found = Estimates.joined([part[0] for part in parts])
    truth, samples, groups, fold_numbers = (
        np.concatenate(each) for each in list(zip(*parts, strict=True))[1:]
    )
    assert isinstance(final.judge, Quantifier)
    inside = found.within(final.judge.outer_limit)

    def covering(fit: Fit, rows: Mask) -> Fit:
        assert isinstance(fit.judge, Quantifier)

        def refitted(
            old: Interval, estimates: Floats, scales: Floats, passed: Mask, readable: Mask
        ) -> Interval:
            """Samples far past the gate get no value, so their errors count only if most are there."""
            own = rows & (passed if passed[rows].mean() > 0.5 else readable)
            errors = (estimates - truth)[own] / scales[own]
            count = len(np.unique(samples[own]))
            spent = 0 if only_wider else _SPENT * rows.mean()
            new = fit_interval(estimates[own], errors, count, groups[own], spent)
            levels = np.union1d(old.levels, new.levels)
            return Interval(levels, np.maximum(old(levels), new(levels))) if only_wider else new

        members = tuple(
            replace(
                member,
                interval=refitted(
                    member.interval, found.values[i], found.widened_scales[i], inside[i], found.readable[i]
                ),
                rmsecv=rmse((found.values[i] - truth)[rows & found.readable[i]])
                if only_wider
                else member.rmsecv,
            )
            for i, member in enumerate(fit.judge.members)
        )
        fused = refitted(
            fit.judge.interval,
            found.fused,
            found.fused_scales,
            np.any(inside, 0),
            np.any(found.readable, 0),
        )
        return replace(fit, judge=replace(fit.judge, members=members, interval=fused))

    others = [(fold_numbers != number) & found.readable.all(axis=0) for number in range(len(folds))]
    return covering(final, fold_numbers >= 0), [
        replace(fold, fit=covering(fold.fit, rows if rows.any() else ~rows))
        for fold, rows in zip(folds, others, strict=True)
    ]


def fit_interval(
    estimates: Floats, residuals: Floats, samples: int, groups: Indices, spent: float
) -> Interval:
    """The width follows the typical error near each level, scaled until it covers the residuals."""
    errors = np.abs(residuals)
    overall = max(errors.mean(), 1e-12 * np.abs(estimates).max(), 1e-300)
    count = int(np.clip(samples // _SAMPLES_PER_LEVEL, 1, 12))
    ranks = stats.rankdata(estimates) / (len(estimates) + 1)
    nearness = np.exp(-0.5 * ((ranks - np.linspace(0, 1, count)[:, None]) * 1.5 * (count - 1)) ** 2)
    nearness *= samples / len(estimates)
    support = nearness.sum(axis=1)
    typical = Interval(
        nearness @ estimates / support,
        (nearness @ errors + _POOLED_WEIGHT * overall) / (support + _POOLED_WEIGHT),
    )
    ratios = residuals / typical(estimates)
    # The levels were fitted to these errors, each as about a quarter of a parameter, since they overlap.
    conformal = np.quantile(np.abs(ratios), min(1.0, COVERAGE * (1 + (1 + count / 4) / samples)))
    # Among few independent errors that quantile is too small, so Student's is the least.
    freedom = max(min(_degrees_of_freedom(ratios, samples, groups), samples - spent), 1)
    student = stats.t.ppf((1 + COVERAGE) / 2, freedom) * rmse(ratios) if freedom < 100 else 0
    return Interval(
        typical.levels, typical.half_widths * max(conformal * _worst_group(ratios, groups), student)
    )


def _worst_group(errors: Floats, groups: Indices) -> float:
    """How much more a bad batch errs than all together. The interval is for the next one, not the average."""
    _, members, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    each = np.sqrt(np.bincount(members, errors**2) / sizes)[sizes >= _FEWEST_IN_A_BATCH]
    if not len(each) or not errors.any():
        return 1.0
    return max(float(np.quantile(each, min(1.0, COVERAGE * (1 + 1 / len(each))))) / rmse(errors), 1.0)


def _degrees_of_freedom(errors: Floats, samples: int, groups: Indices) -> float:
    """Satterthwaite's: the part of the error that a whole group shares was seen only once for each group."""
    _, members, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    shared = (np.bincount(members, errors) ** 2 / sizes).sum() / max((errors**2).sum(), 1e-300)
    return float(1 / (shared**2 / len(sizes) + (1 - shared) ** 2 / max(samples - len(sizes), 1)))

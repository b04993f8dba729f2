"""By how much a class must lead to be named, from the answers on samples that were held out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nirfield_models.arrays import Floats, Mask
from nirfield_models.fitting.fit import Fit
from nirfield_models.fitting.folds import Fold, deal
from nirfield_models.frozen.judges.classes import ANY_MARGIN, Classifier
from nirfield_models.frozen.panel import margins

#: The share of new samples that may be given a wrong name.
_WRONG_NAMES = 0.025


def with_margins(final: Fit, folds: Sequence[Fold], replicates: Sequence[int]) -> tuple[Fit, list[Fold]]:
    if len(folds) == 1:
        ((fit, data),) = ((fold.fit, fold.held_out) for fold in folds)
        parts = deal(data.groups, None, 5, 0)
        folds = [Fold(fit, data.subset(parts == part)) for part in np.unique(parts)]
    answers = [_held_out_answers(fold, replicates) for fold in folds]

    def with_margin(fit: Fit, evidence: Sequence[tuple[Floats, Mask]]) -> Fit:
        assert isinstance(fit.judge, Classifier)
        leads, wrong = (np.concatenate(each) for each in zip(*(evidence or answers), strict=True))
        least = least_margin(leads, wrong)
        return replace(fit, judge=replace(fit.judge, least_margins=(least,) * len(fit.judge.classes)))

    return with_margin(final, answers), [
        replace(fold, fit=with_margin(fold.fit, answers[:number] + answers[number + 1 :]))
        for number, fold in enumerate(folds)
    ]


def least_margin(leads: Floats, wrong: Mask) -> float:
    """The lowest at which few enough wrong names remain, counting the next sample as one more."""
    allowed = max(int(_WRONG_NAMES * (len(leads) + 1) - 1), 0)
    mistakes = np.sort(leads[wrong])[::-1]
    # One clear mistake among clear right answers is a wrong label, which no margin could mend.
    if (
        len(mistakes)
        and ((leads <= mistakes[0]) & (leads > mistakes[1:].max(initial=ANY_MARGIN))).mean() > 0.5
    ):
        allowed = max(allowed, 1)
    return ANY_MARGIN if len(mistakes) <= allowed else float(np.nextafter(mistakes[allowed], 2))


def _held_out_answers(fold: Fold, replicates: Sequence[int]) -> tuple[Floats, Mask]:
    """For each sample of a known class, measured once: its margin, and whether it was misnamed."""
    judge, (data, origin) = fold.fit.judge, fold.measurements(replicates)
    assert isinstance(judge, Classifier)
    if not len(data):
        return np.zeros(0), np.zeros(0, bool)
    readings = fold.fit.read(data)
    found = judge.judge(fold.fit.inputs, readings, np.full(len(data), ""))
    support = judge.panel.support(dict(enumerate(mode.spectra for mode in readings)))
    leads, known = (
        margins(support, np.searchsorted(judge.classes, found.answers)),
        np.isin(data.truth, judge.classes),
    )
    known &= np.diff(origin, prepend=-1) > 0
    return leads[known], ((found.status == "ok") & (found.answers != data.truth))[known]

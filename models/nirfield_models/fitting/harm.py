"""Whether a refit with new samples is significantly worse than the head that it would replace."""

from collections.abc import Collection

import numpy as np
from scipy import stats

from nirfield_models.arrays import Floats, Mask
from nirfield_models.errors import ModelError
from nirfield_models.fitting.dataset import Dataset
from nirfield_models.fitting.folds import Fold, deal, held_out_results
from nirfield_models.fitting.prepared import prepare
from nirfield_models.fitting.tasks import TASKS
from nirfield_models.fitting.validation import Validation
from nirfield_models.frozen.head import Head
from nirfield_models.methods import Settings
from nirfield_models.monitoring.health import promised_error
from nirfield_models.parallel import one_blas_thread
from nirfield_models.progress import track

_SIGNIFICANCE = 0.01
#: Two fits differ by their own choices too, so an error counts as larger only from 1.3 times on.
_LARGE_LOSS = 1.3**2


def is_harmful(
    parent: Head,
    later: Validation,
    held_out: Validation,
    data: Dataset,
    old: Collection[str],
    settings: Settings,
) -> bool:
    """`later` is the parent on the samples that are not `old`, and `held_out` is the refit on all of `data`.

    A figure above the promised one is not enough, since the new samples may be harder, or be a new batch
    that validation now holds out. The refit must also lose to the old fit on the same samples.
    """
    promised, losses = parent.promised, held_out.losses[held_out.scored]
    expected = promised_error(promised) ** 2 if "rmsep" in promised else 1 - promised["accuracy"]
    # A refit drops a transfer's correction, and only the new samples can show whether it does as well.
    if any(mode.grid is not None for mode in parent.inputs):
        before = dict(zip((result.sample for result in later.results), later.losses, strict=True))
        than = np.array(
            [np.nan if r.sample in old else before.get(r.sample, np.nan) for r in held_out.results]
        )
        if _is_worse(losses, than[held_out.scored], expected):
            return True
    is_new = ~np.isin(data.samples, list(old))
    return bool(losses.mean() > _LARGE_LOSS * expected) and _harms_the_old(data, is_new, settings)


def _harms_the_old(data: Dataset, is_new: Mask, settings: Settings) -> bool:
    """Whether a third of the old samples is judged significantly worse once the new ones are in the fit."""
    task, old = TASKS[settings.methods[0].task], data.subset(~is_new)
    # Samples of a new class may well be taken for old ones, which is no fault of theirs.
    strata = task.strata(data)
    usable = np.ones(len(data), bool) if strata is None else np.isin(strata, strata[~is_new])
    if not (is_new & usable).any():
        return False
    judged = np.zeros(len(data), bool)
    judged[~is_new] = deal(old.groups, task.strata(old), 3, settings.seed) == 0
    sets = [~judged & ~is_new, usable & ~np.isin(data.groups, data.groups[judged])]
    try:
        with one_blas_thread():
            fits = [
                task.fit(prepare(data.subset(rows), [settings.replicates] * len(data.modes)), settings)
                for rows in track(sets, 2, "Comparing")
            ]
    except ModelError:
        return False
    before, after = (task.validation("", *held_out_results([Fold(f, data.subset(judged))]), ()) for f in fits)
    return _is_worse(after.losses, before.losses)


def _is_worse(losses: Floats, than: Floats, expected: float = 0.0) -> bool:
    """On the same samples: by much, and by Wilcoxon's signed-rank test."""
    both = np.isfinite(losses + than)
    if losses[both].sum() <= _LARGE_LOSS * max(than[both].sum(), expected * both.sum()):
        return False
    return bool(stats.wilcoxon((losses - than)[both], alternative="greater").pvalue < _SIGNIFICANCE)

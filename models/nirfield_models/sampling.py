"""Which samples would teach a model most, by greedy reduction of a linear model's variance."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nirfield_models.arrays import Floats, Mask
from nirfield_models.frozen.head import Head
from nirfield_models.frozen.inputs import Readings
from nirfield_models.frozen.judges.quantity import Quantifier
from nirfield_models.frozen.steps import Snv

_MOST_COMPONENTS = 30
#: Without a model, the share of the spectra's variance that is taken to be noise.
_NOISE = 1e-3
#: A stray counts as lying at most this many times as far out as the usual sample, or it would always win.
_FURTHEST = 3.0


class Pick(NamedTuple):
    row: int
    #: The share of the uncertainty about all samples that its answer removes, after the picks before it.
    gain: float
    #: For how many other samples it does more than any other pick.
    stands_for: int


def unexplained(head: Head, readings: Sequence[Readings]) -> Floats:
    """Scores of each sample, which are large along what the head's calibration has not seen."""
    if isinstance(head.judge, Quantifier):
        pairs = zip(head.judge.members, readings, strict=True)
        return np.hstack(
            [m.witness.scored(r.spectra) if m.witness else m.leverage.step(r.spectra) for m, r in pairs]
        )
    offsets = []
    for gate, mode in zip(head.judge.gates, readings, strict=True):
        nearest, boundary = gate.distances_to_each(mode.spectra).argmin(axis=1), gate.boundaries[0]
        offsets.append(
            (boundary.step(mode.spectra) - boundary.centres[nearest]) / boundary.radii[nearest, None]
        )
    return np.hstack(offsets)


def spectral_scores(spectra: Sequence[Floats]) -> Floats:
    """Without a model: principal components of each mode's spectra and of their SNV."""
    scores = []
    for X in (view for mode in spectra for view in (mode, Snv()(mode))):
        left, singular, _ = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
        shares = singular[:_MOST_COMPONENTS] / (np.linalg.norm(singular) or 1)
        # The root evens the components out, since an analyte seldom lies in the largest.
        scores.append(left[:, : len(shares)] * np.sqrt(shares * len(X) / _NOISE))
    return np.hstack(scores)


def picks(blocks: Sequence[tuple[Floats, Mask]], count: int) -> list[Pick]:
    """Each block has one target's scores, and the samples whose answer for it is known already."""
    pools = [_Pool(scores, known) for scores, known in blocks]
    open_rows = ~np.all([known for _, known in blocks], axis=0)
    rows, helped = [], []
    for _ in range(min(count, int(open_rows.sum()))):
        row = int(np.where(open_rows, sum(pool.gains() for pool in pools), -np.inf).argmax())
        helped.append(np.mean([pool.learn(row) for pool in pools], axis=0))
        open_rows[row] = False
        rows.append(row)
    nearest = np.bincount(np.argmax(helped, axis=0)[open_rows], minlength=len(rows))
    return [Pick(row, float(own.sum()), int(n)) for row, own, n in zip(rows, helped, nearest, strict=True)]


class _Pool:
    """Scores whose squared length is each sample's variance, over that of a known answer's own error."""

    def __init__(self, scores: Floats, known: Mask) -> None:
        lengths = np.linalg.norm(scores, axis=1).clip(1e-300)
        scores = scores * np.minimum(1, _FURTHEST * np.median(lengths) / lengths)[:, None]
        precision = np.eye(scores.shape[1]) + scores[known].T @ scores[known]
        self._scores = np.linalg.solve(np.linalg.cholesky(precision), scores.T).T
        self._known, self._total = known.copy(), max((self._scores**2).sum(), 1e-300)

    def gains(self) -> Floats:
        scores = self._scores
        removed = np.vecdot(scores @ (scores.T @ scores), scores) / (1 + np.vecdot(scores, scores))
        return np.where(self._known, 0, removed / self._total)

    def learn(self, row: int) -> Floats:
        """The share of all variance that each sample loses once this one is known."""
        own = self._scores[row] * (not self._known[row])
        shared, spread = self._scores @ own, 1 + own @ own
        self._scores -= np.outer(shared, own) / (spread + np.sqrt(spread))
        self._known[row] = True
        lost: Floats = shared**2 / spread / self._total
        return lost

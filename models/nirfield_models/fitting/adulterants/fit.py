"""For each class, a test for every named adulterant and for the other classes that are hardest to notice."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np

from nirfield_models.arrays import Floats, Indices, Mask
from nirfield_models.fitting.adulterants import limits
from nirfield_models.fitting.adulterants.least_squares import View, in_each_view, views_of
from nirfield_models.fitting.adulterants.sources import Source, named_source
from nirfield_models.fitting.dataset import Measurements
from nirfield_models.frozen.adulterants import BASES, Adulterant, AdulterantTests, gate_distances
from nirfield_models.frozen.bins import Bins
from nirfield_models.frozen.inputs import ModeInput
from nirfield_models.frozen.judges.classes import Classifier
from nirfield_models.preprocessing.axis import binning
from nirfield_models.splits import group_means

_MOST_UNASKED = 10
_MOST_BINS = 200
#: A class's covariance is taken from at most so many scans: fewer where nobody asked for a test.
_MOST_SCANS, _MOST_SCANS_UNASKED = 600, 96
#: A training sample at this many times the gate's limit may be mislabelled, and would blind the tests.
_FAR_OUT = 2.0
_LEAST_RESPONSE = 0.02


@dataclass(frozen=True, eq=False)
class _ClassTests:
    """One class's tests. `weights` is shaped (test, variant, bin), with the variants of `Source.pure`."""

    weights: Floats
    centre: Floats
    held_out: Floats
    samples: int
    response: tuple[Floats, Floats]


def fit_adulterant_tests(
    judge: Classifier,
    inputs: Sequence[ModeInput],
    measurements: Sequence[Measurements],
    classes: Indices,
    named: Sequence[Adulterant] = (),
) -> AdulterantTests:
    """`judge` has the gates, which were fitted to these measurements."""
    count, groups = len(judge.classes), measurements[0].groups
    genuine = gate_distances(judge.gates, [own.means for own in measurements], classes) <= _FAR_OUT
    genuine |= (np.bincount(classes, genuine) == 0)[classes]
    members = [np.flatnonzero(genuine & (classes == index)) for index in range(count)]

    spectra = np.hstack([own.means for own in measurements])
    means = group_means(spectra[genuine], classes[genuine])
    sources = [Source.of_class(spectra[rows], groups[rows]) for rows in members]
    sources += [named_source(adulterant, judge, inputs, means) for adulterant in named]
    names = (*judge.classes, *(adulterant.name for adulterant in named))
    ends = np.cumsum([len(mode.axis) for mode in inputs])[:-1]
    by_mode = tuple(np.split(np.array([source.pure[0] for source in sources]), ends, axis=1))
    tested, active = _tested(judge, by_mode, names)

    fitter = _Fitter(measurements, sources, means, thorough=bool(named))
    fitted = {
        index: fitter.fit(index, rows, tested[index])
        for index, rows in enumerate(members)
        if len(set(groups[rows].tolist())) > 1
    }
    weights, offsets = np.zeros((*tested.shape, fitter.means.shape[1]), np.float32), np.zeros(tested.shape)
    samples = np.array([fitted[index].samples if index in fitted else 0 for index in range(count)])
    held_out = {index: own.held_out for index, own in fitted.items()}
    inner, outer = limits.false_alarm_limits(held_out, samples, active, tested >= count)
    detected, bases = np.full(tested.shape, np.inf), np.zeros(tested.shape, np.intp)
    slopes, powers = np.ones((2, *tested.shape))
    for index, own in fitted.items():
        weights[index] = own.weights[:, 0]
        offsets[index] = weights[index] @ own.centre
        detected[index] = limits.by_linear_mixing(inner[index], own.held_out, *own.response)
        for test in (test for test in range(len(named)) if sources[count + test].levels.min() < 1):
            at = index, test
            detected[at], bases[at], slopes[at], powers[at] = fitter.detection(
                index, own, test, count + test, inner[at]
            )

    tests = AdulterantTests(
        names=names,
        means=by_mode,
        named=tuple(named),
        bins=fitter.bins,
        tested=tested,
        weights=weights,
        offsets=offsets,
        slopes=slopes,
        powers=powers,
        limits=inner,
        outer_limits=outer,
        detection_limits=np.where(active, detected, np.nan),
        bases=bases,
    )
    # A test from few samples has wide limits, and then the gate stops a linear mixture first.
    by_gates = np.where(
        bases == BASES.index("linear mixing"), limits.seen_by_gates(tests, judge.gates), np.inf
    )
    return replace(tests, detection_limits=np.minimum(tests.detection_limits, by_gates))


class _Fitter:
    """The calibration and the adulterants' samples, binned once for all classes."""

    def __init__(
        self, measurements: Sequence[Measurements], sources: Sequence[Source], means: Floats, thorough: bool
    ) -> None:
        self.bins, self._views = _views(measurements, thorough)
        self._first, self._sources = measurements[0], sources
        self._most = (_MOST_SCANS if thorough else _MOST_SCANS_UNASKED) // self._first.scans.shape[1]
        self._scans = [bins(own.scans) for own, bins in zip(measurements, self.bins, strict=True)]
        binned, shown = Bins.side_by_side(self.bins), [source.shown for source in sources]
        self.means = binned(means)
        self._pure = binned(np.array([source.pure for source in sources]))
        self._added = [binned(source.added(means)) for source in sources]
        self._shown = np.array([added[rows] for added, rows in zip(self._added, shown, strict=True)])
        self._levels = np.array([source.levels[rows] for source, rows in zip(sources, shown, strict=True)])

    def fit(self, index: int, rows: Indices, tested: Indices) -> _ClassTests:
        """Every view gives an estimate, which counts the more, the lower the level that it detects."""
        rows = _at_most(self._most, rows, self._first)
        scans = [mode[rows] for mode in self._scans]
        centre = np.concatenate([mode.mean(axis=(0, 1)) for mode in scans])
        changes = self._pure[tested] - centre
        weights, held_out = in_each_view(scans, self._first.groups[rows], changes, self._views)

        levels, without_part = self._levels[tested], weights[:, :, 1:, :, None]
        read = (self._shown[tested] @ without_part)[..., 0] - levels * (self.means[index] @ without_part)
        read, levels = read.reshape(*read.shape[:2], -1), levels.reshape(len(tested), -1)
        slope, shortfall = limits.response(read, levels)
        noise = np.sqrt(np.maximum((held_out**2).mean(axis=1), 1e-18))
        shares = (np.maximum(slope - shortfall, _LEAST_RESPONSE) / noise) ** 4
        shares /= shares.sum(axis=0)
        return _ClassTests(
            np.einsum("vt,vtjk->tjk", shares, weights),
            centre,
            np.einsum("vt,vnt->nt", shares, held_out),
            len(set(self._first.samples[rows].tolist())),
            limits.response(np.einsum("vt,vtn->tn", shares, read), levels),
        )

    def detection(
        self, index: int, own: _ClassTests, test: int, tested: int, limit: float
    ) -> limits.Detection:
        """Of a test from spiked samples."""
        source, deviation = self._sources[tested], float(own.held_out[:, test].std(ddof=1))
        changes = self._added[tested] - source.levels[:, None] * self.means[index]
        read = np.vecdot(changes, own.weights[test, 1 + source.parts])
        return limits.from_spiked(limit, deviation, source.levels, read, source.spiked_classes == index)


def _tested(judge: Classifier, means: Sequence[Floats], names: Sequence[str]) -> tuple[Indices, Mask]:
    """Each class's tests, as indices into `names`; and those in use: no class is its own adulterant."""
    count, folded = len(judge.classes), np.array([name.casefold() for name in names])
    distances = np.max(
        [g.distances_to_each(X[:count]) for g, X in zip(judge.gates, means, strict=True)], axis=0
    ).T
    distances[:, np.isin(folded[:count], folded[count:])] = np.inf
    np.fill_diagonal(distances, np.inf)
    unasked = np.argsort(distances, axis=1, kind="stable")[:, : min(_MOST_UNASKED, count - 1)]
    named = np.tile(np.arange(count, len(names)), (count, 1))
    active = [folded[named] != folded[:count, None], np.isfinite(np.take_along_axis(distances, unasked, 1))]
    return np.hstack([named, unasked]), np.hstack(active)


def _views(measurements: Sequence[Measurements], thorough: bool) -> tuple[tuple[Bins, ...], list[View]]:
    bins, breaks = zip(
        *(binning(own.breaks, own.scans.shape[2], _MOST_BINS) for own in measurements), strict=True
    )
    edges = pairwise(accumulate((own.count for own in bins), initial=0))
    return bins, [
        view
        for mode, ends in enumerate(edges)
        for view in views_of(mode, slice(*ends), breaks[mode], thorough)
    ]


def _at_most(most: int, rows: Indices, of: Measurements) -> Indices:
    """At random, but one measurement of every group, and then of every sample, before any second one."""
    if len(rows) <= most:
        return rows
    rows = np.random.default_rng(0).permutation(rows)
    firsts = [
        np.isin(rows, rows[np.unique(own[rows], return_index=True)[1]]) for own in (of.samples, of.groups)
    ]
    return np.sort(rows[np.lexsort(~np.array(firsts))[: max(most, 2)]])

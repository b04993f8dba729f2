"""For each class, a test for every named adulterant and for the other classes that are hardest to notice."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np
from scipy.linalg import block_diag

from nirfield_models.arrays import Floats, Indices, Mask
from nirfield_models.fitting.adulterants import limits
from nirfield_models.fitting.adulterants.least_squares import View, class_tests, views_of
from nirfield_models.fitting.adulterants.sources import Source, named_source
from nirfield_models.fitting.dataset import Measurements
from nirfield_models.fitting.gates import binning
from nirfield_models.frozen.adulterants import Adulterant, AdulterantTests, gate_distances
from nirfield_models.frozen.inputs import ModeInput
from nirfield_models.frozen.judges.classes import Classifier
from nirfield_models.splits import group_means

_MOST_UNASKED = 10
_MOST_BINS = 200
#: A class's covariance is taken from at most so many scans: fewer where nobody asked for a test.
_MOST_SCANS, _MOST_SCANS_UNASKED = 600, 96
#: A training sample at this many times the gate's limit may be mislabelled, and would blind the tests.
_FAR_OUT = 2.0


def fit_adulterant_tests(
    judge: Classifier,
    inputs: Sequence[ModeInput],
    measurements: Sequence[Measurements],
    classes: Indices,
    named: Sequence[Adulterant] = (),
) -> AdulterantTests:
    """`judge` has the gates, which were fitted to these measurements."""
    count, first = len(judge.classes), measurements[0]
    genuine = gate_distances(judge.gates, [own.means for own in measurements], classes) <= _FAR_OUT
    genuine |= (np.bincount(classes, genuine) == 0)[classes]
    members = [np.flatnonzero(genuine & (classes == index)) for index in range(count)]

    spectra = np.hstack([own.means for own in measurements])
    means = group_means(spectra[genuine], classes[genuine])
    sources = [Source.of_class(spectra[rows], first.groups[rows]) for rows in members]
    sources += [named_source(adulterant, judge, inputs, means) for adulterant in named]
    pure = np.array([source.pure for source in sources])
    by_mode = tuple(np.split(pure[:, 0], np.cumsum([len(mode.axis) for mode in inputs])[:-1], axis=1))
    names = (*judge.classes, *(adulterant.name for adulterant in named))
    tested, active = _tested(judge, by_mode, names)

    bins, views = _views(measurements)
    scans = [own.scans @ matrix for own, matrix in zip(measurements, bins, strict=True)]
    binned = block_diag(*bins)
    pure, means = pure @ binned, means @ binned
    read_from = [source.spectra @ binned for source in sources]

    weights, offsets = np.zeros((*tested.shape, means.shape[1]), np.float32), np.zeros(tested.shape)
    held_out, read, samples = {}, {}, np.zeros(count, np.intp)
    most = (_MOST_SCANS if named else _MOST_SCANS_UNASKED) // first.scans.shape[1]
    for index, rows in enumerate(members):
        rows = _at_most(most, rows, first.samples)
        if len(np.unique(first.groups[rows])) < 2:
            continue
        own = [mode[rows] for mode in scans]
        centre = np.concatenate([mode.mean(axis=(0, 1)) for mode in own])
        variants, held_out[index] = class_tests(own, first.groups[rows], pure[tested[index]] - centre, views)
        weights[index] = variants[:, 0] * active[index, :, None]
        offsets[index], samples[index] = weights[index] @ centre, len(np.unique(first.samples[rows]))
        read[index] = [
            _read(sources[other], read_from[other], each[1:], means, index)
            for other, each in zip(tested[index], variants, strict=True)
        ]

    inner, outer = limits.false_alarm_limits(held_out, samples, active, tested >= count)
    unstated, bases = np.full(tested.shape, np.inf), np.zeros(tested.shape, np.intp)
    tests = AdulterantTests(
        names, by_mode, tuple(named), bins, tested, weights, offsets, inner, outer, unstated, bases
    )
    for index, levels in held_out.items():
        own_sources = [sources[other] for other in tested[index]]
        unstated[index], bases[index] = _detected(inner[index], levels, own_sources, read[index], index)
    by_gates = limits.seen_by_gates(tests, judge.gates)
    detected = np.where(
        bases > 0, np.where(np.isfinite(unstated), unstated, by_gates), np.minimum(unstated, by_gates)
    )
    return replace(tests, detection_limits=np.where(active, detected, np.nan))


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


def _views(measurements: Sequence[Measurements]) -> tuple[tuple[Floats, ...], list[View]]:
    bins, breaks = zip(
        *(binning(own.scans.shape[2], own.breaks, _MOST_BINS) for own in measurements), strict=True
    )
    edges = pairwise(accumulate((matrix.shape[1] for matrix in bins), initial=0))
    return bins, [
        view for mode, ends in enumerate(edges) for view in views_of(mode, slice(*ends), breaks[mode])
    ]


def _at_most(most: int, rows: Indices, samples: Indices) -> Indices:
    """Every sample's first measurement before any second one, and evenly through the data."""
    if len(rows) <= most:
        return rows
    repeat = np.arange(len(rows)) - np.searchsorted(samples[rows], samples[rows])
    return np.sort(rows[np.lexsort((np.random.default_rng(0).random(len(rows)), repeat))[: max(most, 2)]])


def _read(source: Source, spectra: Floats, without_part: Floats, means: Floats, index: int) -> Floats:
    """The level that a test of class `index` reads in each of the source's samples, made without it."""
    blanks = (1 - source.levels[:, None]) * means[source.spiked_classes] + source.levels[:, None] * means[
        index
    ]
    return np.asarray(np.vecdot(spectra - blanks, without_part[source.parts]))


def _detected(
    inner: Floats, genuine: Floats, sources: Sequence[Source], read: Sequence[Floats], index: int
) -> tuple[Floats, Indices]:
    deviation = genuine.std(axis=0, ddof=1)
    pure = np.array([(own.mean(), own.std()) for own in read]).T
    found = limits.by_linear_mixing(inner, np.array([genuine.mean(axis=0), deviation]), pure)
    bases = np.zeros(len(sources), np.intp)
    for test, source in enumerate(sources):
        if source.is_spiked:
            found[test], bases[test] = limits.from_spiked(
                inner[test], deviation[test], source.levels, read[test], source.spiked_classes == index
            )
    return found, bases

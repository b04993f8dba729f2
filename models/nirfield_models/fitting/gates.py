"""Fitting gates, with limits from measurements that were held out."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import linalg, stats

from nirfield_models.arrays import Floats, Indices, Mask
from nirfield_models.errors import ModelError
from nirfield_models.fitting.dataset import Measurements
from nirfield_models.frozen.gate import Boundary, Gate, Level, Residual, Shape
from nirfield_models.frozen.steps import Affine, Chain, Standardise
from nirfield_models.preprocessing.axis import binning
from nirfield_models.preprocessing.pca import principal_axes
from nirfield_models.preprocessing.savitzky_golay import SavitzkyGolay
from nirfield_models.splits import group_means, grouped_folds

_FOLDS = 10
_OUTER_SHARE = 0.1
_FURTHEST = 0.2
_SPAN = 60
#: Finer spectra are binned to about this many points, which bounds the covariance matrix.
_MOST_POINTS = 400
#: How many samples' worth of weight the pooled figures have in a class's own level and spread.
_POOLED_LEVEL, _POOLED_SPREAD = 5.0, 20.0
#: An outlier lies at this many times the median distance, of all measurements and of its own class.
_OUTLYING = 6.0
#: Narrow bands show through a short derivative, and broad ones through a long one.
_DERIVATIVE_WINDOWS = {"fine shape": 11, "shape": 21}

#: Fits boundaries of radius 1 to some of the measurements.
Shapes = Callable[[Mask], list[Boundary]]


def fit_class_gate(
    measurements: Measurements, classes: Indices, rejection: float, seed: int
) -> tuple[Gate, float]:
    """Mahalanobis distance to the class mean, after SNV and a first derivative, under a pooled covariance.

    Like every gate, it comes with its outer limit: the distance that a tenth as many genuine samples pass.
    """
    points = measurements.scans.shape[2]
    bins, breaks = binning(measurements.breaks, points, _MOST_POINTS)
    identity = np.eye(bins.count)
    views = {
        aspect: SavitzkyGolay(window, 2, 1, breaks).fit_transform(identity)[:, :: window // 5]
        for aspect, window in _DERIVATIVE_WINDOWS.items()
        if bins.count >= 2 * window
    } or {"shape": identity}
    # SNV would leave nothing of two points.
    step = Shape if points > 2 else partial(Affine, offset=np.zeros(points))
    views = {aspect: view - view.mean(axis=0) * (step is Shape) for aspect, view in views.items()}
    scans = np.concatenate(bins(measurements.scans))
    viewed = {
        aspect: step(view)(scans).reshape(*measurements.scans.shape[:2], -1) for aspect, view in views.items()
    }

    def shapes(kept: Mask) -> list[Boundary]:
        boundaries = []
        for aspect, view in views.items():
            whitening, centres = _mahalanobis(viewed[aspect][kept], classes[kept])
            boundaries.append(
                Boundary(
                    aspect, Chain((bins, step(view @ whitening))), centres @ whitening, np.ones(len(centres))
                )
            )
        return boundaries

    boundaries, outer_limit, inliers = _calibrated(shapes, measurements, classes, rejection, seed)
    return Gate(
        (*boundaries, _level_boundary(measurements.means[inliers], int(classes.max()) + 1))
    ), outer_limit


def fit_quantity_gate(measurements: Measurements, rejection: float, seed: int) -> tuple[Gate, float]:
    """Score distance and spectral residual of a PCA of the whole usable range."""
    means = measurements.means
    components = max(1, min(12, len(np.unique(measurements.samples)) // 4, means.shape[1] // 2))
    # The leading components of any fold lie in this span, and finding them there is far cheaper.
    centred = measurements.scans - means.mean(axis=0)
    span = principal_axes(np.concatenate(centred), _SPAN)[0]
    coordinates = centred @ span

    def shapes(kept: Mask) -> list[Boundary]:
        rows, mean = np.concatenate(coordinates[kept]), means[kept].mean(axis=0)
        within, singular = principal_axes(rows - rows.mean(axis=0), components)
        axes = span @ within
        scaled = axes * np.sqrt(len(rows)) / singular
        return [
            Boundary("score distance", Affine(scaled, -mean @ scaled), np.zeros((1, 1)), np.ones(1)),
            Boundary("spectral residual", Residual(mean, axes), np.zeros((1, 1)), np.ones(1)),
        ]

    boundaries, outer_limit, _ = _calibrated(
        shapes, measurements, np.zeros(len(means), np.intp), rejection, seed
    )
    return Gate(boundaries), outer_limit


def _mahalanobis(scans: Floats, classes: Indices) -> tuple[Floats, Floats]:
    """The matrix that whitens the scatter within classes, and the class centres."""
    present, renumbered = np.unique(classes, return_inverse=True)
    centres = np.zeros((present[-1] + 1, scans.shape[2]))
    centres[present] = group_means(scans.mean(axis=1), renumbered)
    residuals = np.concatenate(scans - centres[classes, None])
    # A few outlying scans would open the gate in their directions, so none counts for more than the median.
    distances = np.maximum(np.linalg.norm(residuals @ _whitening(residuals), axis=1), 1e-300)
    weights = np.minimum(1, np.median(distances) / distances)
    return _whitening(residuals * weights[:, None]), centres


def _whitening(centred: Floats) -> Floats:
    inverse_root: Floats = linalg.lapack.dtrtri(linalg.cholesky(ledoit_wolf(centred), check_finite=False))[0]
    return inverse_root


def ledoit_wolf(centred: Floats) -> Floats:
    """The covariance, shrunk toward a multiple of the identity by Ledoit and Wolf's amount."""
    rows, points = centred.shape
    sample = centred.T @ centred / rows
    target = max(np.trace(sample) / points, 1e-24) * np.eye(points)
    sampling_error = (((centred**2).sum(axis=1) ** 2).mean() - (sample**2).sum()) / rows
    shrinkage = np.clip(sampling_error / max(((sample - target) ** 2).sum(), 1e-300), 1e-6, 1)
    covariance: Floats = (1 - shrinkage) * sample + shrinkage * target
    return covariance


def _level_boundary(spectra: Floats, classes: int) -> Boundary:
    """Wide limits on what SNV hides, such as the right liquid in the wrong cuvette."""
    levels = Level()(spectra)
    low, high = levels.min(axis=0), levels.max(axis=0)
    reach = np.maximum(1.5 * (high - low), [np.exp(high[1]), np.log(1.5)])
    step = Chain((Level(), Standardise((low + high) / 2, reach)))
    return Boundary("strength", step, np.zeros((classes, 2)), np.ones(classes))


def _calibrated(
    shapes: Shapes, measurements: Measurements, classes: Indices, rejection: float, seed: int
) -> tuple[tuple[Boundary, ...], float, Mask]:
    """`shapes` with radii that together stop that share when held out; the outer limit; and the inliers.

    Outliers are left out, since a single mislabelled sample would open the gate to nearly anything.
    """
    folds, count = grouped_folds(measurements.groups, _FOLDS, seed, classes), int(classes.max()) + 1
    distances = _held_out_distances(shapes, measurements, classes, folds, folds >= 0)
    outer_share = _OUTER_SHARE * rejection
    inliers = ~outlying(distances, classes, measurements.samples)
    if not inliers.all():
        distances = _held_out_distances(shapes, measurements, classes, folds, inliers)
        # They may be the tail of what is genuine, so they count toward the share that is rejected.
        rejection = max(rejection - (~inliers).mean(), rejection / 2)
    scored = ~np.isnan(distances[0])
    distances, classes, samples = distances[:, scored], classes[scored], measurements.samples[scored]
    if len(np.unique(samples)) < 2:
        raise ModelError(
            "No class was measured in two separate samples or groups, so nothing shows how far a genuine "
            "sample may stray. Add samples."
        )
    radii = np.array([class_limits(own, classes, samples, count, rejection) for own in distances])
    worst = (distances / radii[:, classes]).max(axis=0)
    inner = class_limits(worst, 0 * classes, samples, 1, rejection)[0]
    outer = max(
        class_limits(worst, 0 * classes, samples, 1, outer_share)[0], _pareto_limit(worst, outer_share)
    )
    boundaries = tuple(
        replace(each, radii=own * inner) for each, own in zip(shapes(inliers), radii, strict=True)
    )
    return boundaries, max(float(outer / inner), 1.0), inliers


def _held_out_distances(
    shapes: Shapes, measurements: Measurements, classes: Indices, folds: Indices, used: Mask
) -> Floats:
    """One row a boundary. NaN for a measurement that is not used, or whose whole class is in its fold."""
    judged, found = measurements.means, []

    def samples_by_class(rows: Mask) -> Indices:
        first = np.unique(measurements.samples[rows], return_index=True)[1]
        return np.bincount(classes[rows][first], minlength=classes.max() + 1)

    for fold in np.unique(folds):
        kept = used & (folds != fold)
        scored = used & ~kept & np.isin(classes, classes[kept])
        if scored.any():
            own = classes[scored]
            # The centre of fewer samples lies further from a new one than the final centre will.
            nearer = np.sqrt((1 + 1 / samples_by_class(used)[own]) / (1 + 1 / samples_by_class(kept)[own]))
            found.append((scored, [nearer * each.distances(judged[scored], own) for each in shapes(kept)]))
    distances = np.full((len(found[0][1]) if found else 1, len(judged)), np.nan)
    for scored, each in found:
        distances[:, scored] = each
    return distances


def outlying(distances: Floats, classes: Indices, samples: Indices) -> Mask:
    """The measurements that lie far beyond the rest on any boundary. `distances` has one row a boundary."""
    scored, far = ~np.isnan(distances[0]), np.zeros(len(classes), bool)
    for own in (scored & (classes == c) for c in np.unique(classes[scored])):
        overall, in_class = (np.median(distances[:, rows], axis=1, keepdims=True) for rows in (scored, own))
        # Among n samples an outlier drags the centre along, and so lies at most n - 1 times as far out.
        times = np.clip(len(np.unique(samples[own])) / 2, 1.5, _OUTLYING)
        far[own] = (distances[:, own] > np.maximum(_OUTLYING * overall, times * in_class)).any(axis=0)
    return far


def class_limits(
    distances: Floats, classes: Indices, owners: Indices, count: int, rejection: float
) -> Floats:
    """Each class's limit: its own level and spread of log distance, shrunk toward those of all classes."""
    logs = np.log(np.maximum(distances, 1e-12))
    members = [classes == c for c in range(count)]
    samples = np.array([len(np.unique(owners[member])) for member in members])

    def shrunk(values: Floats, pooled_weight: float, centre: Callable[[Floats], float]) -> Floats:
        own = np.array([centre(values[member]) if member.any() else 0.0 for member in members])
        blended: Floats = (samples * own + pooled_weight * centre(values)) / (samples + pooled_weight)
        return blended

    level = shrunk(logs, _POOLED_LEVEL, np.mean)
    # A class's level was fitted to its own samples, which makes them look closer to it than new ones will be.
    optimism = np.sqrt((samples + _POOLED_LEVEL) / np.maximum(samples + _POOLED_LEVEL - 1, 1))
    offsets = (logs - level[classes]) * optimism[classes]
    spread = np.sqrt(np.maximum(shrunk(offsets**2, _POOLED_SPREAD, np.mean), 1e-12))
    reach = tail_quantile(offsets / spread[classes], int(samples.sum()), rejection)
    limits: Floats = np.exp(level + reach * spread)
    return limits


def _pareto_limit(distances: Floats, tail: float) -> float:
    """Hill's extrapolation from the furthest fifth. Real samples stray further than a log-normal allows."""
    logs = np.log(np.maximum(distances, 1e-12))
    start = np.quantile(logs, 1 - _FURTHEST)
    return float(np.exp(start + (logs[logs >= start] - start).mean() * np.log(_FURTHEST / tail)))


def tail_quantile(scores: Floats, samples: int, tail: float) -> float:
    """What a new standard score exceeds with chance `tail`: as seen, or Student's if few lie so far out."""
    observed = np.quantile(scores, min(1.0, (1 - tail) * (1 + 1 / samples)))
    trust = samples * tail / (samples * tail + 2)
    return float(trust * observed + (1 - trust) * stats.t.isf(tail, max(samples - 1, 1)))

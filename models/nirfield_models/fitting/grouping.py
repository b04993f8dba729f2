"""What validation holds out together: repeats of a sample, and whole instruments, batches, lots or days."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from nirfield_models.arrays import Array, Floats, Indices
from nirfield_models.fitting.dataset import Dataset
from nirfield_models.fitting.folds import classes_in_one, deal
from nirfield_models.frozen.steps import Snv
from nirfield_models.splits import group_indices, group_means

#: What the future will change, coarsest first.
FACTORS = ("instrument", "batch", "lot", "day")
#: Held out, a larger group would leave too little to show what the whole data can do.
_LARGEST_SHARE = 0.75
#: `14_1`, `wheat 7 (2)`, `s3-rep2`, `milk4b`, `oat_b`, each perhaps with a file's suffix.
_NUMBERED = re.compile(
    r"(.*?\w)(?:\W*_*(?:rep(?:licate)?|scan|r)?[\W_]*(?<!\d)\d+\)?|(?:(?<=\d)|[\W_]+)[a-z])(?:\.[a-z]+)?",
    re.I,
)
#: `rep2_s3`, `s3_scan2_20260101`.
_REPEAT_NUMBER = re.compile(r"(?<![a-z])(?:rep(?:licate)?|scan)[\W_]*\d+", re.I)
_MOST_COMPARED = 200


def joined(groups: Indices, together: Iterable[Sequence[int]]) -> Indices:
    """`groups`, with those merged that share any of the sets of samples."""
    links = np.array([(groups[own[0]], groups[row]) for own in together for row in own], np.intp).reshape(
        -1, 2
    )
    graph = coo_array((np.ones(len(links)), tuple(links.T)), shape=(groups.max() + 1,) * 2)
    return group_indices(connected_components(graph, directed=False)[1][groups], len(groups))


def by_factor(groups: Indices, cells: Array) -> Indices:
    """One group for each of `cells`, unless `groups` tie several together."""
    levels = group_indices(cells, len(cells))
    order = np.argsort(groups, kind="stable")
    tied = np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
    return joined(levels, (own.tolist() for own in tied if len(own) > 1))


def coarsest(
    groups: Indices, factors: Mapping[str, Array], strata: Array | None, fewest: int, seed: int
) -> tuple[str, Indices]:
    """The factor with the fewest groups that can be held out, and its groups; failing that, the sample."""
    best = "sample", groups
    for name, cells in factors.items():
        own = by_factor(groups, cells)
        sizes = np.bincount(own)
        if not fewest <= len(sizes) < len(np.unique(best[1])) or sizes.max() > _LARGEST_SHARE * len(own):
            continue
        if strata is None or all(
            classes_in_one(deal(own, strata, count, seed), strata) <= classes_in_one(groups, strata)
            for count in (3, 5)
        ):
            best = name, own
    return best


def tested_across(groups: Indices, factors: Mapping[str, Array]) -> list[str]:
    """The factors that vary, and whose every level is held out whole."""
    return [
        name
        for name, cells in factors.items()
        if 1 < len(np.unique(cells)) == len(set(zip(cells.tolist(), groups.tolist(), strict=True)))
    ]


def repeats(data: Dataset, strata: Array | None) -> list[list[int]]:
    """The sets of ids that are evidently one sample: a common stem, one answer and near-equal spectra.

    A stem that covers a whole class only numbers that class's samples.
    """
    by_stem = defaultdict(list)
    for row, sample in enumerate(data.samples.tolist()):
        if (stem := _REPEAT_NUMBER.sub("", sample)) != sample:
            by_stem[stem.casefold()].append(row)
        elif numbered := _NUMBERED.fullmatch(sample):
            by_stem[numbered[1].casefold()].append(row)
    suspects = [rows for rows in by_stem.values() if len(rows) > 1 and len(set(data.truth[rows])) == 1]
    if not suspects:
        return []
    means = np.hstack([group_means(mode.spectra.values, mode.owners) for mode in data.modes])
    means = np.nan_to_num(means[:, np.isfinite(means).mean(axis=0) > 0.9], posinf=0, neginf=0)
    peers = np.zeros(len(data), np.intp) if strata is None else group_indices(strata, len(data))
    # Repacking moves a spectrum's level and leaves its shape, while drift of the lamp does the opposite.
    views = (means, Snv()(means)) if means.shape[1] > 1 else ()
    return [
        rows
        for rows in suspects
        if len(others := np.setdiff1d(np.flatnonzero(peers == peers[rows[0]]), rows)[:_MOST_COMPARED])
        and len(rows) <= len(others)
        and any(_near_equal(view[rows[:_MOST_COMPARED]], view[others]) for view in views)
    ]


def _near_equal(own: Floats, others: Floats) -> bool:
    """Whether they lie closer to each other than to the usual other sample."""
    centre = own.mean(axis=0)
    within = 2 * ((own - centre) ** 2).sum() / (len(own) - 1)
    return bool(within < 0.5 * np.median(((others - centre) ** 2).sum(axis=1)))

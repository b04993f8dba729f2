"""What a fit found, as plain data and words for the model's record."""

import numpy as np
from sklearn.pipeline import Pipeline

from nirfield_models.auto.leaderboard import Entry
from nirfield_models.fitting.fit import Fit, last_step
from nirfield_models.fitting.prepared import Prepared
from nirfield_models.frozen.inputs import ModeInput
from nirfield_models.frozen.records import Candidate
from nirfield_models.words import some_of

_LISTED = 8
#: A training sample at this many times the gate's limit took no part in setting it.
_FAR_OUT = 2.0


def wavelengths(fit: Fit) -> dict[str, list[list[float]]]:
    """By mode, the first and last axis point of each run of points that decide the answer."""
    ranges = {}
    for mode, columns in zip(fit.inputs, fit.columns, strict=True):
        runs = np.split(columns, np.flatnonzero(np.diff(columns) > 1) + 1)
        ranges[mode.name] = [mode.axis[run[[0, -1]]].tolist() for run in runs]
    return ranges


def factors(fit: Fit) -> dict[str, int]:
    """By mode, those of a method that ends in PLS."""
    counts = (getattr(last_step(estimator), "factors_", None) for estimator in fit.estimators)
    return {mode.name: count for mode, count in zip(fit.inputs, counts, strict=False) if count}


def leaderboard(data: Prepared, fit: Fit) -> list[Candidate]:
    """The automatic search's best candidates, and any other that is in the model. Empty for other methods."""
    rows: list[Candidate] = []
    for number, search in enumerate(map(last_step, fit.estimators)):
        for place, entry in enumerate(getattr(search, "leaderboard_", ())):
            if place < _LISTED or (entry.chosen and place < 2 * _LISTED):
                index = entry.mode if data.class_names else number
                name = entry.name if index is None else _located(entry, data.inputs[index])
                rows.append({"name": name, "score": entry.score, "chosen": entry.chosen})
    return rows


def _located(entry: Entry, mode: ModeInput) -> str:
    name = f"{mode.name}: {entry.name}" if mode.name else entry.name
    if len(entry.windows) == 1:
        ((start, stop),) = entry.windows
        return f"{name}, {mode.axis[start]:.6g}-{mode.axis[stop - 1]:.6g} {mode.unit or ''}".rstrip()
    return f"{name}, {sum(stop - start for start, stop in entry.windows)} points" if entry.windows else name


def remarks(data: Prepared, fit: Fit) -> list[str]:
    classes, notes = data.classes if data.class_names else None, []
    distances = np.max([gate.distances(X, classes)[0] for gate, X in fit.gated_means(data)], axis=0)
    furthest_first = np.argsort(-distances)[: (distances > _FAR_OUT).sum()]
    if strays := dict.fromkeys(data.samples[furthest_first].tolist()):
        notes.append(
            "Training samples so far outside the gate that similar ones will be rejected: "
            f"{some_of(strays, 10)}. Check their scans and labels."
        )
    if data.class_names:
        names, sizes = np.unique(
            data.truth[np.unique(data.samples, return_index=True)[1]], return_counts=True
        )
        if len(rare := names[sizes < 3]):
            notes.append(
                f"Classes with under three samples, too few to validate: {some_of(rare)}. Check the labels."
            )
    stages = [stage for each in fit.estimators if isinstance(each, Pipeline) for _, stage in each.steps]
    return notes + list(dict.fromkeys(filter(None, (getattr(stage, "shortcut_", "") for stage in stages))))

"""Fit, validate, and refit on everything."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil

import numpy as np

from nirfield_models.arrays import Mask
from nirfield_models.errors import ModelError
from nirfield_models.fitting.dataset import Dataset
from nirfield_models.fitting.findings import remarks
from nirfield_models.fitting.fit import Fit
from nirfield_models.fitting.folds import Fold, deal, held_out_results
from nirfield_models.fitting.instruments import across_instruments
from nirfield_models.fitting.prepared import Prepared, prepare
from nirfield_models.fitting.tasks import TASKS
from nirfield_models.fitting.tasks.task import Task
from nirfield_models.fitting.validation import Validation
from nirfield_models.frozen.records import Figures
from nirfield_models.methods import Settings
from nirfield_models.parallel import one_blas_thread, outer_map
from nirfield_models.progress import track
from nirfield_models.words import some_of

#: With fewer samples or groups, a third is too few to show that a model beats chance, and folds are cheap.
_FEWEST_FOR_A_THIRD = 30
#: Once so many samples or groups are held out, the error is known to about 2 %, and further folds are spared.
_ENOUGH_HELD_OUT = 1200
#: Fits on spectra of up to this many values are small enough to run side by side.
_MOST_VALUES_SIDE_BY_SIDE = 2_000_000


@dataclass(frozen=True, eq=False)
class ValidatedFit:
    """`validation` is on the test set if there is one, and is otherwise `cross_validation`."""

    fit: Fit
    prepared: Prepared
    validation: Validation
    cross_validation: Validation
    figures: Figures
    notes: list[str]

    @property
    def useful(self) -> bool:
        """On its own instruments, since those are where it answers."""
        on_others = "own_instruments" in self.figures
        return self.cross_validation.convincing and (on_others or not self.validation.hopeless)

    @property
    def across_instruments(self) -> bool:
        return "own_instruments" in self.figures or "across_instruments" in self.figures


def fit_and_validate(
    data: Dataset, test: Dataset, settings: Settings, target: str, grouped_by: str, by_instrument: bool = True
) -> ValidatedFit:
    """`target` and `grouped_by` name the answers and the groups of `data`, for messages.

    With `by_instrument`, data from several instruments is also validated with each of them held out.
    """
    (method,) = settings.methods
    task = TASKS[method.task]
    task.check_enough(data, target)
    design, held_out = _plan(data, task, settings)
    prepared = prepare(data, [settings.replicates] * len(data.modes))
    with one_blas_thread():
        fit, folds = task.calibrated(*_fit_all(data, prepared, held_out, task, settings), prepared.replicates)
        cross_validation, figures = _validate(f"{design}, by {grouped_by}", folds, prepared, task)
        validation = cross_validation
        modes = {mode.name for fold in folds for mode in fold.fit.inputs}
        if modes != {mode.name for mode in fit.inputs}:
            figures["other_modes"] = [mode.name for mode in prepared.inputs if mode.name in modes]
        across = _across_instruments(data, prepared, held_out, task, settings) if by_instrument else []
        if across:
            design = f"cross-validation, by {grouped_by} and instrument together"
            validation, on_others = _validate(design, across, prepared, task)
            figures = {**on_others, "own_instruments": figures}
        if len(test):
            validation, on_test = _validate("the test set", [Fold(fit, test)], prepared, task)
            figures = {**on_test, "cross_validation": figures.get("own_instruments", figures)}
            if across:
                figures["across_instruments"] = on_others
        figures = task.with_training_figures(figures, prepared, fit)
    notes = [*prepared.notes, *_outlier_note(cross_validation), *remarks(prepared, fit)]
    return ValidatedFit(fit, prepared, validation, cross_validation, figures, notes)


def _plan(data: Dataset, task: Task, settings: Settings) -> tuple[str, list[Mask]]:
    """The design in words, and the samples that each fold holds out."""
    groups = len(np.unique(data.groups))
    thirds = settings.exhaustive and groups >= _FEWEST_FOR_A_THIRD
    folds = deal(data.groups, task.strata(data), 3 if thirds else 5, settings.seed)
    if thirds and not task.needs_every_fold:
        return "a held-out third", [folds == 0]
    held_out = [folds == fold for fold in np.unique(folds)]
    # With two, each fold's intervals and margins can come from the other.
    needed = max(ceil(len(held_out) * _ENOUGH_HELD_OUT / groups), 2)
    if needed < len(held_out):
        return f"{needed} of {len(held_out)} cross-validation folds", held_out[:needed]
    return f"{len(held_out)}-fold cross-validation", held_out


def is_light(settings: Settings, values: int) -> bool:
    """Whether a fit on spectra of so many `values` is quick and small enough to be one task."""
    return not settings.exhaustive and values <= _MOST_VALUES_SIDE_BY_SIDE


def _fit_all(
    data: Dataset, prepared: Prepared, held_out: Sequence[Mask], task: Task, settings: Settings
) -> tuple[Fit, list[Fold]]:
    """The fit on all of `data`, and one without each set of samples."""
    fit = partial(_fit_without, data, prepared, task, settings)
    light = is_light(settings, sum(own.scans.size for own in prepared.measurements))
    final, *others = outer_map(fit, [None, *held_out], "Fitting and validating", light)
    return final, [Fold(fit, data.subset(samples)) for fit, samples in zip(others, held_out, strict=True)]


def _fit_without(
    data: Dataset, prepared: Prepared, task: Task, settings: Settings, samples: Mask | None
) -> Fit:
    if samples is None:
        return task.fit(prepared, settings)
    try:
        return task.fit(prepare(data.subset(~samples), prepared.replicates), settings)
    except ModelError as error:
        raise ModelError(
            "The data is too little to validate on. Measure more separate samples or groups, or hold out "
            f"by sample. With {some_of(data.samples[samples])} held out, the rest could not be "
            f"fitted: {error}"
        ) from error


def _across_instruments(
    data: Dataset, prepared: Prepared, held_out: list[Mask], task: Task, settings: Settings
) -> list[Fold]:
    """None where the other instruments' samples are too few to fit."""
    splits = list(across_instruments(data, held_out))
    if not splits:
        return []
    folds = []
    try:
        for kept, judged in track(splits, len(splits), "Across instruments"):
            task.check_enough(others := data.subset(kept), "")
            folds.append(Fold(task.fit(prepare(others, prepared.replicates), settings), data.subset(judged)))
    except ModelError:
        return []
    return task.calibrated(folds[0].fit, folds, prepared.replicates)[1]


def _validate(
    design: str, folds: Sequence[Fold], prepared: Prepared, task: Task
) -> tuple[Validation, Figures]:
    """By sample, as `predict` judges; and by measurement, as in the field, where samples have several."""
    classes, replicates = prepared.class_names, prepared.replicates
    spread = 0.0 if classes else float(prepared.truth.std())
    by_sample = task.validation(design, *held_out_results(folds), classes, calibration_spread=spread)
    figures = by_sample.figures.copy()
    if sum(len(fold.measurements(replicates)[0]) for fold in folds) > len(by_sample.results):
        figures["by_measurement"] = task.validation(
            design, *held_out_results(folds, replicates), classes
        ).figures
    return by_sample, figures


def _outlier_note(validation: Validation) -> list[str]:
    ids = some_of(dict.fromkeys(repr(validation.results[row].sample) for row in validation.outliers), 10)
    return [f"Possible outliers, worst first, all kept: {ids}. Check their scans and known answers."] * bool(
        ids
    )

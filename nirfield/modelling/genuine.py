"""The samples that only test a class model: spiked ones, and for a one-class model, those of other labels."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from nirfield.data import of_samples
from nirfield.errors import NirfieldError
from nirfield.modelling import columns
from nirfield.modelling.adulterants import spiked_samples
from nirfield.modelling.assembly import Known, known_samples
from nirfield.modelling.fingerprints import recognised
from nirfield.modelling.recipe import Recipe
from nirfield.modelling.validate import judged
from nirfield.project import is_project
from nirfield_drivers.table import SpectraTable
from nirfield_models.fitting.dataset import Dataset
from nirfield_models.fitting.tasks.classes import ClassValidation
from nirfield_models.fitting.validation import Validation
from nirfield_models.frozen.adulterants import Adulterant
from nirfield_models.frozen.head import Head
from nirfield_models.words import some_of


def labelled(tables: list[SpectraTable], targets: Sequence[str], genuine: object) -> list[SpectraTable]:
    """Files without the one target's column are all of the `genuine` label. Field checks never are."""
    label = genuine.get("") if isinstance(genuine, Mapping) else genuine
    if not label or len(targets) != 1 or columns.target_columns(tables) or columns.has_cells(tables, "claim"):
        return tables
    if any(is_project(Path(table.source)) for table in tables):
        return tables
    return [replace(t, columns={**t.columns, targets[0]: [str(label)] * len(t)}) for t in tables]


def spiked_classes(tables: Sequence[SpectraTable], training: Dataset) -> list[str]:
    spiked = np.isin(training.samples, list(spiked_samples(tables)))
    return np.unique(training.truth[spiked]).tolist() if training.truth.dtype.kind == "U" else []


def challengers(tables: Sequence[SpectraTable], recipe: Recipe) -> Known:
    """Each with its label. In a library, a class whose every sample is spiked is a class like any other."""
    if recipe.kind != "class" or not (recipe.genuine or columns.has_cells(tables, "adulterant")):
        return {}
    labels, spiked = (
        known_samples(tables, recipe.target, "class", [recipe.genuine])[0],
        spiked_samples(tables),
    )
    unspiked = {label for sample, label in labels.items() if sample not in spiked}
    if not recipe.genuine:
        return {sample: label for sample, label in labels.items() if sample in spiked and label in unspiked}
    if recipe.genuine not in unspiked:
        raise NirfieldError(
            f"No unspiked sample has '{recipe.genuine}' in column '{recipe.target}', which holds "
            f"{some_of(dict.fromkeys(map(str, labels.values())), 20)}."
        )
    return {s: label for s, label in labels.items() if s in spiked or label != recipe.genuine}


def without_adulterants(
    tables: Sequence[SpectraTable], recipe: Recipe, adulterants: Sequence[Adulterant]
) -> list[SpectraTable]:
    """What a test was made from is no class, and would flatter a challenge. A library keeps pure ones."""
    marks = [mark for a in adulterants if recipe.genuine or a.levels.min() < 1 for mark in a.fingerprints]
    if not (kept := of_samples(tables, recognised(tables, marks) if marks else (), keep=False)):
        raise NirfieldError("Every training sample is also given as an adulterant. Give its own scans only.")
    return kept


def challenged(
    head: Head, validation: Validation, tables: Sequence[SpectraTable], others: Known
) -> tuple[Head, Validation]:
    """Both, with what the head says of the `others`."""
    tested = judged(head, tables, others, validation.design)
    assert isinstance(validation, ClassValidation)
    assert isinstance(tested, ClassValidation)
    both = replace(
        validation,
        results=[*validation.results, *tested.results],
        truth=np.concatenate([validation.truth, tested.truth]),
        spiked=tested.spiked,
    )
    return replace(head, validation={**head.validation, **both.figures}), both

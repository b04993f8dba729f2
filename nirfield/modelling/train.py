"""From tables to a validated model, with a head for each target."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from nirfield.data import Source, load_tables, of_samples
from nirfield.modelling.adulterants import read_adulterants
from nirfield.modelling.assembly import assemble
from nirfield.modelling.columns import repacked
from nirfield.modelling.exclusions import with_exclusions, without
from nirfield.modelling.fingerprints import fingerprints
from nirfield.modelling.genuine import (
    challenged,
    challengers,
    labelled,
    spiked_classes,
    without_adulterants,
)
from nirfield.modelling.recipe import Recipe
from nirfield.modelling.targets import recipes
from nirfield.version import __version__
from nirfield_drivers.table import SpectraTable
from nirfield_models.fitting.dataset import Dataset
from nirfield_models.fitting.findings import factors, leaderboard, wavelengths
from nirfield_models.fitting.fit import Fit
from nirfield_models.fitting.prepared import Prepared
from nirfield_models.fitting.training import fit_and_validate, is_light
from nirfield_models.fitting.validation import Validation
from nirfield_models.frozen.adulterants import Adulterant
from nirfield_models.frozen.head import Head
from nirfield_models.frozen.judges.quantity import Quantifier
from nirfield_models.frozen.limits import Limits
from nirfield_models.frozen.model import Model
from nirfield_models.parallel import outer_map

_MOST_SOURCES = 20


@dataclass(frozen=True, eq=False)
class TrainedHead:
    """`validation` is on the test set if the data has one, and is otherwise `cross_validation`."""

    head: Head
    validation: Validation
    cross_validation: Validation
    prepared: Prepared
    fit: Fit
    test: Dataset


@dataclass(frozen=True, eq=False)
class Training:
    model: Model
    heads: tuple[TrainedHead, ...]

    @property
    def validation(self) -> Validation:
        """The first target's."""
        return self.heads[0].validation


def train(
    data: Source | Iterable[Source],
    target: str | Sequence[str] = "label",
    *,
    adulterants: Mapping[str, Source | Iterable[Source]] | None = None,
    name: str = "",
    description: str = "",
    **choices: Any,
) -> Training:
    """Build and validate a model of one column or several, each on the samples that have a value for it.

    `choices` are the fields of `Recipe`. Any of them may map targets to values, as in `unit={"fat": "%"}`.
    `adulterants` maps names to scans of each, pure or spiked, which every class is then tested for.
    """
    targets = [target] if isinstance(target, str) else target
    tables = labelled(load_tables(data), targets, choices.get("genuine"))
    wanted = recipes(tables, targets, choices)
    named = read_adulterants(
        adulterants or {}, [recipe.target for recipe in wanted if recipe.kind == "class"]
    )
    fit = partial(_train_target, tables, named)
    light = all(is_light(recipe, sum(table.values.size for table in tables)) for recipe in wanted)
    heads = tuple(outer_map(fit, wanted, "Targets", light) if len(wanted) > 1 else map(fit, wanted))
    return Training(Model(tuple(each.head for each in heads), name, description), heads)


def _train_target(
    tables: Sequence[SpectraTable], adulterants: Sequence[Adulterant], recipe: Recipe
) -> TrainedHead:
    return train_head(tables, recipe, adulterants if recipe.kind == "class" else ())


def train_head(
    tables: Sequence[SpectraTable], recipe: Recipe, adulterants: Sequence[Adulterant] = ()
) -> TrainedHead:
    """`recipe` states the kind, and spells the target as the tables do."""
    included = without_adulterants(without(tables, recipe.exclude), recipe, adulterants)
    others = challengers(included, recipe)
    known = assemble(of_samples(included, others, keep=False), recipe)
    training = replace(known.training, adulterants=tuple(adulterants))
    by_instrument = "instrument" not in known.tested_across and (recipe.group or "").casefold() != "sample"
    found = fit_and_validate(training, known.test, recipe, recipe.target, known.grouped_by, by_instrument)
    fit, judge = found.fit, found.fit.judge
    if isinstance(judge, Quantifier):
        judge = replace(judge, unit=recipe.unit, limits=(Limits(*recipe.limits),))
    unused = f"{recipe.method} has no search to widen or narrow, so the effort changes nothing."
    repack = recipe.repack or not repacked(tables).isdisjoint(training.samples.tolist())
    head = Head(
        method=recipe.method,
        target=recipe.target,
        inputs=fit.inputs,
        judge=judge,
        simulated=training.simulated,
        useful=found.useful,
        validation=found.figures,
        provenance={
            "nirfield": __version__,
            "recipe": replace(recipe, repack=repack).as_json(),
            "data": list(dict.fromkeys(Path(table.source).name for table in tables))[:_MOST_SOURCES],
            "samples": len(np.unique(found.prepared.samples)),
            "notes": known.notes
            + found.notes
            + [unused] * (recipe.effort != Recipe.effort and not recipe.takes("effort")),
            "wavelengths": wavelengths(fit),
            "factors": factors(fit),
            "leaderboard": leaderboard(found.prepared, fit),
            "fingerprints": fingerprints(tables, known.training.samples.tolist()),
            "tested_across": ["instrument"] * found.across_instruments + known.tested_across,
            "spiked_classes": spiked_classes(tables, training),
        },
    )
    if recipe.exclude:
        head = with_exclusions(head, tables, recipe.exclude, found.validation, found.cross_validation)
    head, validation = (
        challenged(head, found.validation, included, others) if others else (head, found.validation)
    )
    return TrainedHead(head, validation, found.cross_validation, found.prepared, fit, known.test)

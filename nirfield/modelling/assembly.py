"""From tables to a dataset, with a note for everything that was left out or looks suspect."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nirfield.data import column, select, to_spectra
from nirfield.errors import NirfieldError
from nirfield.modelling import columns
from nirfield.modelling.confounding import confounding
from nirfield.modelling.ranges import within
from nirfield.modelling.recipe import Recipe
from nirfield_drivers.formats import identical_spectra
from nirfield_drivers.table import SpectraTable
from nirfield_models.arrays import Array, Indices, Mask
from nirfield_models.fitting import grouping
from nirfield_models.fitting.dataset import Dataset, ModeScans
from nirfield_models.fitting.instruments import by_instrument, instruments
from nirfield_models.fitting.tasks import TASKS
from nirfield_models.frozen.spectra import Spectra
from nirfield_models.kinds import Kind
from nirfield_models.words import some_of

#: Each sample's class or value, by its id.
Known = dict[str, str | float]


@dataclass(frozen=True, eq=False)
class Assembled:
    training: Dataset
    test: Dataset
    #: What the groups of `training` are: samples, batches, days and so on.
    grouped_by: str
    tested_across: list[str]
    notes: list[str]


def known_samples(
    tables: Sequence[SpectraTable], target: str, kind: Kind, classes: Sequence[str] = ()
) -> tuple[Known, list[str]]:
    """Each sample's class or value, and a note on those that have none."""
    target = columns.find_column(tables, target)
    known = columns.targets(target, columns.measured(columns.by_sample(tables, target)), kind, classes)
    if not known:
        raise NirfieldError(f"Column '{target}' is empty. Fill in the labels or lab values first.")
    skipped = len({sample for table in tables for sample in table.columns["sample"]}) - len(known)
    return known, [f"Samples skipped for lack of a value in '{target}': {skipped}."] if skipped else []


def spectra_of(tables: Sequence[SpectraTable], samples: Container[str]) -> list[Spectra]:
    return to_spectra([select(table, [s in samples for s in table.columns["sample"]]) for table in tables])


def assemble(tables: Sequence[SpectraTable], recipe: Recipe) -> Assembled:
    kind = recipe.methods[0].kind
    known, notes = known_samples(tables, recipe.target, kind)
    if kind == "class" and recipe.method == "auto" and all(str(label).isdigit() for label in known.values()):
        notes.append(
            f"The numbers in '{recipe.target}' were taken for classes. For amounts, set the kind to quantity."
        )
    tables = [own for table in tables if len(own := _rows_of(table, known, recipe.target))]
    known = _in_every_mode(to_spectra(tables), known, notes)
    twins = twins_among(tables, known, notes)
    held_out = columns.test_samples(tables)
    if copies := {s for ids in twins if not held_out.issuperset(ids) for s in ids} & held_out:
        notes.append(f"Test samples skipped for sharing a scan with training: {some_of(sorted(copies))}.")
        known = {sample: truth for sample, truth in known.items() if sample not in copies}
    numbers = {sample: number for number, sample in enumerate(known)}
    by_mode = defaultdict(list)
    for batch in spectra_of(tables, known):
        by_mode[batch.mode].append(batch)
    modes = within([ModeScans.merged(batches, numbers) for batches in by_mode.values()], recipe.ranges)
    data = Dataset(
        np.array(list(known)), np.array(list(known.values())), keep_together(numbers, twins), modes
    )
    if prediction_set := columns.prediction_samples(tables):
        data = replace(data, prediction_set=frozenset(prediction_set))
        notes.append(
            "There is a test set too, so the prediction set is part of the training: mw-knn and voting-knn "
            "choose their windows on it."
        )
    is_test = np.isin(data.samples, list(held_out))
    if is_test.all():
        raise NirfieldError("Column 'set' marks every sample as test, which leaves none to train on.")
    data, leaking = _with_repeats_together(data, kind, is_test, notes)
    notes += confounding(tables, recipe.target, known)
    training, test = (by_instrument(data.subset(rows)) for rows in (~is_test, is_test & ~leaking))
    return _grouped(tables, recipe, training, test, notes)


def _rows_of(table: SpectraTable, known: Known, target: str) -> SpectraTable:
    """One filled row speaks for its sample. But a check is only said to be that sample, until confirmed."""
    rows = zip(
        table.columns["sample"],
        column(table, columns.heading(table, "claim")),
        column(table, columns.heading(table, target)),
        strict=True,
    )
    return select(table, [sample in known and bool(cell or not claim) for sample, claim, cell in rows])


def _with_repeats_together(
    data: Dataset, kind: Kind, is_test: Mask, notes: list[str]
) -> tuple[Dataset, Mask]:
    """Also the test samples that repeat a training sample."""
    repeats = grouping.repeats(data, TASKS[kind].strata(data))
    groups = grouping.joined(data.groups, repeats)
    leaking = is_test & np.isin(groups, groups[~is_test])
    if repeats:
        examples = some_of((" = ".join(data.samples[rows[:3]]) for rows in repeats), 2)
        notes.append(
            f"Some ids are repeats of one sample ({examples}). They stay on one side of every split."
        )
    if leaking.any():
        notes.append(
            f"Test samples skipped for repeating a training sample: {some_of(data.samples[leaking])}."
        )
    return replace(data, groups=groups), leaking


def _grouped(
    tables: Sequence[SpectraTable], recipe: Recipe, data: Dataset, test: Dataset, notes: list[str]
) -> Assembled:
    task, name = TASKS[recipe.methods[0].task], recipe.group
    factors = {factor: _cells(columns.levels(tables, factor), data) for factor in grouping.FACTORS}
    factors["instrument"] = instruments(data)
    if not name:
        name, groups = grouping.coarsest(
            data.groups, factors, task.strata(data), task.fewest_groups, recipe.seed
        )
        if name in factors and (unstated := int((factors[name] == "").sum())):
            notes.append(
                f"Samples that state no {name} were held out as one: {unstated}. If they share one with "
                "other samples, the figures are optimistic."
            )
    elif name.casefold() == "sample":
        name, groups = "sample", data.groups
    else:
        levels = columns.levels(tables, name) or columns.by_sample(tables, columns.find_column(tables, name))
        if blank := [sample for sample in (*data.samples, *test.samples) if sample not in levels]:
            raise NirfieldError(f"Column '{name}' is empty for {some_of(blank)}. Every sample needs a group.")
        factors[name.casefold()] = _cells(levels, data)
        if np.isin(_cells(levels, test), _cells(levels, data)).any():
            raise NirfieldError(
                f"The train and test sets share a '{name}'. Change column 'set', or hold out by sample."
            )
        groups = grouping.by_factor(data.groups, _cells(levels, data))
        if (count := len(np.unique(groups))) < task.fewest_groups:
            raise NirfieldError(
                f"Holding out by '{name}' needs at least {task.fewest_groups} different ones, and the "
                f"training data has {count}. Add data, or hold out by sample."
            )
    return Assembled(replace(data, groups=groups), test, name, grouping.tested_across(groups, factors), notes)


def _cells(levels: dict[str, str], data: Dataset) -> Array:
    return np.array([levels.get(sample, "").casefold() for sample in data.samples.tolist()], str)


def _in_every_mode(batches: list[Spectra], known: Known, notes: list[str]) -> Known:
    measured: dict[str, set[str]] = defaultdict(set)
    for batch in batches:
        measured[batch.mode].update(batch.samples)
    if "" in measured and len(measured) > 1:
        raise NirfieldError(
            f"Some scans are in {some_of(filter(None, measured))}, and others name no mode. "
            "Name every file's mode, as in MODE=FILE."
        )
    gaps = {mode: [sample for sample in known if sample not in ids] for mode, ids in measured.items()}
    missing = "; ".join(f"{mode} lacks {some_of(lacking)}" for mode, lacking in gaps.items() if lacking)
    complete = {s: truth for s, truth in known.items() if all(s in ids for ids in measured.values())}
    if 2 * len(complete) < len(known):
        raise NirfieldError(
            f"Modes are joined by sample id, but only {len(complete)} of {len(known)} samples are in all of "
            f"them: {missing}. Give a sample the same id in every mode, or train on one mode."
        )
    if missing:
        notes.append(
            f"Samples skipped for not being in every mode: {len(known) - len(complete)} ({missing})."
        )
    return complete


def twins_among(tables: Sequence[SpectraTable], samples: Container[str], notes: list[str]) -> list[list[str]]:
    """The sets of samples that share an identical spectrum."""
    among = ([sample for sample in ids if sample in samples] for ids in identical_spectra(tables))
    twins = [ids for ids in among if len(ids) > 1]
    if twins:
        notes.append(
            f"Some samples share an identical spectrum ({some_of(' = '.join(ids[:3]) for ids in twins)}). "
            "They stay on one side of every split."
        )
    return twins


def keep_together(numbers: dict[str, int], twins: Sequence[Sequence[str]]) -> Indices:
    """A group for each sample, which twins share."""
    return grouping.joined(
        np.arange(len(numbers)), ([numbers[s] for s in ids if s in numbers] for ids in twins)
    )

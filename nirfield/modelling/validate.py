"""Checking a saved model against known samples."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from nirfield.data import Source, load_tables
from nirfield.errors import NirfieldError
from nirfield.modelling import columns
from nirfield.modelling.adulterants import spiked_samples
from nirfield.modelling.assembly import Known, known_samples, spectra_of
from nirfield.modelling.fingerprints import seen_by
from nirfield.modelling.predict import ModelSource, as_model
from nirfield_drivers.table import SpectraTable
from nirfield_models.fitting.tasks import TASKS
from nirfield_models.fitting.tasks.classes import ClassValidation
from nirfield_models.fitting.validation import Validation as Validation
from nirfield_models.frozen.head import Head
from nirfield_models.frozen.model import Model
from nirfield_models.frozen.spectra import Spectra
from nirfield_models.monitoring.history import History
from nirfield_models.words import some_of


def validate(model: ModelSource, data: Source | Iterable[Source], target: str | None = None) -> Validation:
    """The first of `validate_heads`, which is the only one for a model of one head or for a named target."""
    return validate_heads(model, data, target)[0][1]


def validate_heads(
    model: ModelSource, data: Source | Iterable[Source], target: str | None = None
) -> list[tuple[Head, Validation]]:
    """Judge, with each head, the samples that have a label or a value for it.

    `target` is the column of a model's one target, or chooses among several. Samples that a head was trained
    on are left out, unless there are no others.
    """
    model, tables = as_model(model), load_tables(data)
    pairs = known_to_heads(model, tables, target)
    missing = [name for name in model.targets if all(name != head.target for head, *_ in pairs)]
    note = [f"Not validated, for lack of known answers: {some_of(missing, 20)}."] * bool(
        missing and not target
    )
    return [(head, _on_new_samples(head, tables, known, notes + note)) for head, known, notes in pairs]


def known_to_heads(
    model: Model, tables: Sequence[SpectraTable], target: str | None
) -> list[tuple[Head, Known, list[str]]]:
    """Each head for which the tables have answers, with those answers in its spelling, and notes."""
    several, found = len(model.targets) > 1, []
    for head in model.heads:
        if several and target and head.target.casefold() != target.casefold():
            continue
        challenged = head.classes and spiked_samples(tables)
        if several and not (target or challenged or columns.has_cells(tables, head.target)):
            continue
        known, notes = _answers(head, tables, target or head.target)
        if head.applies_to:
            classes = _classes_of(model.head(head.depends_on), tables, known)
            known = {
                sample: truth for sample, truth in known.items() if classes.get(sample) in head.applies_to
            }
        found += [(head, known, notes)] * bool(known)
    if not found:
        wanted = f"'{target}' is not one of the" if target else "The data has no answers for any of the"
        raise NirfieldError(f"{wanted} model's targets: {some_of(model.targets, 20)}.")
    return found


def _answers(head: Head, tables: Sequence[SpectraTable], column: str) -> tuple[Known, list[str]]:
    """A spiked sample tests a class head even without a label."""
    unlabelled: Known = dict.fromkeys(spiked_samples(tables) if head.classes else (), "")
    if unlabelled and not columns.has_cells(tables, column):
        return unlabelled, []
    known, notes = known_samples(tables, column, head.judge.kind, head.classes)
    return unlabelled | known, notes if unlabelled.keys() <= known.keys() else []


def _classes_of(parent: Head, tables: Sequence[SpectraTable], samples: Known) -> Known:
    """As the tables state them or, where they do not, as the model names them."""
    stated: Known = {}
    if columns.has_cells(tables, parent.target):
        stated = known_samples(tables, parent.target, "class", parent.classes)[0]
    unstated = samples.keys() - stated.keys()
    named = Model((parent,)).predict(spectra_of(tables, unstated)) if unstated else ()
    return stated | {result.sample: result.label or "" for result in named}


def _on_new_samples(head: Head, tables: Sequence[SpectraTable], known: Known, notes: list[str]) -> Validation:
    everything = judged(head, tables, known, "the training samples themselves")
    seen = seen_by(head, tables) & known.keys()
    new = [result for result in everything.results if result.sample not in seen]
    if seen and all(result.status == "bad_scan" for result in new):
        notes.append(
            "The model was trained on these samples, so these figures are optimistic. Use new samples."
        )
        return replace(everything, notes=tuple(notes))
    if seen:
        notes.append(f"Samples skipped because the model was trained on them: {len(seen)}.")
    truth = np.array([known[result.sample] for result in new])
    found = replace(everything, design="new samples", results=new, truth=truth, notes=tuple(notes))
    # Foreign and spiked samples are a challenge test, and say nothing of whether the head holds.
    own = list(compress(new, found.scored))
    history = (
        History.by_date(head, own, truth[found.scored], columns.days(tables)) if own and head.useful else None
    )
    return replace(found, history=history)


def judged(head: Head, tables: Sequence[SpectraTable], known: Known, design: str) -> Validation:
    # A head of no use says `unknown` to everything, which would hide what its gate does.
    alone = Model((replace(head, useful=True, depends_on="", applies_to=()),))
    results = [r for batches in _by_instrument(spectra_of(tables, known)) for r in alone.predict(batches)]
    truth = np.array([known[result.sample] for result in results])
    found = TASKS[head.judge.kind].validation(
        design, results, truth, head.classes, (), head.calibration_spread
    )
    if not isinstance(found, ClassValidation):
        return found
    exempt = head.provenance.get("spiked_classes", ())
    spiked = {
        s: spike for s, spike in spiked_samples(tables).items() if s in known and known[s] not in exempt
    }
    return replace(found, spiked=spiked)


def _by_instrument(batches: list[Spectra]) -> list[list[Spectra]]:
    """Apart, if each instrument measured every mode: an average over them would flatter the model."""
    names = dict.fromkeys(batch.instrument for batch in batches)
    apart = [[batch for batch in batches if batch.instrument == name] for name in names]
    modes = {batch.mode for batch in batches}
    return apart if all(names) and all({batch.mode for batch in own} == modes for own in apart) else [batches]

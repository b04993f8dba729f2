"""Moving a model to another instrument."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from nirfield.data import Source, column, load_tables, of_samples, select, to_spectra
from nirfield.errors import NirfieldError
from nirfield.modelling import columns
from nirfield.modelling.adulterants import spiked_samples
from nirfield.modelling.ancestry import as_trained, descended, recipe_of
from nirfield.modelling.assembly import Known, assemble, keep_together, spectra_of, twins_among
from nirfield.modelling.fingerprints import fingerprints, recognised
from nirfield.modelling.predict import ModelSource, as_model
from nirfield.modelling.validate import known_to_heads
from nirfield.wording.models import in_brief, title
from nirfield_drivers.table import SpectraTable
from nirfield_models.fitting.dataset import Dataset, ModeScans
from nirfield_models.fitting.folds import Fold
from nirfield_models.fitting.prepared import Prepared, prepare
from nirfield_models.fitting.tasks import TASKS
from nirfield_models.fitting.transfer.standards import Standards, check_enough
from nirfield_models.fitting.transfer.transfer import Transferred
from nirfield_models.frozen.head import Head, sort_by_mode
from nirfield_models.frozen.model import Model
from nirfield_models.frozen.records import Ancestor, Figures
from nirfield_models.parallel import one_blas_thread
from nirfield_models.progress import track
from nirfield_models.words import some_of

Tables = Sequence[SpectraTable]


def transfer(
    model: ModelSource,
    data: Source | Iterable[Source],
    original: Source | Iterable[Source] = (),
    target: str | None = None,
) -> Model:
    """A model for the instrument that measured `data`.

    `original` has the same samples from the model's own instrument, and perhaps its whole calibration.
    """
    parent = as_model(model)
    tables, originals = as_trained(parent, load_tables(data)), load_tables(original)
    known = {head: answers for head, answers, _ in known_to_heads(parent, [*tables, *originals], target)}
    if missing := [title(head) for head in parent.heads if head not in known]:
        raise NirfieldError(
            f"Every head needs known samples, and the data has none for {some_of(missing, 20)}."
        )
    with one_blas_thread():
        moved = [
            _moved(parent, head, *_sides(head, tables, originals), known[head])
            for head in track(parent.heads, len(parent.heads), "Transferring")
        ]
    if not any(found.needed for _, found in moved):
        raise NirfieldError(f"A transfer does not help here ({_outcome(*moved[0])}). Keep using the model.")
    return replace(parent, heads=tuple(head for head, _ in moved))


def _moved(
    model: Model, parent: Head, tables: Tables, originals: Tables, known: Known
) -> tuple[Head, Transferred]:
    if not parent.useful:
        raise NirfieldError(
            f"'{title(parent)}' did not beat {parent.judge.baseline}, and a transfer cannot mend that."
        )
    notes: list[str] = []
    data, test = _known_samples(parent, tables, known, notes)
    model.check_source(data.simulated)
    seen = recognised(originals, parent.provenance["fingerprints"])
    standards = Standards.read(parent, data, to_spectra(originals), _calibration(parent, originals, seen))
    used = standards.data.samples.tolist()
    given = dict.fromkeys(sample for table in tables for sample in table.columns["sample"])
    if skipped := given.keys() - {*used, *columns.test_samples(tables)}:
        ids = some_of(sample for sample in given if sample in skipped)
        notes.append(f"Samples skipped for lack of a known answer or of good scans: {ids}.")
    if count := len(seen.intersection(used)):
        notes.append(f"The model was trained on {count} of these samples, so their figures are optimistic.")

    task = TASKS[parent.judge.kind]
    move = task.transfer(parent, standards, task.validation, partial(task.fit, settings=recipe_of(parent)))
    found = move.run()
    if not found.works:
        raise NirfieldError(
            f"No transfer makes the model work on these scans ({_outcome(parent, found)}). Check their "
            "labels or lab values, add varied samples, give the first instrument's scans, or train anew."
            + f" A model moves as a whole: try one without '{title(parent)}'."
            * (len(model.heads) > 1)
        )
    figures: Figures = {**found.after.figures, "before_transfer": found.before.figures}
    if len(test):
        before, after = (
            move.validated("the test set", [Fold(f, test)]) for f in (move.uncorrected, found.fit)
        )
        if after.hopeless:
            raise NirfieldError(
                f"On the test set, the transferred model does no better than {parent.judge.baseline} "
                f"({in_brief(after.figures, parent.unit)}). Add samples like those, or train a new model."
            )
        figures = {
            **after.figures,
            "cross_validation": found.after.figures,
            "before_transfer": before.figures,
        }
    notes.append(f"The gate is up to {found.widening:.2f} times as wide as it was.")
    change = Ancestor(checksum=model.checksum, change="transfer", how=found.correction, samples=len(used))
    head = replace(
        parent,
        inputs=found.fit.inputs,
        judge=found.fit.judge,
        simulated=parent.simulated or data.simulated,
        validation=figures,
        provenance=descended(parent, change, notes, fingerprints(tables, used)),
    )
    return head, found


def _outcome(head: Head, found: Transferred) -> str:
    after, before = (in_brief(each.figures, head.unit) for each in (found.after, found.before))
    wider = f", and a gate {found.widening:.1f} times as wide" * (round(found.widening, 1) > 1)
    return f"{title(head)}: with it, {after}{wider}; without, {before}"


def _known_samples(head: Head, tables: Tables, known: Known, notes: list[str]) -> tuple[Dataset, Dataset]:
    """Those to transfer with, and those that are marked as test."""
    given = dict.fromkeys(sample for table in tables for sample in table.columns["sample"])
    spiked = spiked_samples(tables) if head.classes and not head.provenance.get("spiked_classes") else {}
    ids = [
        s for s in given if s in known and s not in spiked and (known[s] in head.classes or not head.classes)
    ]
    numbers = {sample: number for number, sample in enumerate(ids)}
    truth, is_test = np.array([known[s] for s in ids]), np.isin(ids, list(columns.test_samples(tables)))
    groups = keep_together(numbers, twins_among(tables, numbers, notes)) if ids else np.zeros(0, np.intp)
    check_enough(head, truth[~is_test], groups[~is_test])
    by_mode = sort_by_mode(head.inputs, [(b, b.owners(numbers)) for b in spectra_of(tables, numbers)])
    modes = tuple(ModeScans.merged([batch for batch, _ in own], numbers) for own in by_mode)
    data = Dataset(np.array(ids), truth, groups, modes)
    return data.subset(~is_test), data.subset(~np.isin(groups, groups[~is_test]))


def _calibration(head: Head, originals: Tables, seen: set[str]) -> Prepared | None:
    """What the head was fitted to, if `originals` hold that with its answers."""
    own = of_samples(originals, seen)
    if len(columns.measured(columns.by_sample(own, head.target))) < head.provenance["samples"]:
        return None
    data = assemble(own, recipe_of(head)).training
    prepared = prepare(data, [None] * len(data.modes))
    axes = [[mode.axis.tolist() for mode in each.inputs] for each in (head, prepared)]
    return prepared if axes[0] == axes[1] else None


def _sides(head: Head, tables: Tables, originals: Tables) -> tuple[Tables, Tables]:
    """`tables` without the first instrument's scans, and `originals` without any other's, mode by mode."""
    parents = {name for mode in head.inputs for name in mode.instruments}
    others: dict[str, set[str]] = defaultdict(set)
    for mode, name in (origin for table in tables for origin in _origins(table)):
        others[mode] |= {name} - parents
    for names in others.values():
        if len(names) > 1:
            listed = some_of(name or "one unnamed" for name in sorted(names))
            raise NirfieldError(
                f"The data is from several new instruments ({listed}). Transfer to one at a time."
            )
    own = _rows(originals, lambda _, name: name in parents or not (parents and name))
    if originals and not own:
        raise NirfieldError(
            f"The original data has no scans from the model's own {some_of(sorted(parents))}."
        )
    return _rows(tables, lambda mode, name: name in others[mode] or not others[mode]), own


def _origins(table: SpectraTable) -> Iterator[tuple[str, str]]:
    return zip(column(table, "mode"), column(table, "instrument"), strict=True)


def _rows(tables: Tables, wanted: Callable[[str, str], bool]) -> Tables:
    kept = (select(table, [wanted(*origin) for origin in _origins(table)]) for table in tables)
    return [table for table in kept if len(table)]

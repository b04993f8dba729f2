"""Choose a correction by leave-one-out, rebuild the gate and the interval, and refuse what does not help."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from nirfield.data import Source, load_tables
from nirfield.errors import NirfieldError
from nirfield.modelling.assembly import Known
from nirfield.modelling.fingerprints import fingerprints
from nirfield.modelling.predict import ModelSource, as_model
from nirfield.modelling.transfer.corrections import Correction, corrections
from nirfield.modelling.transfer.limits import widen_gates
from nirfield.modelling.transfer.sides import by_instrument
from nirfield.modelling.transfer.standards import Standards, read_standards
from nirfield.modelling.validate import judged, known_to_heads
from nirfield.version import __version__
from nirfield.wording.models import in_brief
from nirfield_drivers.table import SpectraTable
from nirfield_models.arrays import Floats, Indices
from nirfield_models.fitting.fit import Fit
from nirfield_models.fitting.folds import Fold, held_out_results
from nirfield_models.fitting.intervals import with_intervals
from nirfield_models.fitting.tasks import TASKS
from nirfield_models.fitting.validation import Validation
from nirfield_models.frozen.head import Head
from nirfield_models.frozen.judges.classes import Band, Classifier
from nirfield_models.frozen.model import Model
from nirfield_models.frozen.records import Figures, Provenance
from nirfield_models.progress import track
from nirfield_models.splits import grouped_folds
from nirfield_models.words import some_of

#: Past this many samples, leave-one-out becomes this many folds.
_MOST_FOLDS = 30
#: A class gate that must grow further than this would let counterfeits through.
_MOST_WIDENING = 2.0
_LEAST_GAIN = 0.1
_MOST_ACCURACY_LOST = 0.15


def transfer(
    model: ModelSource,
    data: Source | Iterable[Source],
    original: Source | Iterable[Source] = (),
    target: str | None = None,
) -> Model:
    """A model for the instrument that measured `data`. `original` is the same samples on the model's own."""
    parent, tables, originals = as_model(model), load_tables(data), load_tables(original)
    known = {head: answers for head, answers, _ in known_to_heads(parent, [*tables, *originals], target)}
    if missing := [head.target for head in parent.heads if head not in known]:
        raise NirfieldError(
            f"Every head needs known samples, and the data has none for {some_of(missing, 20)}."
        )
    heads = (_transferred(head, parent.checksum, tables, originals, known[head]) for head in parent.heads)
    return replace(parent, heads=tuple(heads))


def _transferred(
    parent: Head,
    checksum: str,
    tables: Sequence[SpectraTable],
    originals: Sequence[SpectraTable],
    known: Known,
) -> Head:
    _check_parent(parent)
    tables, originals = by_instrument(parent, tables, originals)
    standards = read_standards(parent, tables, originals, known)
    folds = grouped_folds(standards.data.groups, _MOST_FOLDS, 0)
    candidates = corrections(parent, standards)
    trials = [_trials(c, parent, standards, folds) for c in track(candidates, len(candidates), "Corrections")]
    losses = np.array([[_loss(trial, parent) for trial in own] for own in trials])
    chosen = _best(losses.sum(axis=1))
    # A sample is judged under the correction that the other samples would have chosen.
    picks = [_best(np.delete(losses, fold, axis=1).sum(axis=1)) for fold in range(folds.max() + 1)]
    honest = [trials[pick][fold] for fold, pick in enumerate(picks)]

    final = candidates[chosen].applied(parent, standards, np.ones(len(standards.origin), bool))
    rejection = parent.provenance["recipe"]["false_rejection"]
    widen, widening = widen_gates(parent, standards, honest, folds[standards.origin], rejection)
    final, honest = widen(final), [replace(trial, fit=widen(trial.fit)) for trial in honest]
    if not parent.classes:
        final, honest = with_intervals(
            final, honest, [mode.replicates for mode in final.inputs], only_wider=True
        )
    gain = 1 - losses[picks, range(len(picks))].sum() / max(losses[0].sum(), 1e-300)
    design = f"{'leave-one-out' if len(folds) <= _MOST_FOLDS else 'cross-validation'} on the transfer samples"
    before, after = (_validation(design, each, parent) for each in (trials[0], honest))
    _refuse_unless_helpful(parent, before, after, gain > _LEAST_GAIN or standards.other_instrument, widening)

    provenance: Provenance = {
        **parent.provenance,
        "nirfield": __version__,
        "parent": checksum,
        "correction": candidates[chosen].name,
        "gate_widening": widening,
        "notes": standards.notes,
        "fingerprints": parent.provenance["fingerprints"] + fingerprints(tables, standards.data.samples),
    }
    moved = replace(
        parent,
        inputs=final.inputs,
        judge=_moved_bands(final, standards) if parent.classes else final.judge,
        simulated=parent.simulated or standards.data.simulated,
        validation={**after.figures, "before_transfer": before.figures},
        provenance=provenance,
    )
    if not standards.test:
        return moved
    uncorrected = replace(parent, inputs=standards.inputs)
    before, tested = (judged(each, tables, standards.test, "the test set") for each in (uncorrected, moved))
    if tested.hopeless:
        raise NirfieldError(
            f"On the test set, the transferred model does no better than {parent.judge.baseline} "
            f"({in_brief(tested.figures, parent.unit)}). Add samples like those, or train a new model."
        )
    figures: Figures = {
        **tested.figures,
        "cross_validation": after.figures,
        "before_transfer": before.figures,
    }
    return replace(moved, validation=figures)


def _check_parent(parent: Head) -> None:
    if not parent.useful:
        raise NirfieldError(
            f"This model did not beat {parent.judge.baseline}, and a transfer cannot mend that."
        )
    if "parent" in parent.provenance:
        raise NirfieldError(
            "This model was itself transferred, and errors would add up. Transfer its parent "
            f"(checksum {parent.provenance['parent'][:12]}) instead."
        )


def _trials(correction: Correction, parent: Head, standards: Standards, folds: Indices) -> list[Fold]:
    return [
        Fold(
            correction.applied(parent, standards, folds[standards.origin] != fold),
            standards.data.subset(folds == fold),
        )
        for fold in np.unique(folds)
    ]


def _validation(design: str, trials: Sequence[Fold], parent: Head) -> Validation:
    return TASKS[parent.judge.kind].validation(design, *held_out_results(trials), parent.classes)


def _loss(trial: Fold, parent: Head) -> float:
    """The squared error; or, for classes, the gate distance, with a wrong name counting as far outside."""
    held_out = _validation("", [trial], parent)
    if not parent.classes:
        return float(((held_out.answers - held_out.truth) ** 2).sum())
    distances = np.max([held_out.of_mode(mode.name, "distance") for mode in parent.inputs], axis=0)
    return float((distances + 10 * (held_out.answers != held_out.truth)).sum())


def _best(losses: Floats) -> int:
    """The simplest correction that is within a few percent of the best."""
    return int(np.argmax(losses <= 1.05 * losses.min()))


def _refuse_unless_helpful(
    parent: Head, before: Validation, after: Validation, gains: bool, widening: float
) -> None:
    figures, unit = after.figures, parent.unit
    outcome = f"with it, {in_brief(figures, unit)}; without, {in_brief(before.figures, unit)}"
    if parent.classes:
        lost = parent.validation["accuracy"] - figures["accuracy"]
        works = lost <= _MOST_ACCURACY_LOST and widening <= _MOST_WIDENING
        outcome += f"; the gate would be {widening:.1f} times as wide"
    else:
        works = after.convincing
    if not works:
        raise NirfieldError(
            f"No transfer makes the model work on these scans ({outcome}). Check their labels or lab values, "
            "add varied samples, give their scans from the first instrument, or train anew."
        )
    if not gains and figures["rejected"] > before.figures["rejected"] - 0.25:
        raise NirfieldError(f"A transfer does not help here ({outcome}). Keep using the model as it is.")


def _moved_bands(fitted: Fit, standards: Standards) -> Classifier:
    """The class bands where the new instrument's uncorrected spectra lie, which is what gets plotted."""
    assert isinstance(fitted.judge, Classifier)
    bands = []
    for band, mode, new in zip(fitted.judge.bands, fitted.inputs, standards.new, strict=True):
        shift = (new - mode.adapter(new)).mean(axis=0)
        bands.append(Band(band.mean + shift, band.low + shift, band.high + shift))
    return replace(fitted.judge, bands=tuple(bands))

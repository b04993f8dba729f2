"""Bringing a model up to date with new known samples."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress

from nirfield.data import Source, load_tables, of_samples
from nirfield.errors import NirfieldError
from nirfield.modelling import columns
from nirfield.modelling.ancestry import as_trained, descended, recipe_of
from nirfield.modelling.assembly import Known, assemble, spectra_of
from nirfield.modelling.exclusions import without
from nirfield.modelling.fingerprints import fingerprints, recognised, seen_by, unseen
from nirfield.modelling.genuine import challengers, without_adulterants
from nirfield.modelling.predict import ModelSource, as_model
from nirfield.modelling.recipe import Recipe
from nirfield.modelling.train import train_head
from nirfield.modelling.validate import judged, known_to_heads
from nirfield.wording.models import in_brief, title
from nirfield.wording.updates import what_changed
from nirfield_drivers.table import SpectraTable
from nirfield_models.fitting import updating
from nirfield_models.fitting.harm import is_harmful
from nirfield_models.fitting.validation import Validation
from nirfield_models.frozen.adulterants import Adulterant
from nirfield_models.frozen.head import Head
from nirfield_models.frozen.judges.classes import Classifier
from nirfield_models.frozen.judges.quantity import Quantifier
from nirfield_models.frozen.model import Model
from nirfield_models.frozen.records import Ancestor
from nirfield_models.progress import track
from nirfield_models.words import some_of

Tables = Sequence[SpectraTable]


class _NothingToDo(NirfieldError):
    """Why one head stays as it is."""


def update(
    model: ModelSource, data: Source | Iterable[Source], target: str | None = None, *, bias_only: bool = False
) -> Model:
    """Refit each head that has new samples in `data`, by its own recipe, on those and its old ones.

    With `bias_only`, the old samples are not needed. `target` is as for `validate`.
    """
    parent = as_model(model)
    tables, changed, reasons = as_trained(parent, load_tables(data)), {}, []
    heads = list(known_to_heads(parent, tables, target))
    for head, known, _ in track(heads, len(heads), "Updating"):
        if bias_only and head.classes and len(parent.heads) > 1:
            reasons.append(f"'{title(head)}' names classes, which have no bias.")
            continue
        column = columns.find_column(tables, target or head.target)
        try:
            changed[head] = _updated(parent, head, of_samples(tables, known), known, column, bias_only)
        except _NothingToDo as reason:
            reasons.append(str(reason))
    if not changed:
        raise NirfieldError(f"{' '.join(reasons)} The model stays as it is.")
    return replace(parent, heads=tuple(changed.get(head, head) for head in parent.heads))


def _updated(model: Model, parent: Head, tables: Tables, known: Known, column: str, bias_only: bool) -> Head:
    recipe = replace(recipe_of(parent), target=column)
    usable = without_adulterants(without(tables, recipe.exclude), recipe, _adulterants(parent))
    usable = of_samples(usable, challengers(usable, recipe), keep=False)
    marks = set(parent.provenance["fingerprints"])
    # An old sample that was scanned again, or on another instrument, is new in those scans.
    fresh = unseen(usable, marks)
    given, test = {s for table in fresh for s in table.columns["sample"]}, columns.test_samples(tables)
    new = {sample: truth for sample, truth in known.items() if sample in given and sample not in test}
    if not new:
        hint = " outside the test set, which column 'set' marks" * bool(given & test)
        raise _NothingToDo(f"The data has no new sample with an answer for '{title(parent)}'{hint}.")
    later = judged(parent, fresh, new, "the new samples")
    if bias_only:
        return _bias_corrected(model, parent, fresh, later)
    return _refitted(model, parent, tables, recipe, recognised(usable, marks), later)


def _bias_corrected(model: Model, parent: Head, tables: Tables, later: Validation) -> Head:
    if len(later.results) > len({result.sample for result in later.results}):
        raise NirfieldError("A bias belongs to one instrument, and these samples were measured on several.")
    numbers = {result.sample: number for number, result in enumerate(later.results)}
    batches = [(batch, batch.owners(numbers)) for batch in spectra_of(tables, numbers)]
    head, bias = updating.bias_corrected(parent, later, batches)
    amount, used = f"{bias:+.3g} {parent.unit}".rstrip(), [r.sample for r in later.results if r.trusted]
    if head is parent:
        raise _NothingToDo(
            f"The bias of '{title(parent)}', {amount} on {len(used)} samples, is not significant."
        )
    change = Ancestor(
        checksum=model.checksum, change="bias correction", how=f"a bias of {amount}", samples=len(used)
    )
    change = _with_errors(change, parent, later, tables)
    return replace(
        head,
        simulated=parent.simulated or any(result.simulated for result in later.results),
        validation={**head.validation, "before_update": later.figures},
        provenance=descended(parent, change, [], fingerprints(tables, used)),
    )


def _refitted(
    model: Model, parent: Head, tables: Tables, recipe: Recipe, old: set[str], later: Validation
) -> Head:
    had = parent.provenance["samples"]
    if 2 * len(old) < had:
        raise NirfieldError(
            f"The data has {len(old)} of the {had} samples that '{title(parent)}' was trained on. Give those "
            f"too ({some_of(parent.provenance['data'])}), neither rounded nor converted. Without them, only "
            "a calibration's bias can be corrected, with `bias_only`."
        )
    trained = train_head(tables, recipe, _adulterants(parent))
    head, fitted = trained.head, set(trained.prepared.samples.tolist())
    if not (added := fitted & {result.sample for result in later.results}):
        raise _NothingToDo(f"No new sample for '{title(parent)}' has enough good scans.")
    data = assemble(of_samples(tables, fitted), replace(recipe, group="sample")).training
    harmful = is_harmful(parent, later, trained.cross_validation, data, old, recipe)
    if harmful or (parent.useful and not head.useful):
        raise NirfieldError(
            f"The update makes '{title(parent)}' significantly worse (with it, "
            f"{in_brief(head.promised, parent.unit)}; before, {in_brief(parent.promised, parent.unit)}). "
            "Check the new samples' answers and their unit. If they are from another instrument, transfer."
        )
    change = Ancestor(checksum=model.checksum, change="update", how="a refit", samples=len(added))
    notes = what_changed(parent, head, later, missing=max(had - len(old), 0))
    judge = head.judge
    if isinstance(judge, Quantifier) and isinstance(parent.judge, Quantifier):
        judge = replace(judge, limits=parent.judge.limits)
    head = replace(
        head,
        target=parent.target,
        judge=judge,
        depends_on=parent.depends_on,
        applies_to=parent.applies_to,
        provenance={
            **head.provenance,
            "recipe": parent.provenance["recipe"],
            "notes": head.provenance["notes"] + notes,
            "ancestry": [*parent.ancestry, _with_errors(change, parent, later, tables)],
        },
    )
    head = updating.with_later_errors(head)
    if (later.scored & later.judged).any():
        head = replace(head, validation={**head.validation, "before_update": later.figures})
    return head


def _adulterants(head: Head) -> Sequence[Adulterant]:
    return head.judge.adulterants if isinstance(head.judge, Classifier) else ()


def _with_errors(change: Ancestor, parent: Head, later: Validation, tables: Tables) -> Ancestor:
    """Not those of samples that it has seen in other scans, or was corrected with."""
    seen = seen_by(parent, tables)
    rows = [result.sample not in seen for result in later.results]
    return updating.with_errors(change, parent, list(compress(later.results, rows)), later.truth[rows])

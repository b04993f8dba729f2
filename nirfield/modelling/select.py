"""Choosing the samples that are most worth a lab value."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from nirfield.data import Source, load_tables, to_spectra
from nirfield.errors import NirfieldError
from nirfield.modelling import columns
from nirfield.modelling.assembly import spectra_of
from nirfield.modelling.fingerprints import seen_by
from nirfield.modelling.predict import ModelSource, as_model
from nirfield.text import counted
from nirfield_drivers.table import SpectraTable
from nirfield_models import sampling
from nirfield_models.arrays import Floats, Mask
from nirfield_models.fitting.dataset import Dataset, ModeScans
from nirfield_models.fitting.prepared import prepare
from nirfield_models.frozen.head import sort_by_mode
from nirfield_models.frozen.model import Model
from nirfield_models.frozen.results import Result
from nirfield_models.frozen.spectra import numbered
from nirfield_models.monitoring.runs import gate_distance
from nirfield_models.splits import group_indices, group_means

Tables = Sequence[SpectraTable]
#: The samples, each target's scores and known samples, and by sample what a model finds amiss.
_Candidates = tuple[list[str], list[tuple[Floats, Mask]], dict[str, str]]


@dataclass(frozen=True)
class Selected:
    sample: str
    #: The share of the uncertainty about all these samples that its answer removes, after those before it.
    gain: float
    reason: str


def select(
    data: Source | Iterable[Source], count: int, model: ModelSource | None = None, target: str | None = None
) -> list[Selected]:
    """Up to `count` samples that lack an answer, the most useful first.

    Answers are looked for in `target`, in the model's targets, or else in every column that has gaps.
    """
    if count < 1:
        raise NirfieldError("Ask for at least one sample.")
    tables = load_tables(data)
    samples, blocks, doubts = (
        _for_model(as_model(model), tables, target) if model else _for_none(tables, target)
    )
    if all(known.all() for _, known in blocks):
        raise NirfieldError("Every sample with good scans has an answer already, or is in the model.")
    return [
        Selected(samples[pick.row], pick.gain, _reason(pick, doubts.get(samples[pick.row], "")))
        for pick in sampling.picks(blocks, count)
    ]


def _for_model(model: Model, tables: Tables, target: str | None) -> _Candidates:
    heads = [head for head in model.heads if not target or head.target.casefold() == target.casefold()]
    if not heads:
        heads, target = [model.head()], columns.find_column(tables, str(target))
    results = [r for r in model.predict(to_spectra(tables)) if r.target in {head.target for head in heads}]
    unreadable = {result.sample for result in results if result.status == "bad_scan"}
    if not (good := {result.sample for result in results} - unreadable):
        raise NirfieldError(f"No sample has scans that the model can use. {results[0].reason}")
    samples, batches = numbered(spectra_of(tables, good))
    blocks = []
    for head in heads:
        modes = zip(head.inputs, sort_by_mode(head.inputs, batches), strict=True)
        scores = sampling.unexplained(head, [mode.read(own, len(samples)) for mode, own in modes])
        known = _answered(tables, target or head.target) | seen_by(head, tables)
        blocks.append((scores, np.isin(samples, list(known))))
    return samples, blocks, {r.sample: doubt for r in results if (doubt := _doubt(r))}


def _for_none(tables: Tables, target: str | None) -> _Candidates:
    by_mode = defaultdict(list)
    for batch in to_spectra(tables):
        by_mode[batch.mode].append(batch)
    each = [dict.fromkeys(sample for batch in own for sample in batch.samples) for own in by_mode.values()]
    ids = [sample for sample in each[0] if all(sample in other for other in each)]
    if len(ids) < 2:
        raise NirfieldError("Choosing needs at least two samples that were measured in every mode.")
    numbers, batches = {sample: n for n, sample in enumerate(ids)}, spectra_of(tables, set(ids))
    modes = tuple(ModeScans.merged([b for b in batches if b.mode == mode], numbers) for mode in by_mode)
    prepared = prepare(
        Dataset(np.array(ids), np.zeros(len(ids)), np.arange(len(ids)), modes), [1] * len(modes)
    )
    samples, owners = np.unique(prepared.samples).tolist(), group_indices(prepared.samples, 0)
    scores = sampling.spectral_scores([group_means(mode.means, owners) for mode in prepared.measurements])
    names = [columns.find_column(tables, target)] if target else columns.target_columns(tables)
    known = [np.isin(samples, list(_answered(tables, name))) for name in names]
    wanting = [own for own in known if target or not own.all()] or [np.zeros(len(samples), bool)]
    return samples, [(scores, own) for own in wanting], {}


def _answered(tables: Tables, name: str) -> set[str]:
    cells = (
        dict(compress(zip(table.columns["sample"], own, strict=True), own))
        for table in tables
        if (own := table.columns.get(columns.heading(table, name)))
    )
    return {sample for own in cells for sample in columns.measured(own)}


def _doubt(result: Result) -> str:
    distance = gate_distance(result)
    where = f", at {distance:.3g} times the gate's limit" * (distance > 1)
    if result.status == "unknown":
        return f"The model refuses it{where}: see that it is a sound sample."
    if result.kind == "class" and not result.trusted:
        return f"The model cannot name it, and {result.nearest} is nearest."
    return where and f"It lies outside the calibration{where}."


def _reason(pick: sampling.Pick, doubt: str) -> str:
    others = counted(pick.stands_for, "other sample")
    return f"{f'Stands for {others}.' if pick.stands_for else 'Unlike the others.'} {doubt}".rstrip()

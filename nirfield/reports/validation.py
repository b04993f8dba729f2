"""The report on a saved model and a set of known samples."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

import numpy as np

from nirfield.modelling.assembly import spectra_of
from nirfield.reports.authenticity import challenge_section, detection_section
from nirfield.reports.control_chart import health_section
from nirfield.reports.drawing import house_style
from nirfield.reports.gate import gate_section
from nirfield.reports.page import Section
from nirfield.reports.performance import performance_section
from nirfield.reports.spectra import ModeSpectra, spectra_section
from nirfield.reports.summary import HeadReport, head_report, model_page
from nirfield.wording.health import alarm
from nirfield.wording.models import in_brief
from nirfield_drivers.table import SpectraTable
from nirfield_models.fitting.validation import Validation
from nirfield_models.frozen.head import Head, sort_by_mode
from nirfield_models.frozen.model import Model
from nirfield_models.frozen.spectra import Spectra
from nirfield_models.words import some_of


def validation_report(
    model: Model, validation: Validation | Sequence[tuple[Head, Validation]], tables: Sequence[SpectraTable]
) -> str:
    """`validation` is what `validate` or `validate_heads` made of `tables`."""
    if isinstance(validation, Validation):
        validation = [(model.head(validation.results[0].target), validation)]
    with house_style():
        heads = [_head_report(head, own, tables) for head, own in validation]
    return model_page("Validation report", model, heads)


def _head_report(head: Head, validation: Validation, tables: Sequence[SpectraTable]) -> HeadReport:
    batches = spectra_of(tables, {result.sample for result in validation.results})
    history = validation.history
    sections = [
        *([health_section(history)] if history else []),
        _data(head, tables, batches),
        *([performance_section(head, validation)] if validation.scored.any() else []),
        *filter(None, [challenge_section(validation.figures), detection_section(head)]),
        gate_section(head, validation),
        spectra_section(head, _as_read(head, validation, batches), "these samples"),
    ]
    report = head_report(head, validation, validation.figures, validation.notes, sections)
    if history and validation.holds is False:
        report.cautions.insert(0, alarm(head, history.health))
    return report


def _data(head: Head, tables: Sequence[SpectraTable], batches: Sequence[Spectra]) -> Section:
    facts = [
        ("Data", some_of(dict.fromkeys(Path(table.source).name for table in tables))),
        ("Scans", str(sum(len(batch.samples) for batch in batches))),
        ("Instruments", some_of(dict.fromkeys(batch.instrument or "unstated" for batch in batches))),
        ("Trained on", some_of(head.provenance["data"])),
        ("When it was made", f"{head.validation['design']}: {in_brief(head.validation, head.unit)}"),
    ]
    return Section("Data", facts=facts)


def _as_read(head: Head, validation: Validation, batches: Sequence[Spectra]) -> list[ModeSpectra]:
    """Each sample's mean spectrum as the model saw it: converted, resampled, and adapted by a transfer."""
    known = dict(zip((result.sample for result in validation.results), validation.truth, strict=True))
    numbers, truth = dict(zip(known, count())), np.array(list(known.values()))
    modes = []
    by_mode = sort_by_mode(head.inputs, [(batch, batch.owners(numbers)) for batch in batches])
    for mode, owned in zip(head.inputs, by_mode, strict=True):
        read = mode.read(owned, len(numbers))
        modes.append(ModeSpectra(mode, read.spectra[read.readable], truth[read.readable]))
    return modes

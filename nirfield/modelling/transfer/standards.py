"""The known samples of a transfer, as the parent model reads them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from nirfield.errors import NirfieldError
from nirfield.modelling.assembly import Known, keep_together, spectra_of, twins_among
from nirfield.modelling.columns import test_samples
from nirfield.modelling.fingerprints import recognised
from nirfield_drivers.table import SpectraTable
from nirfield_models.arrays import Array, Floats, Indices, Mask
from nirfield_models.fitting.dataset import Dataset, ModeScans
from nirfield_models.frozen.head import Head, sort_by_mode
from nirfield_models.frozen.inputs import ModeInput, Origin, Readings
from nirfield_models.frozen.model import Model
from nirfield_models.frozen.quality import replicate_limit
from nirfield_models.frozen.spectra import Spectra
from nirfield_models.words import some_of

_FEWEST_SAMPLES = 4


@dataclass(frozen=True, eq=False)
class Standards:
    """`inputs` take the new instrument's scans, uncorrected. `new` and `original` are by measurement."""

    data: Dataset
    inputs: tuple[ModeInput, ...]
    origin: Indices
    new: list[Floats]
    original: list[Floats] | None
    #: Whether the parent model would take these scans for another instrument's.
    other_instrument: bool
    #: The answers for the samples that are marked as test, which take no part.
    test: dict[str, str | float]
    notes: list[str]

    @property
    def truth(self) -> Array:
        return self.data.truth[self.origin]


def read_standards(
    head: Head, tables: Sequence[SpectraTable], originals: Sequence[SpectraTable], known: Known
) -> Standards:
    """`tables` hold the new instrument's scans, and `originals` the first one's."""
    held_out = test_samples(tables)
    given = list(dict.fromkeys(sample for table in tables for sample in table.columns["sample"]))
    notes: list[str] = []
    twins = twins_among(tables, known, notes)
    copies = {sample for ids in twins if not held_out.issuperset(ids) for sample in ids}
    test = {sample: known[sample] for sample in given if sample in held_out - copies and sample in known}
    usable = (s for s in given if s in known and (known[s] in head.classes or not head.classes))
    numbers = {sample: n for n, sample in enumerate(s for s in usable if s not in held_out)}
    truth = np.array([known[sample] for sample in numbers])
    groups = keep_together(numbers, twins)
    _check_enough(truth, groups)
    by_mode = _by_mode(head, spectra_of(tables, numbers), numbers)
    modes = tuple(ModeScans.merged(batches, numbers) for batches in by_mode)
    for mode in modes:
        Model((head,)).check_source(mode.spectra.simulated)
    data = Dataset(np.array(list(numbers)), truth, groups, modes)

    inputs = tuple(_on_new_instrument(*pair) for pair in zip(head.inputs, modes, strict=True))
    data = data.subset(_readable(inputs, by_mode, numbers))
    _check_enough(data.truth, data.groups)
    measurements, origin = data.in_measurements([mode.replicates for mode in inputs])
    new = [
        mode.read([(scans.spectra, scans.owners)], len(measurements)).spectra
        for mode, scans in zip(inputs, measurements.modes, strict=True)
    ]
    if skipped := [sample for sample in given if sample not in data.samples and sample not in held_out]:
        notes.append(f"Samples skipped for lack of a known answer or of good scans: {some_of(skipped)}.")
    if seen := recognised(originals, head.provenance["fingerprints"]).intersection(data.samples):
        notes.append(f"The model was trained on {len(seen)} of these samples, which flatters their figures.")
    other_instrument = any(
        mode.origin(batch) >= Origin.OTHER_AXIS or batch.configuration not in ("", mode.configuration)
        for mode, batches in zip(head.inputs, by_mode, strict=True)
        for batch in batches
    )
    original = [spectra[origin] for spectra in _originals(head, originals, data)] if originals else None
    return Standards(data, inputs, origin, new, original, other_instrument, test, notes)


def _check_enough(truth: Array, groups: Indices) -> None:
    if (samples := len(np.unique(groups))) < _FEWEST_SAMPLES:
        raise NirfieldError(
            f"A transfer needs good scans of at least {_FEWEST_SAMPLES} samples of a class or value that the "
            f"model knows, outside the test set, and the data has {samples}. Ten to twenty are best."
        )
    if (truth == truth[0]).all():
        raise NirfieldError(
            f"Every transfer sample is {truth[0]}. A correction can make anything look like one class or "
            "value, so nothing would show that the model still works. Add samples that differ."
        )


def _on_new_instrument(mode: ModeInput, scans: ModeScans) -> ModeInput:
    spectra = scans.spectra
    mode = replace(mode, configuration=spectra.configuration, reference_kind=spectra.reference_kind)
    spectra = mode.accept(spectra)
    values = spectra.resampled(mode.axis)
    finite = np.isfinite(values).all(axis=1)
    limits = [mode.replicate_limit, replicate_limit(values[finite], scans.owners[finite])]
    return replace(
        mode,
        instruments=tuple(sorted(filter(None, set(scans.instruments.tolist())))),
        replicate_limit=mode.replicate_limit and max(filter(None, limits)),
        grid=spectra.axis[(spectra.axis >= mode.axis[0]) & (spectra.axis <= mode.axis[-1])],
    )


def _by_mode(head: Head, batches: Sequence[Spectra], numbers: dict[str, int]) -> list[list[Spectra]]:
    owned = sort_by_mode(head.inputs, [(batch, batch.owners(numbers)) for batch in batches])
    return [[batch for batch, _ in own] for own in owned]


def _read(
    inputs: Sequence[ModeInput], by_mode: list[list[Spectra]], numbers: dict[str, int]
) -> list[Readings]:
    return [
        mode.read([(b, b.owners(numbers)) for b in batches], len(numbers))
        for mode, batches in zip(inputs, by_mode, strict=True)
    ]


def _readable(inputs: Sequence[ModeInput], by_mode: list[list[Spectra]], numbers: dict[str, int]) -> Mask:
    good: Mask = np.all([readings.flaws == 0 for readings in _read(inputs, by_mode, numbers)], axis=0)
    return good


def _originals(head: Head, tables: Sequence[SpectraTable], data: Dataset) -> list[Floats]:
    numbers = {sample: n for n, sample in enumerate(data.samples.tolist())}
    batches = spectra_of(tables, numbers)
    readings = _read(head.inputs, _by_mode(head, batches, numbers), numbers) if batches else []
    paired = np.all([mode.readable for mode in readings] or np.zeros((1, len(data)), bool), axis=0)
    if not paired.all():
        raise NirfieldError(
            f"The original instrument's data has no good scans of {some_of(data.samples[~paired])}. "
            "Give a sample the same id on both instruments, or leave that data out."
        )
    return [mode.spectra for mode in readings]

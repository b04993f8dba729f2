"""What a model asks of the scans in one mode, and their reduction to one spectrum a sample."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from nirfield_models.arrays import Floats, Indices, Mask
from nirfield_models.errors import ModelError
from nirfield_models.frozen.part import Part
from nirfield_models.frozen.quality import SATURATED_ABSORBANCE, disagreement
from nirfield_models.frozen.spectra import Owned, Spectra, describe_range
from nirfield_models.frozen.steps import Chain, Step

_VALUES_AT_ONCE = 1 << 17
_LARGEST_READING = 1e30


class Flaw(IntEnum):
    NONE = 0
    DISAGREE = 1
    TOO_FEW = 2
    DARK = 3
    NOT_FINITE = 4
    MISSING = 5


class Origin(IntEnum):
    """How sure it is that scans come from an instrument that the model was made for."""

    OWN = 0
    #: Only the model, or only the scans, name an instrument.
    UNPROVEN = 1
    OTHER_AXIS = 2
    OTHER = 3


@dataclass(frozen=True, eq=False)
class Readings:
    """One mode's mean spectrum of each sample. Where there is none to be had, the typical one stands in."""

    spectra: Floats
    flaws: Indices
    #: The scans behind them, uncorrected, and the number of each one's sample.
    scans: Floats
    owners: Indices

    @property
    def readable(self) -> Mask:
        return self.flaws < Flaw.DARK


class ModeInput(Part, tag="mode_input"):
    name: str
    #: The usable range, and the mean calibration spectrum on it.
    axis: Floats
    typical: Floats
    unit: str | None
    quantity: str | None
    replicates: int
    replicate_limit: float | None
    instruments: tuple[str, ...]
    configuration: str
    reference_kind: str
    #: After a transfer: what makes the instrument's spectra look like the calibration's, and its own axis.
    adapter: Step = Chain(())
    grid: Floats | None = None

    def check_setup(self, configuration: str, reference_kind: str) -> None:
        for what, needed, given in (
            ("scan configuration", self.configuration, configuration),
            ("kind of reference", self.reference_kind, reference_kind),
        ):
            if needed and given and needed != given:
                raise ModelError(
                    f"The model was calibrated with the {what} '{needed}', not '{given}'. "
                    "Measure as it was calibrated, or train a model on scans like these."
                )

    def accept(self, batch: Spectra) -> Spectra:
        """`batch` in this mode's unit and quantity, or the reason why it does not fit."""
        self.check_setup(batch.configuration, batch.reference_kind)
        batch = batch.converted(self.unit, self.quantity)
        if not batch.reaches(self.axis).all():
            maybe_other_unit = not (batch.unit and self.unit) and self.axis[0] > 0
            hint = maybe_other_unit and batch.reaches(1e7 / self.axis).all()
            raise ModelError(
                f"The model needs {describe_range(self.axis, self.unit)}{self._where}, but the spectra cover "
                f"{describe_range(batch.axis, batch.unit)}. "
                + (
                    "If one is in nm and the other in cm-1, state the axis unit of each, in training too."
                    if hint
                    else "Use a model that was made for this range."
                )
            )
        if gaps := batch.gaps(self.axis):
            missing = ", ".join(describe_range(gap, batch.unit) for gap in gaps)
            raise ModelError(
                f"The spectra{self._where} have no points in {missing}, which the model needs. "
                "Give the whole spectra, or use a model that was made for this range."
            )
        if not batch.resolves(self.axis):
            raise ModelError(
                f"The model needs {len(self.axis)} points{self._where}, and the spectra's "
                f"{len(batch.axis)} are too coarse for it. Use a model that was made for this instrument."
            )
        return batch

    def read(self, batches: Sequence[Owned], samples: int) -> Readings:
        """Average the scans of each sample."""
        parts = [self.accept(batch).resampled(self.axis) for batch, _ in batches]
        scans = parts[0] if len(parts) == 1 else np.vstack(parts)
        return self._readings(scans, np.concatenate([owners for _, owners in batches]), samples)

    def read_apart(self, readings: Readings, measurements: Indices) -> Readings:
        """Average so many `measurements` of each sample, one set of replicates at a time."""
        order = np.argsort(readings.owners, kind="stable")
        owners = readings.owners[order]
        place = np.arange(len(owners)) - np.searchsorted(owners, owners)
        scans = readings.scans[order[place < measurements[owners] * self.replicates]]
        return self._readings(scans, np.arange(len(scans)) // self.replicates, int(measurements.sum()))

    def _readings(self, scans: Floats, owners: Indices, samples: int) -> Readings:
        spectra, flaws = self._average_samples(scans, owners, samples)
        if (flaws >= Flaw.DARK).any():
            spectra = np.where(flaws[:, None] >= Flaw.DARK, self.typical, spectra)
        return Readings(self.adapter(spectra), flaws, scans, owners)

    def _average_samples(self, scans: Floats, owners: Indices, samples: int) -> tuple[Floats, Indices]:
        if np.array_equal(owners, np.arange(samples)):
            return self._average(scans[:, None])
        order, counts = np.argsort(owners, kind="stable"), np.bincount(owners, minlength=samples)
        starts = np.cumsum(counts) - counts
        spectra, flaws = np.empty((samples, len(self.axis))), np.full(samples, Flaw.MISSING.value, np.intp)
        for count in np.flatnonzero(np.bincount(counts)[1:]) + 1:
            alike = np.flatnonzero(counts == count)
            for some in np.array_split(alike, 1 + len(alike) * count * len(self.axis) // _VALUES_AT_ONCE):
                rows = order[(starts[some, None] + np.arange(count)).ravel()]
                replicates = _take_rows(scans, rows).reshape(len(some), count, len(self.axis))
                spectra[some], flaws[some] = self._average(replicates)
        return spectra, flaws

    def _average(self, replicates: Floats) -> tuple[Floats, Indices]:
        count = replicates.shape[1]
        flaws = np.full(len(replicates), Flaw.TOO_FEW.value if count < self.replicates else Flaw.NONE.value)
        with np.errstate(invalid="ignore", over="ignore"):
            if count >= max(self.replicates, 2) and self.replicate_limit is not None:
                flaws[disagreement(replicates).max(axis=1) > self.replicate_limit] = Flaw.DISAGREE
            flaws = np.maximum(flaws, scan_flaws(replicates, self.quantity).max(axis=1))
            return np.full(count, 1 / count) @ replicates if count > 1 else replicates[:, 0], flaws

    def origin(self, batch: Spectra) -> Origin:
        if self.instruments and batch.instrument:
            return Origin.OWN if batch.instrument in self.instruments else Origin.OTHER
        batch = replace(batch, values=batch.values[:0], samples=()).converted(self.unit, None)
        if not batch.on_grid(self.axis if self.grid is None else self.grid):
            return Origin.OTHER_AXIS
        return Origin.UNPROVEN if self.instruments or batch.instrument else Origin.OWN

    @property
    def _where(self) -> str:
        return f" in {self.name}" if self.name else ""

    def explain(self, flaw: int) -> str:
        return {
            Flaw.DISAGREE: f"the scans{self._where} disagree with each other",
            Flaw.TOO_FEW: f"the model needs {self.replicates} scans{self._where}",
            Flaw.DARK: f"a scan{self._where} is dark or flat",
            Flaw.NOT_FINITE: f"a scan{self._where} is saturated or has gaps in the model's range",
            Flaw.MISSING: f"there is no scan{self._where}",
        }[Flaw(flaw)]


def _take_rows(matrix: Floats, rows: Indices) -> Floats:
    """A view where the rows are consecutive, as a sample's scans nearly always are."""
    consecutive = len(rows) and (np.diff(rows) == 1).all()
    return matrix[rows[0] : rows[-1] + 1] if consecutive else matrix[rows]


def scan_flaws(scans: Floats, quantity: str | None) -> Indices:
    """What is wrong with each of several scans on its own. Points run along the last axis."""
    with np.errstate(invalid="ignore", over="ignore"):
        finite = np.vecdot(scans, scans) < _LARGEST_READING**2
    ceiling = SATURATED_ABSORBANCE if quantity == "absorbance" else np.inf
    # The two ends clear nearly every scan, which saves reading the rest.
    dark = (scans[..., 0] > ceiling) | ((scans[..., 0] == scans[..., -1]) & (scans.shape[-1] > 1))
    suspects = scans[dark]
    dark[dark] = (suspects.min(axis=-1) > ceiling) | (suspects == suspects[:, :1]).all(axis=-1)
    return np.where(finite, np.where(dark, Flaw.DARK.value, Flaw.NONE.value), Flaw.NOT_FINITE.value)

"""Scans on their way into a model, and the conversions that are exact."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nirfield_models.arrays import Floats, Indices, Mask
from nirfield_models.errors import ModelError

_FULL_LIGHT = {"reflectance": 1, "transmittance": 1, "percent reflectance": 100, "percent transmittance": 100}
#: `points` are the numbers of a table's columns, for data that states no wavelengths.
_UNITS = ("nm", "cm-1", "points")
#: A step this many times as long as those around it is a range that was not measured.
_GAP_STEPS = 3.5


@dataclass(frozen=True, eq=False, kw_only=True)
class Spectra:
    """Scans taken alike, one a row, on an ascending axis. None or empty text means unstated."""

    axis: Floats
    values: Floats
    samples: Sequence[str]
    mode: str = ""
    unit: str | None = None
    quantity: str | None = None
    instrument: str = ""
    configuration: str = ""
    reference_kind: str = ""
    simulated: bool = False
    #: 2 for the further portion that follows an `inconclusive` result.
    portion: int = 1

    def __post_init__(self) -> None:
        if self.unit and self.unit not in _UNITS:
            raise ModelError(f"There is no axis unit '{self.unit}'. Choose from {', '.join(_UNITS)}.")
        if self.values.shape != (len(self.samples), len(self.axis)):
            raise ModelError(
                f"{len(self.samples)} sample ids and {len(self.axis)} axis points do not fit "
                f"values of shape {self.values.shape}. Give one spectrum a row."
            )
        if not len(self.axis) or not (np.diff(self.axis) > 0).all():
            raise ModelError("The axis must ascend, with no point twice.")

    def owners(self, numbers: Mapping[str, int]) -> Indices:
        """The number of each row's sample."""
        return np.fromiter(map(numbers.__getitem__, self.samples), np.intp, len(self.samples))

    def converted(self, unit: str | None, quantity: str | None) -> Self:
        """In another unit and quantity. What either side leaves unstated is used as it stands."""
        spectra = self
        if (unit == "points") != (self.unit == "points"):
            raise ModelError(
                "One side has numbered points and the other a real axis, so nothing shows that they match. "
                "Read the calibration and the new spectra in the same way."
            )
        if unit and self.unit and unit != self.unit:
            if self.axis[0] <= 0:
                raise ModelError(f"An axis from {self.axis[0]:g} {self.unit} cannot be converted to {unit}.")
            spectra = replace(spectra, axis=1e7 / self.axis[::-1], values=self.values[:, ::-1], unit=unit)
        if quantity and self.quantity and quantity != self.quantity:
            values = _convert_quantity(spectra.values, self.quantity, quantity)
            spectra = replace(spectra, values=values, quantity=quantity)
        return spectra

    def reaches(self, axis: Floats) -> Mask:
        """The points of `axis` inside the measured range, or less than one step beyond an end."""
        first_step, last_step = np.diff(self.axis)[[0, -1]] if len(self.axis) > 1 else (1e-9, 1e-9)
        inside: Mask = (axis > self.axis[0] - first_step) & (axis < self.axis[-1] + last_step)
        return inside

    def gaps(self, axis: Floats) -> list[Floats]:
        """The two ends of each range that was not measured, and that holds points of `axis`."""
        steps = np.diff(self.axis)
        if not len(steps):
            return []
        usual = np.median(sliding_window_view(np.pad(steps, 4, mode="reflect"), 9), axis=1)
        position = self._positions(axis)
        needed = position[np.abs(position - position.round()) > 0.05].astype(np.intp)
        return [
            self.axis[i : i + 2] for i in np.intersect1d(needed, np.flatnonzero(steps > _GAP_STEPS * usual))
        ]

    def resolves(self, axis: Floats) -> bool:
        """Whether the points lie close enough together for interpolation at `axis` to mean anything."""
        return bool(4 * len(np.unique(self._positions(axis).round())) >= len(axis))

    def on_grid(self, axis: Floats) -> bool:
        """Whether each point of `axis` was measured, to a twentieth of a step."""
        position = self._positions(axis)
        return bool(np.abs(position - position.round()).max() < 0.05)

    def resampled(self, axis: Floats) -> Floats:
        """The values at `axis`, by linear interpolation."""
        position = self._positions(axis)
        nearest = position.round().astype(np.intp)
        # Snapping keeps a masked neighbour, or an axis rounded in a file, from touching a measured point.
        position = np.where(np.abs(position - nearest) < 2e-3, nearest, position)
        if (position == nearest).all():
            contiguous = (np.diff(nearest) == 1).all()
            return self.values[:, nearest[0] : nearest[-1] + 1] if contiguous else self.values[:, nearest]
        below, above = np.floor(position).astype(np.intp), np.ceil(position).astype(np.intp)
        with np.errstate(invalid="ignore"):
            share = position - below
            return self.values[:, below] * (1 - share) + self.values[:, above] * share

    def _positions(self, axis: Floats) -> Floats:
        return np.interp(axis, self.axis, np.arange(len(self.axis), dtype=np.float64))


#: Scans with the number of each row's sample.
Owned = tuple[Spectra, Indices]


def numbered(spectra: Spectra | Sequence[Spectra]) -> tuple[list[str], list[Owned]]:
    """The sample ids in order of first appearance, and each batch with its rows' places among them."""
    batches = [spectra] if isinstance(spectra, Spectra) else spectra
    samples = list(dict.fromkeys(chain.from_iterable(batch.samples for batch in batches)))
    numbers = dict(zip(samples, count()))
    return samples, [(batch, batch.owners(numbers)) for batch in batches]


def _convert_quantity(values: Floats, source: str, target: str) -> Floats:
    """Through the share of light that came back, of which absorbance is minus the logarithm."""
    geometries = {quantity.split()[-1] for quantity in (source, target)} - {"absorbance"}
    if len(geometries) > 1 or not {source, target} <= {"absorbance", *_FULL_LIGHT}:
        raise ModelError(f"The spectra are {source}, which cannot be converted to {target}.")
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        light = 10.0**-values if source == "absorbance" else values / _FULL_LIGHT[source]
        return -np.log10(light) if target == "absorbance" else light * _FULL_LIGHT[target]


def describe_range(axis: Floats, unit: str | None) -> str:
    return f"{axis[0]:.6g}-{axis[-1]:.6g} {unit or '(unit unstated)'}"

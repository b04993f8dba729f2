"""What a project hands back."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import numpy as np

from nirfield_drivers.spectrum import Floats, Settings
from nirfield_drivers.table import AxisUnit, Quantity

#: Why a scan was taken: to build models from, to be judged by one, or to check the instrument.
Purpose = Literal["study", "check", "control"]


def mask_above(values: Floats, ceiling: float | None) -> Floats:
    """NaN where too little light came through for the reading to mean anything."""
    return values if ceiling is None else np.where(values <= ceiling, values, np.nan)


@dataclass(frozen=True, kw_only=True)
class Sample:
    name: str
    label: str
    #: The current label, lab values and other columns.
    facts: dict[str, str]
    #: The number of accepted scans in each mode.
    scans: dict[str, int]
    excluded: int


@dataclass(frozen=True, kw_only=True)
class Fact:
    name: str
    value: str
    reason: str
    operator: str
    time: datetime


@dataclass(frozen=True, eq=False, kw_only=True)
class StoredScan:
    id: int
    sample: str
    #: The sample's current label.
    label: str
    purpose: Purpose
    mode: str
    replicate: int
    axis: Floats
    unit: AxisUnit | None
    quantity: Quantity | None
    #: As the instrument or the file gave them. `masked` is what to plot.
    values: Floats
    ceiling: float | None
    counts: Floats | None
    raw: bytes
    settings: Settings
    instrument: str
    configuration: str
    reference_kind: str
    reference_id: int | None
    simulated: bool
    #: None for an imported scan.
    warmed_up: bool | None
    temperature_c: float | None
    operator: str
    #: ISO 8601. Empty for an imported scan whose file states none.
    time: str
    #: Why the scan was rejected or excluded. None while it is accepted.
    exclusion: str | None

    @property
    def masked(self) -> Floats:
        return mask_above(self.values, self.ceiling)


@dataclass(frozen=True, kw_only=True)
class InstrumentCheck:
    """Noise and drift are root mean squares, in absorbance units."""

    instrument: str
    configuration: str
    sample: str
    mode: str
    scan_ids: tuple[int, ...]
    noise: float
    noise_limit: float
    #: None where this is the control sample's first record.
    drift: float | None
    drift_limit: float
    simulated: bool
    operator: str
    time: datetime

    @property
    def passed(self) -> bool:
        return self.noise <= self.noise_limit and (self.drift or 0) <= self.drift_limit

    @property
    def summary(self) -> str:
        drift = "no drift yet: this is the first record"
        if self.drift is not None:
            drift = f"drift {self.drift:.5f} AU (limit {self.drift_limit:g})"
        verdict = "PASS" if self.passed else "FAIL"
        return f"{verdict}: noise {self.noise:.5f} AU (limit {self.noise_limit:g}), {drift}"

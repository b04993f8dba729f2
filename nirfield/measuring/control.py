"""The instrument check: noise, and the drift of a stable control sample from its first record."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np

from nirfield.measuring.bench import Bench
from nirfield.measuring.run import Run
from nirfield.measuring.triplicate import Triplicate
from nirfield.project import InstrumentCheck, StoredScan
from nirfield.project.samples import clean_sample_id
from nirfield_models.arrays import Floats

NOISE_LIMIT_AU = 0.005
DRIFT_LIMIT_AU = 0.02
SCANS = 5
#: Points with under a tenth of the light of the best-lit ones would measure the sample, not the instrument.
_WELL_LIT_AU = 1.0


class ControlRun(Run):
    """Once the run is done it has a `check`, unless it was given up."""

    purpose = "control"

    def __init__(
        self,
        bench: Bench,
        sample: str = "control",
        *,
        mode: str = "",
        noise_limit: float = NOISE_LIMIT_AU,
        drift_limit: float = DRIFT_LIMIT_AU,
    ) -> None:
        super().__init__(bench)
        bench.require_holder([mode])
        # A control may have no bands, and disagreement between its scans is the noise being measured.
        self._series = Triplicate(
            clean_sample_id(sample), mode, replicates=range(1, SCANS + 1), waived={"empty", "odd"}
        )
        self._limits = noise_limit, drift_limit
        self.check: InstrumentCheck | None = None

    @property
    def progress(self) -> tuple[int, int]:
        return len(self._series.scans), SCANS

    @property
    def modes_left(self) -> list[str]:
        return [self._series.mode] if self._series.missing and not self.skipped else []

    def _next_triplicate(self) -> Triplicate | None:
        if self.modes_left:
            return self._series
        if self.check is None and not self.skipped:
            self._conclude(self._series.accepted)
        return None

    def _conclude(self, scans: Sequence[StoredScan]) -> None:
        bench, first = self.bench, self._first_record(scans[0])
        now, then = _stack(scans, scans[0].axis), _stack(first or scans, scans[0].axis)
        typical = np.where(np.isfinite(now).all(axis=0), then.mean(axis=0), np.nan)
        lit = typical < np.nanmin(typical, initial=np.inf) + _WELL_LIT_AU
        check = InstrumentCheck(
            instrument=bench.instrument.name,
            configuration=bench.configuration,
            sample=self._series.sample,
            mode=self._series.mode,
            scan_ids=tuple(scan.id for scan in scans),
            noise=_rms(now[:, lit].std(axis=0, ddof=1)),
            noise_limit=self._limits[0],
            drift=_rms(now[:, lit].mean(axis=0) - typical[lit]) if first else None,
            drift_limit=self._limits[1],
            simulated=bench.instrument.simulated,
            operator=bench.project.operator,
            time=datetime.fromisoformat(scans[-1].time),
        )
        bench.project.journal.add_instrument_check(check)
        self.check = check

    def _first_record(self, scan: StoredScan) -> list[StoredScan]:
        """The scans of the earliest check like this one that passed, and that nobody has excluded."""
        project = self.bench.project
        for check in reversed(project.journal.instrument_checks(scan.instrument)):
            if check.passed and (check.sample, check.mode) == (scan.sample, scan.mode):
                scans = project.scans.get(check.scan_ids)
                alike = (check.configuration, scans[0].reference_kind) == (
                    scan.configuration,
                    scan.reference_kind,
                )
                if alike and all(earlier.exclusion is None for earlier in scans):
                    return scans
        return []


def _stack(scans: Sequence[StoredScan], axis: Floats) -> Floats:
    return np.array([np.interp(axis, scan.axis, scan.masked, np.nan, np.nan) for scan in scans])


def _rms(values: Floats) -> float:
    """With no point to compare, a figure that fails any limit and that JSON can hold."""
    return float(np.sqrt(np.mean(values**2))) if values.size else float(np.finfo(np.float32).max)

"""An export folder as a `Spectrometer`. The operator starts each scan in the maker's software."""

import math
from dataclasses import dataclass
from pathlib import Path

from nirfield_drivers.clock import Clock
from nirfield_drivers.errors import ConnectionLost, DriverError, NameContradiction, ScanCancelled, ScanFailed
from nirfield_drivers.spectrometer import (
    ReferenceStep,
    ScanRequest,
    Spectrometer,
    Status,
    Traits,
    own_trigger,
)
from nirfield_drivers.spectrum import Identity, Reference, Spectrum
from nirfield_drivers.trace import Trace
from nirfield_drivers.xds.folder import ExportFolder
from nirfield_drivers.xds.names import fits
from nirfield_drivers.xds.records import Record

POLL_S = 0.25
OWN_REFERENCE = "The XDS's software takes the reference and keeps it. Take it there."


@dataclass(frozen=True, kw_only=True)
class Setup:
    #: No export states it in a known field.
    serial: str = ""
    check_names: bool = True
    wait_s: int = 600


class XdsAdapter(Spectrometer):
    traits = Traits(
        reference_steps=(),
        takes_cuvettes=True,
        # The lamp and the reference are the business of the maker's software.
        warm_up_s=0,
        reference_lifetime_s=math.inf,
        reference_drift_c=math.inf,
        # A real unit's readings flatten near 3.9.
        absorbance_ceiling=3.5,
        triggers=("software",),
    )
    #: The settings are the maker's software's, and no export states them.
    configuration = ""

    def __init__(self, folder: Path, setup: Setup, clock: Clock, trace: Trace | None = None) -> None:
        self.identity = Identity("XDS", setup.serial)
        self._folder: ExportFolder | None = ExportFolder(folder, clock)
        self._setup, self._clock, self._trace = setup, clock, trace
        self._disputed: Record | None = None
        #: Whether a record was on its way before the scan was asked for.
        self._early = False
        self._served: tuple[str, str] | None = None

    @property
    def folder(self) -> ExportFolder:
        if self._folder is None:
            raise ConnectionLost("The export folder is no longer watched. Open it again.")
        return self._folder

    def status(self) -> Status:
        self.folder.listing()
        return Status()

    def take_reference(self, step: ReferenceStep, mode: str, so_far: Reference | None) -> Reference:
        raise DriverError(OWN_REFERENCE)

    def factory_reference(self) -> Reference:
        raise DriverError(OWN_REFERENCE)

    def start(self, request: ScanRequest) -> None:
        own_trigger(self, request.trigger)
        if self._disputed and request.misnamed == "accept":
            return
        disputed, self._disputed = self._disputed, None
        if disputed and request.misnamed == "ask":
            self.folder.arrived.appendleft(disputed)
        self.folder.look()
        self._early = not self.folder.idle

    def collect(self, request: ScanRequest) -> Spectrum:
        accepted, self._disputed = self._disputed, None
        if accepted and request.misnamed == "accept":
            return self._serve(accepted, request)
        record = self._next_record(request)
        if doubt := self._doubt(record, request):
            self._disputed = record
            raise NameContradiction(f"The scan {record.name!r} in {record.path.name} {doubt}.")
        return self._serve(record, request)

    def close(self) -> None:
        self._folder = None

    def wait(self) -> None:
        """Pass the time between two looks at the folder."""
        self._clock.sleep(POLL_S)

    def _next_record(self, request: ScanRequest) -> Record:
        folder, deadline_s = self.folder, self._clock.monotonic() + self._setup.wait_s
        while not request.cancelled():
            if folder.arrived:
                return folder.arrived.popleft()
            if self._clock.monotonic() > deadline_s and folder.locked:
                raise ScanFailed(
                    f"{min(folder.locked)} in {folder.path} is locked by another program, or you may not "
                    "read it. Close it in the XDS's software, and try again."
                )
            if self._clock.monotonic() > deadline_s:
                raise ScanFailed(
                    f"No scan reached {folder.path} in {self._setup.wait_s} s. "
                    "Start the scan in the XDS's software, and export it to that folder."
                )
            self.wait()
            folder.look()
        raise ScanCancelled("The wait for a scan was stopped.")

    def _doubt(self, record: Record, request: ScanRequest) -> str | None:
        def may_be(sample: str, mode: str) -> bool:
            return not self._setup.check_names or fits(record, sample, mode)

        asked = request.sample, request.mode
        if not may_be(*asked):
            return f"is not named for {_describe(*asked)}"
        if self._early and self._served and self._served != asked and may_be(*self._served):
            return f"came before {_describe(*asked)} was asked for, and may be of {_describe(*self._served)}"
        return None

    def _serve(self, record: Record, request: ScanRequest) -> Spectrum:
        if record.simulated and not self.identity.simulated:
            raise ScanFailed(f"{record.path.name} holds simulated spectra. Keep it out of the export folder.")
        self._served = request.sample, request.mode
        if self._trace:
            self._trace.remark(f"{record.name} in {record.path.name} is {_describe(*self._served)}")
        return Spectrum(
            wavelengths_nm=record.wavelengths_nm,
            absorbance=record.absorbance,
            instrument=self.identity,
            configuration=self.configuration,
            reference_kind="instrument",
            taken_at=self._clock.now(),
            settings={"file": record.path.name, "record": record.name, "record_time": record.time},
        )


def _describe(sample: str, mode: str) -> str:
    return f"{sample} in {mode}" if mode else sample

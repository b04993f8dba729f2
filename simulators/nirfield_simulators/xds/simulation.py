"""`sim:xds`: the real adapter on a scratch folder, and an operator who scans whenever it waits."""

from pathlib import Path
from tempfile import TemporaryDirectory

from nirfield_drivers.spectrometer import ScanRequest, Spectrometer
from nirfield_drivers.spectrum import Spectrum
from nirfield_drivers.xds.adapter import Setup, XdsAdapter
from nirfield_simulators.addresses import Rig, Simulation
from nirfield_simulators.xds.software import Software

WAIT_S = 40


class OperatedXds(XdsAdapter):
    def __init__(self, software: Software, rig: Rig) -> None:
        super().__init__(software.folder, Setup(serial=software.serial, wait_s=WAIT_S), rig.clock, rig.trace)
        self._software = software
        self._scanning = False

    def collect(self, request: ScanRequest) -> Spectrum:
        try:
            return super().collect(request)
        finally:
            self._scanning = False
            self._software.abort_scan()

    def wait(self) -> None:
        if self.folder.idle and not self._scanning:
            self._scanning = True
            self._software.start_scan()
        super().wait()
        self._software.write_what_is_due()


def simulate(rig: Rig) -> Simulation:
    rig.address.allow_only()
    scratch = TemporaryDirectory(prefix="nirfield-xds-")
    software = Software(rig, Path(scratch.name))

    def plug_in_and_open() -> Spectrometer:
        software.plug_in()
        return OperatedXds(software, rig)

    return Simulation(
        stage=rig.stage, clock=rig.clock, faults=rig.faults, open=plug_in_and_open, close=scratch.cleanup
    )

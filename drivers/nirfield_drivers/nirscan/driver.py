"""The NIR-M-R2 as a `Spectrometer`, on either transport."""

import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nirfield_drivers.errors import ConnectionLost, DriverError, ScanFailed
from nirfield_drivers.nirscan.blobs import ReferenceMatrix, Scan, parse_matrix, parse_scan, scan_counter
from nirfield_drivers.nirscan.decode import ADC_CEILING, decode
from nirfield_drivers.nirscan.link import Link, Refused
from nirfield_drivers.nirscan.reference import absorbance, reference_counts
from nirfield_drivers.nirscan.register import OUT_OF_RANGE
from nirfield_drivers.nirscan.setup import Setup
from nirfield_drivers.nirscan.wired import FACTORY_REFERENCE, LAST_SCAN, REFERENCE_MATRIX, WiredDevice
from nirfield_drivers.spectrometer import ReferenceStep, ScanRequest, Status, Traits, own_reference
from nirfield_drivers.spectrum import Reference, ReferenceKind, Settings, Spectrum

#: A scan's configuration is named for what it measures, so that its raw blob says so.
WHITE_NAME, SAMPLE_PREFIX = "ref:white", "id:"

TRAITS = Traits(
    reference_steps=("white",),
    takes_cuvettes=False,
    warm_up_s=60.0,
    reference_lifetime_s=1800.0,
    reference_drift_c=3.0,
    absorbance_ceiling=2.5,
)


class _Acquired(NamedTuple):
    blob: bytes
    scan: Scan
    overexposed: bool


class NirScan:
    traits = TRAITS

    def __init__(self, link: Link, setup: Setup) -> None:
        """Takes over `link`, and closes it even if opening fails."""
        self._link = link
        self._setup = setup
        self._applied_name: str | None = None
        self._turn = threading.RLock()
        undo = ExitStack()
        # The lamp is put back even if the program ends without closing.
        self._finalizer = weakref.finalize(self, _leave, link, undo, self._turn)
        try:
            self._device = unit = WiredDevice(link)
            self.identity = unit.identity
            self.config = setup.config_on(unit)
            unit.wait_until_idle()
            if unit.sleeps_when_idle():
                undo.callback(unit.sleep_when_idle, True)
                unit.sleep_when_idle(False)
            undo.callback(unit.release_lamp)
            unit.set_lamp(setup.lamp)
            unit.clear_problems()
        except BaseException:
            self.close()
            raise

    @property
    def configuration(self) -> str:
        """A lamp that is held on runs hotter, so its references and models are its own."""
        return self.config.shape + ("" if self._setup.lamp == "scan" else f", lamp {self._setup.lamp}")

    def status(self) -> Status:
        with self._using_unit():
            temperature_c, humidity_percent = self._device.climate()
            return Status(
                temperature_c=temperature_c,
                humidity_percent=humidity_percent,
                battery_v=self._device.battery_v(),
                problems=tuple(problem.text for problem in self._device.problems()),
            )

    def take_reference(self, step: ReferenceStep, mode: str, so_far: Reference | None) -> Reference:
        if step != "white":
            raise DriverError("A NIRscan measures its own dark level. It takes only a white reference.")
        with self._using_unit():
            white = self._acquire(WHITE_NAME)
        if white.overexposed:
            raise ScanFailed("The white reference saturates the detector. Take it again, or lower the gain.")
        if np.mean(decode(white.scan).counts > 0) < 0.9:
            raise ScanFailed(
                "The white reference is dark. Put the standard on the window and check the lamp."
            )
        return self._reference("white", white.blob, mode)

    def factory_reference(self) -> Reference:
        with self._using_unit():
            blob = self._link.read_file(FACTORY_REFERENCE)
        if not blob:
            raise DriverError(f"{self.identity.name} stores no factory reference. Take a white reference.")
        return self._reference("factory", blob, "")

    def scan(self, request: ScanRequest) -> Spectrum:
        reference = own_reference(self, request.reference, request.mode)
        white = parse_scan(reference.raw)
        with self._using_unit(request.cancelled):
            blob, scan, overexposed = self._acquire(SAMPLE_PREFIX + request.sample)
            widths = {section.width for section in scan.config.sections + white.config.sections}
            matrix = self._matrix if reference.kind == "factory" and len(widths) > 1 else None
        if reference.kind == "white" and scan.lamp_monitor < white.lamp_monitor / 2:
            raise ScanFailed(
                "The lamp has under half the light that it had for the reference. Check the lamp."
            )
        signal = decode(scan)
        wavelengths_nm, ascending = np.unique(signal.wavelengths_nm, return_index=True)
        return Spectrum(
            wavelengths_nm=wavelengths_nm,
            absorbance=absorbance(signal.counts, reference_counts(scan, white, matrix))[ascending],
            counts=signal.counts[ascending],
            instrument=self.identity,
            configuration=self.configuration,
            reference_kind=reference.kind,
            taken_at=self._link.clock.now(),
            overexposed=overexposed,
            temperature_c=scan.temperature_c,
            humidity_percent=scan.humidity_percent,
            settings=_settings(scan),
            raw=blob,
        )

    def close(self) -> None:
        self._finalizer()

    @contextmanager
    def _using_unit(self, cancelled: Callable[[], bool] = lambda: False) -> Iterator[None]:
        """A status poll from another thread waits here until the scan is over."""
        with self._turn:
            if not self._finalizer.alive:
                raise ConnectionLost(f"The connection to {self.identity.name} is closed. Open it again.")
            self._link.cancelled = cancelled
            yield

    def _acquire(self, name: str) -> _Acquired:
        unit = self._device
        unit.wait_until_idle()
        # A unit draws its patterns anew and writes to its EEPROM for each configuration.
        applied, self._applied_name = self._applied_name, None
        if applied != name:
            unit.use_config(replace(self.config, name=name))
        unit.set_gain(self._setup.gain)
        # A failed scan leaves the one before it in the unit, and the counter as it was.
        # That is read last, because a new configuration and the unit's own button move it too.
        before = self._stored_counter()
        unit.clear_problems()
        expected_s = unit.scan_time_s()
        unit.start_scan()
        self._link.wait(expected_s)
        unit.wait_until_idle()
        problems = [problem for problem in unit.problems() if problem.spoils_scan]
        blob = self._link.read_file(LAST_SCAN)
        if scan_counter(blob) in (before, None) or set(problems) - {OUT_OF_RANGE}:
            # The firmware leaves the lamp lit when it gives up a scan.
            unit.set_lamp(self._setup.lamp)
            cause = "; ".join(problem.text for problem in problems) or "the unit made no new scan"
            raise ScanFailed(f"The scan failed: {cause}. Check the lamp and the power, and scan again.")
        scan = parse_scan(blob)
        if scan.config.sections != self.config.sections:
            raise ScanFailed("The unit scanned with another configuration than it was given. Scan again.")
        self._applied_name = name
        return _Acquired(blob, scan, bool(problems) or max(scan.adc, default=0) >= ADC_CEILING)

    def _stored_counter(self) -> int | None:
        with suppress(Refused):
            return scan_counter(self._link.read_file(LAST_SCAN))
        return None

    @cached_property
    def _matrix(self) -> ReferenceMatrix:
        return parse_matrix(self._link.read_file(REFERENCE_MATRIX))

    def _reference(self, kind: ReferenceKind, blob: bytes, mode: str) -> Reference:
        scan = parse_scan(blob)
        return Reference(
            kind=kind,
            instrument=self.identity,
            configuration=self.configuration,
            mode=mode,
            taken_at=self._link.clock.now(),
            counts=decode(scan).counts,
            temperature_c=scan.temperature_c,
            settings=_settings(scan),
            raw=blob,
        )


def _settings(scan: Scan) -> Settings:
    return {"gain": scan.gain, "repeats": scan.config.repeats, "lamp_monitor": scan.lamp_monitor}


def _leave(link: Link, undo: ExitStack, turn: threading.RLock) -> None:
    """Waits a few seconds at most, as the unit may be gone."""
    with turn:
        deadline_s = link.clock.monotonic() + 4
        link.cancelled = lambda: link.clock.monotonic() > deadline_s
        try:
            with suppress(DriverError):
                undo.close()
        finally:
            link.close()

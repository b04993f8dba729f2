"""The NIR-M-R2 as a `Spectrometer`, on any transport."""

import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property

import numpy as np

from nirfield_drivers.errors import ConnectionLost, DriverError, ScanFailed
from nirfield_drivers.nirscan.acquisition import Acquisition
from nirfield_drivers.nirscan.blobs import ReferenceMatrix, Scan, parse_matrix, parse_scan
from nirfield_drivers.nirscan.bluetooth.devices import bluetooth_device
from nirfield_drivers.nirscan.bluetooth.link import GattLink
from nirfield_drivers.nirscan.decode import decode
from nirfield_drivers.nirscan.link import BaseLink, Link
from nirfield_drivers.nirscan.reference import absorbance, reference_counts
from nirfield_drivers.nirscan.setup import Setup
from nirfield_drivers.nirscan.wired import WiredDevice
from nirfield_drivers.spectrometer import (
    ReferenceStep,
    ScanRequest,
    Spectrometer,
    Status,
    Traits,
    own_reference,
    own_trigger,
)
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
    triggers=("host", "button"),
)


class NirScan(Spectrometer):
    traits = TRAITS

    def __init__(self, link: Link | GattLink, setup: Setup) -> None:
        """Takes over `link`, and closes it even if opening fails."""
        self._link = link
        self._turn = threading.RLock()
        undo = ExitStack()
        # The lamp is put back even if the program ends without closing.
        self._finalizer = weakref.finalize(self, _leave, link, undo, self._turn)
        try:
            self._device = device = WiredDevice(link) if isinstance(link, Link) else bluetooth_device(link)
            self.identity = device.identity
            self.config = setup.config_on(device)
            device.wait_until_idle()
            device.take_over(undo)
            undo.callback(device.release_lamp)
            device.set_lamp(setup.lamp)
            device.clear_problems()
        except BaseException:
            self.close()
            raise
        # A lamp that is held on runs hotter, so its references and models are its own.
        self.configuration = self.config.shape + ("" if setup.lamp == "scan" else f", lamp {setup.lamp}")
        self._acquisition = Acquisition(device, setup, self.config)

    def status(self) -> Status:
        with self._taking_turn():
            return self._device.status()

    def take_reference(self, step: ReferenceStep, mode: str, so_far: Reference | None) -> Reference:
        if step != "white":
            raise DriverError("A NIRscan measures its own dark level. It takes only a white reference.")
        with self._taking_turn():
            self._acquisition.start(WHITE_NAME, "host")
            return self.collect_reference(mode)

    def start_reference(self) -> None:
        with self._taking_turn():
            self._acquisition.start(WHITE_NAME, "button")

    def collect_reference(self, mode: str) -> Reference:
        with self._taking_turn():
            white = self._acquisition.collect(WHITE_NAME)
        if white.overexposed:
            raise ScanFailed("The white reference saturates the detector. Take it again, or lower the gain.")
        if np.mean(decode(white.scan).counts > 0) < 0.9:
            raise ScanFailed(
                "The white reference is dark. Put the standard on the window and check the lamp."
            )
        return self._reference("white", white.blob, mode)

    def factory_reference(self) -> Reference:
        with self._taking_turn():
            blob = self._device.factory_reference()
        if not blob:
            raise DriverError(f"{self.identity.name} stores no factory reference. Take a white reference.")
        return self._reference("factory", blob, "")

    def scan(self, request: ScanRequest) -> Spectrum:
        with self._turn:
            return super().scan(request)

    def start(self, request: ScanRequest) -> None:
        own_reference(self, request.reference, request.mode)
        with self._taking_turn(request.cancelled):
            self._acquisition.start(SAMPLE_PREFIX + request.sample, own_trigger(self, request.trigger))

    def pressed(self) -> bool:
        with self._taking_turn():
            return self._acquisition.pressed()

    def collect(self, request: ScanRequest) -> Spectrum:
        reference = own_reference(self, request.reference, request.mode)
        white = parse_scan(reference.raw)
        with self._taking_turn(request.cancelled):
            blob, scan, overexposed = self._acquisition.collect(SAMPLE_PREFIX + request.sample)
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
    def _taking_turn(self, cancelled: Callable[[], bool] = lambda: False) -> Iterator[None]:
        """A status poll from another thread waits here until the scan is over."""
        with self._turn:
            if not self._finalizer.alive:
                raise ConnectionLost(f"The connection to {self.identity.name} is closed. Open it again.")
            self._link.cancelled = cancelled
            yield

    @cached_property
    def _matrix(self) -> ReferenceMatrix:
        return parse_matrix(self._device.reference_matrix())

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


def _leave(link: BaseLink, undo: ExitStack, turn: threading.RLock) -> None:
    with turn:
        deadline_s = link.clock.monotonic() + link.closing_s
        link.cancelled = lambda: link.clock.monotonic() > deadline_s
        try:
            with suppress(DriverError):
                undo.close()
        finally:
            link.close()

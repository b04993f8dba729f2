"""From a trigger to a raw scan that is known to be new."""

from dataclasses import replace
from typing import NamedTuple

from nirfield_drivers.errors import DriverError, ScanFailed
from nirfield_drivers.nirscan.blobs import Scan, parse_scan
from nirfield_drivers.nirscan.config import GAINS, ScanConfig
from nirfield_drivers.nirscan.decode import ADC_CEILING
from nirfield_drivers.nirscan.device import Device
from nirfield_drivers.nirscan.link import ATTEMPTS, SLICE_S
from nirfield_drivers.nirscan.register import OUT_OF_RANGE
from nirfield_drivers.nirscan.setup import Setup
from nirfield_drivers.spectrometer import Trigger


class Acquired(NamedTuple):
    blob: bytes
    scan: Scan
    overexposed: bool


class Acquisition:
    """One scan at a time. Its `name` says what it measures, and goes into its configuration."""

    def __init__(self, device: Device, setup: Setup, config: ScanConfig) -> None:
        self._device, self._setup, self._config = device, setup, config
        self._applied_name: str | None = None
        self._started: tuple[str, Trigger] | None = None
        self._expected_s = 0.0
        self._pressed = False
        #: After a failed scan, a unit ignores its button until the host has made one that succeeds.
        self._last_succeeded = False

    def start(self, name: str, trigger: Trigger) -> None:
        self._started, self._pressed = None, False
        if trigger == "button":
            self._ready_button(name)
        else:
            self._prepare(name, self._setup.gain)
            self._start_scan()
        self._started = name, trigger

    def pressed(self) -> bool:
        if self._started and self._started[1] == "button" and not self._pressed:
            self._pressed = self._device.pressed(self._config.exposure_s)
        return self._pressed

    def collect(self, name: str) -> Acquired:
        if self._started is None or self._started[0] != name:
            raise DriverError("No such scan has been started.")
        trigger = self._started[1]
        while trigger == "button" and not self.pressed():
            self._device.link.wait(SLICE_S)
        self._started, self._pressed = None, False
        if trigger == "button" and not self._device.scans_when_pressed:
            self._start_scan()
        return self._finish(self._setup.gain)

    def _ready_button(self, name: str) -> None:
        device = self._device
        for _ in range(ATTEMPTS):
            device.wait_until_idle()
            if not self._last_succeeded or device.faults():
                # This scan also clears InnoSpectra's flag. At the lowest gain it succeeds in any light.
                self._prepare(name, GAINS[0])
                self._start_scan()
                self._finish(GAINS[0])
            device.watch_button()
            self._prepare(name, self._setup.gain)
            if not device.pressed(self._config.exposure_s):
                return
            self._last_succeeded = False
        raise ScanFailed("The button was pressed before the prompt. Wait for the prompt, then press it once.")

    def _prepare(self, name: str, gain: int | None) -> None:
        device, name = self._device, name if self._device.takes_any_config else ""
        device.wait_until_idle()
        # A unit draws its patterns anew and writes to its EEPROM for each configuration.
        if self._applied_name != name:
            self._applied_name = None
            device.use_config(replace(self._config, name=name))
            self._applied_name = name
        device.set_gain(gain)
        # Only now, because a new configuration moves the scan counter too.
        device.forget_scans()
        device.clear_problems()
        self._expected_s = 0.0

    def _start_scan(self) -> None:
        self._last_succeeded = False
        self._expected_s = self._device.start_scan()

    def _finish(self, gain: int | None) -> Acquired:
        device = self._device
        applied, self._applied_name, self._last_succeeded = self._applied_name, None, False
        device.link.wait(self._expected_s)
        # A press during a scan makes TI's firmware scan again, over the readings that are being fetched.
        for _ in range(ATTEMPTS):
            device.wait_until_idle()
            faults = device.faults()
            blob = None if set(faults) - {OUT_OF_RANGE} else device.new_scan()
            if not device.scanning():
                break
        else:
            raise ScanFailed("The unit keeps starting scans. Press its button only once.")
        if blob is None:
            # The firmware leaves the lamp lit when it gives up a scan.
            device.set_lamp(self._setup.lamp)
            cause = "; ".join(fault.text for fault in faults) or "the unit made no new scan"
            raise ScanFailed(f"No spectrum came: {cause}. Check the lamp and the power, and scan again.")
        scan = parse_scan(blob)
        if scan.config != self._config or gain not in (None, scan.gain):
            raise ScanFailed("The unit scanned with another configuration than it was given. Scan again.")
        self._applied_name, self._last_succeeded = applied, True
        return Acquired(blob, scan, bool(faults) or max(scan.adc, default=0) >= ADC_CEILING)

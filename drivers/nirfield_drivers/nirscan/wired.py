"""A NIRscan on USB or UART, with the differences between firmwares settled."""

import struct
from contextlib import ExitStack, suppress

from nirfield_drivers.nirscan.blobs import pack_config, parse_config, scan_counter, text
from nirfield_drivers.nirscan.commands import Command
from nirfield_drivers.nirscan.config import TI_MODEL, ScanConfig
from nirfield_drivers.nirscan.device import SCANNING, Device
from nirfield_drivers.nirscan.link import Link, Refused
from nirfield_drivers.nirscan.register import REGISTER_BYTES, Problem, parse_errors
from nirfield_drivers.spectrometer import Status
from nirfield_drivers.spectrum import Identity

LAST_SCAN, FACTORY_REFERENCE, REFERENCE_MATRIX = 0, 2, 3
#: InnoSpectra's firmware sets this bit of the status, and clears it when the next scan ends.
_BUTTON_PRESSED = 0x80


class WiredDevice(Device):
    link: Link

    def __init__(self, link: Link) -> None:
        self.link = link
        self._old_counter: int | None = None
        patch, minor, major = link.read(Command.VERSIONS, size=4)[:3]
        serial, model = text(link.read(Command.SERIAL)), ""
        with suppress(Refused):
            model = text(link.read(Command.INNOSPECTRA_MODEL)).strip()
            firmware = (major, minor, patch)
            self.scans_when_pressed = False
            self._automatic_gain = (1, 0) if firmware >= (2, 1, 0) else (0, 1)
            self._lit = 15 if firmware >= (3, 5, 0) else 3 if firmware >= (2, 5, 0) else 1
        self.identity = Identity(model or TI_MODEL, serial, f"{major}.{minor}.{patch}")

    def take_over(self, undo: ExitStack) -> None:
        with suppress(Refused):
            if self.link.read(Command.SLEEPS_WHEN_IDLE)[0]:
                undo.callback(self._set, Command.SLEEP_WHEN_IDLE, b"\1")
                self._set(Command.SLEEP_WHEN_IDLE, b"\0")

    def stored_configs(self) -> list[ScanConfig]:
        count = self.link.read(Command.COUNT_CONFIGS)[0]
        replies = (self.link.read(Command.STORED_CONFIG, bytes([index]), size=4) for index in range(count))
        return [parse_config(reply[4:]) for reply in replies]

    def active_config_index(self) -> int:
        return self.link.read(Command.ACTIVE_CONFIG)[0]

    def use_config(self, config: ScanConfig) -> None:
        try:
            self._set(Command.USE_CONFIG, pack_config(config))
        except Refused:
            raise self.cannot_scan(config) from None
        self.set_repeats(config.repeats)

    def status(self) -> Status:
        temperature_c = humidity_percent = battery_v = None
        with suppress(Refused):
            # A failed sensor gives a 4-byte code instead.
            if len(climate := self.link.ask(Command.CLIMATE)) >= 8:
                temperature_c, humidity_percent = (n / 100 for n in struct.unpack_from("<iI", climate))
        with suppress(Refused):
            battery_v = int.from_bytes(self.link.ask(Command.BATTERY, size=4)[:4], "little") / 100
        return Status(
            temperature_c=temperature_c,
            humidity_percent=humidity_percent,
            battery_v=battery_v,
            problems=tuple(problem.text for problem in self.problems()),
        )

    def problems(self) -> list[Problem]:
        return parse_errors(self.link.read(Command.ERRORS, size=REGISTER_BYTES))

    def clear_problems(self) -> None:
        self.link.ask(Command.CLEAR_ERRORS)

    def scanning(self) -> bool:
        return self._status_has(SCANNING)

    def pressed(self, shortest_scan_s: float) -> bool:
        if self.scans_when_pressed:
            return super().pressed(shortest_scan_s)
        return self._status_has(_BUTTON_PRESSED)

    def scan_time_s(self) -> float:
        return int.from_bytes(self.link.read(Command.SCAN_TIME, size=4)[:4], "little") / 1000

    def forget_scans(self) -> None:
        """A failed scan leaves the one before it in the unit, which only its counter gives away."""
        self._old_counter = None
        with suppress(Refused):
            self._old_counter = scan_counter(self.link.read_file(LAST_SCAN))

    def start_scan(self) -> float:
        expected_s = self.scan_time_s()
        self.link.send_once(Command.START_SCAN, b"\0")
        return expected_s

    def has_new_scan(self) -> bool:
        with suppress(Refused):
            return self.new_scan() is not None
        return False

    def new_scan(self) -> bytes | None:
        blob = self.link.read_file(LAST_SCAN)
        return None if scan_counter(blob) in (self._old_counter, None) else blob

    def factory_reference(self) -> bytes:
        return self.link.read_file(FACTORY_REFERENCE)

    def reference_matrix(self) -> bytes:
        return self.link.read_file(REFERENCE_MATRIX)

    def _set(self, command: Command, parameters: bytes) -> None:
        self.link.ask(command, parameters)

    def _status_has(self, bit: int) -> bool:
        return bool(self.link.read(Command.STATUS, size=4)[0] & bit)

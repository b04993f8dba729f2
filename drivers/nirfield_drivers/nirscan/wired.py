"""What a unit can be told and asked, with the differences between firmwares settled."""

import struct
from contextlib import suppress
from typing import Literal

from nirfield_drivers.errors import DriverError, ScanFailed
from nirfield_drivers.nirscan.blobs import pack_config, parse_config, text
from nirfield_drivers.nirscan.commands import Command
from nirfield_drivers.nirscan.config import TI_MODEL, ScanConfig
from nirfield_drivers.nirscan.link import Link, Refused
from nirfield_drivers.nirscan.register import REGISTER_BYTES, Problem, parse_errors
from nirfield_drivers.spectrum import Identity

#: `scan` lights the lamp for each scan. `on` and `off` hold it so.
Lamp = Literal["scan", "on", "off"]

LAST_SCAN, FACTORY_REFERENCE, REFERENCE_MATRIX = 0, 2, 3
LAMP_SETTLING_S = 0.625
POLL_S = 0.05
_SCANNING = 0x02


class WiredDevice:
    """Making one only reads from the instrument."""

    def __init__(self, link: Link) -> None:
        self.link = link
        patch, minor, major = link.read(Command.VERSIONS, size=4)[:3]
        self._firmware = (major, minor, patch)
        serial = text(link.read(Command.SERIAL))
        try:
            model, self._innospectra = text(link.read(Command.INNOSPECTRA_MODEL)).strip(), True
        except Refused:
            model, self._innospectra = "", False
        self.identity = Identity(model or TI_MODEL, serial, f"{major}.{minor}.{patch}")

    def stored_configs(self) -> list[ScanConfig]:
        count = self.link.read(Command.COUNT_CONFIGS)[0]
        replies = (self.link.read(Command.STORED_CONFIG, bytes([index]), size=4) for index in range(count))
        return [parse_config(reply[4:]) for reply in replies]

    def active_config_index(self) -> int:
        return self.link.read(Command.ACTIVE_CONFIG)[0]

    def use_config(self, config: ScanConfig) -> None:
        try:
            self.link.ask(Command.USE_CONFIG, pack_config(config))
        except Refused:
            raise DriverError(
                f"{self.identity.name} cannot scan {config.shape}. Choose one of its own configurations, "
                "as with config=active in its address."
            ) from None
        self.link.ask(Command.SET_REPEATS, struct.pack("<H", config.repeats))

    def set_gain(self, gain: int | None) -> None:
        """None is automatic."""
        automatic = (1, 0) if self._innospectra and self._firmware >= (2, 1, 0) else (0, 1)
        self.link.ask(Command.SET_GAIN, bytes((1, gain) if gain else automatic))

    def set_lamp(self, lamp: Lamp) -> None:
        if lamp != "on":
            # Only this puts out a lamp that is lit.
            self.link.ask(Command.SET_POWER, b"\0\0")
        if lamp == "scan":
            self.link.ask(Command.LAMP_FOLLOWS_SCAN, b"\1")
        else:
            self.link.ask(Command.LAMP_FOLLOWS_SCAN, b"\0")
            self.link.ask(Command.SET_POWER, bytes([1, self._lit() if lamp == "on" else 0]))
            self.link.wait(LAMP_SETTLING_S)

    def release_lamp(self) -> None:
        """Cutting the power would stall a running scan, which is told to put the lamp out itself."""
        if self.scanning():
            self.link.ask(Command.LAMP_FOLLOWS_SCAN, b"\1")
        if not self.scanning():
            self.set_lamp("scan")

    def sleeps_when_idle(self) -> bool:
        with suppress(Refused):
            return bool(self.link.read(Command.SLEEPS_WHEN_IDLE)[0])
        return False

    def sleep_when_idle(self, sleep: bool) -> None:
        with suppress(Refused):
            self.link.ask(Command.SLEEP_WHEN_IDLE, bytes([sleep]))

    def scan_time_s(self) -> float:
        return int.from_bytes(self.link.read(Command.SCAN_TIME, size=4)[:4], "little") / 1000

    def start_scan(self) -> None:
        self.link.send_once(Command.START_SCAN, b"\0")

    def scanning(self) -> bool:
        return bool(self.link.read(Command.STATUS, size=4)[0] & _SCANNING)

    def wait_until_idle(self) -> None:
        """Gives up, like InnoSpectra's library, after five times the unit's estimate."""
        if not self.scanning():
            return
        for _ in range(round((5 * self.scan_time_s() + 1) / POLL_S)):
            self.link.wait(POLL_S)
            if not self.scanning():
                return
        raise ScanFailed(f"{self.identity.name} does not finish its scan. Switch it off and on.")

    def problems(self) -> list[Problem]:
        return parse_errors(self.link.read(Command.ERRORS, size=REGISTER_BYTES))

    def clear_problems(self) -> None:
        self.link.ask(Command.CLEAR_ERRORS)

    def climate(self) -> tuple[float, float] | tuple[None, None]:
        """Temperature in °C and humidity in percent. A failed sensor gives a 4-byte code instead."""
        with suppress(Refused):
            if len(data := self.link.ask(Command.CLIMATE)) >= 8:
                temperature, humidity = struct.unpack_from("<iI", data)
                return temperature / 100, humidity / 100
        return None, None

    def battery_v(self) -> float | None:
        with suppress(Refused):
            return int.from_bytes(self.link.ask(Command.BATTERY, size=4)[:4], "little") / 100
        return None

    def _lit(self) -> int:
        if not self._innospectra or self._firmware < (2, 5, 0):
            return 1
        return 3 if self._firmware < (3, 5, 0) else 15

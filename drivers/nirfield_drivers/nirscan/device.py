"""What a NIRscan can be told and asked, on any transport and with either maker's firmware."""

import struct
from abc import ABC, abstractmethod
from contextlib import ExitStack
from dataclasses import replace
from typing import Literal

from nirfield_drivers.errors import DriverError, ScanFailed
from nirfield_drivers.nirscan.commands import Command
from nirfield_drivers.nirscan.config import ScanConfig
from nirfield_drivers.nirscan.link import BaseLink
from nirfield_drivers.nirscan.register import Problem
from nirfield_drivers.spectrometer import Status
from nirfield_drivers.spectrum import Identity

#: `scan` lights the lamp for each scan. `on` and `off` hold it so.
Lamp = Literal["scan", "on", "off"]

LAMP_SETTLING_S = 0.625
POLL_S = 0.05
SCANNING = 0x02


class Device(ABC):
    """Making one only reads from the instrument. The settings here are made by TI's commands."""

    link: BaseLink
    identity: Identity
    #: Whether the unit scans when its button is pressed. Otherwise it leaves that to the host.
    scans_when_pressed = True
    #: Whether a configuration can be sent, with a name of ours, or must be one that the unit stores.
    takes_any_config = True
    _automatic_gain = (0, 1)
    _lit = 1
    _polled_s = 0.0

    @abstractmethod
    def take_over(self, undo: ExitStack) -> None:
        """Keep the unit awake, and add to `undo` what puts its settings back."""

    @abstractmethod
    def stored_configs(self) -> list[ScanConfig]: ...

    @abstractmethod
    def active_config_index(self) -> int: ...

    @abstractmethod
    def use_config(self, config: ScanConfig) -> None: ...

    @abstractmethod
    def status(self) -> Status: ...

    @abstractmethod
    def problems(self) -> list[Problem]: ...

    @abstractmethod
    def clear_problems(self) -> None: ...

    @abstractmethod
    def scanning(self) -> bool: ...

    @abstractmethod
    def scan_time_s(self) -> float: ...

    @abstractmethod
    def forget_scans(self) -> None:
        """No scan that the unit has made so far is new."""

    @abstractmethod
    def start_scan(self) -> float:
        """Returns how long to wait before asking whether it is over."""

    @abstractmethod
    def has_new_scan(self) -> bool: ...

    @abstractmethod
    def new_scan(self) -> bytes | None:
        """The blob of a scan that finished since `forget_scans`."""

    @abstractmethod
    def factory_reference(self) -> bytes: ...

    @abstractmethod
    def reference_matrix(self) -> bytes: ...

    @abstractmethod
    def _set(self, command: Command, parameters: bytes) -> None: ...

    def usable(self, config: ScanConfig, repeats: int | None) -> ScanConfig:
        """`config` as the unit will scan it. None keeps the configuration's own repeats."""
        return replace(config, repeats=repeats or config.repeats)

    def cannot_scan(self, config: ScanConfig) -> DriverError:
        return DriverError(
            f"{self.identity.name} cannot scan {config.shape}. Choose one of its own configurations, "
            "as with config=active in its address."
        )

    def set_repeats(self, repeats: int) -> None:
        self._set(Command.SET_REPEATS, struct.pack("<H", repeats))

    def set_gain(self, gain: int | None) -> None:
        """None is automatic."""
        self._set(Command.SET_GAIN, bytes((1, gain) if gain else self._automatic_gain))

    def set_lamp(self, lamp: Lamp) -> None:
        if lamp != "on":
            # Only this puts out a lamp that is lit.
            self._set(Command.SET_POWER, b"\0\0")
        if lamp == "scan":
            self._set(Command.LAMP_FOLLOWS_SCAN, b"\1")
        else:
            self._set(Command.LAMP_FOLLOWS_SCAN, b"\0")
            self._set(Command.SET_POWER, bytes([1, self._lit if lamp == "on" else 0]))
            self.link.wait(LAMP_SETTLING_S)

    def release_lamp(self) -> None:
        """Cutting the power would stall a running scan, which is told to put the lamp out itself."""
        if self.scanning():
            self._set(Command.LAMP_FOLLOWS_SCAN, b"\1")
        if not self.scanning():
            self.set_lamp("scan")

    def wait_until_idle(self) -> None:
        """Gives up, like InnoSpectra's library, after five times the unit's estimate."""
        if not self.scanning():
            return
        for _ in range(round((5 * self.scan_time_s() + 1) / POLL_S)):
            self.link.wait(POLL_S)
            if not self.scanning():
                return
        raise ScanFailed(f"{self.identity.name} does not finish its scan. Switch it off and on.")

    def faults(self) -> list[Problem]:
        """The problems that spoil a scan."""
        return [problem for problem in self.problems() if problem.spoils_scan]

    def watch_button(self) -> None:
        self._polled_s = self.link.clock.monotonic()

    def pressed(self, shortest_scan_s: float) -> bool:
        """Whether the unit has begun a scan by itself.

        A scan that was never seen running counts only if it could have passed between two polls.
        Otherwise it is older, and was merely announced late.
        """
        last_poll_s, self._polled_s = self._polled_s, self.link.clock.monotonic()
        if self.scanning() or self.faults():
            return True
        return self.link.clock.monotonic() - last_poll_s > shortest_scan_s and self.has_new_scan()

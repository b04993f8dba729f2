"""An address picks an instrument: `scheme:target?option=value&option=value`.

A scheme's module is imported when it is needed, and has two functions:
`open_address(address: Address, trace: Trace | None) -> Spectrometer` and
`find_attached() -> list[Attached]`.
"""

import sys
import threading
from collections.abc import Collection, Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any
from weakref import WeakKeyDictionary

from nirfield_drivers.errors import DriverError
from nirfield_drivers.spectrometer import Attached, Spectrometer
from nirfield_drivers.trace import Trace

if sys.platform == "darwin":
    # There hidapi crashes at exit unless the main thread imported it, and a worker may open the instrument.
    with suppress(ImportError):
        import_module("hid")

SCHEMES = {
    "nirscan": "nirfield_drivers.nirscan.address",
    "ocean": "nirfield_drivers.ocean.address",
    "xds": "nirfield_drivers.xds.address",
}
#: A listing opens each instrument for a moment, which must not meet a real opening.
_bus = threading.Lock()


@dataclass(frozen=True)
class Address:
    scheme: str
    target: str
    options: Mapping[str, str]

    @classmethod
    def parse(cls, text: str) -> "Address":
        """Nothing is unescaped, so that a path stands as it was typed."""
        place, _, query = text.partition("?")
        scheme, _, target = place.partition(":")
        if not target:
            raise DriverError(
                f"{text!r} is not an instrument's address. Write one such as nirscan:usb, "
                "nirscan:COM3, ocean:usb, xds:FOLDER or sim:nir-m-r2; `nirfield devices` lists them."
            )
        options: dict[str, str] = {}
        for name, _, value in (pair.partition("=") for pair in query.split("&") if pair):
            if not value or name in options:
                raise DriverError(f"Give the option {name!r} in {text!r} once, as {name}=VALUE.")
            options[name] = value
        return cls(scheme, target, options)

    def without(self, names: Collection[str]) -> "Address":
        return replace(self, options={n: value for n, value in self.options.items() if n not in names})

    def allow_only(self, *names: str) -> None:
        for name in self.options:
            if name not in names:
                fix = f"Choose from {', '.join(names)}." if names else "Leave it out."
                raise DriverError(f"{self.scheme}:{self.target} has no option {name!r}. {fix}")

    def choice(self, name: str, choices: Collection[str], default: str) -> str:
        value = self.options.get(name, default)
        if value not in choices:
            raise DriverError(f"{name}={value} is not possible. Choose from {', '.join(choices)}.")
        return value

    def integer(self, name: str, default: int, lowest: int, highest: int) -> int:
        value = self.options.get(name, str(default))
        if not (value.isdecimal() and len(value) < 20 and lowest <= int(value) <= highest):
            raise DriverError(f"{name}={value} is not possible. Give a whole number, {lowest} to {highest}.")
        return int(value)


class Opened:
    """The instruments that this program has open. A listing names them from here, and leaves them alone."""

    def __init__(self) -> None:
        self._ports: WeakKeyDictionary[Any, tuple[Hashable, Attached]] = WeakKeyDictionary()

    def add(self, place: Hashable, port: Any, attached: Attached) -> None:
        """Until `port.closed`."""
        self._ports[port] = place, attached

    def get(self, place: Hashable) -> Attached | None:
        in_use = {at: attached for port, (at, attached) in self._ports.items() if not port.closed}
        return in_use.get(place)


def open_spectrometer(address: str, trace: Trace | None = None) -> Spectrometer:
    parsed = Address.parse(address)
    if parsed.scheme not in SCHEMES:
        raise DriverError(f"There is no driver for {parsed.scheme!r}. Choose from {', '.join(SCHEMES)}.")
    with _bus:
        spectrometer: Spectrometer = import_module(SCHEMES[parsed.scheme]).open_address(parsed, trace)
    return spectrometer


def find_attached() -> list[Attached]:
    """The instruments on USB. Serial ports are not probed, as anything might be listening there."""
    with _bus:
        return [found for module in SCHEMES.values() for found in import_module(module).find_attached()]

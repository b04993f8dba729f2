"""`nirscan:usb`, `nirscan:usb:SERIAL`, and `nirscan:PORT` for a serial port."""

from contextlib import closing

from nirfield_drivers.addresses import Address
from nirfield_drivers.clock import Clock
from nirfield_drivers.errors import ConnectionLost, DriverError
from nirfield_drivers.nirscan.codec import UartExchange, UsbExchange
from nirfield_drivers.nirscan.driver import NirScan
from nirfield_drivers.nirscan.hid_port import HidPort, attached_paths
from nirfield_drivers.nirscan.link import Link
from nirfield_drivers.nirscan.serial_port import SerialPort
from nirfield_drivers.nirscan.setup import OPTIONS, Setup
from nirfield_drivers.nirscan.wired import WiredDevice
from nirfield_drivers.spectrometer import Attached
from nirfield_drivers.spectrum import Identity
from nirfield_drivers.trace import Trace, traced


def open_address(address: Address, trace: Trace | None) -> NirScan:
    address.allow_only(*OPTIONS)
    setup = Setup.from_address(address)
    transport, _, serial = address.target.partition(":")
    if transport == "usb":
        link = Link(traced(HidPort(_usb_path(serial)), trace), UsbExchange, Clock())
    else:
        link = Link(traced(SerialPort(address.target), trace), UartExchange, Clock())
    return NirScan(link, setup)


def find_attached() -> list[Attached]:
    try:
        return [_describe(path) for path in attached_paths()]
    except DriverError as error:
        return [Attached("nirscan:usb", "NIR-M-R2 support", str(error))]


def _describe(path: bytes) -> Attached:
    try:
        identity = _identify(path)
    except DriverError as error:
        return Attached("nirscan:usb", "NIR-M-R2 or NIRscan Nano", str(error))
    return Attached(f"nirscan:usb:{identity.serial}", f"{identity.name}, firmware {identity.firmware}")


def _identify(path: bytes) -> Identity:
    """The unit is asked, because all of TI's have the same USB serial number."""
    with closing(Link(HidPort(path), UsbExchange, Clock())) as link:
        return WiredDevice(link).identity


def _usb_path(serial: str) -> bytes:
    paths = attached_paths()
    if not paths:
        raise ConnectionLost("No NIRscan is attached by USB. Plug it in and switch it on.")
    if not serial:
        if len(paths) > 1:
            raise DriverError("Several NIRscans are attached. Use an address that `nirfield devices` lists.")
        return paths[0]
    others = []
    for path in paths:
        found = _describe(path)
        if found.address == f"nirscan:usb:{serial}":
            return path
        others.append(found.problem or f"Found {found.address}.")
    raise ConnectionLost(" ".join([f"No NIRscan with serial number {serial} is attached.", *others]))

"""`nirscan:usb[:SERIAL]`, `nirscan:ble[:SERIAL]`, and `nirscan:PORT` for a serial port."""

from contextlib import closing

from nirfield_drivers.addresses import Address, Opened
from nirfield_drivers.clock import Clock
from nirfield_drivers.errors import ConnectionLost, DriverError
from nirfield_drivers.nirscan.bluetooth import require_bleak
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

_opened = Opened()


def open_address(address: Address, trace: Trace | None) -> NirScan:
    address.allow_only(*OPTIONS)
    setup = Setup.from_address(address)
    transport, _, serial = address.target.partition(":")
    if transport == "ble":
        require_bleak()
        from nirfield_drivers.nirscan.bluetooth.address import open_link

        return NirScan(open_link(serial, trace, Clock()), setup)
    if transport != "usb":
        return NirScan(Link(traced(SerialPort(address.target), trace), UartExchange, Clock()), setup)
    port = HidPort(path := _usb_path(serial))
    spectrometer = NirScan(Link(traced(port, trace), UsbExchange, Clock()), setup)
    _opened.add(path, port, Attached.of("nirscan:usb", spectrometer.identity))
    return spectrometer


def find_in_range() -> list[Attached]:
    try:
        require_bleak()
        from nirfield_drivers.nirscan.bluetooth import address

        return address.find_in_range(Clock())
    except DriverError as error:
        return [Attached("nirscan:ble", "Bluetooth", str(error))]


def find_attached() -> list[Attached]:
    try:
        return [_describe(path) for path in attached_paths()]
    except DriverError as error:
        return [Attached("nirscan:usb", "NIR-M-R2 support", str(error))]


def _describe(path: bytes) -> Attached:
    try:
        return _opened.get(path) or Attached.of("nirscan:usb", _identify(path))
    except DriverError as error:
        return Attached("nirscan:usb", "NIR-M-R2 or NIRscan Nano", str(error))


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

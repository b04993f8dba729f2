"""`nirscan:ble` and `nirscan:ble:SERIAL`. macOS hides addresses, so each unit is asked for its serial."""

from contextlib import ExitStack, closing
from typing import Any

from bleak.backends.device import BLEDevice

from nirfield_drivers.clock import Clock
from nirfield_drivers.errors import ConnectionLost, DriverError
from nirfield_drivers.nirscan.bluetooth.devices import bluetooth_device
from nirfield_drivers.nirscan.bluetooth.link import GattLink
from nirfield_drivers.nirscan.bluetooth.radio import BlePort, Radio
from nirfield_drivers.spectrometer import Attached
from nirfield_drivers.trace import Trace, traced

ANY_IN_RANGE = "nirscan:ble"


def open_link(serial: str, trace: Trace | None, clock: Clock, *backends: Any) -> GattLink:
    with ExitStack() as on_failure:
        radio = on_failure.enter_context(closing(Radio(clock, *backends)))
        port = BlePort(radio, _choose(radio, serial))
        port.owns_radio = True
        on_failure.pop_all()
    return GattLink(traced(port, trace), clock)


def find_in_range(clock: Clock, *backends: Any) -> list[Attached]:
    """Takes some seconds, and connects to each unit to read its identity."""
    with closing(Radio(clock, *backends)) as radio:
        return [_describe(radio, device) for device in radio.search()]


def _describe(radio: Radio, device: BLEDevice) -> Attached:
    try:
        with closing(GattLink(BlePort(radio, device), radio.clock)) as link:
            return Attached.of(ANY_IN_RANGE, bluetooth_device(link).identity)
    except DriverError as error:
        return Attached(ANY_IN_RANGE, device.name or "NIRscan", str(error))


def _choose(radio: Radio, serial: str) -> BLEDevice:
    devices = radio.search(serial)
    if not devices:
        raise ConnectionLost(
            "No NIRscan is in range of Bluetooth. Switch it on, and close any app that is connected to it. "
            "If its radio is off, hold its scan button for 3 s."
        )
    if len(devices) == 1 and not serial:
        return devices[0]
    usable, others = [], []
    for device in devices:
        found = _describe(radio, device)
        if serial and found.address == f"{ANY_IN_RANGE}:{serial}":
            return device
        usable += [] if found.problem else [device]
        others.append(found.problem or f"Found {found.address}.")
    if serial or not usable:
        raise ConnectionLost(" ".join([f"The NIRscan {serial}".strip(), "was not found.", *others]))
    if len(usable) > 1:
        raise DriverError(" ".join(["Several NIRscans are in range. Name one.", *others]))
    return usable[0]

"""`ocean:usb` is the only NIRQuest attached, and `ocean:usb:SERIAL` one of several."""

from contextlib import ExitStack, closing
from typing import Any

from nirfield_drivers.addresses import Address, Opened
from nirfield_drivers.clock import Clock
from nirfield_drivers.errors import ConnectionLost, DriverError
from nirfield_drivers.ocean.codec import MODELS
from nirfield_drivers.ocean.driver import NirQuest
from nirfield_drivers.ocean.link import Link
from nirfield_drivers.ocean.memory import SERIAL_SLOT, slot_text
from nirfield_drivers.ocean.transport import BulkPort, find_devices
from nirfield_drivers.spectrometer import Attached
from nirfield_drivers.trace import Trace, traced

ANY_NIRQUEST = "ocean:usb"
_opened = Opened()


def open_address(address: Address, trace: Trace | None, backend: Any = None) -> NirQuest:
    address.allow_only()
    cable, _, serial = address.target.partition(":")
    if cable != "usb":
        raise DriverError(
            f"A NIRQuest is driven over USB only. Write {ANY_NIRQUEST} or {ANY_NIRQUEST}:SERIAL."
        )
    return open_device(_choose(find_devices(backend), serial), Clock(), trace)


def find_attached(backend: Any = None) -> list[Attached]:
    try:
        return [_describe(device) for device in find_devices(backend)]
    except DriverError:
        # Nothing suggests that there is a NIRQuest. Whoever asks for one by its address is told why not.
        return []


def open_device(device: Any, clock: Clock, trace: Trace | None) -> NirQuest:
    with ExitStack() as on_failure:
        port = on_failure.enter_context(closing(BulkPort(device)))
        spectrometer = NirQuest(Link(traced(port, trace)), MODELS[device.idProduct], clock)
        on_failure.pop_all()
    _opened.add(_place(device), port, _attached(device, spectrometer.identity.serial))
    return spectrometer


def _choose(devices: list[Any], serial: str) -> Any:
    if not devices:
        raise ConnectionLost("No NIRQuest is attached. Check its USB cable and its power supply.")
    if len(devices) == 1 and not serial:
        return devices[0]
    attached = [_describe(device) for device in devices]
    for device, found in zip(devices, attached, strict=True):
        if serial and found.address == f"{ANY_NIRQUEST}:{serial}":
            return device
    choices = "; ".join(found.problem or found.address for found in attached)
    if serial:
        raise ConnectionLost(f"The NIRQuest {serial!r} was not found. Attached: {choices}")
    raise DriverError(f"Several NIRQuests are attached. Name one: {choices}")


def _describe(device: Any) -> Attached:
    """Reads the serial number, and changes none of the unit's settings."""
    if in_use := _opened.get(_place(device)):
        return in_use
    try:
        with closing(BulkPort(device)) as port:
            return _attached(device, slot_text(Link(port).slot(SERIAL_SLOT)))
    except DriverError as error:
        return _attached(device, "", str(error))


def _attached(device: Any, serial: str, problem: str | None = None) -> Attached:
    address = f"{ANY_NIRQUEST}:{serial}" if serial else ANY_NIRQUEST
    return Attached(address, f"Ocean {MODELS[device.idProduct].name}", problem)


def _place(device: Any) -> tuple[object, ...]:
    return device.backend, device.bus, device.address

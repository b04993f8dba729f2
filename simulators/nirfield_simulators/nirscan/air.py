"""Back ends for bleak's scanner and client, which find simulated units where a radio would be."""

from typing import Any

from bleak.backends.characteristic import BleakGATTCharacteristic
from bleak.backends.client import BaseBleakClient, NotifyCallback
from bleak.backends.device import BLEDevice
from bleak.backends.scanner import AdvertisementData, BaseBleakScanner
from bleak.backends.service import BleakGATTService, BleakGATTServiceCollection
from bleak.exc import BleakDeviceNotFoundError, BleakError

from nirfield_drivers.clock import Clock
from nirfield_simulators.nirscan.peripheral import Peripheral

SCAN_SERVICE = "53455206-444c-5020-4e49-52204e616e6f"


class Air(Clock):
    """The units nearby. It is also the host's clock, because notifications arrive as time passes."""

    def __init__(self, clock: Clock, *peripherals: Peripheral) -> None:
        self.peripherals, self._clock = peripherals, clock
        self.monotonic, self.now = clock.monotonic, clock.now  # type: ignore[method-assign]
        self.backends = type("SearchHere", (Search,), {"air": self}), Client

    def sleep(self, seconds: float) -> None:
        self._clock.sleep(seconds)
        for peripheral in self.peripherals:
            peripheral.deliver()


class Search(BaseBleakScanner):
    air: Air

    def __init__(self, detection_callback: Any, service_uuids: Any, *_: Any, **__: Any) -> None:
        super().__init__(detection_callback, service_uuids)

    async def start(self) -> None:
        for number, unit in enumerate(self.air.peripherals):
            if unit.in_range and unit.subscribers is None:
                services = [] if unit.scanner.innospectra else [SCAN_SERVICE]
                seen = AdvertisementData(unit.name, {}, {}, services, None, -60, ())
                address = f"00:00:00:00:00:{number:02X}"
                device = self.create_or_update_device(address, address, unit.name, unit, seen)
                self.call_detection_callbacks(device, seen)

    async def stop(self) -> None:
        pass


class Client(BaseBleakClient):
    mtu_size = 23

    def __init__(self, device: BLEDevice, **options: Any) -> None:
        super().__init__(device, **options)
        self._unit: Peripheral = device.details
        self._subscribers: dict[int, NotifyCallback] | None = None

    @property
    def is_connected(self) -> bool:
        return self._subscribers is not None and self._subscribers is self._unit.subscribers

    async def connect(self, pair: bool, **_: Any) -> None:
        if not self._unit.in_range or self._unit.subscribers is not None:
            raise BleakDeviceNotFoundError(self.address, "not found")
        self._unit.connect()
        self._subscribers, self.services = self._unit.subscribers, _services(self._unit)

    async def disconnect(self) -> None:
        if self.is_connected:
            self._unit.disconnect()

    async def read_gatt_char(self, characteristic: BleakGATTCharacteristic, **_: Any) -> bytearray:
        return bytearray(self._unit.read(self._number(characteristic, "read")))

    async def write_gatt_char(
        self, characteristic: BleakGATTCharacteristic, data: Any, response: bool
    ) -> None:
        if len(data) > self.mtu_size - 3 or not response:
            raise BleakError("The write does not fit a packet, or asks for no response.")
        self._unit.write(self._number(characteristic, "write"), bytes(data))

    async def start_notify(
        self, characteristic: BleakGATTCharacteristic, callback: NotifyCallback, **_: Any
    ) -> None:
        number = self._number(characteristic, "notify")
        assert self._subscribers is not None
        self._subscribers[number] = callback

    async def _unsupported(self, *_: Any, **__: Any) -> Any:
        raise BleakError("The simulator does not do this.")

    pair = unpair = stop_notify = read_gatt_descriptor = write_gatt_descriptor = _unsupported

    def _number(self, characteristic: BleakGATTCharacteristic, access: str) -> int:
        if not self.is_connected or access not in characteristic.properties:
            raise BleakError(f"Not connected, or no {access} permitted.")
        number: int = characteristic.obj
        return number


def _services(unit: Peripheral) -> BleakGATTServiceCollection:
    """All in one service. Like a real unit, it has two characteristics with some UUIDs."""
    services = BleakGATTServiceCollection()
    services.add_service(service := BleakGATTService(None, 0, SCAN_SERVICE))
    doubled = (0x1D, 0x0B) if unit.scanner.innospectra else (0x1D,)
    offered: dict[tuple[int, str], list[Any]] = {}
    for access, numbers in (("notify", unit.notifies), ("read", unit.reads), ("write", unit.writes)):
        for number in numbers:
            offered.setdefault((number, access if number in doubled else ""), []).append(access)
    for handle, ((number, _), properties) in enumerate(offered.items(), 1):
        uuid = f"434841{number:02x}-444c-5020-4e49-52204e616e6f"
        if number > 0xFF:
            uuid = f"0000{number:04x}-0000-1000-8000-00805f9b34fb"
        services.add_characteristic(
            BleakGATTCharacteristic(number, handle, uuid, properties, lambda: 20, service)
        )
    return services

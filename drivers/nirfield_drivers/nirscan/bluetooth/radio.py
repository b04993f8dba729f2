"""The computer's Bluetooth adapter and a connection on it, through bleak."""

import asyncio
import sys
import threading
from collections import deque
from collections.abc import Coroutine
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

from bleak import BleakClient, BleakScanner
from bleak.backends.characteristic import BleakGATTCharacteristic
from bleak.backends.client import BaseBleakClient
from bleak.backends.device import BLEDevice
from bleak.backends.scanner import BaseBleakScanner
from bleak.exc import BleakBluetoothNotAvailableError, BleakError

from nirfield_drivers.clock import Clock
from nirfield_drivers.errors import ConnectionLost, DriverError
from nirfield_drivers.nirscan.bluetooth import gatt
from nirfield_drivers.nirscan.bluetooth.gatt import Characteristic
from nirfield_drivers.nirscan.bluetooth.link import NOTIFICATIONS

T = TypeVar("T")

SEARCH_S = 5.0
CONNECT_S = 20.0
#: bleak's reads and writes have no time-out of their own.
REQUEST_S = 8.0
POLL_S = 0.02
#: TI's firmware switches its radio off after three idle minutes.
KEEP_ALIVE_S = 60.0
#: A time-out is an `OSError`, and so are the platform's errors that bleak lets through.
_FAILURES = (BleakError, OSError, EOFError)
_PERMISSION = {
    "darwin": "Allow your terminal in System Settings, Privacy & Security, Bluetooth.",
    "win32": "Allow it in Settings, Privacy & security, Radios.",
}.get(sys.platform, "Join the group 'bluetooth', and log in again.")


class Radio:
    """bleak's objects belong to one event loop, which runs in a thread here. A simulator gives back ends."""

    def __init__(
        self,
        clock: Clock,
        scanner_backend: type[BaseBleakScanner] | None = None,
        client_backend: type[BaseBleakClient] | None = None,
    ) -> None:
        self.clock, self.client_backend, self._scanner_backend = clock, client_backend, scanner_backend
        self._ended: Future[None] = Future()
        started: Future[asyncio.AbstractEventLoop] = Future()

        async def serve() -> None:
            started.set_result(asyncio.get_running_loop())
            await asyncio.wrap_future(self._ended)

        self._thread = threading.Thread(target=lambda: asyncio.run(serve()), name="bluetooth", daemon=True)
        self._thread.start()
        self.loop = started.result()

    def run(self, work: Coroutine[Any, Any, T], timeout_s: float = REQUEST_S) -> T:
        return asyncio.run_coroutine_threadsafe(asyncio.wait_for(work, timeout_s), self.loop).result()

    def search(self, serial: str = "") -> list[BLEDevice]:
        """Whatever may be a NIRscan. One whose name holds `serial` comes first, and ends the search."""
        found: dict[str, tuple[bool, BLEDevice]] = {}

        def seen(device: BLEDevice, advertisement: Any) -> None:
            name = advertisement.local_name or device.name or ""
            if "NIR" in name or gatt.SCAN_SERVICE in advertisement.service_uuids:
                found[device.address] = bool(serial and serial in name), device

        async def start() -> BleakScanner:
            scanner = BleakScanner(seen, backend=self._scanner_backend)
            await scanner.start()
            return scanner

        try:
            scanner, end_s = self.run(start(), CONNECT_S), self.clock.monotonic() + SEARCH_S
            try:
                while self.clock.monotonic() < end_s and not any(named for named, _ in found.copy().values()):
                    self.clock.sleep(0.1)
            finally:
                self.run(scanner.stop())
        except _FAILURES as error:
            raise _unavailable(error) from error
        return [device for _, device in sorted(found.values(), key=lambda each: not each[0])]

    def close(self) -> None:
        if not self._ended.done():
            self._ended.set_result(None)
            self._thread.join(REQUEST_S)


class BlePort:
    """A `Port` whose endpoints are characteristics."""

    def __init__(self, radio: Radio, device: BLEDevice) -> None:
        #: Whether closing the port ends the radio's thread too.
        self.owns_radio = False
        self._radio = radio
        self._notifications: deque[bytes] = deque()
        self._client: BleakClient | None = None
        self._keeper: asyncio.Task[None] | None = None
        self._idle = False
        try:
            radio.run(self._connect(device), CONNECT_S + REQUEST_S)
        except BaseException as error:
            self.close()
            if isinstance(error, _FAILURES):
                raise ConnectionLost(
                    f"The NIRscan does not accept a Bluetooth connection ({_cause(error)}). "
                    "Bring it closer, and close any app that is connected to it."
                ) from error
            raise

    def write(self, data: bytes, endpoint: int = 0) -> None:
        if not gatt.may_write(endpoint, data):
            raise ValueError(f"{data.hex(' ')} may not be written to characteristic {endpoint:02x}")
        if (target := self._find(endpoint, "write")) is None:
            raise DriverError(
                f"The NIRscan's firmware lacks Bluetooth characteristic {endpoint:02x}. Use USB."
            )
        self._request(self._connected().write_gatt_char(target, data, response=True))

    def read(self, size: int, timeout_s: float, endpoint: int = 0) -> bytes:
        if endpoint != NOTIFICATIONS:
            source = self._find(endpoint, "read")
            return bytes(self._request(self._connected().read_gatt_char(source))) if source else b""
        while not self._notifications:
            self._connected()
            if timeout_s <= 0:
                return b""
            self._radio.clock.sleep(min(timeout_s, POLL_S))
            timeout_s -= POLL_S
        return self._notifications.popleft()

    def close(self) -> None:
        client, self._client = self._client, None
        if client:
            with suppress(*_FAILURES):
                self._radio.run(client.disconnect())
        if self.owns_radio:
            self._radio.close()

    async def _connect(self, device: BLEDevice) -> None:
        self._client = client = BleakClient(device, timeout=CONNECT_S, backend=self._radio.client_backend)
        await client.connect()
        if not self._find(Characteristic.SCAN, "notify"):
            raise DriverError(f"The Bluetooth device {device.name!r} is no NIRscan.")
        for reply in gatt.REPLIES.values():
            if source := self._find(reply, "notify"):
                await client.start_notify(source, self._notified)
        self._keeper = asyncio.create_task(self._keep_alive())

    async def _keep_alive(self) -> None:
        with suppress(ConnectionLost, *_FAILURES):
            while status := self._find(Characteristic.STATUS, "read"):
                self._idle = True
                await asyncio.sleep(KEEP_ALIVE_S)
                if self._idle:
                    await self._connected().read_gatt_char(status)

    def _notified(self, source: BleakGATTCharacteristic, data: bytearray) -> None:
        self._notifications.append(bytes.fromhex(source.uuid[6:8]) + data)

    def _find(self, number: int, access: str) -> BleakGATTCharacteristic | None:
        """By its access too, because a unit has two characteristics with one UUID."""
        uuid, offered = Characteristic(number).uuid, self._connected().services.characteristics.values()
        return next((each for each in offered if each.uuid == uuid and access in each.properties), None)

    def _connected(self) -> BleakClient:
        if not (self._client and self._client.is_connected):
            raise _out_of_range("disconnected")
        return self._client

    def _request(self, work: Coroutine[Any, Any, T]) -> T:
        self._idle = False
        try:
            return self._radio.run(work)
        except _FAILURES as error:
            raise _out_of_range(_cause(error)) from error


def _cause(error: BaseException) -> str:
    return str(error) or "no answer"


def _out_of_range(cause: str) -> ConnectionLost:
    return ConnectionLost(f"The NIRscan is out of range or switched off ({cause}). Bring it closer.")


def _unavailable(error: Exception) -> DriverError:
    reason = error.reason.name if isinstance(error, BleakBluetoothNotAvailableError) else ""
    if reason.startswith("DENIED") or isinstance(error, PermissionError) or "AccessDenied" in str(error):
        return DriverError(f"You have no permission to use Bluetooth. {_PERMISSION}")
    if reason == "POWERED_OFF":
        return DriverError(
            "This computer's Bluetooth is switched off. Switch it on in the system's settings."
        )
    if reason.startswith("NO_"):
        return DriverError("This computer has no Bluetooth LE adapter. Plug one in, or use USB.")
    service = ", and start the service with `sudo systemctl start bluetooth`" * (sys.platform == "linux")
    return DriverError(f"Bluetooth cannot be used ({_cause(error)}). Switch the adapter on{service}.")

"""A unit's end of Bluetooth: its characteristics, its notifications and their faults.

The driver's tables are not used, so that the two check each other.
"""

import struct
from collections import deque
from collections.abc import Callable

from nirfield_drivers.clock import Clock
from nirfield_drivers.nirscan.blobs import pack_config
from nirfield_simulators.faults import FaultPlan
from nirfield_simulators.nirscan.firmware import STORED_CONFIGS, Firmware
from nirfield_simulators.nirscan.scanner import HUMIDITY_PERCENT, Scanner

#: As on one real unit, they are not the positions.
CONFIG_IDS = (4, 6)
PACKET_BYTES = 19
PACKETS_PER_SCAN, MESSAGES_PER_SCAN, REQUESTS_PER_SCAN = 205, 5, 50
NEEDS_KEY = (0x40, 0x44, 0x47)


class Peripheral:
    def __init__(self, scanner: Scanner, faults: FaultPlan, clock: Clock) -> None:
        self.scanner, self.firmware = scanner, Firmware(scanner, 0)
        self.name = f"NIR-M-R2 <{scanner.serial}>" if scanner.innospectra else "NIRScanNano"
        self.in_range = True
        #: The connected host's callbacks, by characteristic. None while no host is connected.
        self.subscribers: dict[int, Callable[[bytearray], None]] | None = None
        self._faults, self._clock = faults, clock
        #: Each notification with the time at which it arrives. A late one holds up those behind it.
        self._outgoing: deque[tuple[float, int, bytes]] = deque()
        self._config = b""
        self.reads: dict[int, Callable[[], bytes]] = {
            0x01: lambda: struct.pack("<h", int(scanner.temperature_c() * 100)),
            0x02: lambda: struct.pack("<H", int(HUMIDITY_PERCENT * 100)),
            0x03: lambda: bytes([1 | scanner.scanning() << 1, 0xA5]),
            0x04: lambda: bytes(scanner.errors),
            0x18: lambda: struct.pack("<H", CONFIG_IDS[self.firmware.active]),
            0x2A19: lambda: bytes([max(round(100 * (scanner.battery_v - 3.2)), 0)]),
            0x2A24: lambda: b"NIR-M-R2\0" if scanner.innospectra else b"Simulated Nano\0",
            0x2A25: lambda: scanner.serial.encode() + b"\n\0",
            0x2A26: lambda: b"2.6.3" if scanner.innospectra else b"2.1.0",
        }
        self.writes: dict[int, Callable[[bytes], object]] = {
            0x04: lambda _: self._command(0x0405),
            0x0B: self._channel,
            0x0F: lambda _: self._send_file(0x10, self.firmware.file(2)),
            0x11: lambda _: self._send_file(0x12, self.firmware.file(3)),
            0x14: lambda _: self._send_file(0x15, struct.pack("<2H", *CONFIG_IDS)),
            0x16: lambda key: self._send_file(0x17, pack_config(STORED_CONFIGS[_position(key)])),
            0x18: lambda key: self._command(0x0224, _position(key)),
            0x1D: lambda _: self._command(0x0218),
            0x27: self._send_scan,
        }
        self.notifies = [0x0B, 0x10, 0x12, 0x15, 0x17, 0x1D, 0x28]
        if scanner.innospectra:
            self.reads[0x30] = lambda: bytes([scanner.activated])
            self.reads[0x46] = lambda: bytes([scanner.fixed_gain or 0])
            self.writes |= {
                0x40: lambda _: self._send_file(0x41, pack_config(scanner.config)),
                0x42: self._receive_config,
                0x44: lambda mode: self._set_lamp(mode[0]),
                0x46: lambda gain: self._command(0x040C, 1, gain[0]),
                0x47: lambda repeats: self._command(0x022E, repeats[0], 0),
            }
            self.notifies += [0x41, 0x43]

    def connect(self) -> None:
        self.subscribers = {}
        self.scanner.announce = lambda progress: self._send(0x1D, [progress])
        if self._faults.strikes("leftovers"):
            self.scanner.press_button()

    def disconnect(self) -> None:
        self.subscribers = self.scanner.announce = None
        self._outgoing.clear()

    def read(self, characteristic: int) -> bytes:
        self._take_request()
        return self.reads[characteristic]()

    def write(self, characteristic: int, data: bytes) -> None:
        self._take_request()
        if self.scanner.activated or characteristic not in NEEDS_KEY:
            self.writes[characteristic](data)
        self.deliver()

    def deliver(self) -> None:
        """Bring the unit up to the present, and hand over the notifications that are due."""
        self.scanner.scanning()
        while self._outgoing and self._outgoing[0][0] <= self._clock.monotonic():
            _, characteristic, packet = self._outgoing.popleft()
            if self._faults.strikes("unplug", 2 * PACKETS_PER_SCAN):
                self._leave_range()
            elif self.subscribers and characteristic in self.subscribers:
                self.subscribers[characteristic](bytearray(packet))

    def _take_request(self) -> None:
        self.deliver()
        if self._faults.strikes("unplug", 2 * REQUESTS_PER_SCAN):
            self._leave_range()
        if self.subscribers is None:
            raise ConnectionError("not connected")

    def _leave_range(self) -> None:
        self.in_range = False
        self.disconnect()

    def _send(self, characteristic: int, packets: list[bytes]) -> None:
        """Each message is as likely to be struck, however long, so that short ones are tried too."""
        rng, strikes = self._faults.rng, self._faults.strikes
        if strikes("repeated", MESSAGES_PER_SCAN):
            place = rng.randrange(len(packets))
            packets.insert(place, packets[place])
        late = rng.randrange(len(packets)) if strikes("late", MESSAGES_PER_SCAN) else None
        lost = rng.randrange(len(packets)) if strikes("missing", MESSAGES_PER_SCAN) else None
        for place, packet in enumerate(packets):
            if place != lost:
                due_s = self._clock.monotonic() + (rng.uniform(0.1, 8) if place == late else 0)
                self._outgoing.append((due_s, characteristic, packet))

    def _send_file(self, characteristic: int, blob: bytes, echo: bytes = b"") -> None:
        pieces = [blob[at : at + PACKET_BYTES] for at in range(0, len(blob), PACKET_BYTES)]
        packets = [bytes([number]) + piece for number, piece in enumerate(pieces, 1)]
        self._send(characteristic, [struct.pack("<BI", 0, len(blob)) + echo, *packets])

    def _send_scan(self, index: bytes) -> None:
        if self.scanner.last_scan and struct.pack("<I", self.scanner.last_scan.counter) == index:
            self._send_file(0x28, self.firmware.file(0))

    def _command(self, number: int, *parameters: int) -> bytes | None:
        return self.firmware.carry_out(False, number, bytes(parameters))

    def _channel(self, message: bytes) -> None:
        group, command, direction, count, *parameters = message
        if self.scanner.innospectra:
            done = self.scanner.activated and (group, command) == (0x02, 0x42)
            self._send_file(0x0B, bytes([not done]), echo=bytes([direction, command, group, 0]))
        else:
            whole = (direction, count) == (0x03, len(parameters))
            done = whole and self._command(group << 8 | command, *parameters) is not None
            self._send_file(0x0B, bytes([not done]))

    def _receive_config(self, piece: bytes) -> None:
        self._config = self._config + piece[2:] if piece[0] == 0x22 else b""
        if piece[0] == 0x22 and piece[1] == len(piece) - 2:
            if not self.scanner.activated:
                self._send(0x43, [b"\xfd"])
            elif patterns := self._command(0x021E, *self._config):
                self._send(0x43, [b"\1\0" + patterns[:2]])
            else:
                self._send(0x43, [b"\1\0\xff\xff"])

    def _set_lamp(self, mode: int) -> None:
        self.scanner.lamp_follows_scan = mode == 0
        self.scanner.lamp_lit = mode == 1 or (mode == 0 and self.scanner.scanning())


def _position(config_id: bytes) -> int:
    return CONFIG_IDS.index(struct.unpack("<H", config_id)[0])

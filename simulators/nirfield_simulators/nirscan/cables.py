"""A unit's end of its USB or UART cable, which is a `Port` to the driver. The driver's codec is not used."""

import struct
from abc import ABC, abstractmethod
from collections import deque
from itertools import pairwise
from typing import ClassVar

from nirfield_drivers.clock import Clock
from nirfield_drivers.errors import ConnectionLost
from nirfield_simulators.faults import Fault, FaultPlan
from nirfield_simulators.nirscan.firmware import Firmware
from nirfield_simulators.nirscan.scanner import UART_ERROR, Scanner

REPLIES_PER_SCAN = 25
#: A host that waits for the button asks for status and errors some hundred times a scan.
POLLS, POLLS_PER_SCAN = (b"\x03\x04", b"\x04\x04"), 200
READING, REPLY_WANTED, ERROR, BUSY = 0x80, 0x40, 0x10, 0x20


class Cable(ABC):
    chunk_bytes: ClassVar[int]

    def __init__(self, scanner: Scanner, faults: FaultPlan, clock: Clock) -> None:
        self.scanner = scanner
        self._firmware = Firmware(scanner, self.chunk_bytes)
        self._faults = faults
        self._clock = clock
        self._plugged = True
        self._incoming = b""
        #: Each packet with the time at which it arrives.
        self._outgoing: deque[tuple[float, bytes]] = deque()
        self._held: list[bytes] = []
        self._busy_until_s = 0.0
        self._occasions = REPLIES_PER_SCAN

    def plug_in(self) -> None:
        """As a program finds the unit when it opens it."""
        self._plugged, self._incoming = True, b""
        if self._faults.strikes("leftovers"):
            self.scanner.leave_as_a_killed_program_would()
            for sequence in range(1, 4):
                data = self._faults.rng.randbytes(self._faults.rng.choice([4, 28, self.chunk_bytes]))
                self._queue(self._packets(0xC0, sequence, b"\x2e\0", data))

    def write(self, data: bytes, endpoint: int = 0) -> None:
        self._require_plugged()
        self._receive(data)

    def read(self, size: int, timeout_s: float, endpoint: int = 0) -> bytes:
        self._require_plugged()
        wait_s = self._outgoing[0][0] - self._clock.monotonic() if self._outgoing else float("inf")
        if wait_s > 0:
            self._clock.sleep(min(wait_s, timeout_s))
        if wait_s > timeout_s:
            return b""
        due_s, packet = self._outgoing.popleft()
        if len(packet) > size:
            self._outgoing.appendleft((due_s, packet[size:]))
        return packet[:size]

    def close(self) -> None:
        self._outgoing.clear()
        self._held.clear()

    @abstractmethod
    def _receive(self, data: bytes) -> None: ...

    @abstractmethod
    def _packets(self, flags: int, sequence: int, command: bytes, data: bytes) -> list[bytes]: ...

    def _answer(self, message: bytes) -> None:
        flags, sequence, command, parameters = message[0], message[1], message[4:6], message[6:]
        self._occasions = POLLS_PER_SCAN if command in POLLS else REPLIES_PER_SCAN
        if self._strikes("unplug"):
            self._unplug()
            return
        if self._strikes("busy"):
            self._busy_until_s = self._clock.monotonic() + self._faults.rng.uniform(0.1, 4)
        if self._clock.monotonic() < self._busy_until_s:
            status, data = BUSY, None
        else:
            data = self._firmware.carry_out(
                bool(flags & READING), int.from_bytes(command, "little"), parameters
            )
            status = ERROR if data is None else 0
        if flags & REPLY_WANTED:
            self._send(self._packets(flags | status, sequence, command, data or b""))

    def _send(self, packets: list[bytes]) -> None:
        rng = self._faults.rng
        if self._strikes("corrupt"):
            which = rng.randrange(len(packets))
            packets[which] = self._faults.corrupted(packets[which])
        if self._strikes("missing"):
            packets = self._pieces(packets)
            del packets[rng.randrange(len(packets)) if rng.random() < 0.5 else slice(None)]
        packets, self._held = self._held + packets, []
        if self._strikes("merged"):
            self._held = packets
        elif self._strikes("split"):
            self._queue(self._pieces(packets), gap_s=0.03)
        else:
            self._queue(packets, delay_s=rng.uniform(0.1, 4) if self._strikes("late") else 0)

    def _pieces(self, packets: list[bytes]) -> list[bytes]:
        """The parts into which a reply can come apart."""
        return packets

    def _queue(self, packets: list[bytes], delay_s: float = 0, gap_s: float = 0) -> None:
        start_s = self._clock.monotonic() + delay_s
        self._outgoing.extend((start_s + gap_s * index, packet) for index, packet in enumerate(packets))

    def _strikes(self, fault: Fault) -> bool:
        return self._faults.strikes(fault, self._occasions)

    def _unplug(self) -> None:
        self._plugged = False
        self.close()

    def _require_plugged(self) -> None:
        if not self._plugged:
            raise ConnectionLost("The simulated NIR-M-R2 was unplugged. Connect to it again.")


class UsbCable(Cable):
    chunk_bytes = 512

    def _receive(self, data: bytes) -> None:
        if len(data) != 64:
            raise ValueError(f"A report has 64 bytes, not {len(data)}.")
        self._incoming += data
        flags, _, length = struct.unpack_from("<BBH", self._incoming)
        if flags & 0x3C or not 2 <= length <= 512:
            self._incoming = b""
        elif len(self._incoming) >= 4 + length:
            message, self._incoming = self._incoming[: 4 + length], b""
            self._answer(message)

    def _packets(self, flags: int, sequence: int, command: bytes, data: bytes) -> list[bytes]:
        message = struct.pack("<BBH", flags, sequence, len(data)) + data
        return [message[start : start + 64].ljust(64, b"\0") for start in range(0, len(message), 64)]

    def _unplug(self) -> None:
        super()._unplug()
        self.scanner.power_on()


class UartCable(Cable):
    """The unit has its own power, so it carries on when this cable is pulled."""

    chunk_bytes = 510

    def drop_unfinished_frame(self) -> None:
        """A unit does this after a pause in the middle of a frame."""
        if self._incoming:
            self._reject(0)

    def _receive(self, data: bytes) -> None:
        self._incoming += data
        while len(self._incoming) >= 12:
            start, checksum, flags, _, length = struct.unpack_from("<4sIBBH", self._incoming)
            if start != b"ABCD" or not 2 <= length <= 512:
                self._incoming = self._incoming[1:]
                continue
            if len(self._incoming) < 16 + length:
                return
            message, end = self._incoming[8 : 12 + length], self._incoming[12 + length : 16 + length]
            self._incoming = self._incoming[16 + length :]
            if sum(message) == checksum and end == b"DCBA":
                self._answer(message)
            else:
                self._reject(flags)

    def _reject(self, flags: int) -> None:
        self._incoming = b""
        self.scanner.flag(UART_ERROR, 1)
        self._queue(self._packets(flags | ERROR, 0, b"", b""))

    def _packets(self, flags: int, sequence: int, command: bytes, data: bytes) -> list[bytes]:
        message = struct.pack("<BBH", flags, sequence, len(command + data)) + command + data
        return [b"ABCD" + struct.pack("<I", sum(message)) + message + b"DCBA"]

    def _pieces(self, packets: list[bytes]) -> list[bytes]:
        stream = b"".join(packets)
        if len(stream) < 5:
            return [stream]
        cuts = [0, *sorted(self._faults.rng.sample(range(1, len(stream)), 4)), len(stream)]
        return [stream[start:end] for start, end in pairwise(cuts)]

"""Requests and their notifications over a Bluetooth port, asked again after a lost packet."""

from collections.abc import Iterator

from nirfield_drivers.clock import Clock
from nirfield_drivers.errors import ProtocolError
from nirfield_drivers.nirscan.bluetooth import gatt
from nirfield_drivers.nirscan.bluetooth.gatt import Characteristic, Notification
from nirfield_drivers.nirscan.link import MAX_READS, SLICE_S, BaseLink
from nirfield_drivers.port import Port

#: The endpoint of a port on which notifications arrive, each after the byte of its characteristic.
NOTIFICATIONS = 0
MAX_VALUE_BYTES = 512
PATIENCE_S = 5.0
#: After a lost packet, the rest of the file is over when nothing has come for so long.
QUIET_S = 1.0


class GattLink(BaseLink):
    #: Enough to ask again after lost packets. A unit that is gone shows as a lost connection at once.
    closing_s = 30.0

    def __init__(self, port: Port, clock: Clock) -> None:
        super().__init__(port, clock)
        #: The index of the last scan that the unit has announced as finished.
        self.announced: bytes | None = None
        self.estimate_s = 0.0

    def read(self, characteristic: Characteristic, size: int = 0) -> bytes:
        """At least `size` bytes. Empty if the unit lacks the characteristic."""
        value = self._port.read(MAX_VALUE_BYTES, PATIENCE_S, characteristic)
        if len(value) < size:
            raise garbled(f"its {characteristic.name.lower()} had {len(value)} bytes")
        return value

    def write(self, characteristic: Characteristic, data: bytes) -> None:
        self._port.write(data, characteristic)

    def read_file(self, request: Characteristic, data: bytes = b"\0") -> bytes:
        return self.persist(lambda: self.fetch(request, data))

    def fetch(self, request: Characteristic, data: bytes) -> bytes:
        """One attempt at a file."""
        transfer = gatt.Transfer()
        try:
            for packet in self._replies(request, [data]):
                if (blob := transfer.feed(packet)) is not None:
                    return blob
        except ProtocolError as error:
            self.drain(QUIET_S)
            raise garbled(str(error)) from None
        raise garbled("a file did not arrive")

    def ask(self, request: Characteristic, pieces: list[bytes]) -> bytes:
        """For a request whose reply is one bare packet."""

        def attempt() -> bytes:
            for packet in self._replies(request, pieces):
                return packet
            raise garbled("it did not answer")

        return self.persist(attempt)

    def drain(self, quiet_s: float = 0) -> None:
        """Take note of announced scans, and drop all else that comes until there is silence."""
        for _ in self.notifications(quiet_s):
            pass

    def notifications(self, patience_s: float) -> Iterator[Notification]:
        """Until none has come for `patience_s`."""
        for _ in range(MAX_READS):
            if not (packet := self._next_packet(patience_s)):
                return
            notification = Notification(packet[0], packet[1:])
            if notification.characteristic == Characteristic.SCAN:
                self._note_progress(notification.data)
            yield notification
        raise garbled("it never falls silent")

    def _replies(self, request: Characteristic, pieces: list[bytes]) -> Iterator[bytes]:
        self.drain()
        for piece in pieces:
            self.write(request, piece)
        for characteristic, data in self.notifications(PATIENCE_S):
            if characteristic == gatt.REPLIES[request]:
                yield data

    def _next_packet(self, patience_s: float) -> bytes:
        while not (packet := self._port.read(MAX_VALUE_BYTES, min(patience_s, SLICE_S), NOTIFICATIONS)):
            if (patience_s := patience_s - SLICE_S) <= 0:
                break
            self._heed_caller()
        return packet

    def _note_progress(self, data: bytes) -> None:
        if len(data) >= 5 and data[0] == gatt.SCAN_STARTED:
            self.estimate_s = int.from_bytes(data[1:5], "little") / 1000
        elif len(data) >= 5 and data[0] == gatt.SCAN_FINISHED:
            self.announced = data[1:5]


def garbled(detail: str) -> ProtocolError:
    return ProtocolError(f"The Bluetooth link to the NIRscan fails: {detail}. Bring the unit closer.")

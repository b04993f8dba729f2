"""One command at a time over a port, asked again until the answer can be believed."""

from collections.abc import Callable
from contextlib import suppress
from itertools import cycle

from nirfield_drivers.clock import Clock
from nirfield_drivers.errors import ConnectionLost, DriverError, ProtocolError, ScanCancelled, ScanFailed
from nirfield_drivers.nirscan.codec import BUSY, OK, Exchange, Reply
from nirfield_drivers.nirscan.commands import READ, Command
from nirfield_drivers.nirscan.tpl import without_filler
from nirfield_drivers.port import Port

ATTEMPTS = 4
#: No wait is longer than this, so that a caller can give up at any time.
SLICE_S = 0.1
PATIENCE_S = 1.5
#: A unit draws its patterns, or boots its mirror controller, before it answers these.
SLOW_PATIENCE_S = {Command.USE_CONFIG: 10.0, Command.SET_POWER: 5.0}
BUSY_PATIENCE_S = 3.0
#: Ends the search for a reply on a port that never falls silent.
MAX_READS = 1000
MAX_FILE_BYTES = 8192


class Refused(DriverError):
    """The unit does not have this command, or cannot carry it out."""


class _Silence(ConnectionLost):
    """The port is still there, so asking again may help."""


_PASSING = (_Silence, ProtocolError, Refused)


class BaseLink:
    """What the wired and the Bluetooth link share: waits that the caller can end, and asking again."""

    #: How long closing may take to put the unit's settings back. It may be gone without a sign.
    closing_s = 4.0

    def __init__(self, port: Port, clock: Clock) -> None:
        self.clock = clock
        #: Polled during every wait. True ends it in `ScanCancelled`.
        self.cancelled: Callable[[], bool] = lambda: False
        self._port = port

    def wait(self, seconds: float) -> None:
        while seconds > 0:
            self._heed_caller()
            self.clock.sleep(min(seconds, SLICE_S))
            seconds -= SLICE_S

    def persist(self, attempt: Callable[[], bytes]) -> bytes:
        for _ in range(ATTEMPTS - 1):
            with suppress(*_PASSING):
                return attempt()
        return attempt()

    def close(self) -> None:
        self._port.close()

    def _heed_caller(self) -> None:
        if self.cancelled():
            raise ScanCancelled("The scan was cancelled.")


class Link(BaseLink):
    def __init__(self, port: Port, exchange: type[Exchange], clock: Clock) -> None:
        super().__init__(port, clock)
        self._exchange = exchange
        self._sequences = cycle(range(1, 256))

    def ask(self, command: Command, parameters: bytes = b"", size: int = 0) -> bytes:
        """For a command that may be repeated, and whose reply has at least `size` bytes."""
        return self.persist(lambda: self._once(command, parameters, size))

    def read(self, command: Command, parameters: bytes = b"", size: int = 0) -> bytes:
        """Like `ask`, for a value that holds still and must be right."""
        return self._confirm(lambda: self.ask(command, parameters, size), bytes)

    def read_file(self, kind: int) -> bytes:
        return self._confirm(lambda: self.persist(lambda: self._file(kind)), without_filler)

    def send_once(self, command: Command, parameters: bytes) -> None:
        """For a command that must not be repeated. The caller finds out whether it was carried out."""
        with suppress(*_PASSING):
            self._once(command, parameters)

    def _confirm(self, read: Callable[[], bytes], essence: Callable[[bytes], bytes]) -> bytes:
        """Without a checksum, a value is believed when it has come twice."""
        seen = set()
        for _ in range(ATTEMPTS + 1):
            data = read()
            if self._exchange.checked or essence(data) in seen:
                return data
            seen.add(essence(data))
        raise _garbled("it never gave the same answer twice")

    def _file(self, kind: int) -> bytes:
        """A chunk cannot be asked for again, so any failure means starting the file anew."""
        size = int.from_bytes(self._once(Command.OPEN_FILE, bytes([kind]), 4)[:4], "little")
        blob = b""
        while len(blob) < size <= MAX_FILE_BYTES:
            blob += self._once(Command.NEXT_CHUNK)
        if len(blob) != size:
            raise _garbled(f"a file of {size} bytes came as {len(blob)}")
        return blob

    def _once(self, command: Command, parameters: bytes = b"", size: int = 0) -> bytes:
        for _ in range(round(BUSY_PATIENCE_S / SLICE_S)):
            reply = self._transact(command, parameters)
            if reply.status != BUSY:
                break
            self.wait(SLICE_S)
        else:
            raise ScanFailed(
                "The NIRscan is busy with another interface. "
                "Disconnect its Bluetooth or serial link, or switch it off and on."
            )
        if reply.status != OK:
            raise Refused(f"The NIRscan refused the command {command}. Switch it off and on.")
        if len(reply.data) < size or (command.flags == READ and not reply.data):
            raise _garbled(f"the reply to {command} had {len(reply.data)} bytes")
        return reply.data

    def _transact(self, command: Command, parameters: bytes) -> Reply:
        exchange = self._exchange(command, parameters, next(self._sequences))
        for packet in exchange.packets():
            self._port.write(packet)
        silences_left = round(SLOW_PATIENCE_S.get(command, PATIENCE_S) / SLICE_S)
        for _ in range(MAX_READS):
            wanted = exchange.wanted()
            data = self._port.read(wanted, SLICE_S)
            try:
                if data and (reply := exchange.feed(data)):
                    return reply
            except ProtocolError as error:
                raise _garbled(str(error)) from None
            self._heed_caller()
            # A port waits out its time before it gives fewer bytes than were wanted.
            silences_left -= len(data) < wanted
            if not silences_left:
                raise _Silence("The NIRscan does not answer. Check its cable and that it is switched on.")
        raise _garbled("it sends bytes that answer nothing")


def _garbled(detail: str) -> ProtocolError:
    return ProtocolError(
        f"The NIRscan cannot be understood: {detail}. Check its cable, and that no other program uses it."
    )

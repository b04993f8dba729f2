"""The bytes exchanged with an instrument, in a text file that can be played back to a driver.

A line is the seconds since the start, an event, and its bytes in hex. `>` is a write and `<` a read,
each with any endpoint. A read has no bytes if it timed out. `!` is a lost connection. `#` starts a remark.
"""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nirfield_drivers.errors import ConnectionLost, DriverError
from nirfield_drivers.port import Port


class Trace:
    """Written a line at a time, so that it is whole however the program ends."""

    def __init__(self, path: Path) -> None:
        try:
            self._file = path.open("x", encoding="ascii", buffering=1)
        except FileExistsError:
            raise DriverError(f"{path} exists already. Give the trace another name.") from None
        self._start_s = time.monotonic()

    def remark(self, text: str) -> None:
        self._file.write(f"# {text.encode('unicode_escape').decode()}\n")

    def record(self, event: str, data: bytes = b"") -> None:
        self._file.write(f"{time.monotonic() - self._start_s:.3f} {event} {data.hex()}\n")

    def close(self) -> None:
        self._file.close()


def traced(port: Port, trace: Trace | None) -> Port:
    return _TracedPort(port, trace) if trace else port


def _written(endpoint: int) -> str:
    return f">{endpoint:x}" if endpoint else ">"


class _TracedPort:
    def __init__(self, port: Port, trace: Trace) -> None:
        self._port = port
        self._trace = trace

    def write(self, data: bytes, endpoint: int = 0) -> None:
        with self._noting_loss():
            self._port.write(data, endpoint)
        self._trace.record(_written(endpoint), data)

    def read(self, size: int, timeout_s: float, endpoint: int = 0) -> bytes:
        with self._noting_loss():
            data = self._port.read(size, timeout_s, endpoint)
        self._trace.record(f"<{endpoint:x}", data)
        return data

    def close(self) -> None:
        self._port.close()

    @contextmanager
    def _noting_loss(self) -> Iterator[None]:
        try:
            yield
        except ConnectionLost:
            self._trace.record("!")
            raise


class ReplayPort:
    """Answers a driver from a trace's text, and fails a test as soon as the driver departs from it."""

    def __init__(self, trace: str) -> None:
        lines = (line.split() for line in trace.splitlines() if line.strip() and not line.startswith("#"))
        self.unplayed = deque((event, bytes.fromhex("".join(data))) for _, event, *data in lines)

    def write(self, data: bytes, endpoint: int = 0) -> None:
        if (recorded := self._next(_written(endpoint))) != data:
            raise AssertionError(f"The driver sent {data.hex()} where the trace has {recorded.hex()}.")

    def read(self, size: int, timeout_s: float, endpoint: int = 0) -> bytes:
        return self._next(f"<{endpoint:x}")

    def close(self) -> None:
        pass

    def _next(self, wanted: str) -> bytes:
        event, data = self.unplayed.popleft() if self.unplayed else ("its end", b"")
        if event == "!":
            raise ConnectionLost("The connection was lost at this point of the trace.")
        if event != wanted:
            raise AssertionError(f"The driver did {wanted} where the trace has {event}.")
        return data

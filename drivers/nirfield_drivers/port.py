"""The bytes to and from an instrument, on any kind of cable or by radio."""

from typing import Protocol


class Port(Protocol):
    """`write` and `read` raise `ConnectionLost` when the instrument is gone.

    An endpoint is one of USB bulk, or a Bluetooth characteristic. Other ports have only one.
    """

    def write(self, data: bytes, endpoint: int = 0) -> None:
        """Send all of `data` in one piece."""

    def read(self, size: int, timeout_s: float, endpoint: int = 0) -> bytes:
        """Up to `size` bytes, or none if the time runs out."""

    def close(self) -> None:
        """Never raises, and may be called twice."""

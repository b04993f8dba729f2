"""Time as a dependency, so that a simulated hour can pass at once."""

import time
from datetime import datetime, timedelta


class Clock:
    """The wall clock."""

    def monotonic(self) -> float:
        return time.monotonic()

    def now(self) -> datetime:
        return datetime.now().astimezone()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def nap(self, seconds: float) -> None:
        """Sleep through as much of a long wait as leaves the caller responsive."""
        self.sleep(min(seconds, 0.2))


class VirtualClock(Clock):
    """A clock that moves only when someone sleeps on it."""

    def __init__(self, start: datetime | None = None) -> None:
        self._start = start or super().now()
        self._elapsed_s = 0.0

    def monotonic(self) -> float:
        return self._elapsed_s

    def now(self) -> datetime:
        return self._start + timedelta(seconds=self._elapsed_s)

    def sleep(self, seconds: float) -> None:
        self._elapsed_s += seconds

    nap = sleep

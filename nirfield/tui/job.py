import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from textual.widget import Widget

from nirfield.errors import NirfieldError
from nirfield.subprocess_work import SubprocessWork
from nirfield_models.progress import reporting, steady

T = TypeVar("T")

_REPORT_EVERY_S = 0.1


class _Stopped(Exception):
    pass


class Job:
    """Long work that can be stopped. `show` hears, in `owner`'s thread, what is being done and how far."""

    def __init__(self, owner: Widget, show: Callable[[str, float], None]) -> None:
        self._owner, self._show = owner, show
        self._stop = threading.Event()
        self._due, self._running = 0.0, False
        self._subprocess: SubprocessWork[Any] | None = None

    @property
    def stopped(self) -> bool:
        return self._stop.is_set()

    def stop(self) -> None:
        self._stop.set()
        if self._subprocess:
            self._subprocess.stop()

    def run(self, work: Callable[[], T]) -> T | None:
        """None if it was stopped."""
        self._running = True
        try:
            with reporting(steady(self._report)):
                outcome = work()
        except _Stopped:
            return None
        finally:
            self._running = False
        return None if self.stopped else outcome

    def run_in_subprocess(self, work: Callable[[], T]) -> T | None:
        """As `run`, for work whose Python would hold up the keys. `work` and what it returns must pickle."""
        self._subprocess = subprocess = SubprocessWork(work)
        if self.stopped:
            subprocess.stop()
        try:
            return self.run(lambda: subprocess.outcome(self._report))
        except NirfieldError:
            if self.stopped:
                return None
            raise

    def _report(self, doing: str, share: float) -> None:
        if self.stopped:
            raise _Stopped
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _REPORT_EVERY_S
            self._owner.call_later(self._deliver, doing, share)

    def _deliver(self, doing: str, share: float) -> None:
        """A report that arrives after the work has ended would cover its outcome."""
        if self._running and not self.stopped:
            self._show(doing, share)

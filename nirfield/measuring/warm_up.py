"""An instrument cannot say how long it has been on, so the project's records stand in for that."""

from datetime import datetime, timedelta

from nirfield.instruments import Connection
from nirfield.project import Project
from nirfield_drivers.spectrometer import Spectrometer

#: A warm instrument that went unused for longer may have been switched off.
LONGEST_PAUSE = timedelta(minutes=30)
#: For one whose lamp went out when the last program closed it.
LONGEST_DARK_PAUSE = timedelta(minutes=2)


class WarmUp:
    def __init__(self, project: Project, connection: Connection) -> None:
        self._project, self._clock = project, connection.clock
        self._instrument = connection.spectrometer.identity.name
        self._length = timedelta(seconds=connection.spectrometer.traits.warm_up_s)
        resumed = None if connection.switched_on else self._earlier_start(connection.spectrometer)
        self.started: datetime = resumed or self._clock.now()
        if not resumed:
            project.journal.add("warm-up started", self._instrument, self.started)
        skip = project.journal.last("warm-up skipped", self._instrument)
        self.skipped = bool(resumed and skip and skip.time >= resumed)

    @property
    def remaining_s(self) -> float:
        return max((self.started + self._length - self._clock.now()).total_seconds(), 0.0)

    @property
    def due(self) -> bool:
        return not self.skipped and self.remaining_s > 0

    def wait(self) -> None:
        """For a moment only, so that the caller can show the count and take a skip."""
        self._clock.nap(self.remaining_s)

    def skip(self) -> None:
        if self.due:
            now = self._clock.now()
            self._project.journal.add("warm-up skipped", self._instrument, now, remaining_s=self.remaining_s)
            self.skipped = True

    def _earlier_start(self, spectrometer: Spectrometer) -> datetime | None:
        start = self._project.journal.last("warm-up started", self._instrument)
        if start is None:
            return None
        scan = self._project.scans.last(self._instrument, spectrometer.configuration)
        last_use = max(start.time, datetime.fromisoformat(scan.time)) if scan else start.time
        if spectrometer.traits.cools_when_closed:
            cold_at = last_use + LONGEST_DARK_PAUSE
        else:
            cold_at = max(last_use, start.time + self._length) + LONGEST_PAUSE
        return start.time if start.time <= self._clock.now() <= cold_at else None

"""Watches a folder by polling, which also works on a network share."""

import os
from collections import deque
from pathlib import Path
from typing import NamedTuple

from nirfield_drivers.clock import Clock
from nirfield_drivers.errors import ConnectionLost, FormatError, ScanFailed
from nirfield_drivers.formats import is_readable
from nirfield_drivers.xds.records import Record, read_records

#: A file is read when it has not changed for so long, since half a text file can look whole.
SETTLE_S = 1.0
#: Until then a file that cannot be read is taken to be half written.
PATIENCE_S = 10.0


class Stamp(NamedTuple):
    size: int
    modified_ns: int


class ExportFolder:
    """Each scan that is exported from now on appears once in `arrived`, in order."""

    def __init__(self, path: Path, clock: Clock) -> None:
        self.path = path
        self.arrived: deque[Record] = deque()
        #: The changed files that could not be opened at the last `look`.
        self.locked: set[str] = set()
        self._clock = clock
        self._stamps = self.listing()
        #: Files whose change is not dealt with yet, and when each last changed.
        self._changing: dict[str, float] = {}
        self._known: set[int] = set()
        self._latest: Record | None = None
        self._with_scans: set[str] = set()
        #: Files that were being written at the start, so that their next whole state is old too.
        self._unfinished: set[str] = set()
        for name in self._stamps:
            if is_readable(path / name):
                self._note_as_old(name)

    @property
    def idle(self) -> bool:
        """Whether no scan is waiting or on its way, as of the last `look`."""
        return not (self.arrived or self._changing)

    def listing(self) -> dict[str, Stamp]:
        try:
            with os.scandir(self.path) as entries:
                files = [entry for entry in entries if entry.is_file()]
        except OSError as error:
            raise ConnectionLost(
                f"The export folder {self.path} cannot be read ({error.strerror}). "
                "Check its name, and that its drive or share is connected."
            ) from None
        return {entry.name: stamp for entry in files if (stamp := _stamp(entry.path))}

    def look(self) -> None:
        now_s, stamps = self._clock.monotonic(), self.listing()
        for name, _ in stamps.items() - self._stamps.items():
            if is_readable(self.path / name):
                self._changing[name] = now_s
        for name in self._stamps.keys() - stamps.keys():
            self._changing.pop(name, None)
            self._with_scans.discard(name)
            self._unfinished.discard(name)
        self._stamps = stamps
        self.locked.clear()
        for name in sorted(self._changing, key=lambda name: (stamps[name].modified_ns, name)):
            if (quiet_s := now_s - self._changing[name]) >= SETTLE_S:
                self._collect(name, quiet_s)

    def _note_as_old(self, name: str) -> None:
        try:
            self._known.update(record.fingerprint for record in read_records(self.path / name))
            self._with_scans.add(name)
        except (FormatError, OSError):
            if self._stamps[name].size:
                self._unfinished.add(name)

    def _collect(self, name: str, quiet_s: float) -> None:
        try:
            records = read_records(self.path / name)
            fresh = {key: record for record in records if (key := record.fingerprint) not in self._known}
            self._require_one_axis(list(fresh.values()))
        except PermissionError:
            # Windows denies access for as long as the maker's software holds the file open.
            self.locked.add(name)
            return
        except (FormatError, OSError) as error:
            if quiet_s < PATIENCE_S:
                return
            del self._changing[name]
            raise ScanFailed(f"An export cannot be used. {error}") from None
        if _stamp(str(self.path / name)) != self._stamps[name]:
            return
        del self._changing[name]
        self._known.update(fresh)
        is_copy = not fresh and name not in self._with_scans
        self._with_scans.add(name)
        if name in self._unfinished:
            self._unfinished.remove(name)
            raise ScanFailed(f"{name} was incomplete at the start, so its scans may be old. Scan again.")
        if is_copy:
            raise ScanFailed(f"{name} holds only scans that were exported before. Scan again.")
        for record in fresh.values():
            if not (self._latest and record.is_other_format_of(self._latest)):
                self.arrived.append(record)
                self._latest = record

    def _require_one_axis(self, records: list[Record]) -> None:
        for record in records:
            if not record.shares_axis(self._latest or records[0]):
                raise FormatError(
                    f"{record.path}: Its wavelengths differ from those of the scan before. "
                    "Export in one format and one range, or start again."
                )


def _stamp(path: str) -> Stamp | None:
    """Asks the file, since Windows leaves the folder's entry stale while a file is open."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return Stamp(status.st_size, status.st_mtime_ns)

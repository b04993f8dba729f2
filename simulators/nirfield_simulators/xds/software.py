"""The maker's software, as its export folder sees it: files that grow by a record, and not always well."""

from collections import deque
from pathlib import Path
from typing import NamedTuple

from nirfield_drivers.spectrum import SIMULATED_SERIAL_PREFIX
from nirfield_simulators.addresses import Rig
from nirfield_simulators.scenarios.scenario import stable_rng
from nirfield_simulators.xds.bench import WAVELENGTHS_NM, measure
from nirfield_simulators.xds.da import encode_record

SCAN_S = 2.0
LATE_S = 20.0
STALL_S = 3.0
RECORDS_PER_FILE = 3
#: Older files are removed, so that a long run does not fill the disk.
FILES_KEPT = 2


class Write(NamedTuple):
    due_s: float
    path: Path
    data: bytes


class Software:
    def __init__(self, rig: Rig, scratch: Path) -> None:
        self.serial = f"{SIMULATED_SERIAL_PREFIX}{rig.serial_number:04}"
        self.folder, self._unplugged = scratch / "exports", scratch / "unplugged"
        self.folder.mkdir()
        self._stage, self._clock, self._faults = rig.stage, rig.clock, rig.faults
        self._rng = stable_rng("xds", rig.serial_number, rig.seed)
        self._writes: deque[Write] = deque()
        self._file_number = 0
        self._records_in_file = 0

    def plug_in(self) -> None:
        if self._unplugged.exists():
            self._unplugged.rename(self.folder)
        if self._faults.strikes("leftovers"):
            self._schedule(0, self._record(lamp=0) + self._record(lamp=0)[:1000])
            self.write_what_is_due()
            self._begin_file()

    def start_scan(self) -> None:
        strikes = self._faults.strikes
        if strikes("unplug"):
            self.folder.rename(self._unplugged)
            return
        if strikes("missing"):
            return
        if self._records_in_file >= RECORDS_PER_FILE:
            self._begin_file()
        lamp = 0 if strikes("dead-lamp") else 1
        data = b"".join(self._record(lamp) for _ in range(2 if strikes("merged") else 1))
        delay_s = SCAN_S + LATE_S * strikes("late")
        cut = self._faults.rng.randrange(1, len(WAVELENGTHS_NM))
        if strikes("corrupt"):
            self._schedule(delay_s, data[:-cut])
            self._records_in_file = RECORDS_PER_FILE
        elif strikes("split"):
            self._schedule(delay_s, data[:cut])
            self._schedule(delay_s + STALL_S, data[cut:])
        else:
            self._schedule(delay_s, data)

    def abort_scan(self) -> None:
        """What was written of it stays, so the next scan begins a file."""
        if self._writes:
            self._writes.clear()
            self._records_in_file = RECORDS_PER_FILE

    def write_what_is_due(self) -> None:
        while self._writes and self._writes[0].due_s <= self._clock.monotonic():
            write = self._writes.popleft()
            with write.path.open("ab") as file:
                file.write(write.data)

    def _record(self, lamp: float) -> bytes:
        self._records_in_file += 1
        absorbance = measure(self._stage, self._rng, lamp)
        return encode_record(
            self._records_in_file, self._stage.sample, self._clock.now(), WAVELENGTHS_NM, absorbance
        )

    def _schedule(self, delay_s: float, data: bytes) -> None:
        self._writes.append(Write(self._clock.monotonic() + delay_s, self._path(self._file_number), data))

    def _begin_file(self) -> None:
        self._file_number += 1
        self._records_in_file = 0
        self._path(self._file_number - FILES_KEPT).unlink(missing_ok=True)

    def _path(self, number: int) -> Path:
        return self.folder / f"export{number:05}.da"

"""20,000 scans with every fault injected, over every driver, transport and trigger.

Each sample is a grey of known absorbance, so a spectrum that is stale, shifted or damaged can be told.
A failed scan is taken again, after a reconnection if need be, as an operator would.
The arguments are a seed, and words of which a route's name must hold one.
"""

import gc
import random
import sys
import tempfile
import threading
import tracemalloc
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from benchmarks.common import print_table
from nirfield_drivers.addresses import Address
from nirfield_drivers.clock import Clock
from nirfield_drivers.errors import ConnectionLost, DriverError
from nirfield_drivers.nirscan.codec import UartExchange
from nirfield_drivers.nirscan.driver import NirScan
from nirfield_drivers.nirscan.link import Link
from nirfield_drivers.nirscan.serial_port import SerialPort
from nirfield_drivers.nirscan.setup import Setup
from nirfield_drivers.spectrometer import ScanRequest, Spectrometer
from nirfield_drivers.spectrum import Reference, Spectrum
from nirfield_simulators.addresses import Simulation, build_rig, simulate
from nirfield_simulators.nirscan.terminal import serve

GREYS = {f"grey{index}": 0.2 + 0.1 * index for index in range(7)}
TRIES = 25
RESTART_EVERY = 10
HASTE = 100
#: A press that shows nothing for so long counts as a hang.
LONGEST_WAIT_S = 30
T = TypeVar("T")


@dataclass(frozen=True)
class Route:
    address: str
    scans: int
    #: Above the instrument's noise, and far below the step between two greys.
    tolerance_au: float
    mode: str = ""
    over_terminal: bool = False
    by_button: bool = False


ROUTES = {
    "NIR-M-R2, USB": Route("sim:nir-m-r2?transport=usb", 3000, 1e-4),
    "NIR-M-R2, UART": Route("sim:nir-m-r2?transport=uart", 3000, 1e-4),
    "NIR-M-R2, pseudo-terminal": Route("sim:nir-m-r2?", 500, 1e-4, over_terminal=True),
    "NIRQuest, USB": Route("sim:nirquest?", 2500, 0.03, "1mm"),
    "XDS, folder": Route("sim:xds?", 1000, 0.01, "1mm"),
}
FIRMWARES = {"InnoSpectra": "key=no", "InnoSpectra with key": "key=yes", "TI": "maker=ti"}
for firmware, option in FIRMWARES.items():
    ROUTES[f"{firmware}, Bluetooth"] = Route(f"sim:nir-m-r2?transport=ble&{option}", 1000, 1e-4)
    for transport, name in {"ble": "Bluetooth", "usb": "USB", "uart": "UART"}.items():
        if transport == "ble" or option != "key=yes":
            address = f"sim:nir-m-r2?transport={transport}&{option}"
            ROUTES[f"{firmware}, {name}, button"] = Route(address, 1000, 1e-4, by_button=True)


@dataclass
class Tally:
    faults: Counter[str] = field(default_factory=Counter)
    right: int = 0
    wrong: int = 0
    lost: int = 0
    hung: int = 0
    repeated: int = 0
    reconnected: int = 0
    longest_wait_s: float = 0.0


class HastyClock(Clock):
    """A terminal's time-outs are real ones. Both of its ends run `HASTE` times as fast."""

    def monotonic(self) -> float:
        return HASTE * super().monotonic()

    def sleep(self, seconds: float) -> None:
        super().sleep(seconds / HASTE)


class HastyPort(SerialPort):
    def read(self, size: int, timeout_s: float, endpoint: int = 0) -> bytes:
        return super().read(size, timeout_s / HASTE)


@contextmanager
def simulated(route: Route, options: str) -> Iterator[Simulation]:
    with tempfile.TemporaryDirectory() as folder:
        greys = Path(folder, "greys.csv")
        axis = range(350, 2651, 100)
        rows = [["sample", *axis], *([name] + [grey] * len(axis) for name, grey in GREYS.items())]
        greys.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
        address = f"{route.address}&replay={greys}&{options}"
        if not route.over_terminal:
            with closing(simulate(address, real_time=False)) as simulation:
                yield simulation
            return
        rig, clock = build_rig(Address.parse(address), real_time=False), HastyClock()
        with serve(rig, clock) as path:
            yield Simulation(
                stage=rig.stage,
                clock=clock,
                faults=rig.faults,
                open=lambda: NirScan(Link(HastyPort(path), UartExchange, clock), Setup()),
            )


class Operator:
    def __init__(self, simulation: Simulation, route: Route) -> None:
        self.tally = Tally(faults=simulation.faults.struck)
        self._simulation, self._route = simulation, route
        self._spectrometer: Spectrometer | None = None
        self._reference: Reference | None = None
        self._rng = random.Random(0)

    def measure(self, scans: int) -> None:
        for index in range(scans):
            if index % RESTART_EVERY == 0:
                self.disconnect()
                self._reference = self._persist(self._take_reference)
            sample = list(GREYS)[index % len(GREYS)]
            spectrum = self._persist(lambda unit, sample=sample: self._scan(unit, sample))
            if spectrum is None:
                self.tally.lost += 1
            elif np.nanmax(np.abs(spectrum.absorbance - GREYS[sample])) <= self._route.tolerance_au:
                self.tally.right += 1
            else:
                self.tally.wrong += 1
        self.disconnect()

    def disconnect(self) -> None:
        if self._spectrometer:
            self._spectrometer.close()
        self._spectrometer = None

    def _take_reference(self, unit: Spectrometer) -> Reference | None:
        if self._route.by_button:
            self._press_when_ready(unit, unit.start_reference, "")
            return unit.collect_reference("")
        reference = None
        for step in unit.traits.reference_steps:
            self._simulation.stage.load_reference(step, self._route.mode)
            reference = unit.take_reference(step, self._route.mode, reference)
        return reference

    def _scan(self, unit: Spectrometer, sample: str) -> Spectrum:
        unit.status()
        request = ScanRequest(
            sample=sample, mode=self._route.mode, reference=self._reference, misnamed="skip"
        )
        if self._route.by_button:
            self._press_when_ready(unit, lambda: unit.start(replace(request, trigger="button")), sample)
            spectrum = unit.collect(request)
        else:
            self._simulation.stage.load(sample, self._route.mode)
            spectrum = unit.scan(request)
        too_dark = ~(spectrum.absorbance < unit.traits.absorbance_ceiling)
        if spectrum.overexposed or too_dark.mean() > 0.5:
            raise DriverError("The scan says of itself that it is saturated or dark.")
        return spectrum

    def _press_when_ready(self, unit: Spectrometer, start: Callable[[], None], sample: str) -> None:
        """Some presses come before the prompt, and some twice. Until the right one, a wrong grey is there."""
        simulation, rng = self._simulation, self._rng
        simulation.stage.load(next(grey for grey in GREYS if grey != sample))
        if rng.random() < 0.3:
            simulation.press_button()
            simulation.clock.sleep(rng.uniform(0, 4))
        start()
        if self._pressed_within(unit, rng.uniform(0, 2)):
            return
        simulation.stage.load(sample) if sample else simulation.stage.load_reference("white")
        for _ in range(rng.choice([1, 1, 2])):
            simulation.press_button()
            simulation.clock.sleep(0.2)
        if not self._pressed_within(unit, LONGEST_WAIT_S):
            self.tally.hung += 1
            raise DriverError("The press went unnoticed.")

    def _pressed_within(self, unit: Spectrometer, seconds: float) -> bool:
        for _ in range(round(10 * seconds)):
            if unit.pressed():
                return True
            self._simulation.clock.sleep(0.1)
        return False

    def _persist(self, work: Callable[[Spectrometer], T]) -> T | None:
        clock, tally = self._simulation.clock, self.tally
        for _ in range(TRIES):
            start_s = clock.monotonic()
            try:
                self._spectrometer = self._spectrometer or self._simulation.open()
                return work(self._spectrometer)
            except ConnectionLost:
                tally.reconnected += 1
                self.disconnect()
            except DriverError:
                tally.repeated += 1
            finally:
                tally.longest_wait_s = max(tally.longest_wait_s, clock.monotonic() - start_s)
        return None


def resources() -> np.ndarray:
    """Kilobytes that Python holds, threads and open handles."""
    gc.collect()
    handles = len(list(Path("/dev/fd").iterdir()))
    return np.array([tracemalloc.get_traced_memory()[0] // 1024, threading.active_count(), handles])


def run(name: str, route: Route, seed: int) -> list[object]:
    with simulated(route, f"faults=all&seed={seed}") as simulation:
        operator = Operator(simulation, route)
        # Tracing is slow, so only the last fifth is watched, of which the first half fills the caches.
        tenth = route.scans // 10
        operator.measure(route.scans - 2 * tenth)
        tracemalloc.start()
        operator.measure(tenth)
        before = resources()
        operator.measure(tenth)
        growth = resources() - before
        tracemalloc.stop()
    t = operator.tally
    counts = [route.scans, t.faults.total(), t.wrong, t.lost, t.hung, t.repeated, t.reconnected]
    return [name, *counts, f"{t.longest_wait_s:.0f}", *growth]


if __name__ == "__main__":
    seed = int(sys.argv[1]) if sys.argv[1:] else 0
    header = ["Route", "Scans", "Faults", "Wrong", "Lost", "Hung", "Taken again", "Reconnections"]
    header += ["Longest wait, simulated s", "Growth, kB", "Threads", "Handles"]
    chosen = [name for name in ROUTES if any(word in name for word in sys.argv[2:] or [""])]
    print_table("Scans with faults", header, (run(name, ROUTES[name], seed) for name in chosen))

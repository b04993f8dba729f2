"""A `sim:` address is a real driver and a simulated device: `sim:nir-m-r2?unit=2&scenario=milk`.

A simulator's module is imported when it is needed, and has one function:
`simulate(rig: Rig) -> Simulation`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from nirfield_drivers.addresses import Address
from nirfield_drivers.clock import Clock, VirtualClock
from nirfield_drivers.errors import DriverError
from nirfield_drivers.spectrometer import Spectrometer
from nirfield_drivers.trace import Trace
from nirfield_simulators.faults import FaultPlan
from nirfield_simulators.replay import ReplayStage
from nirfield_simulators.scenarios import open_stage
from nirfield_simulators.stage import Stage

SCHEME = "sim"
RIG_OPTIONS = ("unit", "seed", "scenario", "replay", "faults", "fault_percent")


class Simulator(NamedTuple):
    module: str
    description: str
    scenario: str


SIMULATORS = {
    "nir-m-r2": Simulator("nirfield_simulators.nirscan.simulation", "Simulated NIR-M-R2", "milk"),
    "nirquest": Simulator("nirfield_simulators.nirquest.simulation", "Simulated NIRQuest", "ethanol"),
    "xds": Simulator("nirfield_simulators.xds.simulation", "Simulated XDS", "water"),
}


@dataclass(frozen=True, kw_only=True)
class Rig:
    """What every simulated device is built on."""

    #: With the options that are left for the simulator and its driver.
    address: Address
    #: Also decides what is built into the device, such as its wavelength grid.
    serial_number: int
    #: Decides noise, presentation and faults.
    seed: int
    stage: Stage
    clock: Clock
    faults: FaultPlan
    trace: Trace | None


@dataclass(frozen=True, kw_only=True)
class Simulation:
    """One simulated unit, which outlasts the connections to it."""

    stage: Stage
    clock: Clock
    faults: FaultPlan
    #: Plugs the unit in, if it is not, and opens a driver on it.
    open: Callable[[], Spectrometer]
    close: Callable[[], None] = lambda: None
    press_button: Callable[[], None] = lambda: None


def build_rig(address: Address, real_time: bool, trace: Trace | None = None) -> Rig:
    if address.scheme != SCHEME or address.target not in SIMULATORS:
        choices = ", ".join(f"{SCHEME}:{name}" for name in SIMULATORS)
        raise DriverError(f"There is no simulator {address.target!r}. Choose from {choices}.")
    seed = address.integer("seed", 0, 0, 2**32 - 1)
    return Rig(
        address=address.without(RIG_OPTIONS),
        serial_number=address.integer("unit", 1, 1, 9999),
        seed=seed,
        stage=_stage(address, seed),
        clock=Clock() if real_time else VirtualClock(),
        faults=FaultPlan.from_address(address, seed),
        trace=trace,
    )


def simulate(address: str, real_time: bool, trace: Trace | None = None) -> Simulation:
    rig = build_rig(Address.parse(address), real_time, trace)
    simulation: Simulation = import_module(SIMULATORS[rig.address.target].module).simulate(rig)
    return simulation


def _stage(address: Address, seed: int) -> Stage:
    if "replay" not in address.options:
        return open_stage(address.options.get("scenario", SIMULATORS[address.target].scenario), seed)
    if "scenario" in address.options:
        raise DriverError("A simulator holds either a scenario or a replayed table. Leave one out.")
    return ReplayStage.open(Path(address.options["replay"]))

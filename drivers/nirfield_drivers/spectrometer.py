"""What every driver offers. One thread owns a spectrometer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

from nirfield_drivers.errors import DriverError
from nirfield_drivers.spectrum import Identity, Reference, Spectrum

ReferenceStep = Literal["white", "dark"]
#: What starts a scan: this program, the instrument's own button, or the operator in the maker's software.
Trigger = Literal["host", "button", "software"]


@dataclass(frozen=True, kw_only=True)
class Traits:
    """How a kind of instrument wants to be used."""

    #: What the operator presents for one reference, in order. Empty if the instrument keeps its own.
    reference_steps: tuple[ReferenceStep, ...]
    takes_cuvettes: bool
    warm_up_s: float
    reference_lifetime_s: float
    reference_drift_c: float
    #: Absorbance above this is stray light and noise, not the sample.
    absorbance_ceiling: float
    #: Closing it puts out a lamp that has to be warm.
    cools_when_closed: bool = False
    #: The usual one first.
    triggers: tuple[Trigger, ...] = ("host",)


@dataclass(frozen=True, kw_only=True)
class Status:
    temperature_c: float | None = None
    humidity_percent: float | None = None
    battery_v: float | None = None
    battery_percent: float | None = None
    problems: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class ScanRequest:
    sample: str
    #: A cuvette, such as `4mm`, or empty where there is none.
    mode: str = ""
    replicate: int = 1
    reference: Reference | None = None
    #: None is the instrument's usual one.
    trigger: Trigger | None = None
    #: The operator's answer after `NameContradiction`: use that record, or pass over it.
    misnamed: Literal["ask", "accept", "skip"] = "ask"
    #: Polled while the driver waits, from the owning thread. True ends in `ScanCancelled`.
    cancelled: Callable[[], bool] = lambda: False


class Spectrometer(Protocol):
    identity: Identity
    traits: Traits
    #: Names the settings that change a spectrum's shape. Equal on two instruments that are set up alike.
    configuration: str

    def status(self) -> Status: ...

    def take_reference(self, step: ReferenceStep, mode: str, so_far: Reference | None) -> Reference:
        """Do one of `traits.reference_steps`, given what the steps before it returned."""

    def factory_reference(self) -> Reference:
        """The reference stored in the unit, or `DriverError` if it has none."""

    def start(self, request: ScanRequest) -> None:
        """Start a scan, or get ready for its trigger. No scan or press from before this returns counts."""

    def collect(self, request: ScanRequest) -> Spectrum:
        """Wait for the scan that was last started: a new scan or an error, never an earlier scan."""

    def scan(self, request: ScanRequest) -> Spectrum:
        self.start(request)
        return self.collect(request)

    def pressed(self) -> bool:
        """Whether the button has set the started scan off. It does not wait; ask some ten times a second."""
        return False

    def start_reference(self) -> None:
        """Like `start`, for a reference that the button is to set off."""
        raise _no_trigger(self, "button")

    def collect_reference(self, mode: str) -> Reference:
        raise _no_trigger(self, "button")

    def close(self) -> None:
        """Leave the instrument safe. Never raises, and may be called twice."""


def own_trigger(device: Spectrometer, trigger: Trigger | None) -> Trigger:
    """`trigger`, if the instrument has it. None stands for its usual one."""
    if trigger and trigger not in device.traits.triggers:
        raise _no_trigger(device, trigger)
    return trigger or device.traits.triggers[0]


def _no_trigger(device: Spectrometer, trigger: Trigger) -> DriverError:
    ways = {"host": "by nirfield", "button": "by a button", "software": "in its maker's software"}
    usual = ways[device.traits.triggers[0]]
    return DriverError(f"The {device.identity.model}'s scans are started {usual}, not {ways[trigger]}.")


def own_reference(device: Spectrometer, reference: Reference | None, mode: str) -> Reference:
    """`reference`, if it was taken on this unit as it is set up now, and in this cuvette."""
    if reference is None:
        raise DriverError(f"{device.identity.name} needs a reference first. Take a white reference.")
    taken = reference.instrument.name, reference.configuration, reference.mode
    mode = mode if device.traits.takes_cuvettes else reference.mode
    needed = device.identity.name, device.configuration, mode
    if taken != needed:
        raise DriverError(
            f"The reference is for {', '.join(filter(None, taken))}, "
            f"not for {', '.join(filter(None, needed))}. Take a new one."
        )
    return reference


@dataclass(frozen=True)
class Attached:
    """An instrument that was found, or, with `problem`, the reason why one cannot be used and the fix."""

    address: str
    description: str
    problem: str | None = None

    @classmethod
    def of(cls, transport: str, identity: Identity) -> "Attached":
        return cls(f"{transport}:{identity.serial}", f"{identity.name}, firmware {identity.firmware}")

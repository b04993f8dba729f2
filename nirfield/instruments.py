"""From an address, or from none, to an open instrument."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from nirfield.errors import NirfieldError, NoInstrument, SeveralInstruments
from nirfield_drivers.addresses import Address, find_attached, open_spectrometer
from nirfield_drivers.clock import Clock
from nirfield_drivers.spectrometer import Attached, ReferenceStep, Spectrometer
from nirfield_drivers.trace import Trace

if TYPE_CHECKING:
    from nirfield_simulators.addresses import Simulation
    from nirfield_simulators.stage import Stage


class Connection:
    """One instrument, across replugs. `simulation` and `stage` are None unless the address is `sim:`.

    The workflow announces what belongs in the beam. A person is prompted for it; a simulator loads it here.
    """

    simulation: "Simulation | None" = None
    stage: "Stage | None" = None
    clock = Clock()
    #: None where nothing tells.
    switched_on: datetime | None = None

    def __init__(self, address: str, *, real_time: bool, trace: Path | None = None) -> None:
        from nirfield_simulators.addresses import SCHEME, simulate

        self.address = address
        simulated = Address.parse(address).scheme == SCHEME
        with ExitStack() as resources:
            recorder = resources.enter_context(closing(Trace(trace))) if trace else None
            if recorder:
                recorder.remark(address)
            self._open: Callable[[], Spectrometer] = partial(open_spectrometer, address, recorder)
            if simulated:
                self.simulation = resources.enter_context(closing(simulate(address, real_time, recorder)))
                self.stage, self.clock = self.simulation.stage, self.simulation.clock
                self._open = self.simulation.open
            self.spectrometer = self._open()
            self._resources = resources.pop_all()
        if simulated:
            self.switched_on = self.clock.now()

    @property
    def loads_itself(self) -> bool:
        """Whether references and samples get into the beam without a person."""
        return self.spectrometer.identity.simulated

    def load_reference(self, step: ReferenceStep, mode: str) -> None:
        if self.stage:
            self.stage.load_reference(step, mode)

    def load(self, sample: str, mode: str, label: str) -> None:
        if self.stage:
            self.stage.load(sample, mode, label)

    def press_button(self) -> None:
        if self.simulation:
            self.simulation.press_button()

    def reconnect(self) -> None:
        """Replace `spectrometer` by a new one on the same instrument. It may be tried again and again."""
        self.spectrometer.close()
        before, found = self.spectrometer.identity, self._open()
        if found.identity.name != before.name:
            found.close()
            raise NirfieldError(
                f"{found.identity.name} is attached in place of {before.name}. "
                "Plug the first one back in, or start again with this one."
            )
        self.spectrometer = found

    def close(self) -> None:
        with self._resources:
            self.spectrometer.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def connect(address: str | None, *, real_time: bool, trace: Path | None = None) -> Connection:
    """Without `real_time`, a simulator does not wait. A real instrument always does."""
    return Connection(address or _only_attached(), real_time=real_time, trace=trace)


def simulators() -> list[Attached]:
    from nirfield_simulators.addresses import SCHEME, SIMULATORS

    return [Attached(f"{SCHEME}:{name}", simulator.description) for name, simulator in SIMULATORS.items()]


def serial_ports() -> list[Attached]:
    """Where an NIR-M-R2 might be. Nothing is sent to find out."""
    from serial.tools.list_ports import comports

    return [
        Attached(f"nirscan:{port.device}", f"Serial port: {port.description}".removesuffix(": n/a"))
        for port in sorted(comports())
    ]


def in_range() -> list[Attached]:
    """The instruments that Bluetooth finds. It takes some seconds, and the system may ask for permission."""
    from nirfield_drivers.nirscan.address import find_in_range

    return find_in_range()


def udev_rules() -> list[str]:
    from nirfield_drivers.nirscan.hid_port import UDEV_RULES
    from nirfield_drivers.ocean.transport import UDEV_RULE

    return [*UDEV_RULES, UDEV_RULE]


def choices() -> list[Attached]:
    """What a device picker offers. An entry with a `problem` is for showing, not for opening."""
    return find_attached() + serial_ports() + simulators()


def _only_attached() -> str:
    found = find_attached()
    usable = [attached.address for attached in found if not attached.problem]
    if len(usable) == 1:
        return usable[0]
    if usable:
        raise SeveralInstruments(f"Several instruments are attached: {', '.join(usable)}.")
    problems = [f"{attached.description}: {attached.problem}" for attached in found]
    raise NoInstrument("\n".join([*problems, "No usable instrument was found on USB."]))

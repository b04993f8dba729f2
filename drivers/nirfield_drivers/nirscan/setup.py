"""How a user wants a unit set up, as the options of its address say."""

from dataclasses import dataclass
from typing import cast, get_args

from nirfield_drivers.addresses import Address
from nirfield_drivers.errors import DriverError
from nirfield_drivers.nirscan.config import COLUMN, GAINS, HADAMARD, MAX_REPEATS, ScanConfig
from nirfield_drivers.nirscan.device import Device, Lamp

OPTIONS = ("config", "repeats", "gain", "lamp")
STOCK = {"column": COLUMN, "hadamard": HADAMARD}


@dataclass(frozen=True, kw_only=True)
class Setup:
    #: Or `column`, `hadamard`, `active`, or the name of one that the unit stores.
    config: ScanConfig | str = "column"
    #: None keeps the configuration's own.
    repeats: int | None = None
    #: None is automatic.
    gain: int | None = None
    lamp: Lamp = "scan"

    def __post_init__(self) -> None:
        if self.gain not in (None, *GAINS):
            raise DriverError(f"There is no gain {self.gain}. Choose from {', '.join(map(str, GAINS))}.")
        if self.lamp != "scan" and self.gain is None:
            raise DriverError(
                f"With lamp={self.lamp} a unit does not pick its gain. Add one, such as gain=16."
            )

    @classmethod
    def from_address(cls, address: Address) -> "Setup":
        gain = address.choice("gain", ["auto", *map(str, GAINS)], "auto")
        return cls(
            config=address.options.get("config", "column"),
            repeats=address.integer("repeats", 1, 1, MAX_REPEATS) if "repeats" in address.options else None,
            gain=None if gain == "auto" else int(gain),
            lamp=cast("Lamp", address.choice("lamp", get_args(Lamp), "scan")),
        )

    def config_on(self, device: Device) -> ScanConfig:
        config = _find(self.config, device) if isinstance(self.config, str) else self.config
        if (repeats := self.repeats or config.repeats) > MAX_REPEATS:
            raise DriverError(
                f"A unit cannot average {repeats} repeats. Ask for repeats={MAX_REPEATS} or fewer."
            )
        return device.usable(config, self.repeats)


def _find(name: str, device: Device) -> ScanConfig:
    if name in STOCK:
        return STOCK[name]
    stored = device.stored_configs()
    active = device.active_config_index() if name == "active" else None
    for index, config in enumerate(stored):
        if index == active or config.name == name:
            return config
    names = ", ".join([*STOCK, "active", *(config.name for config in stored)])
    raise DriverError(f"{device.identity.name} has no configuration {name!r}. Choose from {names}.")

"""What goes wrong in a simulation, and when. The seed decides."""

import random
from collections import Counter
from collections.abc import Collection
from typing import Literal, get_args

from nirfield_drivers.addresses import Address
from nirfield_drivers.errors import DriverError

Fault = Literal[
    "unplug",
    "late",
    "split",
    "merged",
    "repeated",
    "corrupt",
    "missing",
    "busy",
    "leftovers",
    "dead-lamp",
    "flat-battery",
    "saturation",
]
FAULTS: tuple[Fault, ...] = get_args(Fault)


class FaultPlan:
    """A device asks `strikes` wherever a fault could happen. `rng` is for the fault's details."""

    def __init__(self, faults: Collection[Fault] = (), chance_per_scan: float = 0.05, seed: int = 0) -> None:
        self.faults = frozenset(faults)
        self.rng = random.Random(seed)
        self.struck: Counter[Fault] = Counter()
        self._chance_per_scan = chance_per_scan
        self._forced: dict[Fault, int] = {}

    @classmethod
    def from_address(cls, address: Address, seed: int) -> "FaultPlan":
        """`faults=late,corrupt` or `faults=all`. `fault_percent` is each one's chance in a scan."""
        names = set(address.options.get("faults", "").split(",")) - {""}
        if unknown := sorted(names - {"all", *FAULTS}):
            raise DriverError(f"There is no fault {unknown[0]!r}. Choose from all, {', '.join(FAULTS)}.")
        chosen = [fault for fault in FAULTS if names & {fault, "all"}]
        return cls(chosen, address.integer("fault_percent", 5, 0, 100) / 100, seed)

    def force(self, fault: Fault, after: int = 0) -> None:
        """Have `fault` strike once, when it has let `after` occasions pass."""
        self._forced[fault] = after

    def strikes(self, fault: Fault, occasions_per_scan: int = 1) -> bool:
        if fault in self._forced:
            self._forced[fault] -= 1
            strikes = self._forced[fault] < 0
            if strikes:
                del self._forced[fault]
        else:
            strikes = fault in self.faults and self.rng.random() < self._chance_per_scan / occasions_per_scan
        if strikes:
            self.struck[fault] += 1
        return strikes

    def corrupted(self, data: bytes) -> bytes:
        """`data` with one byte changed."""
        changed = bytearray(data)
        changed[self.rng.randrange(len(data))] ^= self.rng.randrange(1, 256)
        return bytes(changed)

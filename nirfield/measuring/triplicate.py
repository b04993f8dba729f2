from collections.abc import Sequence
from dataclasses import dataclass, field

from nirfield.project import StoredScan

REPLICATES = 3


@dataclass(eq=False)
class Triplicate:
    """The scans of one sample in one cuvette, as far as they have come."""

    sample: str
    mode: str
    #: The sample's class or claim, to show to the operator.
    label: str = ""
    replicates: Sequence[int] = range(1, REPLICATES + 1)
    #: The accepted scans, by replicate number.
    scans: dict[int, StoredScan] = field(default_factory=dict)
    rejected: list[StoredScan] = field(default_factory=list)
    failures: int = 0
    #: The kinds of flaw that are no fault here, or that the operator has overruled.
    waived: set[str] = field(default_factory=set)
    disagreed: bool = False
    #: A powder or grain, whose packing varies more than the instrument does: each scan is of a new one.
    repack: bool = False
    #: Of a sample whose first portion was inconclusive.
    further_portion: bool = False

    @property
    def missing(self) -> list[int]:
        return [replicate for replicate in self.replicates if replicate not in self.scans]

    @property
    def accepted(self) -> tuple[StoredScan, ...]:
        return tuple(self.scans[replicate] for replicate in sorted(self.scans))

    def position(self, replicate: int) -> int:
        return self.replicates.index(replicate) + 1

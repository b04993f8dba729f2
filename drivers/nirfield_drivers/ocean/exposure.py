"""Many frames as one reading, and the integration time that fills the detector. No I/O."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import numpy as np

from nirfield_drivers.errors import ScanFailed
from nirfield_drivers.ocean.codec import Frame
from nirfield_drivers.ocean.memory import FULL_SCALE, Memory
from nirfield_drivers.spectrum import Floats

FRAMES = 12
#: Each pixel's highest and lowest readings are left out, as a frame carries no checksum and no number.
TRIMMED = 2
#: The standard error of the mean of the middle eight of twelve normal draws, over their span.
ERROR_PER_SPAN = 0.19

FIRST_TRY_MS = 10
LONGEST_MS = 500
#: A filled cuvette reflects less than the empty one of the reference, and so needs room above it.
TARGET_FILL = 0.75
GOOD_FILL = (0.65, 0.8)
MOST_TRIES = 12


class Exposure(NamedTuple):
    integration_ms: int
    #: `FULL_SCALE` at each saturated pixel.
    counts: Floats
    #: The standard error of a typical pixel.
    noise_counts: float

    @classmethod
    def of(cls, frames: Sequence[Frame], integration_ms: int, memory: Memory) -> Self:
        kept = memory.scaled(np.sort(frames, axis=0)[TRIMMED:-TRIMMED].astype(float))
        counts = np.where(kept[-1] == FULL_SCALE, FULL_SCALE, kept.mean(axis=0))
        return cls(integration_ms, counts, ERROR_PER_SPAN * float((kept[-1] - kept[0]).mean()))

    @property
    def fill(self) -> float:
        """The highest level that three neighbours reach, so that lone hot pixels do not count."""
        neighbours = np.lib.stride_tricks.sliding_window_view(self.counts, 3)
        return float(neighbours.min(axis=1).max()) / FULL_SCALE


def well_exposed(expose: Callable[[int], Exposure]) -> Exposure:
    integration_ms = FIRST_TRY_MS
    for _ in range(MOST_TRIES):
        exposure = expose(integration_ms)
        fill = exposure.fill
        if fill == 1 and integration_ms == 1:
            raise ScanFailed("The NIRQuest saturates even in 1 ms. Dim the lamp, or let the detector cool.")
        factor = 1 / 4 if fill == 1 else TARGET_FILL / max(fill, 1 / FULL_SCALE)
        better_ms = min(max(int(integration_ms * factor), 1), LONGEST_MS)
        if GOOD_FILL[0] <= fill <= GOOD_FILL[1] or better_ms == integration_ms:
            return exposure
        integration_ms = better_ms
    raise ScanFailed("The light keeps changing. Let the lamp warm up, fix the fibres and try again.")

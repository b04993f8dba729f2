"""Without known answers: a run of refusals or of rising gate distances."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nirfield_models.frozen.results import Result

#: So many samples in a row are a run.
RUN = 8
_REFUSALS_IN_A_RUN, _LARGE_RISE = 5, 1.5


class Run(NamedTuple):
    """Of the last `RUN` samples: how many were refused, their median gate distance, and the usual one."""

    refused: int
    distance: float
    usual: float

    @property
    def of_refusals(self) -> bool:
        return self.refused >= _REFUSALS_IN_A_RUN


def gate_distance(result: Result) -> float:
    """The largest over its modes, where 1 is the limit."""
    return max((mode["distance"] or 0 for mode in result.modes.values()), default=0)


def suspect_run(first: Sequence[Result], last: Sequence[Result], proven: bool) -> Run | None:
    """Without known answers: whether the `last` samples were mostly refused, or all lie further out.

    The `first` show how far out a sample usually lies. Unless a control sample has `proven` the head there,
    that is taken to be well inside the gate.
    """
    if len(last) < RUN:
        return None
    usual = float(np.median(list(map(gate_distance, first)))) if len(first) >= RUN else np.inf
    usual = usual if proven else min(usual, 1 / _LARGE_RISE)
    distances = list(map(gate_distance, last))
    run = Run(sum(result.status == "unknown" for result in last), float(np.median(distances)), usual)
    return run if run.of_refusals or (min(distances) > usual and run.distance > _LARGE_RISE * usual) else None

"""Classifiers that vote, each on a mode of its own."""

from collections.abc import Mapping

import numpy as np

from nirfield_models.arrays import Floats, Indices, Mask
from nirfield_models.frozen.part import Part
from nirfield_models.frozen.steps import Step


class Voter(Part, tag="voter"):
    """`step` takes the usable range of mode number `mode` to a class index."""

    name: str
    mode: int
    step: Step


class Panel(Part, tag="panel"):
    voters: tuple[Voter, ...]

    @property
    def modes(self) -> list[int]:
        return sorted({voter.mode for voter in self.voters})

    def votes(self, spectra: Mapping[int, Floats]) -> Indices:
        """One row a spectrum, one column a voter."""
        return np.column_stack([voter.step(spectra[voter.mode]) for voter in self.voters])


def tally(votes: Indices) -> tuple[Indices, Mask]:
    """Each row's commonest vote (the earliest among equals), and whether more than half gave it."""
    support = sum(votes == votes[:, [voter]] for voter in range(votes.shape[1]))
    winners = votes[np.arange(len(votes)), np.argmax(support, axis=1)]
    return winners, 2 * np.max(support, axis=1) > votes.shape[1]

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

    def support(self, spectra: Mapping[int, Floats]) -> Floats:
        """One row a spectrum, one column a class: the mean of the voters' shares."""
        shares: Floats = np.mean([voter.step.support(spectra[voter.mode]) for voter in self.voters], axis=0)
        return shares


def margins(support: Floats, named: Indices) -> Floats:
    """By how much the named class leads the best other one: 1 where it has no rival, and 0 in a tie."""
    is_named = np.arange(support.shape[1]) == named[:, None]
    own, rival = support[is_named], np.where(is_named, 0, support).max(axis=1)
    lead: Floats = (own - rival) / np.maximum(own + rival, 1e-300)
    return lead


def tally(votes: Indices) -> tuple[Indices, Mask]:
    """Each row's commonest vote (the earliest among equals), and whether more than half gave it."""
    support = sum(votes == votes[:, [voter]] for voter in range(votes.shape[1]))
    winners = votes[np.arange(len(votes)), np.argmax(support, axis=1)]
    return winners, 2 * np.max(support, axis=1) > votes.shape[1]

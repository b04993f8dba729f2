"""From candidates that score classes to the panel that is saved."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import sqrt

import numpy as np

from nirfield_models.arrays import Floats, Indices, Mask
from nirfield_models.auto.blend import blend_weights, blended
from nirfield_models.auto.candidates import Candidate
from nirfield_models.auto.leaderboard import Entry, Windows
from nirfield_models.frozen.blends import Highest
from nirfield_models.frozen.panel import Voter, tally
from nirfield_models.frozen.steps import Chain

#: The best single candidates of each mode that may sit on a panel, beside its average.
_SINGLE_VOTERS = 2


@dataclass(frozen=True, eq=False)
class Contender:
    """A panel that could be saved, and how it did out of fold."""

    name: str
    voters: tuple[Voter, ...]
    #: One row a judged measurement, one column a voter.
    votes: Indices
    truth: Indices
    #: The Brier score, which tells equally accurate contenders apart. Infinite for one that only votes.
    loss: float = np.inf
    windows: Windows = ()
    #: The contenders that it is made of.
    members: tuple["Contender", ...] = ()

    @cached_property
    def hits(self) -> Mask:
        named, majority = tally(self.votes)
        hits: Mask = majority & (named == self.truth)
        return hits

    @property
    def modes(self) -> set[int]:
        return {voter.mode for voter in self.voters}

    @property
    def rank(self) -> tuple[int, int, float]:
        return -int(self.hits.sum()), len(self.modes), self.loss

    def entry(self, chosen: bool) -> Entry:
        mode = self.voters[0].mode if len(self.modes) == 1 else None
        return Entry(self.name, float(self.hits.mean()), chosen, self.windows, mode)

    def includes(self, other: "Contender") -> bool:
        return other is self or any(member.includes(other) for member in self.members)


def mode_contenders(
    candidates: Sequence[Candidate], truth: Indices, mode: int, points: int
) -> list[Contender]:
    """One mode's average, and then each of its candidates alone. They give probabilities."""
    probabilities = np.array([candidate.predictions for candidate in candidates])
    steps = [candidate.step for candidate in candidates]
    errors = (probabilities - np.eye(probabilities.shape[2])[truth]).reshape(len(candidates), -1)

    def contender(name: str, weights: Floats, members: tuple[Contender, ...] = ()) -> Contender:
        used = weights > 0
        voter = Voter(name, mode, Chain((blended(steps, weights, points), Highest())))
        votes = np.tensordot(weights[used], probabilities[used], 1).argmax(axis=1, keepdims=True)
        return Contender(
            name,
            (voter,),
            votes,
            truth,
            float(np.square(weights[used] @ errors[used]).sum()),
            members=members,
        )

    alone = [
        contender(c.name, weights) for c, weights in zip(candidates, np.eye(len(candidates)), strict=True)
    ]

    weights = blend_weights(errors)
    members = tuple(alone[index] for index in np.flatnonzero(weights))
    return [contender(f"average of {len(members)}", weights, members) if members[1:] else members[0], *alone]


def fusions(by_mode: Sequence[Sequence[Contender]]) -> Iterator[Contender]:
    """Votes across modes: of any three among each mode's best, and of all the modes' averages."""
    pool = dict.fromkeys(
        contender
        for average, *alone in by_mode
        for contender in (average, *sorted(alone, key=lambda single: single.rank)[:_SINGLE_VOTERS])
    )
    averages = sorted((contenders[0] for contenders in by_mode), key=lambda average: average.rank)
    larger = [tuple(averages[:size]) for size in range(5, len(averages) + 1, 2)]
    for members in (*combinations(sorted(pool, key=lambda member: member.rank), 3), *larger):
        voters = tuple(voter for member in members for voter in member.voters)
        if (modes := len({voter.mode for voter in voters})) > 1:
            votes = np.hstack([member.votes for member in members])
            yield Contender(
                f"vote of {len(voters)} in {modes} modes", voters, votes, members[0].truth, members=members
            )


def winner(averages: Sequence[Contender], challengers: Sequence[Contender]) -> Contender:
    """The best mode's average, unless a challenger's lead exceeds its standard error.

    The best of many challengers is a little ahead by luck, and a further mode costs the operator a scan.
    """
    holder = min(averages, key=lambda average: average.rank)

    def clearly_better(challenger: Contender) -> bool:
        gain = int(challenger.hits.sum() - holder.hits.sum())
        return gain > sqrt(np.count_nonzero(challenger.hits != holder.hits))

    return min([holder, *filter(clearly_better, challengers)], key=lambda contender: contender.rank)

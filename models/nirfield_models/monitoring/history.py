"""A head's results over time, beside the known answers: the points of its control chart."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from nirfield_models.arrays import Array, Floats, Indices
from nirfield_models.frozen.head import Head
from nirfield_models.frozen.results import Result
from nirfield_models.monitoring.health import ACTION_LIMIT, Health, health, promised_error

#: So many of the latest samples say how a head does now.
LATEST = 20


class Day(NamedTuple):
    """The figures are of the samples that were `answered`. `right` is the share named rightly, or covered."""

    day: str
    samples: int
    answered: int
    right: float | None
    bias: float | None
    rmsep: float | None
    holds: bool | None


@dataclass(frozen=True, eq=False)
class History:
    """Oldest first. A result's day is empty if it has none."""

    head: Head
    results: Sequence[Result]
    truth: Array
    days: Array

    @classmethod
    def by_date(cls, head: Head, results: Sequence[Result], truth: Array, days: Mapping[str, str]) -> Self:
        """`days` are by sample. Unless all are ISO dates, or all numbers, they keep the order given."""
        own = [days.get(result.sample, "") for result in results]
        in_order = list(dict.fromkeys(["", *own]))
        for key in (date.fromisoformat, float):
            with suppress(ValueError):
                in_order[1:] = sorted(in_order[1:], key=key)
        place = {day: number for number, day in enumerate(in_order)}
        rows = np.argsort([place[day] for day in own], kind="stable")
        return cls(head, results, truth, np.array(own, str)).take(rows)

    def take(self, rows: Indices) -> Self:
        results = [self.results[row] for row in rows.tolist()]
        return replace(self, results=results, truth=self.truth[rows], days=self.days[rows])

    @cached_property
    def health(self) -> Health:
        """On all samples or, where a good past would hide that it fails now, on the latest."""
        everything = self._health_of(len(self.results))
        dated = everything.holds and any(self.days) and everything.samples >= 2 * LATEST
        return self.latest if dated and self.latest.holds is False else everything

    @cached_property
    def latest(self) -> Health:
        return self._health_of(LATEST)

    def _health_of(self, count: int) -> Health:
        """On the last so many samples. One that was measured again counts once, with its last result."""
        last = {result.sample: row for row, result in enumerate(self.results)}
        own = self.take(np.array(sorted(last.values())[-count:], np.intp))
        return health(self.head, own.results, own.truth)

    @property
    def by_day(self) -> list[Day]:
        days = filter(None, dict.fromkeys(self.days.tolist()))
        return [self.take(np.flatnonzero(self.days == day))._as_day(day) for day in days]

    def _as_day(self, day: str) -> Day:
        answered = np.array([result.trusted for result in self.results])
        right = bias = rmsep = None
        if answered.any():
            right = float(self.right[answered].mean())
        if answered.any() and not self.head.classes:
            bias, rmsep = float(np.nanmean(self.errors)), float(np.sqrt(np.nanmean(self.errors**2)))
        return Day(
            day, len(answered), int(answered.sum()), right, bias, rmsep, self._health_of(len(answered)).holds
        )

    @cached_property
    def right(self) -> Array:
        """For each result, whether it gave the known class, or an interval that holds the known value."""
        return np.array(
            [
                r.label == truth if r.low is None or r.high is None else r.low <= truth <= r.high
                for r, truth in zip(self.results, self.truth.tolist(), strict=True)
            ],
            bool,
        )

    @cached_property
    def errors(self) -> Floats:
        """For a quantity, NIR minus lab. NaN where no value was given."""
        errors: Floats = np.array([result.value for result in self.results], float) - self.truth
        return errors

    @property
    def past_action_limit(self) -> bool:
        """Two of the last three values are, and their intervals miss."""
        if self.head.classes or not self.results:
            return False
        past = (np.abs(self.errors) > ACTION_LIMIT * promised_error(self.head.promised)) & ~self.right
        return bool(past[np.isfinite(self.errors)][-3:].sum() >= 2)

"""Which checks a review, a report or an export is about."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from nirfield.errors import NirfieldError
from nirfield.project.check_records import StoredCheck, StoredResult
from nirfield_models.words import some_of


@dataclass(frozen=True, kw_only=True)
class CheckFilter:
    #: Both days are included. A check's day is the one where it was made.
    first_day: date | None = None
    last_day: date | None = None
    operator: str | None = None
    #: Only checks whose verdict stands and is not a pass.
    failures: bool = False
    samples: tuple[str, ...] = ()
    #: Of the results for one id and target, only the last in those days and by that operator.
    latest: bool = False

    def keep(self, checks: Sequence[StoredCheck]) -> list[StoredResult]:
        """`checks` are those of the days, oldest first."""
        operator = self.operator and self.operator.casefold()
        results = [
            r
            for check in checks
            if not operator or check.operator.casefold() == operator
            for r in check.results
        ]
        results = [result for result in results if not self.samples or result.sample in self.samples]
        if self.latest:
            last = {(result.sample, result.target): result for result in results}
            results = [result for result in results if last[result.sample, result.target] is result]
        return [result for result in results if not self.failures or _failed(result.check)]

    def __str__(self) -> str:
        """Empty if it keeps everything."""
        if self.first_day == self.last_day:
            days = f"{self.first_day or ''}"
        else:
            ends = {"from": self.first_day, "to": self.last_day}
            days = " ".join(f"{word} {day}" for word, day in ends.items() if day)
        parts = (
            days,
            self.operator and f"operator {self.operator}",
            self.samples and f"sample {some_of(self.samples)}",
            self.latest and "the last of each sample",
            self.failures and "only those that did not pass",
        )
        return "; ".join(str(part) for part in parts if part)


def parse_days(text: str, today: date) -> tuple[date | None, date | None]:
    """One day, or FIRST:LAST with either end open. A day is `today`, `yesterday` or such as 2027-01-31."""

    def day(word: str) -> date | None:
        named = {"": None, "today": today, "yesterday": date.fromordinal(today.toordinal() - 1)}
        try:
            return named[word] if word in named else date.fromisoformat(word)
        except ValueError:
            raise NirfieldError(f"'{word}' is not a day. Write today, yesterday or {today}.") from None

    start, colon, end = (part.strip() for part in text.casefold().partition(":"))
    first, last = day(start), day(end if colon else start)
    if first and last and first > last:
        raise NirfieldError(f"{first} is after {last}. Write the earlier day first.")
    return first, last


def _failed(check: StoredCheck) -> bool:
    return check.status != "ok" and check.superseded_by is None

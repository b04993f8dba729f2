"""What happened at the bench besides scans: warm-ups, plans and instrument checks."""

import json
from dataclasses import asdict, dataclass
from datetime import datetime
from sqlite3 import Row
from typing import Any, Literal

from nirfield.project.database import Database, insert
from nirfield.project.records import InstrumentCheck

EntryKind = Literal["warm-up started", "warm-up skipped", "plan", "instrument check", "notes"]


@dataclass(frozen=True)
class Entry:
    instrument: str
    details: dict[str, Any]
    operator: str
    time: datetime


class Journal:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, kind: EntryKind, instrument: str, time: datetime, **details: object) -> None:
        row = {"kind": kind, "instrument": instrument, "details": json.dumps(details)}
        with self._database.writing() as sql:
            insert(sql, "journal", {**row, **self._database.signature(time)})

    def entries(self, kind: EntryKind, instrument: str | None = None, limit: int = -1) -> list[Entry]:
        """Newest first."""
        with self._database.reading() as sql:
            rows = sql.execute(
                "SELECT instrument, details, operator, time FROM journal "
                "WHERE kind = ? AND instrument = coalesce(?, instrument) "
                "ORDER BY julianday(time) DESC, id DESC LIMIT ?",
                (kind, instrument, limit),
            )
            return list(map(entry, rows))

    def last(self, kind: EntryKind, instrument: str | None = None) -> Entry | None:
        return next(iter(self.entries(kind, instrument, limit=1)), None)

    def checked_today(self, instrument: str) -> bool:
        last = self.last("instrument check", instrument)
        return last is not None and last.time.astimezone().date() == datetime.now().astimezone().date()

    def add_instrument_check(self, check: InstrumentCheck) -> None:
        details = asdict(check)
        del details["operator"]
        self.add("instrument check", **details, passed=check.passed)

    def last_instrument_check(self, instrument: str) -> InstrumentCheck | None:
        last = self.last("instrument check", instrument)
        return instrument_check(last) if last else None

    def instrument_checks(self, instrument: str | None = None) -> list[InstrumentCheck]:
        """Newest first."""
        return list(map(instrument_check, self.entries("instrument check", instrument)))


def entry(row: Row) -> Entry:
    time = datetime.fromisoformat(row["time"])
    return Entry(row["instrument"], json.loads(row["details"]), row["operator"], time)


def instrument_check(entry: Entry) -> InstrumentCheck:
    details = {**entry.details, "scan_ids": tuple(entry.details["scan_ids"])}
    del details["passed"]
    return InstrumentCheck(instrument=entry.instrument, operator=entry.operator, time=entry.time, **details)

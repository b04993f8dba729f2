"""Checks, each linked to its scans and its model, and what people later confirm of them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from datetime import date, datetime
from functools import cache
from sqlite3 import Connection
from typing import Any

from nirfield.project.check_records import InstrumentState, Notes, StoredCheck, StoredResult
from nirfield.project.database import Database, ProjectError, insert
from nirfield.project.filters import CheckFilter
from nirfield.project.journal import Journal, entry, instrument_check
from nirfield.project.records import InstrumentCheck, StoredScan
from nirfield.project.samples import current_facts, ensure_sample, lab_values, spellings
from nirfield_models.frozen.results import NOT_JUDGED
from nirfield_models.words import some_of

#: Each further portion that was judged. One whose scans were unusable settles nothing.
FURTHER_PORTIONS = f"""
    SELECT id, first_portion FROM checks AS further WHERE first_portion IS NOT NULL AND NOT EXISTS (
        SELECT 1 FROM results WHERE "check" = further.id AND json_extract(answer, '$.status') IN {NOT_JUDGED}
    )
"""
_SELECT = f"""
    SELECT checks.*, name, (
        SELECT min(id) FROM ({FURTHER_PORTIONS}) WHERE first_portion = checks.id
    ) AS superseded_by, (
        SELECT json_group_object(target, label) FROM current_confirmations
        WHERE "check" = coalesce(checks.first_portion, checks.id)
    ) AS confirmed
    FROM checks JOIN samples ON samples.id = checks.sample
"""
_KNOWN = """
    WHERE model_checksum = ? AND (
        checks.sample IN (
            SELECT sample FROM current_facts WHERE name = ? COLLATE NOCASE AND value GLOB '*[0-9]*'
        )
        OR coalesce(first_portion, checks.id) IN (
            SELECT "check" FROM current_confirmations WHERE target = ? COLLATE NOCASE
        )
    ) ORDER BY checks.id DESC LIMIT ?
"""
_SCANS = """
    SELECT scans.id, warmed_up, reference_kind, reference_scans.time AS reference_time
    FROM check_scans JOIN scans ON scans.id = scan LEFT JOIN reference_scans ON reference_scans.id = reference
    WHERE "check" = ? ORDER BY scan
"""
_LAST_INSTRUMENT_CHECK = """
    SELECT id FROM journal WHERE kind = 'instrument check' AND instrument = ?
    ORDER BY julianday(time) DESC, id DESC
"""


class Checks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self,
        answers: Sequence[Mapping[str, Any]],
        scans: Sequence[StoredScan],
        *,
        model_name: str,
        model_checksum: str,
        claim: str | None = None,
        first_portion: StoredCheck | None = None,
        override: str = "",
        alarm: str = "",
    ) -> StoredCheck:
        """Store what a model said of `scans`, one answer a target, at the time of the last scan.

        The check takes the `notes` in force and its instrument's last check. A lot that the sample has on
        record goes before the one in the notes.
        """
        last, notes = scans[-1], self.notes()
        scan_ids = {scan.id for scan in scans}.union(first_portion.scan_ids if first_portion else ())
        with self._database.writing() as sql:
            if first_portion and not _get(sql, first_portion.id).awaits_portion:
                raise ProjectError(f"Check {first_portion.id} is final, and takes no further portion.")
            sample_id = ensure_sample(sql, last.sample)
            checked = sql.execute(_LAST_INSTRUMENT_CHECK, (last.instrument,)).fetchone()
            row = {
                "sample": sample_id,
                "claim": claim,
                "first_portion": first_portion and first_portion.id,
                "model_name": model_name,
                "model_checksum": model_checksum,
                "alarm": alarm,
                **asdict(notes),
                "lot": current_facts(sql, sample_id).get("lot", notes.lot),
                "instrument": last.instrument,
                "simulated": any(scan.simulated for scan in scans),
                "instrument_check": checked and checked["id"],
                "override": override,
                "operator": self._database.operator,
                "time": last.time,
            }
            check_id = insert(sql, "checks", row)
            for answer in answers:
                insert(sql, "results", {"check": check_id, "answer": json.dumps(dict(answer))})
            sql.executemany("INSERT INTO check_scans VALUES (?, ?)", [(check_id, scan) for scan in scan_ids])
            return _get(sql, check_id)

    def get(self, check_id: int) -> StoredCheck:
        with self._database.reading() as sql:
            return _get(sql, check_id)

    def all(self) -> list[StoredCheck]:
        """Oldest first."""
        return self.within(None, None)

    def within(self, first_day: date | None, last_day: date | None) -> list[StoredCheck]:
        """Oldest first. Both days are included, and None leaves that end open."""
        clauses = "WHERE substr(time, 1, 10) BETWEEN ? AND ? ORDER BY julianday(time), checks.id"
        return self._select(clauses, str(first_day or date.min), str(last_day or date.max))

    def count(self) -> int:
        with self._database.reading() as sql:
            return int(sql.execute("SELECT count(*) FROM checks").fetchone()[0])

    def recent(self, limit: int = 20, model_checksum: str | None = None) -> list[StoredCheck]:
        """The last that were stored, newest first."""
        clauses = "WHERE model_checksum = coalesce(?, model_checksum) ORDER BY checks.id DESC LIMIT ?"
        return self._select(clauses, model_checksum, limit)

    def after(self, check_id: int, limit: int, model_checksum: str) -> list[StoredCheck]:
        """The next that were stored, oldest first."""
        clauses = "WHERE checks.id > ? AND model_checksum = ? ORDER BY checks.id LIMIT ?"
        return self._select(clauses, check_id, model_checksum, limit)

    def recent_known(self, limit: int, model_checksum: str, target: str) -> list[StoredCheck]:
        """Like `recent`, of those that are confirmed or whose sample has a value for `target`."""
        return self._select(_KNOWN, model_checksum, target, target, limit)

    def of_sample(self, sample: str) -> list[StoredCheck]:
        """Oldest first."""
        return self._select("WHERE name = ? ORDER BY julianday(time), checks.id", sample)

    def awaiting_portion(self, sample: str, model_checksum: str, claim: str | None) -> StoredCheck | None:
        """Today's inconclusive check that another of this sample, model and claim would complete."""
        judged = [
            check
            for check in self.of_sample(sample)
            if (check.model_checksum, check.claim) == (model_checksum, claim)
            and check.status not in NOT_JUDGED
        ]
        today = datetime.now().astimezone().date()
        if judged and judged[-1].awaits_portion and judged[-1].time.astimezone().date() == today:
            return judged[-1]
        return None

    def judged_samples(self, model_checksum: str) -> set[str]:
        """The ids to which this model has given a final verdict."""
        return {
            check.sample
            for check in self.recent(-1, model_checksum)
            if check.status not in NOT_JUDGED and not (check.awaits_portion or check.awaits_other_claim)
        }

    def confirm(self, labels: Mapping[int, str], *, target: str | None = None, reason: str = "") -> None:
        """Record what checked samples really were, by check number, so that they train that class.

        An empty label withdraws a confirmation. `target` defaults to the class that the check judged.
        """
        with self._database.writing() as sql:
            names = spellings(sql)
            for check_id, label in labels.items():
                check = _get(sql, check_id)
                name = target or check.class_target
                row = {
                    "check": check.first_portion or check.id,
                    "target": names.get(name.casefold(), name),
                    "label": label.strip(),
                    "reason": reason,
                }
                insert(sql, "confirmations", {**row, **self._database.signature()})

    def notes(self) -> Notes:
        """What new checks are stored with, until it is changed."""
        last = Journal(self._database).last("notes")
        return Notes(**last.details) if last else Notes()

    def change_notes(self, **texts: str | None) -> Notes:
        """Set the `place`, `lot` or `comment`. None leaves one as it is."""
        before = self.notes()
        notes = replace(before, **{name: text.strip() for name, text in texts.items() if text is not None})
        if notes != before:
            Journal(self._database).add("notes", "", datetime.now().astimezone(), **asdict(notes))
        return notes

    def _select(self, clauses: str, *parameters: object) -> list[StoredCheck]:
        with self._database.reading() as sql:
            return _select(sql, clauses, *parameters)


class Results:
    """The checks' results, one for each target, oldest first."""

    def __init__(self, checks: Checks) -> None:
        self._checks = checks

    def all(self) -> list[StoredResult]:
        return [result for check in self._checks.all() for result in check.results]

    def of_sample(self, sample: str) -> list[StoredResult]:
        return [result for check in self._checks.of_sample(sample) for result in check.results]

    def select(self, wanted: CheckFilter) -> list[StoredResult]:
        if missing := [sample for sample in wanted.samples if not self._checks.of_sample(sample)]:
            recent = some_of(dict.fromkeys(check.sample for check in self._checks.recent(5))) or "nothing"
            raise ProjectError(f"The project holds no result for {some_of(missing)}. Last checked: {recent}.")
        return wanted.keep(self._checks.within(wanted.first_day, wanted.last_day))


def _get(sql: Connection, check_id: int) -> StoredCheck:
    found = _select(sql, "WHERE checks.id = ?", check_id)
    if not found:
        raise ProjectError(f"The project has no check {check_id}.")
    return found[0]


def _select(sql: Connection, clauses: str, *parameters: object) -> list[StoredCheck]:
    @cache
    def instrument_check_of(entry_id: int | None) -> InstrumentCheck | None:
        row = sql.execute("SELECT * FROM journal WHERE id = ?", (entry_id,)).fetchone()
        return instrument_check(entry(row)) if row else None

    checks = []
    for row in sql.execute(f"{_SELECT} {clauses}", parameters):
        scans = sql.execute(_SCANS, (row["id"],)).fetchall()
        answers = sql.execute('SELECT answer FROM results WHERE "check" = ? ORDER BY id', (row["id"],))
        references = [datetime.fromisoformat(s["reference_time"]) for s in scans if s["reference_time"]]
        state = InstrumentState(
            warmed_up=all(scan["warmed_up"] for scan in scans),
            reference_kind=scans[-1]["reference_kind"],
            reference_time=min(references, default=None),
            instrument_check=instrument_check_of(row["instrument_check"]),
            override=row["override"],
        )
        checks.append(
            StoredCheck(
                id=row["id"],
                sample=row["name"],
                claim=row["claim"],
                answers=tuple(json.loads(answer) for (answer,) in answers),
                scan_ids=tuple(scan["id"] for scan in scans),
                first_portion=row["first_portion"],
                superseded_by=row["superseded_by"],
                model_name=row["model_name"],
                model_checksum=row["model_checksum"],
                alarm=row["alarm"],
                notes=Notes(row["place"], row["lot"], row["comment"]),
                instrument=row["instrument"],
                instrument_state=state,
                simulated=bool(row["simulated"]),
                operator=row["operator"],
                time=datetime.fromisoformat(row["time"]),
                confirmed=json.loads(row["confirmed"]),
                lab_values=lab_values(current_facts(sql, row["sample"])),
            )
        )
    return checks

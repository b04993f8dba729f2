"""All that another project holds, with its history, added to this one."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping
from sqlite3 import Connection, Row
from typing import Any, Literal

from nirfield.project.database import insert
from nirfield.project.outcome import Decisions, Imported
from nirfield.project.samples import add_fact, ensure_sample, find_sample, same_value, spellings
from nirfield_models.progress import track

_SIGNATURE = ("operator", "time")


class Merge:
    """Copies the rows that `sql` lacks from `other`, table by table, renumbering what they refer to."""

    def __init__(
        self,
        sql: Connection,
        other: Connection,
        signature: Mapping[str, str],
        decisions: Decisions,
        outcome: Imported,
    ) -> None:
        self._sql, self._other, self._signature = sql, other, signature
        self._decisions, self._outcome = decisions, outcome
        #: By table, the row here for each row there.
        self._ids: dict[str, dict[int | None, int | None]] = defaultdict(lambda: {None: None})

    def run(self, source: str) -> None:
        for sample in self._other.execute("SELECT * FROM samples").fetchall():
            self._ids["samples"][sample["id"]] = ensure_sample(self._sql, self._id_for(sample))
        self._add_facts()
        self._outcome.listed += len(self._copy("sample_list", ("sample",)))
        self._copy("axes", ("points", "unit", "quantity"))
        self._copy("reference_scans", ("serial", "configuration", "mode", "time", "counts"))
        self._add_scans(source)
        self._copy("rulings", ("scan", "excluded", *_SIGNATURE))
        # The notes in force there are not those here. Each check has its own.
        self._copy("journal", ("kind", "instrument", *_SIGNATURE), "kind != 'notes'")
        self._add_checks()
        self._copy("confirmations", ("check", "target", "label", *_SIGNATURE))

    def _id_for(self, sample: Row) -> str:
        query = "SELECT mode, instrument, digest FROM scans WHERE sample = ? AND purpose = 'study'"
        incoming = set(map(tuple, self._other.execute(query, (sample["id"],))))

        def standing(name: str) -> Literal["free", "same", "other"]:
            held = set(map(tuple, self._sql.execute(query, (find_sample(self._sql, name),))))
            if held & incoming:
                return "same"
            return "other" if {scan[:2] for scan in held} & {scan[:2] for scan in incoming} else "free"

        name = self._decisions.id_for(sample["name"], standing)
        if name != sample["name"] and find_sample(self._sql, name) is None:
            self._outcome.separated.append(name)
        return name

    def _add_facts(self) -> None:
        names = spellings(self._sql)
        histories: dict[tuple[Any, str], list[Row]] = defaultdict(list)
        for fact in self._other.execute("SELECT * FROM facts ORDER BY id"):
            name = names.setdefault(fact["name"].casefold(), fact["name"])
            histories[self._ids["samples"][fact["sample"]], name].append(fact)
        for (sample_id, name), incoming in histories.items():
            self._add_history(sample_id, name, incoming)

    def _add_history(self, sample_id: int, name: str, incoming: list[Row]) -> None:
        """Of two values, the one stands that was recorded as a correction of the other."""
        query = "SELECT value, operator, time FROM facts WHERE sample = ? AND name = ? ORDER BY id"
        held = list(map(tuple, self._sql.execute(query, (sample_id, name))))
        new = [fact for fact in incoming if (fact["value"], fact["operator"], fact["time"]) not in held]
        if not new:
            return
        wanted = incoming[-1]["value"]
        if held and not self._decisions.overwrite and not same_value(name, ours := held[-1][0], wanted):
            if any(same_value(name, value, wanted) for value, *_ in held):
                wanted = ours
            elif ours and not any(same_value(name, fact["value"], ours) for fact in incoming):
                (sample,) = self._sql.execute(
                    "SELECT name FROM samples WHERE id = ?", (sample_id,)
                ).fetchone()
                self._decisions.conflicts.append(f"{name} of '{sample}' is '{ours}', not '{wanted}'")
        for fact in new:
            signature = {column: fact[column] for column in _SIGNATURE}
            add_fact(self._sql, sample_id, name, fact["value"], fact["reason"], signature)
        if new[-1]["value"] != wanted:
            add_fact(self._sql, sample_id, name, wanted, "kept on import", self._signature)
        self._outcome.values += 1

    def _add_scans(self, source: str) -> None:
        new = self._copy("scans", ("sample", "mode", "time", "digest"), source=source)
        for scan_id in track(new, len(new), "Importing"):
            row = self._other.execute("SELECT * FROM readings WHERE scan = ?", (scan_id,)).fetchone()
            insert(self._sql, "readings", {**row, "scan": self._ids["scans"][scan_id]})
        self._outcome.scans += len(new)
        self._outcome.repeats += len(self._ids["scans"]) - 1 - len(new)

    def _add_checks(self) -> None:
        new = self._copy("checks", ("sample", "model_checksum", *_SIGNATURE))
        for check_id in new:
            for table in ("results", "check_scans"):
                links = self._links(table)
                for row in self._other.execute(f'SELECT * FROM {table} WHERE "check" = ?', (check_id,)):
                    insert(self._sql, table, self._renumbered(row, links))
        self._outcome.checks += len(new)

    def _copy(self, table: str, identity: tuple[str, ...], where: str = "1", source: str = "") -> list[int]:
        """The ids, in the other project, of the rows that no row here equalled in its `identity`."""
        held: dict[tuple[object, ...], list[int]] = defaultdict(list)
        columns = '", "'.join(identity)
        for row_id, *key in self._sql.execute(f'SELECT id, "{columns}" FROM {table} ORDER BY id'):
            held[tuple(key)].append(row_id)
        links, seen, new = self._links(table), Counter[tuple[object, ...]](), []
        for row in self._other.execute(f"SELECT * FROM {table} WHERE {where} ORDER BY id"):
            cells = self._renumbered(row, links)
            same = tuple(cells[column] for column in identity)
            # Replicates may be equal to the bit, so equal rows are counted and not just looked up.
            if seen[same] == len(held[same]):
                if source:
                    cells["source"] = cells["source"] or source
                held[same].append(insert(self._sql, table, cells))
                new.append(row["id"])
            self._ids[table][row["id"]] = held[same][seen[same]]
            seen[same] += 1
        return new

    def _links(self, table: str) -> dict[str, str]:
        """Each column that refers to a row, with that row's table."""
        return {key["from"]: key["table"] for key in self._sql.execute(f"PRAGMA foreign_key_list({table})")}

    def _renumbered(self, row: Row, links: Mapping[str, str]) -> dict[str, Any]:
        cells = {**row, **{column: self._ids[table][row[column]] for column, table in links.items()}}
        cells.pop("id", None)
        if "details" in cells and "scan_ids" in (details := json.loads(cells["details"])):
            scan_ids = [self._ids["scans"][scan_id] for scan_id in details["scan_ids"]]
            cells["details"] = json.dumps({**details, "scan_ids": scan_ids})
        return cells

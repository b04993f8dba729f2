"""Spectra, sample lists, lab values and other projects, all in one transaction."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from sqlite3 import Connection
from typing import Literal, NamedTuple

from nirfield.errors import SheetOfFiles
from nirfield.project.database import Database, ProjectError, insert, pack
from nirfield.project.merging import Merge
from nirfield.project.outcome import Decisions, Imported
from nirfield.project.samples import (
    SCAN_COLUMNS,
    add_fact,
    as_number,
    ensure_sample,
    find_sample,
    lab_values,
    same_value,
    spellings,
)
from nirfield.project.scans import digest, ensure_axis
from nirfield_drivers.table import SpectraTable
from nirfield_models.progress import track

#: A table without spectra, as its columns. `sample` is one of them.
Sheet = Mapping[str, Sequence[str]]

#: What tells a table of exported results, or of predictions.
_RESULT_COLUMNS = ({"status", "nearest"}, {"status", "estimate"}, {"status", "model_checksum"})
#: So many headings that are numbers make an axis.
_AXIS_POINTS = 5
_UNCONFIRMED = """
    SELECT 1 FROM checks WHERE sample = ? AND first_portion IS NULL
    AND NOT EXISTS (SELECT 1 FROM current_confirmations WHERE "check" = checks.id)
"""


class _Scan(NamedTuple):
    #: The axis, the mode and the instrument.
    setup: tuple[object, ...]
    replicate: str
    digest: bytes


def import_data(
    database: Database,
    tables: Sequence[SpectraTable],
    sheets: Sequence[Sheet],
    projects: Sequence[Database],
    as_list: bool,
    decisions: Decisions,
    dry_run: bool,
) -> Imported:
    signature, outcome = database.signature(), Imported()
    with database.writing() as sql:
        (last_before,) = sql.execute("SELECT coalesce(max(id), 0) FROM scans").fetchone()
        for project in projects:
            with project.reading() as other:
                Merge(sql, other, signature, decisions, outcome).run(str(project.path))
        work = _Import(sql, signature, decisions, outcome)
        work.add_tables(tables)
        for sheet in sheets:
            work.add_sheet(sheet, as_list)
        decisions.settle()
        outcome.identical = _identical(sql, last_before)
        if dry_run:
            sql.rollback()
    return outcome


class _Import:
    def __init__(
        self, sql: Connection, signature: Mapping[str, str], decisions: Decisions, outcome: Imported
    ) -> None:
        self._sql, self._signature, self._decisions, self._outcome = sql, signature, decisions, outcome
        self._names = spellings(sql)

    def add_tables(self, tables: Sequence[SpectraTable]) -> None:
        # Columns are the sample's or the scan's by what all tables say of an id, so that is settled first.
        digests = [list(map(digest, table.values)) for table in tables]
        pending: dict[str, set[_Scan]] = defaultdict(set)
        tables = [self._with_own_ids(*pair, pending) for pair in zip(tables, digests, strict=True)]
        if self._decisions.ids_in_use:
            self._decisions.settle()
        facts, varying = _by_sample([table.columns for table in tables])
        _refuse({cell: values for cell, values in varying.items() if cell[1] in ("label", "set")})
        ids = {sample: ensure_sample(self._sql, sample) for sample in facts}
        for table, its_digests in track(zip(tables, digests, strict=True), len(tables), "Importing"):
            self._add_scans(table, its_digests, ids, varying)
        for sample, known in facts.items():
            self._add_facts(sample, ids[sample], known)

    def _with_own_ids(
        self, table: SpectraTable, digests: Sequence[bytes], pending: dict[str, set[_Scan]]
    ) -> SpectraTable:
        """`pending` has the scans of the tables before, and gains those of this one."""
        axis = ensure_axis(self._sql, table.axis, table.unit, table.quantity)
        stated = (table.columns.get(name, [""] * len(table)) for name in ("mode", "instrument", "replicate"))
        incoming: dict[str, set[_Scan]] = defaultdict(set)
        for sample, mode, instrument, replicate, spectrum in zip(
            table.columns["sample"], *stated, digests, strict=True
        ):
            incoming[sample].add(_Scan((axis, mode, instrument), replicate, spectrum))
        names = {}
        for sample, scans in incoming.items():
            names[sample] = name = self._decisions.id_for(sample, partial(self._standing, scans, pending))
            if name != sample and name not in pending and find_sample(self._sql, name) is None:
                self._outcome.separated.append(name)
            pending[name] |= scans
        return replace(
            table, columns={**table.columns, "sample": [names[s] for s in table.columns["sample"]]}
        )

    def _standing(
        self, scans: set[_Scan], pending: Mapping[str, set[_Scan]], name: str
    ) -> Literal["free", "same", "other"]:
        """Scans belong with an id's own if they repeat one, or differ in set-up or in a stated replicate."""
        rows = self._sql.execute(
            "SELECT axis, mode, instrument, replicate, digest FROM samples CROSS JOIN scans "
            "ON sample = samples.id WHERE name = ? AND purpose = 'study'",
            (name,),
        )
        held = {_Scan(tuple(row[:3]), str(row[3]), row[4]) for row in rows} | pending.get(name, set())
        if {scan.digest for scan in scans} & {scan.digest for scan in held}:
            return "same"
        taken = {(scan.setup, number) for scan in held for number in ("", scan.replicate or "1")}
        return "other" if any((scan.setup, scan.replicate) in taken for scan in scans) else "free"

    def add_sheet(self, sheet: Sheet, as_list: bool) -> None:
        if "sample" not in sheet:
            raise SheetOfFiles("A table that lists files describes their scans.")
        if any({name.casefold() for name in sheet} >= telling for telling in _RESULT_COLUMNS):
            raise ProjectError(
                "Nothing was imported: this table holds a model's answers, which would pass for labels and "
                "lab values and be trained on. Import a table of only the ids and what the lab found."
            )
        if sum(as_number(name) is not None for name in sheet) >= _AXIS_POINTS:
            raise ProjectError(
                "Nothing was imported: this table has wavelengths as headings, so it holds spectra and not "
                "lab values."
            )
        facts, varying = _by_sample([sheet])
        _refuse(varying)
        as_list = as_list or self._is_sample_list(facts)
        for sample, known in facts.items():
            sample_id = ensure_sample(self._sql, sample) if as_list else find_sample(self._sql, sample)
            if sample_id is None:
                self._outcome.unmatched.append(sample)
                continue
            self._add_facts(sample, sample_id, known)
            if as_list:
                listing = "INSERT OR IGNORE INTO sample_list (sample) VALUES (?)"
                self._outcome.listed += self._sql.execute(listing, (sample_id,)).rowcount
        if self._outcome.unmatched:
            from nirfield_drivers.formats import spelling_hint  # Opening a project needs no readers.

            names = (name for (name,) in self._sql.execute("SELECT name FROM samples"))
            self._outcome.spelling_hint = spelling_hint(self._outcome.unmatched, names)

    def _is_sample_list(self, facts: Mapping[str, Mapping[str, str]]) -> bool:
        """Lab values are numbers, and arrive after the scans."""
        has_scans = self._sql.execute("SELECT 1 FROM scans").fetchone()
        return not (has_scans and any(map(lab_values, facts.values())))

    def _add_scans(
        self,
        table: SpectraTable,
        digests: Sequence[bytes],
        ids: Mapping[str, int],
        varying: Mapping[tuple[str, str], object],
    ) -> None:
        sql, axis = self._sql, ensure_axis(self._sql, table.axis, table.unit, table.quantity)
        # Real files hold replicates that are equal to the bit, so repeats are counted and not just looked up.
        seen = Counter[tuple[int, str, bytes]]()
        for row, values in enumerate(track(table.values, len(table), "Importing")):
            cells = {name: column[row] for name, column in table.columns.items()}
            sample = cells["sample"]
            key = ids[sample], cells.get("mode", ""), digests[row]
            held = sql.execute("SELECT replicate, digest FROM scans WHERE sample = ? AND mode = ?", key[:2])
            held_scans = held.fetchall()
            seen[key] += 1
            if seen[key] <= sum(scan["digest"] == key[2] for scan in held_scans):
                self._outcome.repeats += 1
                continue
            own = {
                name: cell
                for name, cell in cells.items()
                if name in ("file", "portion", "repacked") or (sample, name) in varying
            }
            scan = {
                "sample": key[0],
                "purpose": "study",
                "mode": key[1],
                "replicate": _replicate(
                    cells.get("replicate", ""), {scan["replicate"] for scan in held_scans}
                ),
                "axis": axis,
                "instrument": cells.get("instrument", ""),
                "configuration": cells.get("scan_config", ""),
                "reference_kind": cells.get("reference_kind", ""),
                "simulated": cells.get("simulated", "").lower() not in ("", "no", "false", "0"),
                "operator": self._signature["operator"],
                "time": cells.get("time", ""),
                "source": table.source or "a table in memory",
                "cells": json.dumps(own),
                "digest": key[2],
            }
            insert(sql, "readings", {"scan": insert(sql, "scans", scan), "spectrum": pack(values)})
            self._outcome.scans += 1

    def _add_facts(self, sample: str, sample_id: int, known: Mapping[str, str]) -> None:
        query = "SELECT value FROM facts WHERE sample = ? AND name = ? ORDER BY id"
        for heading, value in known.items():
            name = self._names.setdefault(heading.casefold(), heading)
            history = [old for (old,) in self._sql.execute(query, (sample_id, name))]
            # A value that was corrected since its file was first imported stays corrected.
            if any(
                same_value(name, old, value)
                for old in (history[-1:] if self._decisions.overwrite else history)
            ):
                continue
            if history and history[-1] and not self._decisions.overwrite:
                self._decisions.conflicts.append(f"{name} of '{sample}' is '{history[-1]}', not '{value}'")
            else:
                add_fact(self._sql, sample_id, name, value, "imported", self._signature)
                self._outcome.values += 1
                if name == "label" and self._sql.execute(_UNCONFIRMED, (sample_id,)).fetchone():
                    self._outcome.unconfirmed.append(sample)


def _by_sample(sheets: Sequence[Sheet]) -> tuple[dict[str, dict[str, str]], dict[tuple[str, str], list[str]]]:
    """What each sample's rows agree on; and by sample and column, two cells where they do not."""
    facts: dict[str, dict[str, str]] = {sample: {} for sheet in sheets for sample in sheet["sample"]}
    varying = {}
    for sheet in sheets:
        for name, cells in sheet.items():
            for sample, cell in zip(sheet["sample"], cells, strict=True) if name not in SCAN_COLUMNS else ():
                if cell and not same_value(name, facts[sample].setdefault(name, cell), cell):
                    varying[sample, name] = [facts[sample][name], cell]
    for sample, name in varying:
        del facts[sample][name]
    return facts, varying


def _refuse(varying: Mapping[tuple[str, str], list[str]]) -> None:
    if varying:
        (sample, name), (first, second) = next(iter(varying.items()))
        raise ProjectError(
            f"Nothing was imported: sample '{sample}' has both '{first}' and '{second}' in column '{name}'. "
            "Correct the cell, or give each sample its own id."
        )


def _replicate(stated: str, taken: set[int]) -> int:
    free = stated.isdecimal() and len(stated) < 10 and int(stated) not in taken
    return int(stated) if free else max(taken, default=0) + 1


def _identical(sql: Connection, last_before: int) -> list[list[str]]:
    """Among the new scans, or between a new one and an old one."""
    sharing: dict[bytes, dict[str, None]] = defaultdict(dict)
    for spectrum, name in sql.execute(
        "SELECT digest, name FROM scans JOIN samples ON samples.id = scans.sample "
        "WHERE digest IN (SELECT digest FROM scans WHERE id > ?) ORDER BY scans.id",
        (last_before,),
    ):
        sharing[spectrum][name] = None
    return [list(names) for names in dict.fromkeys(map(tuple, sharing.values())) if len(names) > 1]

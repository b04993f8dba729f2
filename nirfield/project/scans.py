"""Scans, and the rulings that set some of them aside."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from sqlite3 import Connection, Row

import numpy as np

from nirfield.project.database import Database, ProjectError, insert, pack, unpack
from nirfield.project.records import Purpose, StoredScan, mask_above
from nirfield.project.samples import add_fact, current_facts, ensure_sample
from nirfield_drivers.spectrum import Floats, Spectrum

_SELECT = """
    SELECT scan.*, samples.name, samples.label, points, unit, quantity, spectrum, settings, counts, raw
    FROM ruled_scans AS scan JOIN samples ON samples.id = scan.sample
    JOIN axes ON axes.id = scan.axis JOIN readings ON readings.scan = scan.id
"""


@dataclass(frozen=True, kw_only=True)
class NewScan:
    spectrum: Spectrum
    sample: str
    mode: str = ""
    replicate: int = 1
    purpose: Purpose = "study"
    #: Recorded for a sample that has none yet.
    label: str = ""
    reference_id: int | None = None
    ceiling: float | None = None
    warmed_up: bool = True
    #: The sample is repacked between its scans.
    repacked: bool = False


class Scans:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self, scan: NewScan, *, rejection: str | None = None, rejecting: Mapping[int, str] | None = None
    ) -> StoredScan:
        """Store a scan together with its `rejection`, or with those of earlier scans that it brings about."""
        spectrum = scan.spectrum
        signature = self._database.signature(spectrum.taken_at)
        with self._database.writing() as sql:
            sample_id = ensure_sample(sql, scan.sample)
            if scan.label and "label" not in current_facts(sql, sample_id):
                add_fact(sql, sample_id, "label", scan.label, "given when measuring", signature)
            row = {
                "sample": sample_id,
                "purpose": scan.purpose,
                "mode": scan.mode,
                "replicate": scan.replicate,
                "axis": ensure_axis(sql, spectrum.wavelengths_nm, "nm", "absorbance"),
                "ceiling": scan.ceiling,
                "instrument": spectrum.instrument.name,
                "firmware": spectrum.instrument.firmware,
                "configuration": spectrum.configuration,
                "reference_kind": spectrum.reference_kind,
                "reference": scan.reference_id,
                "simulated": spectrum.instrument.simulated,
                "warmed_up": scan.warmed_up,
                "cells": json.dumps({"repacked": "yes"} if scan.repacked else {}),
                "temperature_c": spectrum.temperature_c,
                "humidity_percent": spectrum.humidity_percent,
                "digest": digest(mask_above(spectrum.absorbance, scan.ceiling)),
            }
            scan_id = insert(sql, "scans", {**row, **signature})
            readings = {
                "scan": scan_id,
                "spectrum": pack(spectrum.absorbance),
                "settings": json.dumps(dict(spectrum.settings)),
                "counts": None if spectrum.counts is None else pack(spectrum.counts),
                "raw": spectrum.raw,
            }
            insert(sql, "readings", readings)
            for rejected, reason in {**(rejecting or {}), scan_id: rejection}.items():
                if reason is not None:
                    insert(
                        sql, "rulings", {"scan": rejected, "excluded": True, "reason": reason, **signature}
                    )
            return _select(sql, "WHERE scan.id = ?", scan_id)[0]

    def exclude(self, scan_id: int, reason: str) -> None:
        """Keep a scan out of training and export. It stays in the project."""
        self._rule(scan_id, True, reason.strip() or "excluded by the operator")

    def restore(self, scan_id: int, reason: str = "") -> None:
        self._rule(scan_id, False, reason)

    def get(self, ids: Iterable[int]) -> list[StoredScan]:
        with self._database.reading() as sql:
            return [scan for scan_id in ids for scan in _select(sql, "WHERE scan.id = ?", scan_id)]

    def of_sample(self, sample: str) -> list[StoredScan]:
        """Oldest first, the rejected and excluded among them."""
        with self._database.reading() as sql:
            return _select(sql, "WHERE samples.name = ? ORDER BY scan.id", sample)

    def overlay(self, samples: Sequence[str], mode: str) -> list[StoredScan]:
        """The first accepted scan in `mode` of each of `samples` that has one."""
        first = "WHERE samples.name = ? AND mode = ? AND exclusion IS NULL ORDER BY scan.id LIMIT 1"
        with self._database.reading() as sql:
            return [scan for sample in samples for scan in _select(sql, first, sample, mode)]

    def latest(self, instrument: str, configuration: str, mode: str, limit: int) -> list[StoredScan]:
        """The last accepted study scans of one set-up, newest first."""
        where = (
            "WHERE instrument = ? AND configuration = ? AND mode = ? AND purpose = 'study' "
            "AND exclusion IS NULL ORDER BY scan.id DESC LIMIT ?"
        )
        with self._database.reading() as sql:
            return _select(sql, where, instrument, configuration, mode, limit)

    def replicates(
        self, samples: Iterable[str], instrument: str, configuration: str
    ) -> dict[tuple[str, str], dict[int, int]]:
        """The accepted study scans of one set-up, as (sample, mode) to replicate number to scan id."""
        query = (
            "SELECT mode, replicate, scan.id FROM samples CROSS JOIN accepted_scans AS scan "
            "ON scan.sample = samples.id WHERE name = ? AND purpose = 'study' "
            "AND +instrument = ? AND configuration = ?"
        )
        found: dict[tuple[str, str], dict[int, int]] = {}
        with self._database.reading() as sql:
            for sample in samples:
                for mode, replicate, scan_id in sql.execute(query, (sample, instrument, configuration)):
                    found.setdefault((sample, mode), {})[replicate] = scan_id
        return found

    def last(self, instrument: str, configuration: str) -> StoredScan | None:
        """The last scan that this project itself took with one set-up."""
        where = (
            "WHERE scan.id = (SELECT max(id) FROM scans "
            "WHERE instrument = ? AND configuration = ? AND source = '')"
        )
        with self._database.reading() as sql:
            return next(iter(_select(sql, where, instrument, configuration)), None)

    def studied(self) -> set[str]:
        """The ids of the samples that have scans as known samples."""
        query = "SELECT name FROM samples WHERE id IN (SELECT sample FROM scans WHERE purpose = 'study')"
        with self._database.reading() as sql:
            return {name for (name,) in sql.execute(query)}

    def count(self) -> int:
        """All scans, the rejected and excluded among them."""
        with self._database.reading() as sql:
            return int(sql.execute("SELECT coalesce(max(id), 0) FROM scans").fetchone()[0])

    def _rule(self, scan_id: int, excluded: bool, reason: str) -> None:
        with self._database.writing() as sql:
            if not sql.execute("SELECT 1 FROM scans WHERE id = ?", (scan_id,)).fetchone():
                raise ProjectError(f"The project has no scan {scan_id}.")
            ruling = {"scan": scan_id, "excluded": excluded, "reason": reason}
            insert(sql, "rulings", {**ruling, **self._database.signature()})


def ensure_axis(sql: Connection, axis: Floats, unit: str | None, quantity: str | None) -> int:
    row = {"points": pack(axis), "unit": unit, "quantity": quantity}
    query = "SELECT id FROM axes WHERE points = :points AND unit IS :unit AND quantity IS :quantity"
    found = sql.execute(query, row).fetchone()
    return int(found[0]) if found else insert(sql, "axes", row)


def digest(values: Floats) -> bytes:
    """Equal for equal spectra, whichever bits spell their NaNs and zeros."""
    return hashlib.blake2b(pack(np.where(np.isnan(values), np.nan, values + 0.0)), digest_size=16).digest()


def _select(sql: Connection, where: str, *parameters: object) -> list[StoredScan]:
    return [_scan(row) for row in sql.execute(f"{_SELECT} {where}", parameters)]


def _scan(row: Row) -> StoredScan:
    cells = {
        **row,
        "sample": row["name"],
        "axis": unpack(row["points"]),
        "values": unpack(row["spectrum"]),
        "counts": None if row["counts"] is None else unpack(row["counts"]),
        "settings": json.loads(row["settings"]),
        "reference_id": row["reference"],
        "simulated": bool(row["simulated"]),
        "warmed_up": None if row["warmed_up"] is None else bool(row["warmed_up"]),
    }
    return StoredScan(**{field.name: cells[field.name] for field in fields(StoredScan)})

"""A project's scans as tables, for training, prediction and export."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from sqlite3 import Connection, Row
from typing import Literal

import numpy as np

from nirfield.headings import GROUP_COLUMNS, role
from nirfield.project.checks import FURTHER_PORTIONS
from nirfield.project.database import Database, unpack
from nirfield.project.records import mask_above
from nirfield.project.samples import lab_values
from nirfield_drivers.table import SpectraTable
from nirfield_models.progress import track

#: `known` is the studies, and the checks that have a confirmed class or a lab value.
Selection = Literal["all", "known", "checks"]

#: A sample, and its check if the scans are of one.
_Key = tuple[int, int | None]

# A further portion's check has the scans of the first too, so a scan's own check is its earliest.
_SCANS = f"""
    SELECT scan.*, coalesce(further.first_portion, own_check) AS "check", further.id IS NOT NULL AS further
    FROM (
        SELECT accepted_scans.*, name, (
            SELECT min("check") FROM check_scans WHERE scan = accepted_scans.id AND purpose = 'check'
        ) AS own_check
        FROM accepted_scans JOIN samples ON samples.id = sample
    ) AS scan LEFT JOIN ({FURTHER_PORTIONS}) AS further ON further.id = own_check
    WHERE purpose = 'study' OR own_check IS NOT NULL ORDER BY sample, scan.id
"""


@dataclass(frozen=True)
class _Measurement:
    """A sample's study scans, or one check of it with any further portion."""

    #: None for the study.
    check: int | None
    sample: str
    cells: dict[str, str]
    known: bool


def read_tables(database: Database, of: Selection) -> list[SpectraTable]:
    with database.reading() as sql:
        scans = sql.execute(_SCANS).fetchall()
        measurements = {
            key: measurement
            for key, measurement in _measurements(sql, scans).items()
            if {"all": True, "known": measurement.known, "checks": measurement.check is not None}[of]
        }
        cells = _with_ids(measurements, join_known=of != "checks")
        by_axis: dict[int, list[Row]] = defaultdict(list)
        for scan in scans:
            if _key(scan) in cells:
                by_axis[scan["axis"]].append(scan)
        return [_table(sql, alike, cells, str(database.path)) for alike in by_axis.values()]


def _key(scan: Row) -> _Key:
    return scan["sample"], scan["check"]


def _measurements(sql: Connection, scans: list[Row]) -> dict[_Key, _Measurement]:
    facts = _by_owner(sql, "SELECT sample, name, value FROM current_facts ORDER BY id")
    confirmed = _by_owner(sql, 'SELECT "check", target, label FROM current_confirmations')
    stated = {row["id"]: row for row in sql.execute("SELECT id, claim, lot FROM checks")}
    names = {_key(scan): scan["name"] for scan in scans}
    found: dict[_Key, _Measurement] = {}
    for (sample, check), name in names.items():
        if check is None:
            found[sample, check] = _Measurement(None, name, facts[sample], known=True)
            continue
        # A check's id is whatever was on the carton, so the lab values of a study of that id are not its own.
        values = {} if (sample, None) in names else lab_values(facts[sample])
        cells = {n: cell for n, cell in facts[sample].items() if n in values or role(n) in GROUP_COLUMNS}
        cells |= {column: stated[check][column] for column in ("claim", "lot") if stated[check][column]}
        found[sample, check] = _Measurement(
            check, name, cells | confirmed[check], bool(values or confirmed[check])
        )
    return found


def _by_owner(sql: Connection, query: str) -> dict[int, dict[str, str]]:
    found: dict[int, dict[str, str]] = defaultdict(dict)
    for owner, name, value in sql.execute(query):
        found[owner][name] = value
    return found


def _with_ids(measurements: Mapping[_Key, _Measurement], join_known: bool) -> dict[_Key, dict[str, str]]:
    """Scans under one id are averaged, so checks share one only where they are known to be of one sample."""
    firsts: dict[object, _Measurement] = {}
    first_of = {}
    for key, measurement in measurements.items():
        alike = (measurement.sample, *sorted(measurement.cells.items()))
        first_of[key] = firsts.setdefault(alike if join_known and measurement.known else key, measurement)
    sharing = Counter(first.sample for first in firsts.values())
    return {
        key: {
            "sample": first.sample
            + (f" (check {first.check})" if first.check and sharing[first.sample] > 1 else ""),
            **first.cells,
        }
        for key, first in first_of.items()
    }


def _table(
    sql: Connection, scans: list[Row], cells: Mapping[_Key, dict[str, str]], source: str
) -> SpectraTable:
    query = "SELECT points, unit, quantity FROM axes WHERE id = ?"
    points, unit, quantity = sql.execute(query, (scans[0]["axis"],)).fetchone()
    axis = unpack(points)
    values = np.empty((len(scans), len(axis)))
    columns: dict[str, list[str]] = defaultdict(lambda: [""] * len(scans))
    for row, scan in enumerate(track(scans, len(scans), "Reading the project")):
        (spectrum,) = sql.execute("SELECT spectrum FROM readings WHERE scan = ?", (scan["id"],)).fetchone()
        values[row] = mask_above(unpack(spectrum), scan["ceiling"])
        for name, cell in _cells(scan, cells[_key(scan)]).items():
            if cell:
                columns[name][row] = cell
    return SpectraTable(
        axis=axis, values=values, columns=dict(columns), unit=unit, quantity=quantity, source=source
    )


def _cells(scan: Row, of_sample: dict[str, str]) -> dict[str, str]:
    return {
        "sample": of_sample["sample"],
        "replicate": str(scan["replicate"]),
        "portion": "2" if scan["further"] else "",
        **(json.loads(scan["cells"]) if scan["cells"] != "{}" else {}),
        **of_sample,
        "mode": scan["mode"],
        "instrument": scan["instrument"],
        "scan_config": scan["configuration"],
        "reference_kind": scan["reference_kind"],
        "simulated": "yes" if scan["simulated"] else "",
        "time": scan["time"],
    }

"""References, kept so that each scan can be traced to its own and the next program can reuse one."""

import json
from datetime import datetime

from nirfield.project.database import Database, ProjectError, insert, pack, unpack
from nirfield_drivers.spectrum import Identity, Reference, ReferenceKind


class References:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, reference: Reference) -> int:
        row = {
            "kind": reference.kind,
            "model": reference.instrument.model,
            "serial": reference.instrument.serial,
            "firmware": reference.instrument.firmware,
            "configuration": reference.configuration,
            "mode": reference.mode,
            "temperature_c": reference.temperature_c,
            "settings": json.dumps(dict(reference.settings)),
            "counts": pack(reference.counts),
            "dark_counts": None if reference.dark_counts is None else pack(reference.dark_counts),
            "raw": reference.raw,
        }
        with self._database.writing() as sql:
            return insert(sql, "reference_scans", {**row, **self._database.signature(reference.taken_at)})

    def latest_id(
        self, instrument: Identity, configuration: str, mode: str, kind: ReferenceKind
    ) -> int | None:
        with self._database.reading() as sql:
            found = sql.execute(
                "SELECT id FROM reference_scans "
                "WHERE serial = ? AND model = ? AND configuration = ? AND mode = ? AND kind = ? "
                "ORDER BY julianday(time) DESC, id DESC",
                (instrument.serial, instrument.model, configuration, mode, kind),
            ).fetchone()
        return int(found["id"]) if found else None

    def get(self, reference_id: int) -> Reference:
        with self._database.reading() as sql:
            row = sql.execute("SELECT * FROM reference_scans WHERE id = ?", (reference_id,)).fetchone()
        if row is None:
            raise ProjectError(f"The project has no reference {reference_id}.")
        return Reference(
            kind=row["kind"],
            instrument=Identity(row["model"], row["serial"], row["firmware"]),
            configuration=row["configuration"],
            mode=row["mode"],
            taken_at=datetime.fromisoformat(row["time"]),
            counts=unpack(row["counts"]),
            dark_counts=None if row["dark_counts"] is None else unpack(row["dark_counts"]),
            temperature_c=row["temperature_c"],
            settings=json.loads(row["settings"]),
            raw=row["raw"],
        )

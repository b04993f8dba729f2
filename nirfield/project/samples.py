"""Samples, and what is known of them."""

import math
from collections.abc import Mapping
from datetime import datetime
from sqlite3 import Connection, Row

from nirfield.headings import GROUP_COLUMNS, role
from nirfield.project.database import Database, ProjectError, insert
from nirfield.project.records import Fact, Sample
from nirfield_drivers.table import ORIGIN_COLUMNS

MAX_ID_LENGTH = 200

#: Columns that describe a scan, and never its sample.
SCAN_COLUMNS = ("sample", "replicate", "portion", "repacked", "file", *ORIGIN_COLUMNS)

# Whoever corrects a sample's class no longer vouches for the checks that were confirmed as the old one.
_WITHDRAW_CONFIRMATIONS = """
    INSERT INTO confirmations ("check", target, label, reason, operator, time)
    SELECT checks.id, target, '', 'the sample was relabelled', :operator, :time
    FROM checks CROSS JOIN current_confirmations AS confirmed ON confirmed."check" = checks.id
    WHERE checks.sample = :sample AND target = :name AND label != :value
    AND label = (SELECT value FROM current_facts WHERE sample = :sample AND name = :name)
"""
_FACTS = "SELECT name, value, reason, operator, time FROM facts WHERE sample = :sample ORDER BY id"
_CONFIRMATIONS = """
    SELECT target || ' of check ' || "check" AS name, label AS value,
        reason, confirmed.operator, confirmed.time
    FROM checks CROSS JOIN confirmations AS confirmed ON "check" = checks.id
    WHERE sample = :sample ORDER BY confirmed.id
"""


class Samples:
    def __init__(self, database: Database) -> None:
        self._database = database

    def search(self, text: str = "", *, limit: int = 100, offset: int = 0) -> list[Sample]:
        """A page of the samples with `text` in their id or label, in any letter case.

        One whose id is `text` comes first, and then the newest.
        """
        with self._database.reading() as sql:
            rows = sql.execute(
                "SELECT * FROM samples WHERE instr(search, :folded) "
                f"ORDER BY {'name = :text DESC, ' * bool(text)}id DESC LIMIT :limit OFFSET :offset",
                {"folded": text.casefold(), "text": text, "limit": limit, "offset": offset},
            )
            return [_sample(sql, row) for row in rows.fetchall()]

    def names(self) -> list[str]:
        with self._database.reading() as sql:
            return [name for (name,) in sql.execute("SELECT name FROM samples")]

    def count(self, text: str = "") -> int:
        with self._database.reading() as sql:
            query = "SELECT count(*) FROM samples WHERE instr(search, ?)"
            return int(sql.execute(query, (text.casefold(),)).fetchone()[0])

    def spread(self, text: str, mode: str, limit: int) -> list[str]:
        """Of the samples that `search` finds with scans in `mode`, the newest of each class in turn."""
        query = (
            "SELECT name FROM samples WHERE instr(search, ?) "
            "AND EXISTS (SELECT 1 FROM scans WHERE sample = samples.id AND mode = ?) "
            "ORDER BY row_number() OVER (PARTITION BY label ORDER BY id DESC), label LIMIT ?"
        )
        with self._database.reading() as sql:
            return [name for (name,) in sql.execute(query, (text.casefold(), mode, limit))]

    def get(self, name: str) -> Sample | None:
        with self._database.reading() as sql:
            row = sql.execute("SELECT * FROM samples WHERE name = ?", (name,)).fetchone()
            return _sample(sql, row) if row else None

    def agreed_label(self, name: str, label: str) -> str:
        """The sample's label on record, or `label` if it has none. The two may not contradict each other."""
        sample = self.get(name)
        known = sample.label if sample else ""
        if known and label and known.casefold() != label.casefold():
            raise ProjectError(
                f"'{name}' is labelled '{known}', not '{label}'. Give another sample its own id, or correct "
                "the label first."
            )
        return known or label

    def listed(self) -> dict[str, str]:
        """The sample list, in the order of its import, as id to label."""
        with self._database.reading() as sql:
            query = "SELECT name, label FROM sample_list l JOIN samples s ON s.id = l.sample ORDER BY l.id"
            return dict(sql.execute(query).fetchall())

    def claims(self) -> dict[str, str]:
        """The column `claim`, by sample id."""
        query = (
            "SELECT samples.name, value FROM current_facts AS fact JOIN samples ON samples.id = sample "
            "WHERE fact.name = 'claim'"
        )
        with self._database.reading() as sql:
            return dict(sql.execute(query).fetchall())

    def claim_of(self, name: str, target: str = "label") -> str | None:
        """What the sample is said to be: its `claim` or, in the sample list, its class for `target`."""
        with self._database.reading() as sql:
            sample_id = find_sample(sql, name)
            facts = current_facts(sql, sample_id) if sample_id else {}
            listed = sql.execute("SELECT 1 FROM sample_list WHERE sample = ?", (sample_id,)).fetchone()
        facts, target = {name.casefold(): value for name, value in facts.items()}, target.casefold()
        return facts.get("claim") or (facts.get(target) if listed else None)

    def values_of(self, name: str) -> list[str]:
        """The classes in use for a target, in alphabetical order."""
        query = (
            "SELECT value FROM current_facts WHERE name = :name "
            "UNION SELECT label FROM current_confirmations WHERE target = :name"
        )
        with self._database.reading() as sql:
            return [value for (value,) in sql.execute(query, {"name": name})]

    def fact_names(self) -> list[str]:
        """`label` and the lab values in use: what a model can be trained for."""
        with self._database.reading() as sql:
            query = (
                "SELECT name FROM (SELECT id, name FROM facts UNION ALL "
                "SELECT id, target FROM confirmations) WHERE name != 'claim' GROUP BY name ORDER BY min(id)"
            )
            return [name for (name,) in sql.execute(query)]

    def history(self, sample: str) -> list[Fact]:
        """Every value that was ever on record for the sample, and then every confirmation, oldest first."""
        with self._database.reading() as sql:
            which = {"sample": find_sample(sql, sample)}
            rows = [*sql.execute(_FACTS, which), *sql.execute(_CONFIRMATIONS, which)]
            return [Fact(**{**row, "time": datetime.fromisoformat(row["time"])}) for row in rows]

    def correct(self, sample: str, name: str, value: str, reason: str = "") -> None:
        """Set the `label` or a lab value; an empty value withdraws it. The old one stays on record."""
        name, value = name.strip(), value.strip()
        if not name or name.casefold() in SCAN_COLUMNS or name.replace(".", "").isdigit():
            raise ProjectError(f"'{name}' cannot name a lab value. Choose a name such as 'fat'.")
        with self._database.writing() as sql:
            sample_id = find_sample(sql, sample)
            if sample_id is None:
                raise ProjectError(f"The project has no sample '{sample}'.")
            name = spellings(sql).get(name.casefold(), name)
            if value and name != "label" and as_number(value) is None and _holds_numbers(sql, name):
                raise ProjectError(f"'{value}' is not a number, as {name} needs. Write one such as 3.5.")
            if current_facts(sql, sample_id).get(name, "") != value:
                add_fact(sql, sample_id, name, value, reason, self._database.signature())


def clean_sample_id(name: str) -> str:
    name = name.strip()
    if not name:
        raise ProjectError("The sample id is empty. Type or scan one.")
    if len(name) > MAX_ID_LENGTH:
        raise ProjectError(f"The sample id '{name[:20]}...' has over {MAX_ID_LENGTH} characters. Shorten it.")
    return name


def find_sample(sql: Connection, name: str) -> int | None:
    row = sql.execute("SELECT id FROM samples WHERE name = ?", (name,)).fetchone()
    return int(row[0]) if row else None


def ensure_sample(sql: Connection, name: str) -> int:
    name = clean_sample_id(name)
    return find_sample(sql, name) or insert(sql, "samples", {"name": name, "search": name.casefold()})


def spellings(sql: Connection) -> dict[str, str]:
    """The names of facts by their folded case, so that `Fat` makes no second column beside `fat`."""
    names = [name for (name,) in sql.execute("SELECT DISTINCT name FROM facts")]
    return {name.casefold(): name for name in [*names, "label", "set", "claim", "lot"]}


def as_number(cell: str) -> float | None:
    try:
        return float(cell)
    except ValueError:
        return None


def same_value(name: str, first: str, second: str) -> bool:
    if name.casefold() in ("label", "claim"):
        return first.casefold() == second.casefold()
    return first == second or (as_number(first) is not None and as_number(first) == as_number(second))


def lab_values(facts: Mapping[str, str]) -> dict[str, float]:
    numbers = {name: as_number(value) for name, value in facts.items()}
    return {
        name: number
        for name, number in numbers.items()
        if number is not None
        and math.isfinite(number)
        and role(name) not in ("label", "class", *GROUP_COLUMNS)
    }


def _holds_numbers(sql: Connection, name: str) -> bool:
    """Over several samples, since the first batch or lot may well be called 1."""
    values = [value for (value,) in sql.execute("SELECT value FROM current_facts WHERE name = ?", (name,))]
    return len(values) > 1 and all(as_number(value) is not None for value in values)


def current_facts(sql: Connection, sample_id: int) -> dict[str, str]:
    query = "SELECT name, value FROM current_facts WHERE sample = ? ORDER BY id"
    return dict(sql.execute(query, (sample_id,)).fetchall())


def add_fact(
    sql: Connection, sample_id: int, name: str, value: str, reason: str, signature: Mapping[str, str]
) -> None:
    fact = {"sample": sample_id, "name": name, "value": value, "reason": reason, **signature}
    sql.execute(_WITHDRAW_CONFIRMATIONS, fact)
    insert(sql, "facts", fact)
    if name == "label":
        (sample,) = sql.execute("SELECT name FROM samples WHERE id = ?", (sample_id,)).fetchone()
        search = f"{sample}\n{value}".casefold()
        sql.execute("UPDATE samples SET label = ?, search = ? WHERE id = ?", (value, search, sample_id))


def _sample(sql: Connection, row: Row) -> Sample:
    counts = sql.execute(
        "SELECT mode, sum(exclusion IS NULL) AS accepted, count(exclusion) AS excluded "
        "FROM ruled_scans WHERE sample = ? GROUP BY mode ORDER BY min(id)",
        (row["id"],),
    ).fetchall()
    return Sample(
        name=row["name"],
        label=row["label"],
        facts=current_facts(sql, row["id"]),
        scans={count["mode"]: count["accepted"] for count in counts if count["accepted"]},
        excluded=sum(count["excluded"] for count in counts),
    )

"""The project's formats. `formats/N.sql` turns format N - 1 into N, and an empty file is format 0."""

from pathlib import Path
from sqlite3 import Connection

APPLICATION_ID = int.from_bytes(b"NIRF")
FORMAT_VERSION = 2


def format_of(sql: Connection) -> int:
    return int(sql.execute("PRAGMA user_version").fetchone()[0])


def migrate(sql: Connection) -> None:
    """Bring the project up to date, inside the caller's transaction."""
    for version in range(format_of(sql) + 1, FORMAT_VERSION + 1):
        script = Path(__file__).with_name("formats") / f"{version}.sql"
        # One by one, since `executescript` would commit.
        for statement in script.read_text("utf-8").split(";\n"):
            sql.execute(statement)
        sql.execute(f"PRAGMA user_version = {version}")
    sql.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    _forbid_changes(sql)


def _forbid_changes(sql: Connection) -> None:
    for (table,) in sql.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
        for change in ("DELETE", "UPDATE OF id, name" if table == "samples" else "UPDATE"):
            sql.execute(
                f"CREATE TRIGGER IF NOT EXISTS no_{change.split()[0].lower()}_in_{table} BEFORE {change} "
                f"ON {table} BEGIN SELECT RAISE(ABORT, 'a nirfield project is only added to'); END"
            )

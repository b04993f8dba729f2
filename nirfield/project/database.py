"""The file itself: telling it from others, its version, and transactions on it."""

import sqlite3
import weakref
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from nirfield.errors import NirfieldError
from nirfield.project.disks import is_on_share, is_writable, sqlite_uri
from nirfield.project.migrations import APPLICATION_ID, FORMAT_VERSION, format_of, migrate
from nirfield_drivers.spectrum import Floats

BUSY_TIMEOUT_S = 30

_NO_ROOM = "cannot be written: the disk is full or failing. Free some space; all that was saved is intact"
_DAMAGED = "is damaged. Restore it from a backup"
_NO_ACCESS = "cannot be opened for writing. Check the permissions of the file and its folder"
_EXPLANATIONS = {
    sqlite3.SQLITE_FULL: _NO_ROOM,
    sqlite3.SQLITE_IOERR: _NO_ROOM,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_CANTOPEN: _NO_ACCESS,
    sqlite3.SQLITE_READONLY: _NO_ACCESS,
    sqlite3.SQLITE_BUSY: "is being written by another program. Try again when that has finished",
}


class ProjectError(NirfieldError):
    """The project cannot be opened or changed as asked. Nothing in it was lost."""


def is_project(path: Path) -> bool:
    # Through SQLite, not `open`: closing any other handle on the file drops this process's locks on it.
    if not path.is_file():
        return False
    try:
        with closing(sqlite3.connect(f"{sqlite_uri(path.resolve())}?mode=ro&immutable=1", uri=True)) as sql:
            sql.execute("PRAGMA writable_schema = ON")  # Read the header even of a half-written file.
            return bool(sql.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID)
    except sqlite3.DatabaseError:
        return False


class Database:
    """Lends each transaction a connection of its own, so that any thread may read or write."""

    def __init__(self, path: Path, operator: str, create: bool, read_only: bool) -> None:
        self.path = path
        self.operator = operator
        self._idle: list[sqlite3.Connection] = []
        self._scratch: TemporaryDirectory[str] | None = None
        self._check_path(create)
        file = path.resolve()
        shared = is_on_share(file)
        if shared and (not read_only or Path(f"{file}-wal").exists()):
            raise ProjectError(
                f"{path} is on a network share, where it is not safe. Copy it to a local disk."
            )
        writable = not shared and is_writable(file)
        # Where SQLite cannot make or remove its side files and finds none, nobody is writing.
        frozen = not writable and not Path(f"{file}-wal").exists()
        self._uri = sqlite_uri(file) + ("?mode=ro&immutable=1" if frozen else "")
        self._read_only = read_only or not writable
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        """A snapshot, which no writer waits for."""
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[sqlite3.Connection]:
        """All or nothing, and on the disk when the block ends."""
        if self._read_only:
            raise ProjectError(f"The project {self.path} {_NO_ACCESS}.")
        return self._transaction("BEGIN IMMEDIATE")

    def signature(self, time: datetime | None = None) -> dict[str, str]:
        """The columns that say who added a row, and when: never in the future, where a simulator may be."""
        now = datetime.now().astimezone()
        return {"operator": self.operator, "time": min(time or now, now).isoformat()}

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()
        if self._scratch:
            self._scratch.cleanup()

    def _check_path(self, create: bool) -> None:
        if not self.path.exists():
            if not create:
                raise ProjectError(f"There is no project at {self.path}. Name one that exists.")
            if not self.path.parent.is_dir():
                raise ProjectError(f"The folder {self.path.parent} does not exist.")
        elif not (self.path.is_file() and self.path.stat().st_size == 0) and not is_project(self.path):
            raise ProjectError(f"{self.path} is not a nirfield project. Name another file.")

    def _prepare(self) -> None:
        with self.reading() as sql:
            version = format_of(sql)
        if version > FORMAT_VERSION:
            raise ProjectError(
                f"{self.path} has project format {version}, from a newer release; this one reads up to "
                f"format {FORMAT_VERSION}. Upgrade nirfield."
            )
        if version < FORMAT_VERSION:
            if self._read_only:
                self._switch_to_copy()
            with self._transaction("BEGIN IMMEDIATE") as sql:
                migrate(sql)
        if not self._read_only:
            # Only now, so that the mark that `is_project` looks for is in the main file from the start.
            with self._transaction("PRAGMA journal_mode = WAL"):
                pass

    def _switch_to_copy(self) -> None:
        """An older project that must stay as it is gets upgraded in a temporary copy."""
        self._scratch = TemporaryDirectory(prefix="nirfield-")
        self._uri = Path(self._scratch.name, "project.db").as_uri()
        with self.reading() as sql, closing(sqlite3.connect(self._uri, uri=True)) as copy:
            sql.backup(copy)
        self._idle.pop().close()

    @contextmanager
    def _transaction(self, opening: str) -> Iterator[sqlite3.Connection]:
        try:
            sql = self._borrow()
            try:
                with sql:
                    sql.execute(opening).fetchall()
                    yield sql
                _checkpoint(sql)
            finally:
                self._idle.append(sql)
        except UnicodeEncodeError as error:
            raise ProjectError(f"{error.object!r} is not valid text. Type it again.") from error
        except sqlite3.Error as error:
            explanation = _EXPLANATIONS.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
            if explanation is None:
                raise
            raise ProjectError(f"The project {self.path} {explanation}.") from error

    def _borrow(self) -> sqlite3.Connection:
        try:
            return self._idle.pop()
        except IndexError:
            sql = sqlite3.connect(
                self._uri, timeout=BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False, uri=True
            )
            # For one that `close` never sees: its file is damaged, or a thread returns it late.
            weakref.finalize(self, sql.close)
            sql.row_factory = sqlite3.Row
            sql.executescript("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON")
            return sql


def _checkpoint(sql: sqlite3.Connection) -> None:
    """Move the write-ahead log into the main file, so that a copy of that file alone is whole.

    A reader holds this up, so readers do it too. What is committed is safe in the log if it fails.
    """
    with suppress(sqlite3.OperationalError):
        sql.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()


def insert(sql: sqlite3.Connection, table: str, row: Mapping[str, object]) -> int:
    names = '", "'.join(row)
    cursor = sql.execute(
        f'INSERT INTO {table} ("{names}") VALUES ({", ".join("?" * len(row))})', tuple(row.values())
    )
    assert cursor.lastrowid is not None
    return cursor.lastrowid


def pack(values: Floats) -> bytes:
    return np.asarray(values, "<f8").tobytes()


def unpack(blob: bytes) -> Floats:
    return np.frombuffer(blob, "<f8")

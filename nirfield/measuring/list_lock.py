"""Two programs on one sample list would each measure all of it, so the first holds a lock."""

import sqlite3
from pathlib import Path
from weakref import WeakValueDictionary, finalize

from nirfield.errors import NirfieldError

_held: "WeakValueDictionary[Path, ListLock]" = WeakValueDictionary()


class ListLock:
    """SQLite's lock on an empty file. It ends with the last reference to it, or with the process."""

    def __init__(self, project: Path) -> None:
        sql = sqlite3.connect(f"{project}-lock", timeout=0, isolation_level=None, check_same_thread=False)
        finalize(self, sql.close)
        sql.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")


def lock_list(project: Path) -> ListLock:
    """One lock serves the whole process."""
    path = project.resolve()
    try:
        _held[path] = lock = _held.get(path) or ListLock(path)
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise NirfieldError(f"{path}-lock cannot be written ({error}). Check its permissions.") from None
        raise NirfieldError(
            f"Another program is working through the sample list of {project}. "
            "Wait until it has finished, or measure samples by their ids."
        ) from None
    return lock

import getpass
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from nirfield.project.checks import Checks, Results
from nirfield.project.database import Database
from nirfield.project.imports import Sheet, import_data
from nirfield.project.journal import Journal
from nirfield.project.outcome import Decisions, Imported, SameId
from nirfield.project.references import References
from nirfield.project.samples import Samples
from nirfield.project.scans import Scans
from nirfield.project.tables import Selection, read_tables
from nirfield_drivers.table import SpectraTable


class Project:
    """An open project file. Any thread may use it, and any number of programs at once.

    `operator` signs what is added, and defaults to the login name. With `create`, a missing file is made.
    A project of an older format is upgraded, unless it is `read_only` or cannot be written.
    """

    def __init__(
        self, path: Path | str, *, create: bool = False, read_only: bool = False, operator: str | None = None
    ) -> None:
        self.path = Path(path)
        self.database = Database(self.path, operator or _login_name(), create, read_only)
        self.samples = Samples(self.database)
        self.scans = Scans(self.database)
        self.references = References(self.database)
        self.checks = Checks(self.database)
        self.results = Results(self.checks)
        self.journal = Journal(self.database)

    @property
    def operator(self) -> str:
        return self.database.operator

    def tables(self, of: Selection = "all") -> list[SpectraTable]:
        """The accepted scans of studies and checks, one table an axis.

        Labels and lab values are the current ones, cuvettes are in `mode`, and masked points are NaN. A check
        has its `claim`, and no label until a person confirms one.
        """
        return read_tables(self.database, of)

    def import_data(
        self,
        tables: Sequence[SpectraTable] = (),
        sheets: Sequence[Sheet] = (),
        projects: Sequence[Path] = (),
        *,
        as_list: bool = False,
        overwrite: bool = False,
        same_id: SameId | None = None,
        dry_run: bool = False,
    ) -> Imported:
        """Add everything or nothing, leaving out what the project holds already.

        A sheet is a sample list if it holds no numbers, if there are no scans yet, or with `as_list`.
        Otherwise it holds lab values, for known samples only. Only `overwrite` changes a value on record.
        Further scans under an id that has some are refused until `same_id` says what they are.
        A `dry_run` gives the same outcome, and stores nothing.
        """
        with ExitStack() as stack:
            others = [stack.enter_context(Project(path, read_only=True)).database for path in projects]
            decisions = Decisions(overwrite, same_id)
            return import_data(self.database, tables, sheets, others, as_list, decisions, dry_run)

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown"

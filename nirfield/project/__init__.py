"""The project: one SQLite file to which scans, results and corrections are only ever added."""

from nirfield.project.check_records import InstrumentState, Notes, StoredCheck, StoredResult
from nirfield.project.database import ProjectError, is_project
from nirfield.project.filters import CheckFilter
from nirfield.project.outcome import Imported, SameId
from nirfield.project.project import Project
from nirfield.project.records import Fact, InstrumentCheck, Purpose, Sample, StoredScan
from nirfield.project.scans import NewScan

__all__ = [
    "CheckFilter",
    "Fact",
    "Imported",
    "InstrumentCheck",
    "InstrumentState",
    "NewScan",
    "Notes",
    "Project",
    "ProjectError",
    "Purpose",
    "SameId",
    "Sample",
    "StoredCheck",
    "StoredResult",
    "StoredScan",
    "is_project",
]

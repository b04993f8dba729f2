"""One `read` for every format, and for folders."""

from os import PathLike
from pathlib import Path

from nirfield_drivers.formats.folder import read_folder
from nirfield_drivers.formats.names import name_scans
from nirfield_drivers.formats.options import DEFAULTS, ReadOptions
from nirfield_drivers.formats.readers import read_unnamed
from nirfield_drivers.formats.source import Progress, Source, ignore_progress, naming
from nirfield_drivers.formats.tables import merge
from nirfield_drivers.table import SpectraTable


def read(
    path: str | PathLike[str], options: ReadOptions = DEFAULTS, progress: Progress | None = None
) -> list[SpectraTable]:
    """The spectra of a file or a folder, in one table for each axis, unit and quantity."""
    source = Source(Path(path), options, progress or ignore_progress)
    if source.path.is_dir():
        return read_folder(source)
    tables = read_unnamed(source)
    with naming(source.path):
        return merge(name_scans({Path(source.path.name): tables}, options, alone=True))

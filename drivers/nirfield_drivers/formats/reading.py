"""One `read` for every format, and for folders."""

from collections.abc import Container, Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats.folder import read_folder
from nirfield_drivers.formats.names import name_scans
from nirfield_drivers.formats.options import DEFAULTS, ReadOptions
from nirfield_drivers.formats.readers import read_unnamed
from nirfield_drivers.formats.source import Progress, Source, ignore_progress, naming
from nirfield_drivers.formats.tables import Columns, merge
from nirfield_drivers.formats.tabular.sheet import sheet_columns
from nirfield_drivers.table import SpectraTable

#: Why an option can be without effect.
_WITHOUT_EFFECT = {
    "axis": "the data states its own wavelengths",
    "axis_unit": "the data states another unit",
    "decimal": "the data holds no numbers as text",
    "layout": "the data holds no table that can lie both ways",
    "name_pattern": "no file of spectra was given",
    "quantity": "the data states another quantity",
    "sample_column": "the data has no such column",
    "sample_sheet": "no file of spectra was given",
    "sheet": "the data has no such sheet or variable",
}


class Reader:
    """Reads several files with the same options, each of which need apply to only one of them."""

    def __init__(self, options: ReadOptions = DEFAULTS, progress: Progress | None = None) -> None:
        self._source = Source(Path(), options, progress or ignore_progress)

    def spectra(self, path: Path, samples: Container[str] | None = None) -> list[SpectraTable]:
        """A caller that takes lab values too gives its known `samples`, which tell ids from an axis."""
        source = replace(self._source, path=path, samples=samples, used=set())
        if path.is_dir():
            tables = read_folder(source)
        else:
            files = {Path(path.name): read_unnamed(source)}
            with naming(path):
                tables = merge(name_scans(source, files))
        self._source.used.update(source.used)
        return tables

    def sheet(self, path: Path) -> Columns:
        if self._source.options.layout == "rows":
            self._source.used.add("layout")
        return sheet_columns(replace(self._source, path=path))

    def check_used(self, names: Iterable[str] = tuple(_WITHOUT_EFFECT)) -> None:
        """Refuse an option that applied to nothing that was read."""
        options, used = self._source.options, self._source.used
        for name in names:
            if (value := getattr(options, name)) and name not in used:
                given = f"{name}={value}" if isinstance(value, str) else name
                raise FormatError(
                    f"`{given}` cannot be used: {_WITHOUT_EFFECT[name]}. Correct it, or leave it out."
                )
        for old in options.rename:
            if f"rename={old}" not in used:
                raise FormatError(f"`rename` cannot be used: no table has a cell {old}.")


def read(
    path: str | PathLike[str], options: ReadOptions = DEFAULTS, progress: Progress | None = None
) -> list[SpectraTable]:
    """The spectra of a file or a folder, in one table for each axis, unit and quantity."""
    reader = Reader(options, progress)
    tables = reader.spectra(Path(path))
    reader.check_used(["sample_column"])
    return tables


def read_sheet(path: str | PathLike[str], options: ReadOptions = DEFAULTS) -> Columns:
    """The columns of a table without spectra, `sample` first. No row is left out."""
    reader = Reader(options)
    columns = reader.sheet(Path(path))
    reader.check_used(["sample_column"])
    return columns

"""A folder of files as one data set."""

import os
import re
from collections import defaultdict
from dataclasses import replace
from itertools import islice
from pathlib import Path

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats import limits
from nirfield_drivers.formats.names import name_scans
from nirfield_drivers.formats.readers import is_readable, read_unnamed
from nirfield_drivers.formats.source import NoSpectra, Source, listing, naming
from nirfield_drivers.formats.tables import merge, with_notes
from nirfield_drivers.formats.tabular.nirscan_csv import is_nirscan_export
from nirfield_drivers.formats.tabular.sheet import read_sheet
from nirfield_drivers.table import SpectraTable

#: The kind of export stands last, or before the date and time.
_EXPORT_NAME = (
    r"(?s)(?P<base>.*?)(?P<kind>_[ari]|_average|_combined|_one)?(?P<stamp>_\d{8}_\d{6})?(?P<suffix>\.\w+)"
)
_BEST_FIRST = (".dat", ".csv", "_a.csv", "_a.jdx", "_r.csv", "_r.jdx", "_i.csv", "_i.jdx")


def read_folder(source: Source) -> list[SpectraTable]:
    """All or nothing: one damaged file stops the whole folder."""
    folder, options = source.path, source.options
    with naming(folder):
        paths = files_in(folder)
    if options.sample_sheet:
        paths = [path for path in paths if not (folder / path).samefile(options.sample_sheet)]
    known = [path for path in paths if is_readable(path) and path.suffix.lower() != ".json"]
    copies = _other_exports(folder, known)
    wanted = [path for path in known if path not in copies]

    files, sheets, values = {}, [], 0
    for done, path in enumerate(wanted):
        source.progress(done, len(wanted))
        try:
            files[path] = [_from_file(path, table) for table in read_unnamed(Source(folder / path, options))]
        except NoSpectra as error:
            sheets += [folder / path] if _lists_files(folder / path, error) else []
            continue
        with naming(folder):
            limits.check(
                values := values + sum(t.values.size for t in files[path]), limits.MAX_VALUES, "values"
            )
    source.progress(len(wanted), len(wanted))

    with naming(folder):
        if not files:
            raise FormatError("It holds no file of spectra. Give the folder that the scans were saved in.")
        sheet = sheets[0] if len(sheets) == 1 and not options.sample_sheet else None
        tables = merge(name_scans(files, options, alone=False, sheet=sheet))
    notes = [f"{sheet.name} was used as the sample sheet."] if sheet else []
    if copies:
        notes.append(f"Left out, as other exports of the same scans: {listing(sorted(copies), 3)}.")
    if others := [path for path in paths if not (path in files or path in copies or folder / path == sheet)]:
        notes.append(f"Left out, as they hold no spectra: {listing(others)}.")
    return with_notes([replace(table, source=str(folder)) for table in tables], notes)


def files_in(folder: Path) -> list[Path]:
    """In the order that a person counts in: 2 before 10."""

    def refuse(error: OSError) -> None:
        raise error

    found: list[Path] = []
    seen = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        seen.add(Path(parent).resolve())
        visible = (name for name in folders if not name.startswith((".", "__MACOSX")))
        folders[:] = [name for name in visible if Path(parent, name).resolve() not in seen]
        inside = Path(parent).relative_to(folder)
        found += (inside / name for name in islice(names, limits.MAX_FILES + 1) if name[0] not in ".~")
        limits.check(len(found), limits.MAX_FILES, "files")
    return sorted(found, key=lambda path: (re.sub(r"\d+", lambda n: n[0].zfill(20), str(path)), path))


def _other_exports(folder: Path, paths: list[Path]) -> set[Path]:
    """The NIRscan programs save one scan several times over. Read twice, it would pass for a replicate."""
    exports: dict[str, dict[int, Path]] = defaultdict(dict)
    summaries = []
    for path in paths:
        match = re.fullmatch(_EXPORT_NAME, path.as_posix().casefold())
        if match and match["kind"] in ("_average", "_combined", "_one"):
            summaries.append(path)
        elif match and (ending := f"{match['kind'] or ''}{match['suffix']}") in _BEST_FIRST:
            exports[f"{match['base']}{match['stamp'] or ''}"][_BEST_FIRST.index(ending)] = path
    with_singles = {path.parent for path in set(paths).difference(summaries)}
    copies = [path for ranked in exports.values() for rank, path in ranked.items() if rank > min(ranked)]
    copies += (path for path in summaries if path.parent in with_singles)
    return {path for path in copies if is_nirscan_export(folder / path)}


def _from_file(path: Path, table: SpectraTable) -> SpectraTable:
    return replace(
        table,
        columns={"file": [path.as_posix()] * len(table)} | table.columns,
        notes=tuple(f"{path.as_posix()}: {note}" for note in table.notes),
    )


def _lists_files(path: Path, no_spectra: NoSpectra) -> bool:
    """Whether this is a sample sheet. A table that is no sheet at all may be a damaged scan."""
    try:
        return "file" in read_sheet(path)
    except FormatError:
        if path.suffix.lower() == ".txt":
            return False
        raise FormatError(str(no_spectra)) from None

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
from nirfield_drivers.formats.options import DEFAULTS
from nirfield_drivers.formats.readers import is_readable, read_unnamed
from nirfield_drivers.formats.source import NoSpectra, Source, UnreadFormat, ignore_progress, listing, naming
from nirfield_drivers.formats.tables import Files, merge, with_notes
from nirfield_drivers.formats.tabular.containers import WORKBOOK_SUFFIXES
from nirfield_drivers.formats.tabular.nirscan_csv import is_nirscan_export
from nirfield_drivers.formats.tabular.sheet import sheet_headings
from nirfield_drivers.formats.vocabulary import names_axis, names_file, names_points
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
    files, refusals = _read_files(source, [path for path in known if path not in copies])
    unread = [path for path in paths if path not in files and path not in copies]
    tables_only = [path for path in unread if isinstance(refusals.get(path), NoSpectra)]
    sheets = [
        path for path in tables_only if _lists_files(replace(source, path=folder / path), refusals[path])
    ]
    sheet = sheets[0] if len(sheets) == 1 and not options.sample_sheet else None

    reasons = {
        "they hold no spectra": [path for path in tables_only if path != sheet],
        "their format is not read": [path for path in unread if path not in tables_only],
        "they are other exports of the same scans": sorted(copies),
    }
    notes = [f"Left out, as {reason}: {listing(names)}." for reason, names in reasons.items() if names]
    with naming(folder):
        if not files:
            details = [*notes, *map(str, islice(refusals.values(), 1))] or ["It is empty."]
            raise FormatError(f"No spectra were read from it. {' '.join(details)}")
        tables = merge(name_scans(source, _with_file_names(files), sheet and folder / sheet))
    notes += [f"{sheet.name} was used as the sample sheet."] if sheet else []
    return with_notes([replace(table, source=str(folder)) for table in tables], notes + _notes_by_file(files))


def _read_files(source: Source, paths: list[Path]) -> tuple[Files, dict[Path, FormatError]]:
    files: Files = {}
    refusals: dict[Path, FormatError] = {}
    values = 0
    for done, path in enumerate(paths):
        source.progress(done, len(paths))
        try:
            files[path] = read_unnamed(replace(source, path=source.path / path, progress=ignore_progress))
        except (NoSpectra, UnreadFormat) as refusal:
            refusals[path] = refusal
            continue
        values += sum(table.values.size for table in files[path])
        with naming(source.path):
            limits.check(values, limits.MAX_VALUES, "values")
    if paths:
        source.progress(len(paths), len(paths))
    return files, refusals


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


def _with_file_names(files: Files) -> Files:
    return {
        path: [replace(t, columns={"file": [path.as_posix()] * len(t)} | t.columns, notes=()) for t in tables]
        for path, tables in files.items()
    }


def _notes_by_file(files: Files) -> list[str]:
    """A note that holds for many files is given once."""
    concerned: dict[str, list[str]] = defaultdict(list)
    for path, tables in files.items():
        for note in dict.fromkeys(note for table in tables for note in table.notes):
            concerned[note].append(path.as_posix())
    return [f"{listing(names, 3)}: {note}" for note, names in concerned.items()]


def _lists_files(source: Source, no_spectra: FormatError) -> bool:
    """Whether a table without spectra is a sample sheet. One that starts like a scan is a damaged scan."""
    try:
        headings = sheet_headings(replace(source, options=DEFAULTS, progress=ignore_progress))
    except FormatError:
        if source.path.suffix.lower() not in (".txt", *WORKBOOK_SUFFIXES):
            raise FormatError(str(no_spectra)) from None
        return False
    if names_axis(headings[0]) or names_points(headings[0]):
        raise FormatError(str(no_spectra))
    return any(map(names_file, headings))

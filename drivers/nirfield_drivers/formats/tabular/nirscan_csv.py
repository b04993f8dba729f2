"""The CSV files of TI's and InnoSpectra's programs: settings as `Key:,value`, then the scan."""

import re
from dataclasses import replace
from datetime import datetime
from itertools import takewhile
from math import isclose
from pathlib import Path

from nirfield_drivers.formats.source import Source, damaged
from nirfield_drivers.formats.tables import filled, make_table
from nirfield_drivers.formats.tabular.block import Block
from nirfield_drivers.formats.tabular.in_columns import read_in_columns
from nirfield_drivers.formats.tabular.numbers import Mark, is_number, plain
from nirfield_drivers.formats.tabular.rows import GAP, Row
from nirfield_drivers.nirscan.config import EXPOSURES_MS, TI_MODEL, ScanConfig, Section
from nirfield_drivers.table import SpectraTable

#: The programs show a pattern's width as its columns of mirrors times this.
_NM_A_COLUMN = 1.171

#: Of TI's program, InnoSpectra's, and the phone apps.
_SIGNATURES = (
    r'(?im)^["#]*(Host Date-Time:|\*\*\*Scan Config Info|Wavelength.Intensity.Absorbance.Reflectance)'
)

#: Each key's values, in the order of the file: the sample's come before the reference's.
Settings = dict[str, list[list[str]]]


def _is_export(start: str) -> bool:
    return bool(re.search(_SIGNATURES, start))


def is_export(head: list[Row]) -> bool:
    return _is_export("\n".join(row.text[:60] for row in head[:8]))


def is_nirscan_export(path: Path) -> bool:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return _is_export(file.read(500))


def reference_kind(configuration_name: str) -> str:
    return "factory" if re.search(r"(?i)systemtest|factory", configuration_name) else "white"


def read_export(source: Source, rows: list[Row], mark: Mark | None) -> list[SpectraTable]:
    start = next((i for i, row in enumerate(rows) if row.text[:10].casefold() == "wavelength"), None)
    body = list(takewhile(lambda row: not row.text.startswith("***"), rows[(start or 0) + 1 :]))
    if start is None or not body:
        raise damaged("NIRscan CSV", "it has no readings below a line that starts with Wavelength")
    header, settings = rows[start], _settings(rows[:start])
    if any(map(is_number, header.cells[1:2])):
        table, points = _sideways(source, header, body, mark), len(header.cells) - 1
    else:
        width, points = len(header.cells), len(body)
        if len(body[0].cells) > width:
            body, mark = [_rejoined(row, width) for row in body], "point"
        table, *_ = read_in_columns(source, [header], body, mark)
    stated = _values(settings, "digital resolution") or _values(settings, "number of measurement points")
    if points < (expected := sum(int(count) for count in stated if re.fullmatch("[0-9]{1,4}", count))):
        raise damaged("NIRscan CSV", f"it has {points} of its {expected} points")
    origin = filled({name: [cell] * len(table) for name, cell in _origin(settings).items()})
    return [replace(table, columns=table.columns | origin, unit="nm")]


def _rejoined(row: Row, width: int) -> Row:
    """Under some Windows locales the comma is both separator and decimal mark. Counts are whole numbers."""
    cells = row.cells
    fractions = min(max(len(cells) - width, 0), width)
    joined = [".".join(cells[2 * index : 2 * index + 2]) for index in range(fractions)]
    return Row(row.line, GAP.join(joined + cells[2 * fractions :]))


def _sideways(source: Source, header: Row, body: list[Row], mark: Mark | None) -> SpectraTable:
    """A `_combined` file: a row of wavelengths, one of the reference's counts, and one for each scan."""
    from nirfield_drivers.nirscan.reference import absorbance

    width = len(header.cells)
    axis, reference, *scans = Block(source, [header, *body], 1, width, width, mark).values
    values = [absorbance(counts, reference) for counts in scans]
    replicates = [str(number) for number in range(1, len(scans) + 1)]
    return make_table(source, axis, values, {"replicate": replicates}, "nm", "absorbance")


def _settings(rows: list[Row]) -> Settings:
    settings: Settings = {}
    for row in rows:
        values: list[str] = []
        for cell in row.cells:
            if cell.endswith(":") or cell == "Model Name":
                settings.setdefault(re.sub(r" \(.*|:", "", cell.casefold().replace("\xa0", " ")), []).append(
                    values := []
                )
            elif cell:
                values.append(cell)
            else:
                values = []
    if len(_values(settings, "header version")) == 2:
        # InnoSpectra's early files have a line for each section, with the reference's value second.
        return {
            name: [[line[which] for line in lines if line[which:]] for which in (0, 1)]
            for name, lines in settings.items()
        }
    return settings


def _values(settings: Settings, name: str, which: int = 0) -> list[str]:
    """One for each section of the scan."""
    found = settings.get(name, [])
    return found[which] if which < len(found) else []


def _origin(settings: Settings) -> dict[str, str]:
    def first(name: str, which: int = 0) -> str:
        return "".join(_values(settings, name, which)[:1])

    serial, reference = first("serial number"), first("scan config name", 1)
    return {
        "instrument": serial and f"{first('model name') or TI_MODEL} {serial}",
        "scan_config": _shape(settings),
        "reference_kind": reference and reference_kind(reference),
        "time": _time(first("data date-time"), "%Y/%m/%dT%H:%M:%S")
        or _time(first("host date-time"), "%d/%m/%y @ %H:%M:%S"),
    }


def _shape(settings: Settings) -> str:
    """Empty unless the file states all of it. TI's do not say whether a scan was column or Hadamard."""
    names = ("start wavelength", "end wavelength", "pattern width", "exposure", "digital resolution")
    kinds, sections = _values(settings, "section config type"), []
    try:
        for kind, *cells in zip(kinds, *(_values(settings, name) for name in names), strict=True):
            start, end, width_nm, stated_ms, points = (float(plain(cell) or "") for cell in cells)
            width = round(width_nm / _NM_A_COLUMN)
            # A whole number may be columns, as InnoSpectra's Python kit writes it, or rounded nanometres.
            if width_nm.is_integer() or abs(width * _NM_A_COLUMN - width_nm) > 0.05:
                return ""
            # That kit also writes 2.54 for the exposure of 2.45 ms.
            exposure = next((ms for ms in EXPOSURES_MS if isclose(ms, stated_ms, rel_tol=0.05)), stated_ms)
            section = Section(start_nm=int(start), end_nm=int(end), points=int(points), exposure_ms=exposure)
            sections.append(replace(section, hadamard=kind.casefold() == "hadamard", width=width))
    except (ValueError, OverflowError):
        return ""
    return ScanConfig(tuple(sections)).shape


def _time(cell: str, layout: str) -> str:
    try:
        return datetime.strptime(cell, layout).isoformat()  # noqa: DTZ007
    except ValueError:
        return ""

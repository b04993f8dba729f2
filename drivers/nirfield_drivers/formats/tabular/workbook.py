"""The sheets of Excel and OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Iterator
from datetime import date, time
from pathlib import Path

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats import limits
from nirfield_drivers.formats.source import Source, library_reading, listing
from nirfield_drivers.formats.tabular.rows import GAP, Row, has_content


def workbook_sheets(source: Source) -> Iterator[tuple[str, Iterator[Row]]]:
    with library_reading("workbook"):
        _check_extent(source.path)
        workbook = CalamineWorkbook.from_path(source.path)
    with workbook:
        for name in _wanted(workbook, source.options.sheet):
            with library_reading("workbook"):
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            yield name, _rows(sheet, source)


def _wanted(workbook: CalamineWorkbook, asked: str | None) -> list[str]:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if asked is None:
        names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    else:
        names = [sheet.name for sheet in sheets if sheet.name.casefold() == asked.casefold()]
    if not names:
        there = listing([sheet.name for sheet in sheets])
        raise FormatError(f"It has no sheet {asked or 'on view'}. Pass `sheet` with one of: {there}.")
    return names


def _check_extent(path: Path) -> None:
    """The library allocates a sheet's whole rectangle, however empty it is."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        limits.check(sum(part.file_size for part in archive.infolist()), limits.MAX_FILE_BYTES, "bytes")
        for name in archive.namelist():
            with archive.open(name) as part:
                corner = re.search(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', part.read(4096))
            if corner:
                columns = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
                limits.check(columns * int(corner[2]), limits.MAX_SHEET_CELLS, "cells a sheet")


def _rows(sheet: CalamineSheet, source: Source) -> Iterator[Row]:
    if sheet.end is None:
        return
    mark = "," if source.options.decimal == "comma" else "."
    for number, cells in enumerate(sheet.iter_rows(), 1):
        source.progress(number, sheet.end[0] + 1)
        text = GAP.join(_text(cell, mark) for cell in cells)
        if has_content(text):
            yield Row(number, text)


def _text(cell: object, mark: str) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", mark)
    return cell.isoformat() if isinstance(cell, date | time) else str(cell).replace(GAP, "")

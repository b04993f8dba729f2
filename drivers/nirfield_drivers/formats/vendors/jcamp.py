"""JCAMP-DX: one block, or several linked or one after another."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import get_args

import numpy as np

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats import limits
from nirfield_drivers.formats.source import Source, UnreadFormat, damaged
from nirfield_drivers.formats.tables import Columns, filled, make_table, with_notes
from nirfield_drivers.formats.tabular.numbers import plain
from nirfield_drivers.formats.text import read_lines
from nirfield_drivers.formats.vendors.asdf import abscissa, ordinates
from nirfield_drivers.formats.vendors.jcamp_writer import OWN_RECORD
from nirfield_drivers.formats.vocabulary import quantity_in, stated_unit
from nirfield_drivers.spectrum import Floats
from nirfield_drivers.table import Quantity, SpectraTable

#: Each record's lines, under its label.
Block = dict[str, list[str]]

_KIND = "JCAMP-DX"
#: Repeat counts can unpack without bound, but no measured spectrum packs tighter than this.
_POINTS_A_BYTE = 100


def read(source: Source) -> list[SpectraTable]:
    tables, titles, others = [], [], 0
    room = min(limits.MAX_POINTS + _POINTS_A_BYTE * source.path.stat().st_size, limits.MAX_VALUES)
    unpacked = 0
    for block in _blocks(read_lines(source)):
        if _text(block, "SAMPLEDESCRIPTION").upper() == "DARK SPECTRUM":
            raise FormatError(
                "It holds a scan's raw counts beside its dark and reference, as SpectraSuite saves them. "
                "Save the processed spectrum as tab-delimited text."
            )
        if "XYDATA" in block or "XYPOINTS" in block:
            tables.append(_spectrum(source, block))
            titles.append(_text(block, "TITLE"))
            limits.check(unpacked := unpacked + len(tables[-1].axis), room, "values for its size")
        elif "BLOCKS" not in block and _text(block, "DATATYPE").upper() != "LINK":
            others += 1
    if not tables:
        raise UnreadFormat(
            "It has no ##XYDATA or ##XYPOINTS record. Peak tables and NTUPLES are not read: "
            "export the whole spectrum."
        )
    if not any("sample" in table.columns for table in tables):
        name = "sample" if len(tables) > 1 and all(titles) else "title"
        tables = [
            replace(t, columns=filled({name: [title]})) for t, title in zip(tables, titles, strict=True)
        ]
    return with_notes(tables, [f"Left out, as they hold no spectrum: {others} blocks."] if others else [])


def _blocks(lines: Iterable[str]) -> Iterator[Block]:
    """Each block as it ends. Those of a compound file lie inside one that links them."""
    unfinished: list[Block] = []
    record: list[str] = []
    for line in lines:
        line = line.partition("$$")[0].rstrip("\n\x1a")
        if not line.lstrip().startswith("##"):
            record.append(line)
            continue
        label, _, value = line.lstrip()[2:].partition("=")
        label, record = re.sub(r"[\s/_-]", "", label).upper(), [value]
        if label == "PEAKTABLE" and value.strip() == "X+(Y..Y)":
            # No peaks, but a whole spectrum in pairs, as InnoSpectra's program writes it.
            label = "XYPOINTS"
        # The standard has the title first, but the Python library jcamp writes it second.
        starts_inner = label == "TITLE" and unfinished and unfinished[-1].keys() & {"TITLE", "BLOCKS"}
        if starts_inner or not (unfinished or label == "END"):
            unfinished.append({})
        if label != "END":
            if (
                label in ("XYDATA", "XYPOINTS")
                and label in unfinished[-1]
                and "NTUPLES" not in unfinished[-1]
            ):
                raise damaged(_KIND, "one block holds two spectra")
            unfinished[-1][label] = record
        elif unfinished:
            yield unfinished.pop()
    if unfinished:
        raise damaged(_KIND, "it stops before its ##END")


def _text(block: Block, label: str) -> str:
    return " ".join(" ".join(block.get(label, [])).split())


def _number(block: Block, label: str, default: str = "") -> float:
    cell = "".join(block.get(label, [])[:1]).strip() or default
    number = plain(cell, "comma" if "," in cell else "point")
    if number is None or not abs(float(number)) < 1e100:
        raise damaged(_KIND, f"its ##{label} is missing or no number")
    return float(number)


def _spectrum(source: Source, block: Block) -> SpectraTable:
    x_unit = _text(block, "XUNITS")
    if not stated_unit(x_unit) and x_unit.upper() not in ("", "ARBITRARY UNITS"):
        raise FormatError(f"Its axis is in {x_unit[:30]}. Give a spectrum in wavelengths or wavenumbers.")
    if "MASS" in _text(block, "DATATYPE").upper():
        raise FormatError("It holds a mass spectrum. Give a spectrum in wavelengths or wavenumbers.")
    with np.errstate(over="ignore", invalid="ignore"):
        axis, values = _points(source, block)
        values *= _number(block, "YFACTOR", "1")
    columns, quantity = _own(block) if OWN_RECORD in block else ({}, quantity_in(_text(block, "YUNITS")))
    return make_table(
        source, axis, values, columns, stated_unit(x_unit), quantity, scale_is_stated=bool(columns)
    )


def _points(source: Source, block: Block) -> tuple[Floats, Floats]:
    form, *lines = block.get("XYDATA") or block["XYPOINTS"]
    lines = [line for line in lines if line.strip()]
    if _has_decimal_commas(source, block, lines):
        lines = [re.sub(r"(\d+),(\d+)", r"\1.\2", line) for line in lines]
    if "++" in form:
        count = int(_number(block, "NPOINTS"))
        limits.check_shape(1, count)
        decoded, starts = ordinates(lines, count)
        values = np.array(decoded)
        axis = np.linspace(_number(block, "FIRSTX"), _number(block, "LASTX"), len(values))
        _check_even(lines, starts)
    else:
        try:
            cells = re.findall(r"[^\s,;]+", re.sub("[?∞]", "nan", " ".join(lines)))
            pairs = np.array(cells, float).reshape(-1, 2)
        except ValueError as error:
            raise damaged(_KIND, "its points are not all pairs of numbers") from error
        axis, values = pairs[:, 0] * _number(block, "XFACTOR", "1"), pairs[:, 1].copy()
        count = int(_number(block, "NPOINTS", str(len(values))))
    if len(values) == 2 * count and "," in "".join(lines):
        raise FormatError("It holds twice its ##NPOINTS. If it has decimal commas, pass `decimal=comma`.")
    if len(values) != count:
        raise damaged(_KIND, f"its ##NPOINTS is {count}, but it holds {len(values)} points")
    return axis, values


def _has_decimal_commas(source: Source, block: Block, lines: list[str]) -> bool:
    """The standard has commas between numbers, but some programs write them in the computer's locale."""
    source.used.add("decimal")
    if any("." in line for line in lines):
        return False
    is_shown = any("," in _text(block, label) for label in ("FIRSTX", "LASTX", "FIRSTY", "DELTAX"))
    return source.options.decimal == "comma" or (is_shown and not source.options.decimal)


def _check_even(lines: list[str], starts: list[int]) -> None:
    """This form has no place for an uneven axis, but some programs put one in it, and its lines show that."""
    if len(lines) < 3 or starts[-1] == 0:
        return
    x = np.array([abscissa(line) for line in lines])
    step = (x[-1] - x[0]) / starts[-1]
    # NIST's lines are a point out, and whole numbers may be rounded.
    if (np.abs(x[0] + step * np.array(starts) - x) > 1.5 * abs(step) + (x % 1 == 0).all()).any():
        raise FormatError(
            "Its points are unevenly spaced, and (X++(Y..Y)) does not say where they lie. "
            "Export it as XYPOINTS or as CSV."
        )


def _own(block: Block) -> tuple[Columns, Quantity | None]:
    try:
        own = json.loads("".join(block[OWN_RECORD]))
        columns = {name: [str(cell)] for name, cell in own["columns"].items()}
        if columns["sample"][0] and own["quantity"] in (None, *get_args(Quantity)):
            return columns, own["quantity"]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        pass
    raise damaged(_KIND, f"its ##{OWN_RECORD} record cannot be read")

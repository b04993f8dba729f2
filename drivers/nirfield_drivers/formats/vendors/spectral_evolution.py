"""Spectral Evolution `.sed`, as DARWin writes it. Which columns it has depends on the measurement."""

import re

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats.source import Source, damaged, listing
from nirfield_drivers.formats.tables import filled, make_table
from nirfield_drivers.formats.vendors.radiometer_text import number_columns, settings_and_data
from nirfield_drivers.formats.vocabulary import best_quantity, quantity_in
from nirfield_drivers.table import Quantity, SpectraTable

_KIND = "Spectral Evolution .sed"
_SIGNATURE = rb"(?i)(Comment|Version|Instrument|Data):"


def read(source: Source) -> list[SpectraTable]:
    settings, lines = settings_and_data(source, _KIND, _SIGNATURE)
    headings = [heading.strip() for heading in "".join(lines[:1]).strip().split("\t")]
    names = [heading.casefold() for heading in headings]
    if "wvl" not in names:
        raise damaged(_KIND, "it has no column Wvl")
    numbers = number_columns(source, _KIND, lines[1:], len(headings))
    axis, channels = numbers[names.index("wvl")], settings.get("channels", "")
    if re.fullmatch("[0-9]{1,7}", channels) and int(channels) != len(axis):
        raise damaged(_KIND, f"it promises {channels} points, and holds {len(axis)}")
    held = list(map(_quantity, names))
    best = best_quantity(held, source.options.quantity)
    if best is None:
        raise FormatError(
            f"None of its columns ({listing(headings)}) holds the target. Save the reflectance."
        )
    columns = filled({"instrument": [re.sub(r" *\[\d+\]$", "", settings.get("instrument", ""))]})
    return [make_table(source, axis, numbers[best], columns, "nm", held[best], scale_is_stated=True)]


def _quantity(heading: str) -> Quantity | None:
    if heading.startswith(("reflect", "tgt./ref")):
        return "percent reflectance" if "%" in heading else "reflectance"
    if re.search("target|tgt", heading):
        return "intensity"
    return None if "ref." in heading else quantity_in(heading)

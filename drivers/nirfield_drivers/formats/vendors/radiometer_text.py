"""The text files of field spectroradiometers: a setting a line, then `data`, then columns of numbers."""

import re
from itertools import islice

import numpy as np

from nirfield_drivers.formats import limits
from nirfield_drivers.formats.source import Source, damaged, not_of_kind
from nirfield_drivers.formats.text import read_lines
from nirfield_drivers.spectrum import Floats

_MOST_SETTINGS = 200


def settings_and_data(source: Source, kind: str, signature: bytes) -> tuple[dict[str, str], list[str]]:
    """The settings by their names in lower case, and the lines below them."""
    with source.path.open("rb") as file:
        start = file.read(2000)
    if not re.search(signature, start.replace(b"\0", b"")):
        raise not_of_kind(kind, start)
    lines, settings = read_lines(source), dict[str, str]()
    for line in islice(lines, _MOST_SETTINGS):
        name, *value = re.split("[:=]", line, maxsplit=1)
        if name.strip().casefold() == "data":
            data = [line for line in islice(lines, limits.MAX_POINTS + 2) if line.strip(" \t\n\x1a")]
            return settings, data
        settings[name.strip().casefold()] = "".join(value).strip()
    raise damaged(kind, "it has no line that starts its data")


def number_columns(source: Source, kind: str, lines: list[str], width: int) -> Floats:
    """Blanks separate the numbers, so a comma is a decimal mark."""
    source.used.add("decimal")
    if len(lines) < 2:
        raise damaged(kind, "it has no readings")
    try:
        rows = np.loadtxt([line.replace(",", ".") for line in lines], comments=None, ndmin=2)
    except ValueError as error:
        raise damaged(kind, f"not every line of its data holds {width} numbers") from error
    if rows.shape[1] != width:
        raise damaged(kind, f"its data has {rows.shape[1]} columns, and not {width}")
    return rows.T

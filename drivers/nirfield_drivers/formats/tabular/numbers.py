"""Numbers as spreadsheets of any language write them."""

import re
from collections.abc import Iterable
from typing import Literal
from unicodedata import normalize

from nirfield_drivers.errors import FormatError
from nirfield_drivers.spectrum import Floats

Mark = Literal["point", "comma"]

_PLAIN = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_EITHER_WAY = r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}"
_GROUPED = r"[-+]?[1-9][0-9]{0,2}([.,' \u2019])[0-9]{3}(?:\1[0-9]{3})*(?:(?!\1)[.,][0-9]+)?"
_NO_VALUE = r"(?i)|[-\u2013\u2014?.]|n[./]?a\.?|\(?null\)?|none|[-+]?(?:nan|inf|infinity|∞)|#[\w/]+[!?]?"


def plain(cell: str, mark: Mark = "point") -> str | None:
    """The number with a decimal point and no grouping, or None if `cell` holds none.

    `mark` matters only for the likes of 1,234, which can be read both ways.
    """
    cell = cell.strip()
    if mark != "comma" and _PLAIN.fullmatch(cell):
        return cell
    if not cell.isascii():
        cell = normalize("NFKC", cell).replace("\u2212", "-")
    if re.fullmatch(_EITHER_WAY, cell):
        return cell.replace("." if mark == "comma" else ",", "").replace(",", ".")
    if grouped := re.fullmatch(_GROUPED, cell):
        cell = cell.replace(grouped[1], "")
    cell = cell.replace(",", ".")
    return cell if _PLAIN.fullmatch(cell) else None


def plain_value(cell: str, shown: Mark | None, stated: Mark | None) -> str | None:
    """Like `plain`, but 1,234 is a thousand only by a `stated` mark: a wrong guess would be far off."""
    if not stated and ("." if shown == "comma" else ",") in cell and plain(cell) != plain(cell, "comma"):
        raise FormatError(
            f"{cell.strip()} may have decimals or thousands. Pass `decimal=comma` or `decimal=point`."
        )
    return plain(cell, stated or shown or "point")


def is_number(cell: str) -> bool:
    return plain(cell) is not None


def is_missing(cell: str) -> bool:
    return bool(re.fullmatch(_NO_VALUE, cell.strip()))


def decimal_mark(cells: Iterable[str]) -> Mark | None:
    """As the first number that can be read in one way only shows it."""
    for cell in cells:
        last = max(cell.rfind("."), cell.rfind(","))
        if last >= 0 and (number := plain(cell)) and number == plain(cell, "comma"):
            return "point" if (cell[last] == ".") == ("." in number) else "comma"
    return None


def number_texts(values: Floats) -> list[str]:
    """With the fewest digits that read back exactly."""
    return list(map(repr, values.tolist()))

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from nirfield_drivers.errors import FormatError
from nirfield_drivers.table import AxisUnit, Quantity

#: What an axis can be stated in. Micrometres become nanometres on reading.
StatedUnit = AxisUnit | Literal["um"]


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """What settles each ambiguity that a file can hold. Most files need none of it."""

    #: The column of sample ids, two as `kind+number`, or `none` to make each row a sample of its own.
    sample_column: str | None = None
    #: Whether a table has a spectrum in each of its rows or in each of its columns.
    layout: Literal["rows", "columns"] | None = None
    #: For a table without wavelengths: those of its first and last point, or `points` to number them.
    axis: tuple[float, float] | Literal["points"] | None = None
    #: For a file that does not state it.
    axis_unit: StatedUnit | None = None
    #: For a file that does not state it, or that holds several.
    quantity: Quantity | None = None
    decimal: Literal["point", "comma"] | None = None
    #: A workbook's sheet, a MATLAB file's variable, or the prefix of a block of columns.
    sheet: str | None = None
    #: A table that adds columns, by file name or by sample id.
    sample_sheet: Path | None = None
    #: A regular expression for file names and ids, with a group `sample` and perhaps `replicate` or `label`.
    name_pattern: str | None = None
    #: Headings or other cells of a table, and the text to read in their place.
    rename: Mapping[str, str] = field(default_factory=dict, hash=False)

    @property
    def states_unit(self) -> bool:
        """Of the file's own axis, which may then end far below any in nm. With `axis` it is of those ends."""
        return bool(self.axis_unit and not self.axis)

    def __post_init__(self) -> None:
        if self.axis == "points" and self.axis_unit:
            raise FormatError("Numbered points have no unit. Leave out `axis_unit`, or give `axis` two ends.")
        if self.axis and self.axis != "points":
            ends = set(self.axis)
            if len(ends) != 2 or not all(isinstance(end, int | float) and 0 < end < 1e12 for end in ends):
                raise FormatError("The two ends in `axis` must be different numbers above zero.")


DEFAULTS = ReadOptions()


def parse_axis(text: str) -> tuple[float, float] | Literal["points"]:
    """`ReadOptions.axis` as people type it."""
    if text.casefold() == "points":
        return "points"
    try:
        first, last = map(float, text.split(":"))
    except ValueError:
        raise FormatError("Give `axis` as FIRST:LAST, such as 1100:2498, or as points.") from None
    return first, last


def parse_renames(pairs: Sequence[str]) -> dict[str, str]:
    """`ReadOptions.rename` as people type it."""
    renames = dict(pair.split("=", 1) for pair in pairs if "=" in pair)
    if len(renames) < len(pairs):
        raise FormatError("Give `rename` as OLD=NEW, once for each text.")
    return renames

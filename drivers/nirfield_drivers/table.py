"""Spectra as files hold them: many on one axis, with text columns beside them."""

from dataclasses import dataclass, field
from typing import Literal

from nirfield_drivers.spectrum import Floats

#: `points` is for an axis that only numbers the points, whose wavelengths are unknown.
AxisUnit = Literal["nm", "cm-1", "points"]
Quantity = Literal[
    "absorbance",
    "reflectance",
    "transmittance",
    "percent reflectance",
    "percent transmittance",
    "kubelka-munk",
    "intensity",
]

#: Columns that say how a scan was taken. `simulated` is `yes` or empty; `time` is ISO 8601.
ORIGIN_COLUMNS = ("mode", "instrument", "scan_config", "reference_kind", "simulated", "time")
_NOT_SIMULATED = ("", "no", "false", "0")


@dataclass(frozen=True, eq=False, kw_only=True)
class SpectraTable:
    """One spectrum a row of `values`, on an ascending `axis`. NaN is a point without a reading.

    `columns` holds one text cell a row, empty where nothing is known. `sample` is always there and
    never empty. `replicate`, `set`, `label` and the origin columns go by those names where they
    exist; any other column, such as a lab value, keeps the file's name for it. Numbers in cells have
    a decimal point. `unit` and `quantity` are None where the file does not state them.
    """

    axis: Floats
    values: Floats
    columns: dict[str, list[str]]
    unit: AxisUnit | None = None
    quantity: Quantity | None = None
    source: str = ""
    #: What the user should know about how the file was read.
    notes: tuple[str, ...] = field(default=())

    def __post_init__(self) -> None:
        if stated := self.columns.get("simulated"):
            cells = ["" if str(cell).strip().casefold() in _NOT_SIMULATED else "yes" for cell in stated]
            object.__setattr__(self, "columns", self.columns | {"simulated": cells})

    def __len__(self) -> int:
        return len(self.values)

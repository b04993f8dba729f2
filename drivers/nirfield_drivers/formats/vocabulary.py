"""The words by which files name units, quantities and columns."""

import re
from collections.abc import Sequence

from nirfield_drivers.formats.options import StatedUnit
from nirfield_drivers.table import Quantity

#: The columns in which a wide table states what its headings and values are.
UNIT_COLUMN = "axis_unit"
QUANTITY_COLUMN = "spectral_quantity"

UNITS: dict[StatedUnit, str] = {
    "nm": r"nm|nanomet(?:er|re)s?",
    "cm-1": r"cm\^?\(?[-\u2212\u207b.][1¹]\)?|1/cm|wave ?numbers?|wellenzahl",
    "um": r"[uµμ]m|micromet(?:er|re)s?|microns?",
}
_QUANTITIES: dict[Quantity, str] = {
    "absorbance": r"absorban(?:ce|cia|z)|abs|extinktion|log ?\(? ?1 ?/ ?[rt]|^a$",
    "kubelka-munk": r"kubelka|^k-?m$",
    "reflectance": r"reflectance|reflectancia|reflexion|refl|% ?r|r ?\(?%|^r$",
    "transmittance": r"transmittance|transmitancia|transmission|% ?t|t ?\(?%|^t$",
    "intensity": r"intensity|counts|sample signal|^sample$",
}
_ID = "(?:id|name|no|nr|num|number|nummer|code)"
_SAMPLE = f"(?:sample|specimen|proben?|muestra|amostra|[eé]chantillon)s?{_ID}?"
_AXIS = r"wave ?(?:length|number)s?|wellenl\w+|lambda|λ|wl|wn|raman shift|^x$"

_SETTING = "start|end|stop|first|last|min|max|step|range|laser|excitation|coefficients"
#: What spreadsheets put below the data, and the statistic that each word stands for.
_SUMMARIES = {
    **dict.fromkeys(("total", "totals", "grand total", "sum", "summe"), "sum"),
    **dict.fromkeys(("mean", "average", "mittelwert"), "mean"),
    "min": "min",
    "max": "max",
    "stdev": "std",
}
_MOST_DERIVED_FIRST = ("absorbance", "reflectance", "transmittance", "kubelka-munk", "intensity")


def _mentions(text: str, words: str) -> bool:
    return bool(re.search(rf"(?<![^\W\d_])(?:{words})(?![^\W\d_])", text.strip().casefold()))


def key(heading: str) -> str:
    """The same for `Sample ID`, `sample_id` and `SAMPLE-ID:`."""
    return re.sub(r"[\W_]", "", heading.casefold())


def unit_in(text: str) -> StatedUnit | None:
    return next((unit for unit, words in UNITS.items() if text and _mentions(text, words)), None)


def stated_unit(cell: str) -> StatedUnit | None:
    """From a field that holds nothing but the unit."""
    return "points" if cell.casefold() == "points" else unit_in(cell)


def quantity_in(text: str) -> Quantity | None:
    found = next((name for name, words in _QUANTITIES.items() if text and _mentions(text, words)), None)
    return in_percent(found) if "%" in text or "percent" in text.casefold() else found


def in_percent(quantity: Quantity | None) -> Quantity | None:
    if quantity == "reflectance":
        return "percent reflectance"
    return "percent transmittance" if quantity == "transmittance" else quantity


def best_quantity(held: Sequence[Quantity | None], asked: Quantity | None) -> int | None:
    """Of one scan's absorbance, counts and so on, the index of the one asked for or else the most derived."""
    for wanted in (asked, *_MOST_DERIVED_FIRST):
        for index, quantity in enumerate(held):
            if quantity and wanted in (quantity, quantity.removeprefix("percent ")):
                return index
    return None


def names_signal(heading: str) -> bool:
    """Whether a heading says only what was measured, as `Absorbance (AU)` does and `Abs milk 3` does not."""
    words = re.sub(r"[(\[].*", "", heading.casefold()).strip("% _") or heading.casefold().strip("()[]")
    others = r"reference(?: signal)?|dark|y|y[ _]axis.*|values?|signal|processed|%[rt]|log"
    return bool(re.fullmatch("|".join([*_QUANTITIES.values(), others]), words))


def is_signal_unit(cell: str) -> bool:
    return bool(re.fullmatch(r"(?i)\[.*\]|\(.*\)|%|a\.?u\.?|od|counts", cell))


def names_spread(heading: str) -> bool:
    return bool(
        re.fullmatch(r"s[de]|st?d?dev|std|standard(?:deviation|error)|error|uncertainty", key(heading))
    )


def names_axis(heading: str) -> bool:
    """`Wavelength`, `nm` and `X [1/cm]` do. `Thickness (um)` and `Start wavelength` do not."""
    if _mentions(heading, _SETTING):
        return False
    only_unit = rf"(?:x|position|band|wave)?[\W_]*(?:{'|'.join(UNITS.values())})\W*"
    return _mentions(heading, _AXIS) or bool(re.fullmatch(only_unit, heading.casefold()))


def names_sample(heading: str) -> bool:
    return bool(re.fullmatch(f"{_SAMPLE}|(?:lab|spectrum)?{_ID}|{_ID}{_SAMPLE}", key(heading)))


def summary_in(name: str) -> str | None:
    return _SUMMARIES.get(name.strip(" :").casefold())


def names_points(heading: str) -> bool:
    return bool(re.fullmatch("(pixel|point|channel|band|variable)s?(no|nr|number|index)?", key(heading)))


def names_file(heading: str) -> bool:
    return key(heading) in ("file", "filename", "path", "datei")

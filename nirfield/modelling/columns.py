"""What the text columns say of each sample: its class or value, its set and its group."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from nirfield.data import column
from nirfield.errors import NirfieldError
from nirfield.headings import GROUP_COLUMNS, role
from nirfield_drivers.table import ORIGIN_COLUMNS, SpectraTable
from nirfield_models.kinds import Kind
from nirfield_models.words import some_of

_NOT_MEASURED = {"na", "n/a", "#n/a", "nan", "null", "-", "?"}
_NO_TARGETS = ("sample", "replicate", "repacked", "portion", *GROUP_COLUMNS)
_DATE = re.compile(r"\d+([-./ ])\w+\1\d+")
_TIME_OF_DAY = re.compile(r"[T ]+\d\d?:\d\d.*")
#: `<8.8`, `8.7 %` or `12 g/kg`: an amount, though not a plain number.
_AMOUNT = re.compile(r"[<>≤≥~]=? *-?\d[\d.,]*.*|-?\d+([.,]\d+ *\D.*| *%| +\S+/\S+)")
_NUMBER_AND_REST = re.compile(r"-?\d+(?:[.,]\d+)?(.*)")
#: So many different numbers are readings, unless they count up as codes do.
MANY_NUMBERS = 8
_SETS = {
    **dict.fromkeys(("train", "training", "cal", "calibration"), "train"),
    **dict.fromkeys(("pred", "prediction"), "prediction"),
    **dict.fromkeys(("test", "val", "validation"), "test"),
}


def target_columns(tables: Iterable[SpectraTable]) -> list[str]:
    """The columns that a model could be trained for."""
    filled = (name for table in tables for name, cells in table.columns.items() if any(cells))
    return list(filter(is_target, dict.fromkeys(filled)))


def is_target(name: str) -> bool:
    return role(name) not in _NO_TARGETS and name.casefold() not in ORIGIN_COLUMNS


def heading(table: SpectraTable, name: str) -> str:
    """`name` as the table spells it."""
    return (
        name
        if name in table.columns
        else next((h for h in table.columns if h.casefold() == name.casefold()), name)
    )


def has_cells(tables: Iterable[SpectraTable], name: str) -> bool:
    return any(any(table.columns.get(heading(table, name), ())) for table in tables)


def claims(tables: Sequence[SpectraTable]) -> dict[str, str]:
    """What each sample is said to be. Of several claims for one, the last stands."""
    return {
        sample: cell
        for table in tables
        if (name := heading(table, "claim")) in table.columns
        for sample, cell in zip(table.columns["sample"], table.columns[name], strict=True)
        if cell
    }


def repacked(tables: Sequence[SpectraTable]) -> set[str]:
    """The samples that were repacked between their scans."""
    return {
        sample
        for table in tables
        for sample, cell in zip(
            table.columns["sample"], column(table, heading(table, "repacked")), strict=True
        )
        if cell.casefold() in ("yes", "true", "1")
    }


def levels(tables: Sequence[SpectraTable], factor: str) -> dict[str, str]:
    """Each sample's instrument, batch, lot or day: that of its first scan to state one."""
    if factor.casefold() in ("day", "date"):
        return days(tables)
    return _first_cells(tables, lambda table: [heading(table, factor), *_in_role(table, factor.casefold())])


def days(tables: Sequence[SpectraTable]) -> dict[str, str]:
    """The day of each sample's first scan, from a `day` or `date` column or the scan times."""
    cells = _first_cells(tables, lambda table: [*_in_role(table, "day"), *_times(table)])
    return {sample: _TIME_OF_DAY.sub("", cell) for sample, cell in cells.items()}


def _in_role(table: SpectraTable, wanted: str) -> list[str]:
    return [name for name in table.columns if role(name) == wanted]


def _times(table: SpectraTable) -> list[str]:
    """The reader calls a column `time` only if it is ISO 8601. Any other must show a date."""
    dated = (name for name in _in_role(table, "time") if any(map(_DATE.search, table.columns[name])))
    return ["time", *dated]


def _first_cells(
    tables: Sequence[SpectraTable], headings: Callable[[SpectraTable], Iterable[str]]
) -> dict[str, str]:
    """Each sample's first filled cell, in the first of a table's `headings` that has any."""
    found: dict[str, str] = {}
    for table in tables:
        cells = next(filter(any, (table.columns.get(name, []) for name in headings(table))), [])
        for sample, cell in zip(table.columns["sample"], cells, strict=False):
            if cell:
                found.setdefault(sample, cell)
    return found


def find_column(tables: Sequence[SpectraTable], name: str) -> str:
    names = list(dict.fromkeys(heading for table in tables for heading in table.columns))
    alike = [name] if name in names else [other for other in names if other.casefold() == name.casefold()]
    if len(alike) != 1:
        others = some_of(target_columns(tables), 20) or "none with labels or lab values"
        raise NirfieldError(f"The data has no column '{name}'. It has: {others}.")
    return alike[0]


def by_sample(tables: Sequence[SpectraTable], name: str) -> dict[str, str]:
    """Each sample's cell, where it has one. One filled row speaks for the sample, and rows must agree."""
    cells: dict[str, str] = {}
    for table in tables:
        for sample, cell in zip(table.columns["sample"], column(table, heading(table, name)), strict=True):
            first = cells.setdefault(sample, cell) if cell else cell
            if first.casefold() != cell.casefold() and (
                as_number(cell) is None or as_number(cell) != as_number(first)
            ):
                raise NirfieldError(
                    f"Sample '{sample}' has both '{first}' and '{cell}' in column '{name}'. Scans with one "
                    "id are replicates of one sample: correct the cell, or give each sample its own id, "
                    "as with `sample_column=kind+sample`."
                )
    return cells


def test_samples(tables: Sequence[SpectraTable]) -> set[str]:
    """Papers call their test set the prediction set, unless they have both."""
    sets = _sets(tables)
    return sets["test"] or sets["prediction"]


def prediction_samples(tables: Sequence[SpectraTable]) -> set[str]:
    """The training samples on which a search is to score its candidates."""
    sets = _sets(tables)
    return sets["prediction"] if sets["test"] else set()


def _sets(tables: Sequence[SpectraTable]) -> dict[str, set[str]]:
    cells = by_sample(tables, "set")
    if strange := sorted({cell for cell in cells.values() if cell.casefold() not in _SETS}):
        raise NirfieldError(
            f"The column 'set' holds {some_of(strange)}, but it must say train, test or prediction. If it "
            "means something else, rename it, as with `rename=Set=split`."
        )
    return {
        name: {s for s, cell in cells.items() if _SETS[cell.casefold()] == name} for name in _SETS.values()
    }


def measured(cells: dict[str, str]) -> dict[str, str]:
    """Without the cells that only say that there is no answer. `Na` may be sodium."""
    return {s: cell for s, cell in cells.items() if cell.casefold() not in _NOT_MEASURED or cell == "Na"}


def kind_of(name: str, cells: Iterable[str], has_unit: bool) -> Kind:
    """Text is a class, and so are unitless whole numbers that count up from 0 or 1, several samples each."""
    cells = list(cells)
    numbers = [as_number(cell) for cell in cells]
    texts = [cell for cell, number in zip(cells, numbers, strict=True) if number is None]
    amounts = any(map(_AMOUNT.fullmatch, texts))
    distinct = sorted({number for number in numbers if number is not None})
    if name.casefold() in ("label", "class"):
        return "class"
    if 2 * sum(not _AMOUNT.fullmatch(text) for text in texts) > len(cells):
        # Many numbers among `n.d.`, or many with one unit as in `875 ppm`, are still lab values.
        units = Counter(found[1] for cell in set(cells) if (found := _NUMBER_AND_REST.fullmatch(cell)))
        return "quantity" if max(units.values(), default=0) >= MANY_NUMBERS else "class"
    codes = any(distinct == list(range(first, first + len(distinct))) for first in (0, 1))
    return (
        "class" if codes and len(numbers) >= 3 * len(distinct) and not (has_unit or amounts) else "quantity"
    )


def targets(name: str, cells: dict[str, str], kind: Kind, classes: Sequence[str]) -> dict[str, str | float]:
    """Each sample's label or lab value.

    Letter case makes no new class: a label is spelt as in `classes`, or else as most samples spell it.
    """
    if kind == "class":
        rarest_first = [label for label, _ in reversed(Counter(cells.values()).most_common())]
        spelling = {label.casefold(): label for label in (*rarest_first, *classes)}
        return {sample: spelling[cell.casefold()] for sample, cell in cells.items()}
    if texts := [
        f"'{cell}' for sample '{sample}'" for sample, cell in cells.items() if as_number(cell) is None
    ]:
        raise NirfieldError(
            f"Column '{name}' holds {some_of(texts, 3)}, where a plain number is needed. Correct or empty "
            "those cells; for classes, set the kind to class."
        )
    return {sample: float(cell) for sample, cell in cells.items()}


def as_number(cell: str) -> float | None:
    try:
        number = float(cell)
    except ValueError:
        return None
    return number if math.isfinite(number) else None

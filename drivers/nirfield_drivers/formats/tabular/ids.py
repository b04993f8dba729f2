"""Which of a table's columns name the sample."""

import re
from collections.abc import Sequence

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats.source import Source, listing
from nirfield_drivers.formats.tables import Columns
from nirfield_drivers.formats.tabular.cells import UNNAMED, are_measurements, is_reserved
from nirfield_drivers.formats.tabular.numbers import is_number
from nirfield_drivers.formats.vocabulary import key, names_axis, names_file, names_sample

#: Where a column called `sample` goes when the ids come from elsewhere.
_AS_WRITTEN = "sample as written"
_FLAGS = {"", "true", "false", "yes", "no", "wahr", "falsch", "0", "1"}


def asked_columns(names: Sequence[str], asked: str | None) -> list[str]:
    """Those that `sample_column` names, or none unless all are there."""
    if not asked:
        return []
    spellings = {key(name): name for name in names} | {name: name for name in names}
    if _AS_WRITTEN in names:
        spellings["sample"] = _AS_WRITTEN
    for parts in ([asked], re.split("[+,]", asked)):
        found = [
            spellings.get(part) or spellings.get(key(part)) or (names_file(part) and spellings.get("file"))
            for part in parts
        ]
        if all(found):
            return list(map(str, found))
    return []


def id_columns(source: Source, columns: Columns) -> list[str]:
    """Empty where each row is a sample of its own. The column asked for may be one of another file."""
    names, asked = list(columns), source.options.sample_column
    if (found := asked_columns(names, asked)) or asked == "none":
        source.used.add("sample_column")
        return found
    if "sample" in columns:
        return ["sample"]
    named = [name for name in names if names_sample(name)] or [name for name in names if name == "file"]
    possible = named or [name for name in names if not is_reserved(name) and _could_be_ids(columns[name])]
    if len(named) == 1 or not possible:
        return named
    if not named and possible[0] == names[0] and _is_row_names(names[0], columns, len(possible) == 1):
        return names[:1]
    if asked:
        raise FormatError(f"It has no column {asked}. Pass `sample_column` with one of: {listing(names)}.")
    raise FormatError(
        "It is not clear which column holds the sample ids. Pass `sample_column` with one of: "
        f"{listing(possible)}. If each row is a sample of its own, pass `sample_column=none`."
    )


def _could_be_ids(cells: list[str]) -> bool:
    is_flag = len(cells) > 2 and {cell.casefold() for cell in cells} <= _FLAGS
    return not (is_flag or are_measurements(cells))


def _is_row_names(name: str, columns: Columns, only_choice: bool) -> bool:
    cells = columns[name]
    is_text = not all(map(is_number, cells))
    if name == UNNAMED.format(1) or names_axis(name):
        return is_text or only_choice
    return is_text and only_choice and len(set(cells)) == len(cells)


def with_sample(columns: Columns, names: Sequence[str], lines: Sequence[int]) -> Columns:
    """With the columns `names` joined into `sample`, or without a `sample` if there are none."""
    for name in names:
        if empty := [line for line, cell in zip(lines, columns[name], strict=True) if not cell]:
            raise FormatError(
                f"The sample id, in column {name}, is missing on line {listing(empty)}. Fill it in."
            )
    ids = ["/".join(cells) for cells in zip(*(columns[name] for name in names), strict=True)]
    if ids == columns.get("sample"):
        return {"sample": ids} | columns
    others = {
        _AS_WRITTEN if name == "sample" else name: cells
        for name, cells in columns.items()
        if [name] != names or name == "file"
    }
    return {"sample": ids} | others if names else others

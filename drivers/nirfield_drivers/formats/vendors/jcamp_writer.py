"""JCAMP-DX 4.24, uncompressed, so that every digit is kept and any program can read it."""

import json
import re
from collections.abc import Iterator, Sequence

import numpy as np

from nirfield_drivers.formats.tabular.numbers import number_texts
from nirfield_drivers.table import SpectraTable

#: A private record with what the standard has no place for: a row's cells, and whether values are percent.
OWN_RECORD = "$NIRFIELD"
_LINE = 80
_X_UNITS = {"nm": "NANOMETERS", "cm-1": "1/CM", "points": "POINTS", None: "ARBITRARY UNITS"}


def jcamp_blocks(tables: Sequence[SpectraTable]) -> Iterator[str]:
    count = sum(map(len, tables))
    if count > 1:
        yield _records({"TITLE": "Spectra"} | _identity("LINK") | {"BLOCKS": str(count)})
    rows = ((table, row) for table in tables for row in range(len(table)))
    for number, (table, row) in enumerate(rows, 1):
        yield _block(table, row, {"BLOCK_ID": str(number)} if count > 1 else {})
    if count > 1:
        yield "##END=\n"


def _identity(data_type: str) -> dict[str, str]:
    return {"JCAMP-DX": "4.24", "DATA TYPE": data_type, "ORIGIN": "nirfield", "OWNER": ""}


def _records(records: dict[str, str]) -> str:
    return "".join(f"##{label}={value}\n" for label, value in records.items())


def _block(table: SpectraTable, row: int, link: dict[str, str]) -> str:
    cells = {name: column[row] for name, column in table.columns.items()}
    axis = table.axis
    x, y = (
        number_texts(axis),
        [number.replace("nan", "?").upper() for number in number_texts(table.values[row])],
    )
    quantity = (table.quantity or "intensity").removeprefix("percent ")
    records = {"TITLE": re.sub(r"[^ -~]|\$\$", "?", cells["sample"])[:70]} | _identity("INFRARED SPECTRUM")
    records |= link | {
        OWN_RECORD: _wrapped_json({"quantity": table.quantity, "columns": cells}),
        "XUNITS": _X_UNITS[table.unit],
        "YUNITS": "ARBITRARY UNITS" if quantity == "intensity" else quantity.upper(),
        "XFACTOR": "1",
        "YFACTOR": "1",
        "FIRSTX": x[0],
        "LASTX": x[-1],
        "NPOINTS": str(len(x)),
        "FIRSTY": y[0],
    }
    if (np.linspace(axis[0], axis[-1], len(axis)) == axis).all():
        each = (_LINE - max(map(len, x))) // (max(map(len, y)) + 1)
        lines = (f"{x[at]} {' '.join(y[at : at + each])}" for at in range(0, len(y), each))
        records["XYDATA"] = "\n".join(["(X++(Y..Y))", *lines])
    else:
        records["XYPOINTS"] = "\n".join(["(XY..XY)", *map(", ".join, zip(x, y, strict=True))])
    return _records(records | {"END": ""})


def _wrapped_json(value: object) -> str:
    """Without the characters that start a record or a comment, so that it can be cut anywhere."""
    text = re.sub("[#$]", lambda c: f"\\u{ord(c[0]):04x}", json.dumps(value, separators=(",", ":")))
    return "".join(f"\n{text[at : at + _LINE]}" for at in range(0, len(text), _LINE))

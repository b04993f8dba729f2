"""The options that settle what a file leaves open, for every command that reads DATA."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

import click

T = TypeVar("T")

QUANTITIES = (
    "absorbance",
    "reflectance",
    "transmittance",
    "percent-reflectance",
    "percent-transmittance",
    "kubelka-munk",
    "intensity",
)


def _choice(*words: str) -> click.Choice[str]:
    return click.Choice(words, case_sensitive=False)


READ_OPTIONS: dict[str, dict[str, Any]] = {
    "sample_column": {
        "metavar": "NAME",
        "help": "The column of sample ids. A+B joins two, and none makes each row a sample.",
    },
    "layout": {"type": _choice("rows", "columns"), "help": "Whether a table's spectra are rows or columns."},
    "axis": {
        "metavar": "FIRST:LAST|points",
        "help": "For a table without wavelengths: the first and the last, or points if they are unknown.",
    },
    "axis_unit": {"type": _choice("nm", "cm-1", "um"), "help": "The axis unit of files that state none."},
    "quantity": {
        "type": _choice(*QUANTITIES),
        "help": "What the values are, in files that state nothing or hold several.",
    },
    "decimal": {"type": _choice("point", "comma"), "help": "The decimal mark, where 1,234 could be either."},
    "sheet": {
        "metavar": "NAME",
        "help": "The sheet of a workbook, the variable of a MATLAB file, or a table's block of columns.",
    },
    "sample_sheet": {
        "type": click.Path(exists=True, dir_okay=False, path_type=Path),
        "help": "A table that adds columns, by file name or by sample id.",
    },
    "name_pattern": {
        "metavar": "REGEX",
        "help": "Reads file names and ids, with the groups (?P<sample>...) and (?P<replicate>...).",
    },
    "rename": {
        "metavar": "OLD=NEW",
        "multiple": True,
        "help": "Reads a table's heading or cell OLD as NEW. May be repeated.",
    },
}


def read_options(command: Callable[..., T]) -> Callable[..., T]:
    """Add the options, and pass them to `command` as one argument, `reading: ReadOptions`."""

    @wraps(command)
    def gathered(*arguments: Any, **options: Any) -> T:
        from nirfield_drivers.formats import ReadOptions, parse_axis, parse_renames

        given = {name: options.pop(name) for name in READ_OPTIONS}
        given["quantity"] = given["quantity"] and given["quantity"].replace("percent-", "percent ")
        given["axis"] = None if given["axis"] is None else parse_axis(given["axis"])
        given["rename"] = parse_renames(given["rename"])
        return command(*arguments, reading=ReadOptions(**given), **options)

    for name, settings in reversed(READ_OPTIONS.items()):
        aliases = ["--variable"] if name == "sheet" else []
        gathered = click.option(f"--{name.replace('_', '-')}", *aliases, name, **settings)(gathered)
    return gathered

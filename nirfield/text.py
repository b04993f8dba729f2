"""Users' text on its way to a terminal."""

import re
from collections.abc import Mapping

#: The Python arguments that messages name, as `layout` or `layout=rows`, and their command-line options.
_OPTIONS = {
    "axis": "--axis",
    "axis_unit": "--axis-unit",
    "bias_only": "--bias-only",
    "decimal": "--decimal",
    "layout": "--layout",
    "name_pattern": "--name-pattern",
    "overwrite": "--force",
    "quantity": "--quantity",
    "rename": "--rename",
    "sample_column": "--sample-column",
    "sample_sheet": "--sample-sheet",
    "sheet": "--sheet",
    "variable": "--variable",
}


def printable(text: str) -> str:
    """`text` with its control characters spelt out, so that it cannot drive the terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def with_options(message: str, names: Mapping[str, str] = _OPTIONS) -> str:
    """`message` with a front's `names` in place of the Python arguments that it mentions."""
    argument = rf"`({'|'.join(names)})(?:=([^`]+))?`"
    return re.sub(argument, lambda found: f"{names[found[1]]} {found[2] or ''}".rstrip(), message)


def error_message(
    error: Exception,
    remedies: Mapping[type[Exception], str] | None = None,
    names: Mapping[str, str] = _OPTIONS,
) -> str:
    message = with_options(str(error), names)
    if isinstance(error, OSError) and error.strerror:
        message = f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    if remedies and type(error) in remedies:
        message += f" {remedies[type(error)]}"
    return "\n".join(map(printable, message.split("\n")))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"

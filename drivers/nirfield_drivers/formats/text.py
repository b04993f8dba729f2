"""From bytes to lines."""

from collections.abc import Iterator
from functools import partial
from io import TextIOWrapper
from math import inf
from pathlib import Path

from charset_normalizer import from_path

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats import limits
from nirfield_drivers.formats.source import Source

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_LINES_A_REPORT = 100


def read_lines(source: Source) -> Iterator[str]:
    size = source.path.stat().st_size
    with source.path.open("rb") as raw, TextIOWrapper(raw, _encoding(source.path), "replace") as file:
        for number, line in enumerate(iter(partial(file.readline, limits.MAX_LINE_CHARACTERS + 1), ""), 1):
            limits.check(len(line), limits.MAX_LINE_CHARACTERS, "characters a line")
            yield line.removeprefix("\ufeff")
            if not number % _LINES_A_REPORT:
                source.progress(raw.tell(), size)


def _encoding(path: Path) -> str:
    # A table of numbers is no language, so nothing is scored: the first encoding that fits is taken.
    found = from_path(path, steps=1, chunk_size=1, threshold=inf, cp_isolation=_ENCODINGS).best()
    if found is None:
        raise FormatError("It is not text in UTF-8, UTF-16 or Windows-1252 throughout. Save it as UTF-8.")
    return found.encoding


def field_text(field: bytes) -> str:
    """A text field of a binary file. What follows the first NUL is stale memory."""
    return field.partition(b"\0")[0].decode("cp1252", errors="replace").strip()

"""The rows of CSV and other delimited text."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats.source import Source
from nirfield_drivers.formats.tabular.numbers import is_number
from nirfield_drivers.formats.tabular.rows import GAP, Row, has_content, take_head
from nirfield_drivers.formats.text import read_lines

#: In the order of preference. A space stands for any run of blanks.
_SEPARATORS = "\t; ,|"


def text_rows(source: Source) -> Iterator[Row]:
    lines = (line.replace(GAP, "") if GAP in line else line for line in read_lines(source))
    head = take_head(lines, len)
    declared = re.fullmatch(r'(?i)"?sep=(.)"?\n', head[0]) if head else None
    separator = declared[1] if declared else _separator(head)
    numbered = enumerate(chain(head, lines), 1)
    for number, line in numbered:
        if (line.startswith("```") and separator not in line) or (declared and number == 1):
            continue
        if '"' in line:
            text = _unquoted(number, line, (following for _, following in numbered), separator)
        else:
            text = GAP.join(line.split()) if separator == " " else line.rstrip("\n").replace(separator, GAP)
        if has_content(text):
            yield Row(number, text.rstrip("\x1a"))


def _unquoted(number: int, line: str, following: Iterator[str], separator: str) -> str:
    """Mostly only the ids are quoted, so the numbers after them skip the slower `csv` module."""
    last = line.rfind('"')
    end = line.find(separator, last) if separator != " " and line.count('"', 0, last) % 2 else -1
    quoted, rest = (line, "") if end < 0 else (line[:end], line[end:].rstrip("\n"))
    lines = [quoted] if rest else chain([quoted], following)
    try:
        cells = next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except (csv.Error, ValueError) as error:
        if str(error).endswith("expected after '\"'"):
            cells = next(csv.reader([quoted], delimiter=separator, skipinitialspace=True))
        else:
            raise FormatError(f"A quotation mark on line {number} is never closed. Remove it.") from error
    return GAP.join(cells) + rest.replace(separator, GAP)


def _separator(head: list[str]) -> str:
    """The separator that yields the most numbers or, in a tie, the most lines with equally many cells."""
    lines = [line[:1000].strip("\n") for line in head if has_content(line)]
    lines = [re.sub(r'"([^"]*)"', _masked, line) if '"' in line else line for line in lines]
    present = [separator for separator in _SEPARATORS if any(separator in line for line in lines[-8:])]

    def score(separator: str) -> tuple[int, int]:
        if separator == " ":
            rows = [line.split() for line in lines[-8:] if "\t" not in line]
            numbers = sum(sum(map(is_number, row)) for row in rows if _is_bare_numbers(row))
        else:
            numbers = sum(is_number(cell) for line in lines[-8:] for cell in line.split(separator))
        counts = Counter(line.count(separator) for line in lines if separator in line)
        return numbers, max(counts.values()) if numbers or separator != " " else -1

    best = present[0] if len(present) == 1 and present != [" "] else max(present, key=score, default=",")
    return "," if best == " " and not score(best)[0] else best


def _masked(quoted: re.Match[str]) -> str:
    return "0" if is_number(quoted[1]) else "text"


def _is_bare_numbers(cells: list[str]) -> bool:
    return sum(map(is_number, cells)) >= max(2, len(cells) * 0.7)
